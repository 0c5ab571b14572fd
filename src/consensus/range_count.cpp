#include "consensus/range_count.h"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <unordered_map>

namespace trimreg {
namespace {

using Counts = std::vector<std::int32_t>;

// The grid of one axis. Heights along the axis are counted in steps. Across it there are
// 2^depth columns a side, each two steps wide, so that every shift below is a whole step.
//
// A cell `k` levels above the columns knows k binary digits of each slope. Over the points, the
// error in a level then ranges over 1 step for the height, and for each slope 2 steps within a
// column and 1 step at each level.
struct Grid {
  std::size_t depth = 0;
  double step = 0;
  double error = 0;   // that range
  double height = 0;  // of the bounding box, in steps
};

Grid plan_grid(const Cloud& cloud, std::size_t axis, double extra_width) {
  constexpr std::size_t kDeepest = 1000;
  const auto slopes = static_cast<double>(cloud.dimensions() - 1);
  double side = 0;
  for (std::size_t j = 0; j < cloud.dimensions(); ++j) {
    side = std::max(side, j == axis ? 0 : cloud.high[j] - cloud.low[j]);
  }
  // The error counts twice: the query must take in the best slab, and then overshoots its own.
  Grid grid;
  for (;; ++grid.depth) {
    const double columns = std::exp2(static_cast<double>(grid.depth));
    const double tilt = cloud.rule.distance == Distance::kOrthogonal
                            ? cloud.rule.width * std::sqrt(slopes) / columns
                            : 0;
    const double steps = slopes * static_cast<double>(grid.depth + 2) + 1;
    grid.step = (0.999 * extra_width - tilt) / (2 * steps);
    grid.error = steps * grid.step;
    if (2 * grid.step * columns > side || grid.depth == kDeepest) {
      break;
    }
  }
  grid.height = std::floor((cloud.high[axis] - cloud.low[axis]) / grid.step) + 1;
  return grid;
}

struct Cell {
  std::size_t parent = 0;
  unsigned corner = 0;           // bit j: whether it is the upper half of its parent across slope j
  std::int64_t low = INT64_MAX;  // its least and greatest level, in steps, at any slope
  std::int64_t high = INT64_MIN;
  std::size_t start = 0;  // of its counts

  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(high - low + 1); }
};

struct Layer {
  std::vector<Cell> cells;
  std::size_t size = 0;

  void lay_out() {
    for (Cell& cell : cells) {
      cell.start = size;
      size += cell.size();
    }
  }
};

// Slope j of a layer k is (2 * digits[j] + 1) / 2^k - 1.
using Digits = std::array<std::int64_t, kMostDimensions>;

class CountTree {
 public:
  CountTree(const Cloud& cloud, std::size_t axis, double extra_width, Engine& engine)
      : cloud_(cloud),
        axis_(axis),
        slopes_(cloud.dimensions() - 1),
        grid_(plan_grid(cloud, axis, extra_width)),
        layers_(grid_.depth + 1),
        engine_(engine) {
    link_layers(count_columns());
  }

  // Improves `best` to the fullest slab of this axis. Returns whether every slope was tried.
  bool scan(Slab& best) const {
    // Each task takes the slopes that begin with the same digits.
    const std::size_t fixed = std::min(grid_.depth, (5 + slopes_ - 1) / slopes_);
    std::vector<Slab> found(std::size_t{1} << (fixed * slopes_), best);
    std::atomic<bool> finished{true};
    constexpr std::size_t kBatch = 8;
    const double task_work = std::exp2(static_cast<double>((grid_.depth - fixed) * slopes_)) *
                             static_cast<double>(layers_.back().size);
    for (std::size_t first = 0; first < found.size() && finished; first += kBatch) {
      const double share = static_cast<double>(first) / static_cast<double>(found.size());
      engine_.report(
          {"Counting", (static_cast<double>(axis_) + share) / static_cast<double>(slopes_ + 1)});
      engine_.for_each(std::min(kBatch, found.size() - first), task_work, [&](std::size_t k) {
        Walk walk{std::vector<Counts>(layers_.size()), first + k, fixed, found[first + k]};
        if (!descend(0, {}, walk)) {
          finished = false;
        }
      });
    }
    for (const Slab& slab : found) {
      best = slab.cost < best.cost ? slab : best;
    }
    return finished;
  }

 private:
  struct Walk {
    std::vector<Counts> tables;
    std::size_t task;
    std::size_t fixed_layers;
    Slab& best;
  };

