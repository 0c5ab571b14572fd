// The fits through a point are a space of slopes, which each row and slab boundary cuts by a
// hyperplane. Their arrangement is walked by cutting simplices, so that a part can be skipped once
// its rows, each counted in the nearest slab that it reaches there, cost too much.

#include "sweep/restricted_slabs.h"

#include <array>
#include <numeric>
#include <optional>
#include <utility>

#include "trimmed/concentrate.h"

namespace trimreg {
namespace {

// Slopes, or a direction in which they go to infinity.
struct Corner {
  Vector slopes;
  bool infinite = false;
};

double length_of(const Corner& corner) {
  return std::accumulate(corner.slopes.begin(), corner.slopes.end(), 0.0,
                         [](double sum, double slope) { return sum + std::fabs(slope); });
}

struct Region {
  std::vector<Corner> corners;
  std::size_t first_offset = 0;
  std::size_t last_offset = 0;
};

// A region that waits its turn, with the state that its parent left.
struct Part {
  Region region;
  std::size_t open = 0;
  std::size_t logged = 0;
  std::size_t depth = 0;
};

// Between two corners; or, with `from` equal to `to`, across the offsets.
struct Edge {
  std::size_t from = 0;
  std::size_t to = 0;
};

// `Slopes` is their number, or 0 for any: the innermost loops are twice as fast where it is known.
template <std::size_t Slopes>
class RestrictedSearch {
 public:
  RestrictedSearch(const SlabQuestion& question, std::size_t anchor, Random random, Engine& engine)
      : question_(question),
        slabs_(question.slabs),
        anchor_(anchor),
        random_(random),
        engine_(engine),
        rows_(question.table.predictors, question.table.rows),
        order_(question.table.rows),
        by_row_(kSlabsPerRow * order_.size() < slabs_.size()),
        settled_(by_row_ ? 0 : slabs_.size()),
        nearest_(by_row_ ? order_.size() : 0) {
    for (std::size_t k = 0; k <= dimensions(); ++k) {
      const double* column = question.table.column(column_of(k));
      for (std::size_t i = 0; i < order_.size(); ++i) {
        rows_(k, i) = column[i] - column[anchor];
      }
    }
    std::iota(order_.begin(), order_.end(), 0);
  }

  SlabAnswer run() {
    Region orthant{std::vector<Corner>(dimensions() + 1, {Vector(dimensions()), true}), 0,
                   question_.offsets.size() - 1};
    Corner& centre = orthant.corners.back();
    centre.infinite = false;
    for (std::size_t k = 0; k < dimensions(); ++k) {
      centre.slopes[k] = question_.centre[column_of(k)];
    }
    for (std::size_t signs = 0; signs >> dimensions() == 0 && !ended(); ++signs) {
      for (std::size_t k = 0; k < dimensions(); ++k) {
        orthant.corners[k].slopes[k] = (signs >> k & 1U) != 0 ? -1 : 1;
      }
      parts_.push_back({orthant, order_.size(), 0, 0});
      while (!parts_.empty() && !ended()) {
        const Part part = std::move(parts_.back());
        parts_.pop_back();
        visit(part);
      }
    }
    return std::move(answer_);
  }

 private:
  using Kind = SlabAnswer::Kind;
  using Span = std::pair<std::int64_t, std::int64_t>;  // of slabs
  using Entry = std::pair<std::int64_t, double>;       // a slab and a weight
  using Shares = std::pair<double, double>;

  static constexpr std::size_t kSlabsPerRow = 16;
  static constexpr std::size_t kDeepest = 5000;
  static constexpr double kRounding = 64 * std::numeric_limits<double>::epsilon();

  [[nodiscard]] std::size_t dimensions() const { return Slopes > 0 ? Slopes : rows_.rows() - 1; }
  [[nodiscard]] std::size_t column_of(std::size_t k) const {
    return k < question_.intercept ? k : k + 1;
  }
  [[nodiscard]] bool ended() const { return answer_.kind != Kind::kNone; }

  [[nodiscard]] double fitted(std::size_t row, const Corner& corner) const {
    const double* values = rows_.column(row);
    return std::inner_product(values + 1, values + dimensions(), corner.slopes.data() + 1,
                              values[0] * corner.slopes[0]);
  }

  // NaN in a direction that does not move the row, beyond rounding.
  [[nodiscard]] double residual(std::size_t row, const Corner& corner) const {
    const double value = fitted(row, corner);
    if (!corner.infinite) {
      return rows_(dimensions(), row) - value;
    }
    double terms = 0;
    for (std::size_t k = 0; k < dimensions(); ++k) {
      terms += std::fabs(corner.slopes[k] * rows_(k, row));
    }
    return std::fabs(value) > kRounding * terms ? std::copysign(kInfinity, -value)
                                                : std::numeric_limits<double>::quiet_NaN();
  }

  [[nodiscard]] Span span_of(std::size_t row, const Region& region) const {
    double low = kInfinity;
    double high = -kInfinity;
    for (std::size_t k = 0; k <= dimensions(); ++k) {
      const double value = residual(row, region.corners[k]);
      low = std::min(low, value);
      high = std::max(high, value);
    }
    return {slabs_.slab_of(low - question_.offsets[region.last_offset]),
            slabs_.slab_of(high - question_.offsets[region.first_offset])};
  }

