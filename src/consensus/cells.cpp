#include "consensus/cells.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "linalg/matrix.h"

namespace trimreg {
namespace {

constexpr std::size_t kFewCells = 1000;
constexpr std::size_t kLeastPoints = 8000;
constexpr double kShareWorthALayer = 0.3;
constexpr unsigned kDigitBits = 11;
constexpr unsigned kMostKeyBits = 4 * kDigitBits;

// The finest grid. A point's code interleaves the bits of its cube's indices, above the bits of its
// own position. So when codes are sorted, every cube of every coarser grid is one run.
class CellGrid {
 public:
  explicit CellGrid(const Cloud& cloud) : low_(cloud.low), dimensions_(cloud.dimensions()) {
    while ((cloud.points->size() >> position_bits_) != 0) {
      ++position_bits_;
    }
    depth_ = std::min(kMostKeyBits, 64 - position_bits_) / dimensions_;
    // No side is so small that rounding could move a point by more than a sliver of it.
    side_ = std::max(0x1p-38 * cloud.length(kInfinity), 0x1p-1000);
    for (std::size_t j = 0; j < dimensions_; ++j) {
      side_ =
          std::max(side_, std::ldexp(1.001 * (cloud.high[j] - low_[j]), -static_cast<int>(depth_)));
    }
    for (std::size_t byte = 1; byte < spread_.size(); ++byte) {
      spread_[byte] = spread_[byte / 2] << dimensions_ | byte % 2;
    }
  }

  [[nodiscard]] std::size_t depth() const { return depth_; }
  [[nodiscard]] double side(std::size_t level) const {
    return side_ * static_cast<double>(1U << level);
  }
  // The low bits of a code, in which the points of one cube can differ.
  [[nodiscard]] std::size_t inner_bits(std::size_t level) const {
    return position_bits_ + level * dimensions_;
  }

  [[nodiscard]] double centre(double x, std::size_t j, std::size_t level) const {
    return low_[j] + (static_cast<double>(index(x, j) >> level) + 0.5) * side(level);
  }

  void encode(const Band& band, std::uint64_t* codes) const {
    for (std::size_t i = 0; i < band.size(); ++i) {
      std::uint64_t key = 0;
      for (std::size_t j = 0; j < dimensions_; ++j) {
        const std::uint32_t at = index(band.column(j)[i], j);
        key |= (spread_[at % spread_.size()] | spread_[at / spread_.size()] << high_shift()) << j;
      }
      codes[i] = key << position_bits_ | i;
    }
  }

 private:
  [[nodiscard]] std::uint32_t index(double x, std::size_t j) const {
    return static_cast<std::uint32_t>((x - low_[j]) / side_);
  }
  [[nodiscard]] std::size_t high_shift() const {
    return std::min<std::size_t>(kDigitBits * dimensions_, 63);
  }

  Point low_;
  std::size_t dimensions_;
  unsigned position_bits_ = 0;
  std::size_t depth_ = 0;
  double side_ = 0;
  std::array<std::uint64_t, 1U << kDigitBits> spread_{};  // bit k moved to bit k * dimensions
};

// A radix sort by the bits from `low` up to `high`.
void sort_codes(Buffer& codes, std::size_t size, std::size_t low, std::size_t high,
                Context& context) {
  Buffer sorted(size);
  for (std::size_t shift = low; shift < high; shift += kDigitBits) {
    context.checkpoint();
    std::array<std::uint32_t, 1U << kDigitBits> next{};
    const auto* from = codes.as<std::uint64_t>();
    auto* to = sorted.as<std::uint64_t>();
    std::for_each(from, from + size,
                  [&](std::uint64_t code) { ++next[(code >> shift) % next.size()]; });
    std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
    std::for_each(from, from + size,
                  [&](std::uint64_t code) { to[next[(code >> shift) % next.size()]++] = code; });
    std::swap(codes, sorted);
  }
}

// Where each run of codes that agree above their `inner_bits` begins, and then the end.
PointList run_starts(const std::uint64_t* codes, std::size_t size, std::size_t inner_bits,
                     std::size_t runs) {
  PointList starts(runs + 1);
  for (std::uint32_t i = 1, found = 1; i < size; ++i) {
    starts[found] = i;
    found += static_cast<std::uint32_t>((codes[i] ^ codes[i - 1]) >> inner_bits != 0);
  }
  starts.back() = static_cast<std::uint32_t>(size);
  return starts;
}

Band join(const Band& parts, const PointList& starts, const CellGrid& grid, std::size_t level) {
  Band cells(starts.size() - 1, parts.dimensions());
  for (std::size_t j = 0; j < parts.dimensions(); ++j) {
    std::transform(starts.begin(), starts.end() - 1, cells.column(j),
                   [&](std::uint32_t i) { return grid.centre(parts.column(j)[i], j, level); });
  }
  const double* weights = parts.column(parts.dimensions());
  for (std::size_t k = 0; k < cells.size(); ++k) {
    cells.signed_weights()[k] = std::accumulate(weights + starts[k], weights + starts[k + 1], 0.0);
  }
  return cells;
}

}  // namespace

std::shared_ptr<const Cells> bare_points(std::shared_ptr<const Band> points) {
  return std::make_shared<const Cells>(Cells{std::move(points), 0, nullptr, {}});
}

std::shared_ptr<const Cells> stack_cells(const Cloud& cloud, Context& context) {
  std::size_t size = cloud.points->size();
  if (size < kLeastPoints) {
    return bare_points(cloud.points);
  }
  const CellGrid grid(cloud);
  Buffer memory(size);
  grid.encode(*cloud.points, memory.as<std::uint64_t>());
  sort_codes(memory, size, grid.inner_bits(0), grid.inner_bits(grid.depth()), context);
  auto* codes = memory.as<std::uint64_t>();

  // Neighbours are counted by the highest bit in which they differ.
  std::array<std::size_t, 64> splits{};
  PointList order(size);
  for (std::size_t i = 0; i < size; ++i) {
    order[i] =
        static_cast<std::uint32_t>(codes[i] & ((std::uint64_t{1} << grid.inner_bits(0)) - 1));
    ++splits[i == 0 ? 63 : 63 - __builtin_clzll(codes[i] ^ codes[i - 1])];
  }
  std::shared_ptr<const Cells> top =
      bare_points(std::make_shared<const Band>(*cloud.points, order.data(), size));
  for (std::size_t level = 0; level < grid.depth() && size > kFewCells; ++level) {
    context.checkpoint();
    const std::size_t runs =
        std::accumulate(splits.begin() + static_cast<std::ptrdiff_t>(grid.inner_bits(level)),
                        splits.end(), std::size_t{0});
    if (static_cast<double>(runs) > kShareWorthALayer * static_cast<double>(size)) {
      continue;
    }
    PointList starts = run_starts(codes, size, grid.inner_bits(level), runs);
    for (size = 0; size < runs; ++size) {
      codes[size] = codes[starts[size]];
    }
    auto centres = std::make_shared<const Band>(join(*top->centres, starts, grid, level));
    top = std::make_shared<const Cells>(
        Cells{std::move(centres), grid.side(level), top, std::move(starts)});
  }
  return top;
}

}  // namespace trimreg
