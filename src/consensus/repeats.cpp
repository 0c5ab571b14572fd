#include "consensus/repeats.h"

#include <algorithm>
#include <cstring>

namespace trimreg {
namespace {

constexpr std::size_t kPointsBetweenChecks = 1U << 16U;

// A hash table of the points of a band, by their coordinates.
class PointIndex {
 public:
  static constexpr std::uint32_t kEmpty = UINT32_MAX;

  explicit PointIndex(const Band& band) : band_(band) {
    while ((std::size_t{1} << bits_) < 2 * band.size()) {
      ++bits_;
    }
    slots_.assign(std::size_t{1} << bits_, kEmpty);
  }

  // The slot that holds this point's position, or the empty one where it belongs.
  std::uint32_t& slot(const Point& point) {
    std::uint64_t hash = 0;
    for (std::size_t j = 0; j < band_.dimensions(); ++j) {
      const double value = point[j] + 0.0;  // -0 is 0
      std::uint64_t bits = 0;
      std::memcpy(&bits, &value, sizeof bits);
      hash = (hash ^ bits ^ (bits >> 32U)) * 0x9e3779b97f4a7c15U;
      hash ^= hash >> 29U;
    }
    std::size_t at = hash >> (64 - bits_);
    while (slots_[at] != kEmpty && band_.point(slots_[at]) != point) {
      at = (at + 1) & (slots_.size() - 1);
    }
    return slots_[at];
  }

 private:
  const Band& band_;
  unsigned bits_ = 1;
  PointList slots_;
};

}  // namespace

Band merge_repeats(Coordinates coordinates, Context& context) {
  Band all(coordinates.rows, coordinates.dimensions);
  PointIndex index(all);
  PointList distinct;
  distinct.reserve(all.size());
  for (std::size_t j = 0; j < all.dimensions(); ++j) {
    std::copy_n(coordinates.data + j * all.size(), all.size(), all.column(j));
  }
  for (std::uint32_t i = 0; i < all.size(); ++i) {
    if (i % kPointsBetweenChecks == 0) {
      context.checkpoint();
    }
    std::uint32_t& first = index.slot(all.point(i));
    all.signed_weights()[i] = 0;
    if (first == PointIndex::kEmpty) {
      first = i;
      distinct.push_back(i);
    }
    ++all.signed_weights()[first];
  }
  return distinct.size() == all.size() ? std::move(all)
                                       : Band(all, distinct.data(), distinct.size());
}

Band shadowed_copy(const Band& band, std::size_t axis, double width, Context& context) {
  Band copy = band.thinned(band.size());
  PointIndex index(band);
  for (std::uint32_t i = 0; i < band.size(); ++i) {
    index.slot(band.point(i)) = i;
  }
  for (std::size_t i = 0; i < band.size(); ++i) {
    if (i % kPointsBetweenChecks == 0) {
      context.checkpoint();
    }
    Point above = band.point(i);
    above[axis] += width;
    const std::uint32_t other = index.slot(above);
    if (other != PointIndex::kEmpty && band.weight(other) >= band.weight(i)) {
      copy.signed_weights()[i] = -band.weight(i);
    }
  }
  return copy;
}

}  // namespace trimreg