  // Adds the first `open` rows to the weights of their nearest slabs. Rows that stay within two
  // slabs are settled for all parts of the region: they go to the back, and are logged.
  std::size_t count(const Region& region, std::size_t open) {
    weights_ = settled_;
    for (std::size_t k = 0; k < open;) {
      const std::size_t row = order_[k];
      const auto [low, high] = span_of(row, region);
      const std::int64_t nearest = std::max({low, -high, std::int64_t{0}});
      const double weight = question_.table.weight(row);
      const bool settles = high - low <= 1;
      if (by_row_) {
        nearest_[row] = {nearest, weight};
      } else {
        weights_[nearest] += weight;
        if (settles) {
          log_.emplace_back(nearest, settled_[nearest]);
          settled_[nearest] += weight;
        }
      }
      if (settles) {
        std::swap(order_[k], order_[--open]);
      } else {
        ++k;
      }
    }
    return open;
  }

  // Of the last count.
  double least_cost() {
    if (!by_row_) {
      return slabs_.least_cost(slabs_.size(),
                               [this](std::size_t k) { return std::pair(k, weights_[k]); });
    }
    sorted_ = nearest_;
    std::sort(sorted_.begin(), sorted_.end(),
              [](const Entry& a, const Entry& b) { return a.first < b.first; });
    return slabs_.least_cost(sorted_.size(), [this](std::size_t k) { return sorted_[k]; });
  }

  void visit(const Part& part) {
    constexpr std::size_t kWorkBetweenChecks = 50000;
    if (work_ += part.open + settled_.size() + nearest_.size(); work_ > kWorkBetweenChecks) {
      work_ = 0;
      engine_.checkpoint();
      if (engine_.out_of_time()) {
        answer_.kind = Kind::kStopped;
        return;
      }
    }
    for (; log_.size() > part.logged; log_.pop_back()) {
      settled_[log_.back().first] = log_.back().second;
    }
    const std::size_t open = count(part.region, part.open);
    if (least_cost() < question_.sought) {
      divide(part.region, open, part.depth);
    }
  }

  void divide(const Region& region, std::size_t open, std::size_t depth) {
    constexpr std::size_t kDepthBetweenTries = 4;
    std::optional<std::array<Region, 2>> parts;
    if (open > 0 && depth < kDeepest) {
      parts = halves(region, open);
    }
    if (!parts || (depth % kDepthBetweenTries == 0 && 4 * open >= order_.size())) {
      try_middle(region);
    }
    if (parts) {
      for (Region& half : *parts) {
        parts_.push_back({std::move(half), open, log_.size(), depth + 1});
      }
    } else if (!ended()) {
      answer_.kind = Kind::kBlurred;
    }
  }

  void try_middle(const Region& region) {
    const TableView table = question_.table;
    Vector mean(dimensions());
    double finite = 0;
    for (const Corner& corner : region.corners) {
      add_scaled(mean, corner.infinite ? 0 : 1, corner.slopes.data());
      finite += corner.infinite ? 0 : 1;
    }
    Vector coef(table.predictors);
    double level = table.column(table.predictors)[anchor_] + middle_offset(region);
    for (std::size_t k = 0; k < dimensions(); ++k) {
      coef[column_of(k)] = mean[k] / finite;
      level -= coef[column_of(k)] * table.column(column_of(k))[anchor_];
    }
    coef[question_.intercept] = level / table.column(question_.intercept)[anchor_];
    if (trimmed_cost(table, question_.trimming, coef, engine_) < question_.accepted) {
      answer_ = {Kind::kFound, std::move(coef)};
    }
  }

  [[nodiscard]] double middle_offset(const Region& region) const {
    return question_.offsets[(region.first_offset + region.last_offset) / 2];
  }

  // The whole slabs that a row's residual passes along an edge, from `first` to before `second`.
  [[nodiscard]] Span passed(std::size_t row, const Region& region, Edge edge) const {
    const bool across = edge.from == edge.to;
    const double from = residual(row, region.corners[edge.from]) -
                        (across ? question_.offsets[region.first_offset] : middle_offset(region));
    const double to = residual(row, region.corners[edge.to]) -
                      (across ? question_.offsets[region.last_offset] : middle_offset(region));
    if (std::isnan(from) || std::isnan(to)) {
      return {};
    }
    const std::int64_t first = slabs_.slab_of(std::min(from, to)) + 1;
    return {first, std::max(first, slabs_.slab_of(std::max(from, to)))};
  }

  // The edge along which the sampled rows pass the most slabs.
  [[nodiscard]] std::optional<Edge> longest_edge(const Region& region) const {
    std::optional<Edge> longest;
    std::int64_t most = 0;
    for (std::size_t from = 0; from <= dimensions(); ++from) {
      for (std::size_t to = from; to <= dimensions(); ++to) {
        std::int64_t total = 0;
        for (const std::size_t row : sample_) {
          const auto [first, end] = passed(row, region, {from, to});
          total += end - first;
        }
        if (total > most) {
          most = total;
          longest = {from, to};
        }
      }
    }
    return longest;
  }