  [[nodiscard]] std::size_t column_of(std::size_t slope) const {
    return slope < axis_ ? slope : slope + 1;
  }

  [[nodiscard]] std::int64_t cell_index(std::size_t i, std::size_t j, double side) const {
    return static_cast<std::int64_t>((cloud_.points->column(j)[i] - cloud_.low[j]) / side);
  }

  // Fills the bottom layer. A cell's key has `depth` bits for each slope.
  std::vector<std::uint64_t> count_columns() {
    const Band& band = *cloud_.points;
    std::unordered_map<std::uint64_t, std::uint32_t> positions;
    std::vector<std::uint64_t> keys;
    PointList cell_of(band.size());
    std::vector<Cell>& cells = layers_[0].cells;
    for (std::size_t i = 0; i < band.size(); ++i) {
      std::uint64_t key = 0;
      for (std::size_t j = 0; j < slopes_; ++j) {
        key |= static_cast<std::uint64_t>(cell_index(i, column_of(j), 2 * grid_.step))
               << (j * grid_.depth);
      }
      const auto [entry, added] = positions.try_emplace(key, cells.size());
      if (added) {
        cells.emplace_back();
        keys.push_back(key);
        engine_.checkpoint();
      }
      cell_of[i] = entry->second;
      Cell& cell = cells[cell_of[i]];
      cell.low = std::min(cell.low, cell_index(i, axis_, grid_.step));
      cell.high = std::max(cell.high, cell_index(i, axis_, grid_.step));
    }
    layers_[0].lay_out();
    columns_.resize(layers_[0].size);
    for (std::size_t i = 0; i < band.size(); ++i) {
      const Cell& cell = cells[cell_of[i]];
      columns_[cell.start +
               static_cast<std::size_t>(cell_index(i, axis_, grid_.step) - cell.low)] +=
          static_cast<std::int32_t>(band.weight(i));
    }
    for (const Cell& cell : cells) {
      std::int32_t* counts = columns_.data() + cell.start;
      std::partial_sum(counts, counts + cell.size(), counts);
    }
    return keys;
  }

  void link_layers(std::vector<std::uint64_t> keys) {
    for (std::size_t k = 1; k <= grid_.depth; ++k) {
      std::unordered_map<std::uint64_t, std::size_t> positions;
      std::vector<std::uint64_t> parent_keys;
      for (std::size_t c = 0; c < keys.size(); ++c) {
        Cell& child = layers_[k - 1].cells[c];
        std::int64_t most_shift = 0;
        for (std::size_t j = 0; j < slopes_; ++j) {
          const std::uint64_t bit = std::uint64_t{1} << (j * grid_.depth + k - 1);
          if ((keys[c] & bit) != 0) {
            keys[c] ^= bit;
            child.corner |= 1U << j;
            most_shift += (std::int64_t{1} << k) - 1;
          }
        }
        const auto [entry, added] = positions.try_emplace(keys[c], parent_keys.size());
        if (added) {
          layers_[k].cells.emplace_back();
          parent_keys.push_back(keys[c]);
        }
        child.parent = entry->second;
        Cell& parent = layers_[k].cells[child.parent];
        parent.low = std::min(parent.low, child.low - most_shift);
        parent.high = std::max(parent.high, child.high + most_shift);
      }
      layers_[k].lay_out();
      keys = std::move(parent_keys);
      engine_.checkpoint();
    }
  }

  // The slope times 2^k, which is also the steps that it rises across half a cell of layer k.
  static std::int64_t rise(std::int64_t digits, std::size_t k) {
    return 2 * digits + 1 - (std::int64_t{1} << k);
  }

  [[nodiscard]] const Counts& table(std::size_t k, const Walk& walk) const {
    return k == 0 ? columns_ : walk.tables[k];
  }

  void merge(std::size_t k, const Digits& digits, Walk& walk) const {
    Counts& counts = walk.tables[k];
    counts.assign(layers_[k].size, 0);
    for (const Cell& child : layers_[k - 1].cells) {
      const Cell& parent = layers_[k].cells[child.parent];
      std::int64_t low = child.low;
      for (std::size_t j = 0; j < slopes_; ++j) {
        low += (child.corner >> j & 1U) != 0 ? rise(digits[j], k) : 0;
      }
      const auto skipped = static_cast<std::size_t>(low - parent.low);
      engine_.kernels().add_running_counts(table(k - 1, walk).data() + child.start, child.size(),
                                           parent.size() - skipped,
                                           counts.data() + parent.start + skipped);
    }
  }

