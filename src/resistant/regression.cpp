#include "resistant/regression.h"

#include <algorithm>
#include <cmath>

#include "fast/reseat.h"
#include "fit/trimmed_fit.h"
#include "resistant/median_ball.h"

namespace trimreg {
namespace {

constexpr int kAttractorSteps = 10;
constexpr double kHandicap = 1.4;  // how much better than least squares "hbreg" wants a rival
constexpr double kShrinkage = 0.9999;
constexpr double kMostHidden = 1e-3;  // of the response's spread, by rounding

// Where this is LMS, the cost is the median square itself, whatever is covered.
Trimming criterion_of(const ResistantOptions& options) {
  const auto covered = static_cast<double>(options.covered);
  if (options.method == ResistantMethod::kHbreg) {
    return {Criterion::kLta, covered};
  }
  return {options.method == ResistantMethod::kClts ? Criterion::kLts : Criterion::kLms, covered};
}

class Contest {
 public:
  Contest(const Problem& problem, const ResistantOptions& options, Engine& engine)
      : problem_(problem),
        table_(problem.table()),
        options_(options),
        factors_(find_factors(problem, engine)),
        engine_(engine) {
    if (options.method != ResistantMethod::kSimple) {
      parts_.emplace(problem, options.variables, engine);
    }
    RowMask all = rows_within(table_.column(table_.predictors), table_.rows, kAnyFinite);
    least_squares_ = fit_subset(table_, all, Vector(table_.predictors), engine_);
  }

  [[nodiscard]] const SubsetFit& least_squares() const { return least_squares_; }

  // Least squares comes first.
  std::vector<Entry> entries() {
    const ResistantMethod method = options_.method;
    std::vector<Entry> all{price(Source::kLeastSquares, least_squares_.coef)};
    if (method == ResistantMethod::kSimple) {
      all.push_back(price(Source::kMedian, median_fit()));
    } else if (method == ResistantMethod::kClts) {
      all.push_back(price(Source::kSearch,
                          settled(fast_search(table_, squares(), options_.search, engine_))));
      // The table is centred, so this shrinks towards the medians, wherever the origin is.
      Vector shrunk(table_.predictors);
      add_scaled(shrunk, kShrinkage, median_attractor().data());
      all.push_back(price(Source::kMedianAttractor, shrunk));
    } else {
      all.push_back(price(Source::kBall, ball_fit()));
      if (method == ResistantMethod::kHbreg) {
        all.push_back(price(Source::kMedianAttractor, median_attractor()));
      }
    }
    return all;
  }

  // Ties, to rounding, go to the entry with the most zero residuals, and then to the earlier one.
  [[nodiscard]] std::size_t pick_winner(const std::vector<Entry>& entries) const {
    constexpr double kRounding = 1e-7;
    const double handicap = options_.method == ResistantMethod::kHbreg ? kHandicap : 1;
    std::size_t winner = 0;
    double least = entries[0].cost;
    for (std::size_t k = 1; k < entries.size(); ++k) {
      const double cost = handicap * entries[k].cost;
      if (cost < least * (1 - kRounding) ||
          (cost <= least * (1 + kRounding) &&
           zeros(entries[k].coef) > zeros(entries[winner].coef))) {
        least = cost;
        winner = k;
      }
    }
    return winner;
  }

  // With each factor level that is mostly far off put on its own majority.
  [[nodiscard]] Vector seated(Vector coef) const {
    if (factors_.empty()) {
      return coef;
    }
    const auto [scale, rounding] = scale_of(coef);
    return reseat_levels(table_, factors_, std::move(coef),
                         first_cutoff(Reweighting::kIterated, scale, rounding), engine_);
  }

  // The raw scale of a fit, which is 0 if it is exact, and its level of rounding.
  [[nodiscard]] std::pair<double, double> scale_of(const Vector& coef) const {
    const double rounding = rounding_near(problem_, criterion_of(options_).covered, coef, engine_);
    const double cost = trimmed_cost(table_, squares(), coef, engine_);
    if (is_rounding(cost, options_.covered, rounding)) {
      return {0, rounding};
    }
    return {options_.scale_factor * std::sqrt(cost / static_cast<double>(options_.covered)),
            rounding};
  }

 private:
  [[nodiscard]] Trimming squares() const {
    return {Criterion::kLts, static_cast<double>(options_.covered)};
  }

  // The table leaves out remote rows, which would ruin true least squares.
  [[nodiscard]] bool has_least_squares() const { return problem_.remote_rows().empty(); }

  [[nodiscard]] double zero_limit(const Vector& coef) const {
    return zero_cutoff(rounding_near(problem_, criterion_of(options_).covered, coef, engine_));
  }

  [[nodiscard]] std::size_t zeros(const Vector& coef) const {
    return engine_.kernels().count_at_most(
        {residuals_of(table_, coef, engine_).data(), table_.rows, true}, zero_limit(coef));
  }

  // Breaks ties and seats levels as lts() does.
  [[nodiscard]] Vector settled(SearchResult search) const {
    FitOptions lts;
    lts.trimming = squares();
    lts.scale_factor = options_.scale_factor;
    return seated_raw_fit(problem_, lts, std::move(search), engine_);
  }

  // An exact fit is an optimum, so it gives way to one that has more rows.
  [[nodiscard]] Vector fullest(Vector coef) const {
    if (scale_of(coef).first > 0) {
      return coef;
    }
    return settled({{std::move(coef), 0}, true});
  }