  // The point of an edge with these shares of its corners, unless rounding puts it on a corner.
  [[nodiscard]] std::optional<Corner> between(const Corner& from, const Corner& to,
                                              Shares shares) const {
    Corner point{Vector(dimensions()), from.infinite && to.infinite};
    const double total = (from.infinite == point.infinite ? shares.first : 0) +
                         (to.infinite == point.infinite ? shares.second : 0);
    add_scaled(point.slopes, shares.first / total, from.slopes.data());
    add_scaled(point.slopes, shares.second / total, to.slopes.data());
    const auto is_at = [&](const Corner& end) {
      return end.infinite == point.infinite && end.slopes == point.slopes;
    };
    if (is_at(from) || is_at(to) || !std::isfinite(length_of(point))) {
      return std::nullopt;
    }
    return point;
  }

  // Where a row's residual is `target`.
  [[nodiscard]] Shares crossing(std::size_t row, const Corner& from, const Corner& to,
                                double target) const {
    const auto excess = [&](const Corner& corner) {
      return std::fabs(corner.infinite ? fitted(row, corner) : residual(row, corner) - target);
    };
    return {excess(to), excess(from)};
  }

  // The median of a few random crossings of the edge.
  std::optional<Corner> cut_point(const Region& region, Edge edge) {
    constexpr std::size_t kDraws = 7;
    totals_.clear();
    for (const std::size_t row : sample_) {
      const auto [first, end] = passed(row, region, edge);
      totals_.push_back((totals_.empty() ? 0 : totals_.back()) + end - first);
    }
    const Corner& from = region.corners[edge.from];
    const Corner& to = region.corners[edge.to];
    std::array<std::pair<double, Shares>, kDraws> draws;
    for (std::size_t draw = 0; draw < kDraws; ++draw) {
      const auto pick = static_cast<std::int64_t>(random_.below(totals_.back()));
      const std::size_t k =
          std::upper_bound(totals_.begin(), totals_.end(), pick) - totals_.begin();
      const std::int64_t slab = passed(sample_[k], region, edge).second - (totals_[k] - pick);
      const Shares shares =
          crossing(sample_[k], from, to, slabs_.middle_of(slab) + middle_offset(region));
      draws[draw] = {std::fmax(shares.second / shares.first, 0), shares};
    }
    std::sort(draws.begin(), draws.end(),
              [](const auto& a, const auto& b) { return a.first < b.first; });
    if (std::optional<Corner> point = between(from, to, draws[kDraws / 2].second)) {
      return point;
    }
    // A row that is far out passes all slabs within the rounding of a corner.
    return between(from, to,
                   {from.infinite && !to.infinite ? 1 + length_of(to) : 1,
                    to.infinite && !from.infinite ? 1 + length_of(from) : 1});
  }

  // None where doubles cannot tell the parts apart.
  std::optional<std::array<Region, 2>> halves(const Region& region, std::size_t open) {
    constexpr std::size_t kSampledRows = 16;
    constexpr int kTries = 4;
    std::array<Region, 2> parts{region, region};
    for (int attempt = 0; attempt < kTries; ++attempt) {
      sample_ = sample_rows(open, kSampledRows, random_.stream(random_.below(1U << 30U)));
      for (std::size_t& row : sample_) {
        row = order_[row];
      }
      const std::optional<Edge> edge = longest_edge(region);
      if (!edge || edge->from == edge->to) {
        break;
      }
      if (std::optional<Corner> point = cut_point(region, *edge)) {
        parts[0].corners[edge->from] = *point;
        parts[1].corners[edge->to] = std::move(*point);
        return parts;
      }
    }
    if (region.first_offset == region.last_offset) {
      return std::nullopt;
    }
    parts[0].last_offset = (region.first_offset + region.last_offset) / 2;
    parts[1].first_offset = parts[0].last_offset + 1;
    return parts;
  }

  const SlabQuestion& question_;
  const SlabSystem& slabs_;
  std::size_t anchor_;
  Random random_;
  Engine& engine_;
  Matrix rows_;     // a column for each row, less the anchor: the slopes' predictors, the response
  RowList order_;   // a region's open rows come first
  bool by_row_;     // few rows among many slabs are sorted, and not tallied
  Vector settled_;  // the weight in each slab, of the rows that are not open
  Vector weights_;  // and of all rows
  std::vector<Entry> log_;      // earlier values of `settled_`
  std::vector<Entry> nearest_;  // or each row's slab
  std::vector<Entry> sorted_;
  std::vector<Part> parts_;
  RowList sample_;
  std::vector<std::int64_t> totals_;
  std::size_t work_ = 0;
  SlabAnswer answer_;
};

}  // namespace

SlabAnswer ask_at_row(const SlabQuestion& question, std::size_t row, Random random,
                      Engine& engine) {
  return question.table.predictors == 2 ? RestrictedSearch<1>(question, row, random, engine).run()
                                        : RestrictedSearch<0>(question, row, random, engine).run();
}

}  // namespace trimreg
