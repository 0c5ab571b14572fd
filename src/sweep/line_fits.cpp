// Row i is the line y_i - u x_i: its intercept at the slope u. The rows that a line covers are then
// h consecutive levels of the arrangement, at that line's slope.

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "sweep/gap_sums.h"
#include "sweep/searches.h"
#include "sweep/topological_sweep.h"

namespace trimreg {
namespace {

Arrangement dual_lines(const ExactRows& rows, std::size_t slope, Context& context) {
  std::vector<ExactLine> lines;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    checkpoint_at(i, context);
    lines.insert(lines.end(), static_cast<std::size_t>(rows.weight(i)),
                 {Dyadic(-rows.original(i, slope)), Dyadic(rows.original(i, 2)), Dyadic(1), i});
  }
  return {std::move(lines), true};
}

// Vertices that cut the plane into strips of about equal work, for threads and progress. The last
// is past every crossing.
std::vector<Vertex> strip_ends(const Arrangement& lines) {
  constexpr std::size_t kLinesPerStrip = 250;
  constexpr std::size_t kDrawsPerStrip = 256;
  const auto size = static_cast<std::size_t>(lines.size());
  const std::size_t strips = 2 + size / kLinesPerStrip / 2 * 2;
  Random random(0);
  std::vector<Vertex> drawn;
  for (std::size_t k = 0; k < strips * std::min(size, kDrawsPerStrip); ++k) {
    const auto a = static_cast<LineIndex>(random.below(size));
    const auto b = static_cast<LineIndex>(random.below(size));
    if (lines.is_steeper(b, a)) {
      drawn.push_back(lines.vertex(a, b));
    }
  }
  std::sort(drawn.begin(), drawn.end(),
            [&](const Vertex& a, const Vertex& b) { return lines.precedes(a, b); });
  std::vector<Vertex> ends;
  for (std::size_t k = 1; k < strips && !drawn.empty(); ++k) {
    ends.push_back(drawn[k * drawn.size() / strips]);
  }
  ends.emplace_back();
  return ends;
}

// Least squares on each h consecutive levels, as the difference of the sums above two gaps.
class Windows {
 public:
  Windows(const Arrangement& lines, const SweepOptions& options, const Moments& moments,
          Leader& leader)
      : size_(lines.size()),
        covered_(options.reach),
        moments_(moments),
        leader_(leader),
        judge_(moments, leader),
        sweep_(lines, options),
        sums_(moments, lines, sweep_, each_row_once(moments.rounded().cols()), {}) {}

  bool run(Context& context) {
    for (LineIndex top = 0; top + covered_ <= size_; ++top) {
      offer(top);
    }
    return sweep_.run(context, [&](LineIndex gap, const Vertex& /*passed*/) {
      sums_.renew(gap);
      if (gap >= covered_) {
        offer(gap - covered_);
      }
      if (gap + covered_ <= size_) {
        offer(gap);
      }
    });
  }

 private:
  static std::vector<SignedRow> each_row_once(std::size_t rows) {
    std::vector<SignedRow> steps(rows);
    for (std::size_t row = 0; row < rows; ++row) {
      steps[row].row = row;
    }
    return steps;
  }

  // This starts with SetJudge::rules_out(), written out for two predictors.
  void offer(LineIndex top) {
    const double* high = sums_.rounded(top + covered_);
    const double* low = sums_.rounded(top);
    const auto sum = [&](std::size_t j, std::size_t k) {
      const std::size_t at = Moments::kProducts + packed_index(j, k);
      return j == k ? high[at] - low[at] - moments_.margins()[j] : high[at] - low[at];
    };
    const double pivot = sum(0, 0);
    const double xx = pivot * sum(1, 1) - sum(1, 0) * sum(1, 0);
    const double xy = pivot * sum(2, 1) - sum(1, 0) * sum(2, 0);
    const double yy = pivot * (sum(2, 2) - leader_.cutoff()) - sum(2, 0) * sum(2, 0);
    if (!(pivot > 0 && xx > 0 && xx * yy > xy * xy)) {
      const std::array<SetJudge::Term, 2> terms{
          {{sums_.digits(top + covered_), 1}, {sums_.digits(top), -1}}};
      judge_.offer(terms.data(), terms.size());
    }
  }

