// The simplex method with long steps: free one of the rows that the fit passes through, and move
// to the weighted median of the points where other residuals change sign.

#include <algorithm>
#include <cmath>
#include <optional>

#include "kernels/selection.h"
#include "linalg/basis.h"
#include "trimmed/vertex_fits.h"

namespace trimreg {
namespace {

class L1Descent {
 public:
  L1Descent(TableView table, Engine& engine)
      : table_(table),
        engine_(engine),
        length_(padded(table.rows)),
        space_(5 * length_),
        basis_(table.predictors),
        rows_(table.predictors, kNoRow),
        left_(table.predictors),
        pull_(table.predictors) {
    for (std::size_t i = 0; i < length_; ++i) {
      free_weights()[i] = i < table.rows ? table.weight(i) : 0;
    }
    start();
  }

  Vector run() {
    const std::size_t p = table_.predictors;
    for (std::size_t pivots = 1; pivots < 100 * (p + 2) && pivot(); ++pivots) {
      if (pivots % 32 == 0 || table_.rows > Chunk::kRows) {
        engine_.checkpoint();
      }
    }
    Vector coef(p);
    basis_.solve(coef);
    return coef;
  }

 private:
  double* residuals() { return space_.data(); }
  double* free_weights() { return space_.data() + length_; }  // 0 for the rows in the basis
  double* rates() { return space_.data() + 2 * length_; }
  double* crossings() { return space_.data() + 3 * length_; }
  double* masses() { return space_.data() + 4 * length_; }

  // Seats the rows that the start already passes through, and nudges the others so that none tie.
  // The answer is solved from the true response.
  void start() {
    constexpr double kNudge = 1e-11;
    const double* y = table_.column(table_.predictors);
    const Values sizes{y, table_.rows, true};
    const std::size_t zeros = engine_.kernels().count_at_most(sizes, 0);
    std::fill_n(residuals(), length_, 0);
    if (zeros == table_.rows) {
      std::fill_n(free_weights(), length_, 0);
      return;
    }
    const std::size_t middle = (zeros + table_.rows + 1) / 2;
    const Bracket near = bracket_rank(sizes, middle, table_.rows / 2, engine_);
    const double typical = near.low > 0 ? near.low : nth_value(sizes, middle, engine_);
    reach_ = typical / 8;
    Random random;
    for (std::size_t i = 0, seated = 0; i < table_.rows; ++i) {
      if (std::fabs(y[i]) <= kNudge * typical && seated < rows_.size() && seat(i)) {
        ++seated;
      } else {
        residuals()[i] = y[i] + kNudge * (std::fabs(y[i]) + typical) * (random.uniform() - 0.5);
      }
    }
  }

  const Vector& express(std::size_t row) {
    for (std::size_t j = 0; j < left_.size(); ++j) {
      left_[j] = table_.column(j)[row];
    }
    return basis_.express(left_);
  }

  bool seat(std::size_t row) {
    constexpr double kLeastShare = 1e-4;
    const Vector& shares = express(row);
    std::optional<std::size_t> best;
    double largest = kLeastShare * largest_size(left_.data(), left_.size());
    for (std::size_t k = 0; k < rows_.size(); ++k) {
      if (rows_[k] == kNoRow && std::fabs(shares[k]) > largest) {
        largest = std::fabs(shares[k]);
        best = k;
      }
    }
    if (best) {
      enter(row, *best);
    }
    return best.has_value();
  }

  void enter(std::size_t row, std::size_t slot) {
    if (rows_[slot] != kNoRow) {
      free_weights()[rows_[slot]] = table_.weight(rows_[slot]);
    }
    rows_[slot] = row;
    free_weights()[row] = 0;
    residuals()[row] = 0;
    basis_.replace(slot, table_.column(table_.predictors)[row]);
  }

  // Takes the steepest edge that leads down, if there is one.
  bool pivot() {
    const std::size_t p = table_.predictors;
    engine_.kernels().signed_sums(table_, residuals(), free_weights(), pull_.data());
    edges_.clear();
    for (std::size_t k = 0; k < p; ++k) {
      const double* direction = basis_.direction(k);
      const double pull = std::inner_product(pull_.begin(), pull_.end(), direction, 0.0);
      const double fall = std::fabs(pull) - (rows_[k] == kNoRow ? 0 : table_.weight(rows_[k]));
      if (fall > 0) {
        const double length =
            std::sqrt(std::inner_product(direction, direction + p, direction, 0.0));
        edges_.push_back({k, std::copysign(1 / length, pull), fall / length});
      }
    }
    while (!edges_.empty()) {
      const auto steepest =
          std::max_element(edges_.begin(), edges_.end(),
                           [](const Edge& a, const Edge& b) { return a.fall < b.fall; });
      if (follow(*steepest)) {
        return true;
      }
      edges_.erase(steepest);
    }
    return false;
  }

  struct Edge {
    std::size_t slot;
    double scale;  // turns the slot's direction into a unit step downhill
    double fall;   // in the cost, for such a step
  };

  bool follow(const Edge& edge) {
    constexpr double kFlat = 1e-12;
    const Kernels& kernels = engine_.kernels();
    for (std::size_t j = 0; j < left_.size(); ++j) {
      left_[j] = edge.scale * basis_.direction(edge.slot)[j];
    }
    kernels.subtract_fit(table_, nullptr, left_.data(), left_.size(), rates());
    const double mass = kernels.zero_crossings(length_, residuals(), rates(), free_weights(),
                                               crossings(), masses());
    if (!(edge.fall > kFlat * mass)) {
      return false;
    }
    const Values distances{crossings(), table_.rows, true};
    const double step = weighted_value(distances, masses(), edge.fall / 2, engine_, reach_);
    if (std::isinf(step)) {
      return false;
    }
    const auto row = static_cast<std::size_t>(
        std::find(crossings(), crossings() + table_.rows, step) - crossings());
    reach_ = 1.5 * step;
    kernels.add_centred({rates(), length_}, 0, step, residuals());
    express(row);
    enter(row, edge.slot);
    return true;
  }

  TableView table_;
  Engine& engine_;
  std::size_t length_;
  Buffer space_;
  Basis basis_;
  RowList rows_;
  Vector left_;
  Vector pull_;
  std::vector<Edge> edges_;
  double reach_ = 0;  // a guess at the next step
};

}  // namespace

Vector l1_fit(TableView table, Engine& engine) { return L1Descent(table, engine).run(); }

}  // namespace trimreg