  // Exact fits all cost 0, so that rounding does not choose between them.
  Entry price(Source source, const Vector& coef) {
    if (source == Source::kLeastSquares && !has_least_squares()) {
      return {source, coef, kInfinity};
    }
    const Trimming trimming = criterion_of(options_);
    const bool by_median = trimming.criterion == Criterion::kLms;
    const double cost = by_median ? median_square(table_, coef, engine_)
                                  : trimmed_cost(table_, trimming, coef, engine_);
    const double cautious = trimming.cautious(cost, coef.data(), coef.size());
    if (trimming.typical_residual(cautious - cost) > kMostHidden) {
      return {source, coef, cautious};
    }
    const double typical = trimming.typical_residual(cost);
    const double rounding = rounding_near(problem_, trimming.covered, coef, engine_);
    return {source, coef, is_rounding(typical * typical, 1, rounding) ? 0 : cost};
  }

  Vector median_fit() {
    Vector coef(table_.predictors);
    coef[0] = 1;
    const double middle = median({problem_.data().y, table_.rows}, engine_);
    coef[0] = (middle - problem_.centres().back()) / problem_.to_user(coef).slopes[0];
    return coef;
  }

  Vector ball_fit() {
    engine_.report({"Fitting balls", 0.2});
    const Vector& plain = least_squares_.coef;
    const double to_beat = has_least_squares() ? median_square(table_, plain, engine_) : kInfinity;
    const std::optional<Vector> best =
        best_ball_fit(problem_, *parts_, to_beat, options_.search.random, engine_);
    return best ? fullest(seated(*best)) : plain;
  }

  // Rows that tie with the last one covered are all taken, as rounding would choose among them.
  [[nodiscard]] Vector concentrated(Vector coef) const {
    constexpr double kTied = 1e-8;
    double last = 0;
    for (int step = 0; step < kAttractorSteps; ++step) {
      engine_.checkpoint();
      const Buffer residuals = residuals_of(table_, coef, engine_);
      last = nth_value({residuals.data(), table_.rows, true}, options_.covered, engine_, last);
      const double limit = last * (1 + kTied) + zero_limit(coef);
      coef = parts_->refit(std::move(coef), residuals, limit);
    }
    return coef;
  }

  Vector median_attractor() {
    engine_.report({"Concentrating", 0.6});
    const Dataset& data = problem_.data();
    const ColumnScales& response = parts_->response_scales();
    Vector gaps(data.rows);
    engine_.kernels().add_centred({data.y, data.rows}, response.medians[0], 1, gaps.data());
    for (std::size_t i = 0; data.weights != nullptr && i < data.rows; ++i) {
      gaps[i] *= std::sqrt(data.weights[i]);
    }
    parts_->leave_out_wild_rows(gaps.data());
    const double limit =
        response.with_ties(nth_value({gaps.data(), data.rows, true}, options_.covered, engine_));
    const Vector attractor =
        concentrated(parts_->refit_nearest(Vector(table_.predictors), gaps.data(), limit));
    // The start lacks the levels with the largest effects, and only seating brings them in.
    const Vector whole = seated(attractor);
    return fullest(whole == attractor ? attractor : seated(concentrated(whole)));
  }

  const Problem& problem_;
  TableView table_;
  const ResistantOptions& options_;
  std::vector<Factor> factors_;
  Engine& engine_;
  std::optional<PartFits> parts_;  // which "simple" does not need
  SubsetFit least_squares_;
};

// The flat fit's rows are judged as a sample of y, so that flags and scale describe that fit.
Reweighted reweight_flat(TableView table, double level, double raw_scale, double rounding,
                         const ReweightOptions& options, Engine& engine) {
  Table flat(table.rows, 1);
  std::copy_n(table.column(0), table.rows, flat.column(0));
  std::copy_n(table.column(table.predictors), table.rows, flat.response());
  return reweight(flat.view(), {level}, raw_scale, rounding, options, engine);
}

}  // namespace

ResistantFit fit_resistant(const Problem& problem, const ResistantOptions& options,
                           Engine& engine) {
  const TableView table = problem.table();
  const double unit = problem.residual_unit();
  Contest contest(problem, options, engine);
  ResistantFit result;
  result.entries = contest.entries();
  result.winner = contest.pick_winner(result.entries);
  for (Entry& entry : result.entries) {
    entry.cost = criterion_of(options).rescaled(entry.cost, unit);
  }
  const Entry& winner = result.entries[result.winner];
  result.fit = problem.to_user(winner.coef);

  engine.report({"Flagging outliers", 0.8});
  const auto [raw_scale, rounding] = contest.scale_of(winner.coef);
  Reweighted flagged;
  if (winner.source == Source::kMedian) {
    flagged = reweight_flat(table, winner.coef[0], raw_scale, rounding, options.flagging, engine);
  } else {
    const Vector start = contest.seated(winner.coef);
    flagged = reweight(table, start, raw_scale, rounding, options.flagging, engine);
    // Seating a level that holds only a fill value can leave the other rows no digits.
    const Trimming sizes{Criterion::kLta, 1};
    if (sizes.cautious(0, flagged.coef.data(), flagged.coef.size()) > kMostHidden) {
      const double cutoff = first_cutoff(Reweighting::kClassic, raw_scale, rounding);
      flagged.kept = rows_within(residuals_of(table, start, engine).data(), table.rows, cutoff);
      flagged.scale = raw_scale;
    }
  }
  result.kept = std::move(flagged.kept);
  // Reweighting may find an exact fit that the winner is not.
  result.scale = (flagged.scale > 0 ? flagged.scale : raw_scale) * unit;

  if (winner.source == Source::kLeastSquares) {
    const SubsetFit& plain = contest.least_squares();
    const std::size_t freedom = table.rows - table.predictors;
    result.scale = is_rounding(plain.rss, freedom, rounding)
                       ? 0
                       : unit * std::sqrt(plain.rss / static_cast<double>(freedom));
    result.inverse_factor = problem.factor_to_user(plain.inverse_factor);
  }
  return result;
}

}  // namespace trimreg
