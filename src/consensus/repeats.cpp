#include "consensus/repeats.h"

#include <algorithm>

#include "runtime/hash.h"

namespace trimreg {
namespace {

// A hash table of the points of a band, by their coordinates. A slot holds a position plus 1, and
// in its spare bits a tag from the hash, so that a miss seldom has to read a point.
class PointIndex {
 public:
  PointIndex(const Band& band, Context& context) : band_(band), context_(context) {
    while ((std::size_t{1} << bits_) < 2 * band.size()) {
      ++bits_;
    }
    memory_ = Buffer(std::size_t{1} << (bits_ - 1));
    slots_ = memory_.as<std::uint32_t>();
    std::fill_n(slots_, std::size_t{1} << bits_, 0);
  }

  // Enters every point, and calls repeat(i, first) for each that equals an earlier one.
  template <class Visit>
  void fill(Visit repeat) {
    look_up(band_, true, repeat);
  }

  // Calls found(i, position) for each of the queries that is in the band.
  template <class Visit>
  void find(const Band& queries, Visit found) {
    look_up(queries, false, found);
  }

 private:
  static constexpr std::size_t kChunk = 512;
  static constexpr std::size_t kAhead = 32;  // slots are fetched this early
  using Hashes = std::array<std::uint64_t, kChunk + kAhead>;

  static Hashes hash_chunk(const Band& points, std::size_t begin, std::size_t count) {
    Hashes hashes{};
    for (std::size_t j = 0; j < points.dimensions(); ++j) {
      const double* values = points.column(j) + begin;
      for (std::size_t k = 0; k < count; ++k) {
        hashes[k] = hash_with(hashes[k], values[k]);
      }
    }
    return hashes;
  }

  template <class Visit>
  void look_up(const Band& queries, bool enter, Visit found) {
    const auto low_bits = static_cast<std::uint32_t>((std::size_t{1} << bits_) - 1);
    for (std::size_t begin = 0; begin < queries.size(); begin += kChunk) {
      context_.checkpoint();
      const std::size_t count = std::min(kChunk, queries.size() - begin);
      const Hashes hashes =
          hash_chunk(queries, begin, std::min(kChunk + kAhead, queries.size() - begin));
      for (std::size_t k = 0; k < count; ++k) {
        __builtin_prefetch(&slots_[hashes[k + kAhead] >> (64 - bits_)]);
        const std::size_t i = begin + k;
        const std::uint32_t tag = static_cast<std::uint32_t>(hashes[k]) & ~low_bits;
        std::size_t at = hashes[k] >> (64 - bits_);
        while (slots_[at] != 0 && ((slots_[at] & ~low_bits) != tag ||
                                   !same((slots_[at] & low_bits) - 1, queries, i))) {
          at = (at + 1) & low_bits;
        }
        if (slots_[at] != 0) {
          found(i, (slots_[at] & low_bits) - 1);
        } else if (enter) {
          slots_[at] = tag | static_cast<std::uint32_t>(i + 1);
        }
      }
    }
  }

  [[nodiscard]] bool same(std::size_t position, const Band& queries, std::size_t i) const {
    bool equal = true;
    for (std::size_t j = 0; j < band_.dimensions(); ++j) {
      equal = equal && band_.column(j)[position] == queries.column(j)[i];
    }
    return equal;
  }

  const Band& band_;
  Context& context_;
  unsigned bits_ = 1;
  Buffer memory_;
  std::uint32_t* slots_ = nullptr;
};

}  // namespace

Band merge_repeats(Coordinates coordinates, Context& context) {
  Band all(coordinates.rows, coordinates.dimensions);
  for (std::size_t j = 0; j < all.dimensions(); ++j) {
    std::copy_n(coordinates.data + j * all.size(), all.size(), all.column(j));
  }
  double* weights = all.signed_weights();
  std::fill_n(weights, all.size(), 1.0);
  std::size_t repeats = 0;
  PointIndex(all, context).fill([&](std::size_t i, std::size_t first) {
    weights[i] = 0;
    ++weights[first];
    ++repeats;
  });
  if (repeats == 0) {
    return all;
  }
  PointList distinct(all.size() - repeats + 1);
  for (std::size_t i = 0, found = 0; i < all.size(); ++i) {
    distinct[found] = static_cast<std::uint32_t>(i);
    found += static_cast<std::size_t>(weights[i] > 0);
  }
  return {all, distinct.data(), all.size() - repeats};
}

Band shadowed_copy(const Band& band, std::size_t axis, double width, Context& context) {
  PointIndex index(band, context);
  index.fill([](std::size_t /*i*/, std::size_t /*first*/) {});
  Band copy = band.thinned(band.size());
  std::for_each(copy.column(axis), copy.column(axis) + copy.size(), [&](double& x) { x += width; });
  index.find(copy, [&](std::size_t i, std::size_t above) {
    if (band.weight(above) >= band.weight(i)) {
      copy.signed_weights()[i] = -band.weight(i);
    }
  });
  std::copy_n(band.column(axis), band.size(), copy.column(axis));
  return copy;
}

}  // namespace trimreg