  LineIndex size_;
  LineIndex covered_;
  const Moments& moments_;
  Leader& leader_;
  SetJudge judge_;
  TopologicalSweep sweep_;
  GapSums sums_;
};

// The thinnest slab that holds h rows has two of them on one side and one on the other: it is a
// vertical segment from a vertex, across h levels.
class Segments {
 public:
  Segments(const Arrangement& lines, const SweepJob& job, std::size_t slope, Leader& leader)
      : lines_(lines), job_(job), slope_(slope), leader_(leader) {
    update_longest();
  }

  bool run(const SweepOptions& options) {
    const LineIndex reach = options.reach;
    TopologicalSweep sweep(lines_, options);
    return sweep.run(job_.engine, [&](LineIndex gap, const Vertex& passed) {
      if (gap - 1 + reach < lines_.size()) {
        offer(passed, sweep.line_at(gap - 1 + reach));
      }
      if (gap >= reach) {
        offer(passed, sweep.line_at(gap - reach));
      }
    });
  }

 private:
  void update_longest() {
    longest_ = 2 * std::sqrt(leader_.cutoff()) * job_.rows.unit() + Arrangement::kUnderflow;
  }

  // Whether doubles show the segment to be too long, measured from one of the vertex's lines.
  [[nodiscard]] bool is_long(const Vertex& vertex, LineIndex near, LineIndex far) const {
    const double run = lines_.slope(far) - lines_.slope(near);
    const double rise = lines_.offset(far) - lines_.offset(near);
    const double error =
        2 * vertex.radius * std::fabs(run) + Arrangement::kRounding * std::fabs(rise);
    return std::fabs(rise + vertex.at * run) - error > longest_;
  }

  void offer(const Vertex& vertex, LineIndex far) {
    if (!is_long(vertex, vertex.shallow, far) && !is_long(vertex, vertex.steep, far) &&
        leader_.cutoff() > 0) {
      offer_exactly(vertex, far);
    }
  }

  void offer_exactly(const Vertex& vertex, LineIndex far) {
    const ExactVector& a = job_.rows.row(lines_.label(vertex.shallow));
    const ExactVector& b = job_.rows.row(lines_.label(vertex.steep));
    const ExactVector& c = job_.rows.row(lines_.label(far));
    const Dyadic run = b[slope_] - a[slope_];
    const Dyadic rise = b[2] - a[2];
    const Dyadic one_side = a[2] * run - a[slope_] * rise;
    const Dyadic other_side = c[2] * run - c[slope_] * rise;
    const double size = ratio(one_side - other_side, run + run);
    if (size * size < leader_.cutoff()) {
      Vector coef(2);
      coef[slope_] = ratio(rise, run);
      coef[1 - slope_] = ratio(one_side + other_side, (run + run) * a[1 - slope_]);
      double magnitude = std::fabs(ratio(one_side, run));
      for (const ExactVector* row : {&a, &b, &c}) {
        magnitude += std::fabs(ratio((*row)[slope_] * rise, run));
      }
      leader_.offer(coef, size * size, magnitude);
      update_longest();
    }
  }

  const Arrangement& lines_;
  const SweepJob& job_;
  std::size_t slope_;
  Leader& leader_;
  double longest_ = 0;  // in the user's units
};

}  // namespace

bool sweep_line_fits(SweepJob& job, std::size_t slope) {
  constexpr std::size_t kStripsPerRound = 16;
  const Arrangement lines = dual_lines(job.rows, slope, job.engine);
  job.engine.checkpoint();
  const std::vector<Vertex> ends = strip_ends(lines);
  std::optional<Moments> moments;
  if (job.trimming.criterion == Criterion::kLts) {
    moments.emplace(job.rows, job.first, job.trimming.covered, false, lines.size(), job.engine);
  }
  const auto strips = static_cast<double>(ends.size());
  const double work = 100.0 * lines.size() * lines.size() / strips;
  for (std::size_t done = 0; done < ends.size(); done += kStripsPerRound) {
    job.engine.report({"Sweeping", static_cast<double>(done) / strips});
    const auto sweep_strip = [&](std::size_t k, Leader& leader) {
      SweepOptions options;
      options.last = ends[done + k];
      if (done + k > 0) {
        options.after = ends[done + k - 1];
      }
      options.reach = static_cast<LineIndex>(job.trimming.covered) - (moments ? 0 : 1);
      return moments ? Windows(lines, options, *moments, leader).run(job.engine)
                     : Segments(lines, job, slope, leader).run(options);
    };
    if (!job.run_tasks(std::min(kStripsPerRound, ends.size() - done), work, sweep_strip)) {
      return false;
    }
  }
  return true;
}

}  // namespace trimreg
