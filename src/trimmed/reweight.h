#ifndef TRIMREG_TRIMMED_REWEIGHT_H
#define TRIMREG_TRIMMED_REWEIGHT_H

#include <algorithm>
#include <array>
#include <functional>

#include "trimmed/concentrate.h"
#include "trimmed/problem.h"
#include "trimmed/subset_fit.h"

namespace trimreg {

// In units of the rounding level. Text files often hold 15 digits, which this allows for.
constexpr double kRoundingScale = 4;
constexpr double kRoundingCutoff = 32;

// The largest residual that counts as zero.
constexpr double zero_cutoff(double rounding) { return kRoundingCutoff * rounding; }

enum class Reweighting { kIterated, kClassic, kNone };

struct ReweightOptions {
  Reweighting kind = Reweighting::kIterated;
  // A final fit that does not follow from the start must keep this many rows. 0 allows none.
  double covered = 0;
  // Student's quantile for a probability and degrees of freedom; called on the calling thread.
  std::function<double(double, double)> t_quantile;
};

// In the table's units. The covariance of `coef` is scale^2 F F' / truncation.
struct Reweighted {
  Vector coef;
  RowMask kept;
  Matrix inverse_factor;  // F; empty where no least-squares fit was made
  double scale = 0;       // exactly 0 where the kept rows fit to rounding
  double truncation = 1;  // the variance of a standard normal within the cutoff
};

// A row is kept if its residual is within `statistical` times its standard error, or within
// `rounding` times the growth of rounding error at its distance. A row let in from far outside
// decides a slope and brings its cluster along, so `remote` takes the place of `statistical` for
// the part of a leverage that is far beyond the usual.
struct KeepRule {
  double statistical = 0;
  double remote = 0;
  double rounding = 0;
};

// A rule, worked out for a fit on rows of this total weight.
class KeepLimits {
 public:
  KeepLimits(KeepRule rule, double weight, std::size_t predictors) {
    const double variance = rule.statistical * rule.statistical;
    const double noise = rule.rounding * rule.rounding;
    const double spread = noise * weight;
    const auto p = static_cast<double>(predictors);
    base_ = variance + noise;
    growth_ = {spread + variance, spread - variance};
    remote_growth_ = spread + rule.remote * rule.remote;
    // Beyond 1e13 spreads, a row's own rounding would swamp the others' residuals.
    farthest_ = rule.statistical > 0 ? 1e26 / weight : kInfinity;
    usual_ = 1 + 4 * p / std::max(weight - p, 1.0);
  }

  [[nodiscard]] bool is_remote(double leverage) const { return leverage > usual_; }

  // The largest squared residual that a row may have. `is_in` is 1 if the fit includes it, else 0.
  [[nodiscard]] double squared(double leverage, std::size_t is_in) const {
    const double near = std::min(leverage, usual_);
    const double limit = base_ + growth_[is_in] * near + remote_growth_ * (leverage - near);
    return leverage > farthest_ ? -1 : std::min(limit, kAnyFinite);
  }

 private:
  double base_;
  std::array<double, 2> growth_{};
  double remote_growth_;
  double usual_;
  double farthest_;
};

// Least squares on the kept rows.
struct KeptFit {
  RowMask kept;
  SubsetFit fit;
  double scale = 0;
};

// The steps of reweighting, on one table.
struct Reweighter {
  TableView table;
  const ReweightOptions& options;
  double rounding = 0;
  bool exact = false;
  std::size_t pinned = 0;  // the first rows stand for others that are held elsewhere, and stay in
  double remote_cutoff = 2;

  [[nodiscard]] bool iterates() const { return options.kind == Reweighting::kIterated || exact; }
  [[nodiscard]] double truncation() const;
  // For a fit with this scale, on rows of this total weight.
  [[nodiscard]] KeepRule rule_for(double scale, double weight) const;
  KeptFit fit(RowMask kept, const Vector& near, Engine& engine,
              RunningSums* running = nullptr) const;
  // `pauses` collects the fits on the way that let in only a row or two.
  KeptFit iterate(KeptFit last, Engine& engine, std::vector<KeptFit>* pauses = nullptr) const;
};

// The size of a residual that is only rounding, for a typical one of the rows nearest this fit.
double rounding_near(const Problem& problem, double covered, const Vector& coef, Engine& engine);

bool is_rounding(double typical_residual, double rounding);

// Whether squares that sum to this, over so many rows, are only rounding.
bool is_rounding(double sum_of_squares, std::size_t rows, double rounding);

// The residual size up to which reweighting first keeps a row.
double first_cutoff(Reweighting kind, double raw_scale, double rounding);

// A `raw_scale` of 0 means an exact fit: then exactly the rows on it are kept, whatever the kind.
Reweighted reweight(TableView table, const Vector& start, double raw_scale, double rounding,
                    const ReweightOptions& options, Engine& engine);

}  // namespace trimreg

#endif