  bool descend(std::size_t k, const Digits& digits, Walk& walk) const {
    if (k == grid_.depth) {
      query(digits, walk);
      return true;
    }
    const std::size_t corners = std::size_t{1} << slopes_;
    for (std::size_t corner = 0; corner < corners; ++corner) {
      if (k < walk.fixed_layers && corner != (walk.task >> (k * slopes_)) % corners) {
        continue;
      }
      if (k + 1 < grid_.depth || corner == 0) {
        engine_.checkpoint();
        if (engine_.out_of_time()) {
          return false;
        }
      }
      Digits finer{};
      for (std::size_t j = 0; j < slopes_; ++j) {
        finer[j] = 2 * digits[j] + static_cast<std::int64_t>(corner >> j & 1U);
      }
      merge(k + 1, finer, walk);
      if (!descend(k + 1, finer, walk)) {
        return false;
      }
    }
    return true;
  }

  void query(const Digits& digits, Walk& walk) const {
    const double resolution = 1 / static_cast<double>(std::int64_t{1} << grid_.depth);
    Box box{axis_, {}, {}};
    box.centre[axis_] = 1;
    for (std::size_t j = 0; j < slopes_; ++j) {
      box.centre[column_of(j)] = static_cast<double>(rise(digits[j], grid_.depth)) * resolution;
      box.radius[column_of(j)] = resolution;
    }
    const Counts& counts = table(grid_.depth, walk);
    const double span = cloud_.rule.span(box.longest());
    const double spanned = std::floor((span + grid_.error) / grid_.step * (1 + 0x1p-40));
    const auto lag =
        static_cast<std::size_t>(std::min(spanned + 1, static_cast<double>(counts.size())));
    const std::int32_t most = engine_.kernels().largest_rise(counts.data(), counts.size(), lag);
    if (most <= walk.best.count()) {
      return;
    }
    std::size_t top = lag - 1;
    while (counts[top] - (top < lag ? 0 : counts[top - lag]) < most) {
      ++top;
    }
    // In steps from the low corner: the middle of those entries, and what the merges left out by
    // shifting only upper halves, where the levels are measured from the cells' centres.
    double level = static_cast<double>(layers_.back().cells[0].low) + static_cast<double>(top) -
                   static_cast<double>(lag - 1) / 2 + 0.5;
    for (std::size_t j = 0; j < slopes_; ++j) {
      level += static_cast<double>(rise(digits[j], grid_.depth));
      for (std::size_t k = 1; k <= grid_.depth; ++k) {
        level -= static_cast<double>(rise(digits[j] >> (grid_.depth - k), k)) / 2;
      }
    }
    walk.best = {-static_cast<double>(most),
                 box.centre,
                 cloud_.low,
                 level * grid_.step,
                 static_cast<double>(lag - 1) * grid_.step + grid_.error,
                 0};
  }

  const Cloud& cloud_;
  std::size_t axis_;
  std::size_t slopes_;
  Grid grid_;
  std::vector<Layer> layers_;  // from the columns up to the root
  Counts columns_;
  Engine& engine_;
};

}  // namespace

TableSize table_size(const Cloud& cloud, double extra_width) {
  const auto slopes = static_cast<double>(cloud.dimensions() - 1);
  const auto points = static_cast<double>(cloud.points->size());
  TableSize size;
  for (std::size_t axis = 0; axis < cloud.dimensions(); ++axis) {
    const Grid grid = plan_grid(cloud, axis, extra_width);
    const auto depth = static_cast<double>(grid.depth);
    double bytes = 0;
    double length = 0;
    for (std::size_t layer = 0; layer <= grid.depth; ++layer) {
      const auto k = static_cast<double>(layer);
      length = grid.height + 4 * slopes * (std::exp2(k) - 1);
      bytes += std::min(points, std::exp2((depth - k) * slopes)) *
               (length * sizeof(std::int32_t) + sizeof(Cell));
    }
    size.counts += std::exp2(depth * slopes) * length;
    size.bytes = std::max(size.bytes, bytes);
  }
  return size;
}

RangeCount count_ranges(const Cloud& cloud, double extra_width, Engine& engine) {
  RangeCount result{{}, true};
  for (std::size_t axis = 0; axis < cloud.dimensions() && result.finished; ++axis) {
    result.finished = CountTree(cloud, axis, extra_width, engine).scan(result.slab);
  }
  return result;
}

}  // namespace trimreg
