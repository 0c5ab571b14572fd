#ifndef TRIMREG_KERNELS_KERNELS_H
#define TRIMREG_KERNELS_KERNELS_H

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernels/box_kernels.h"
#include "kernels/criterion.h"
#include "kernels/slab_views.h"
#include "linalg/matrix.h"
#include "runtime/context.h"
#include "runtime/random.h"

// GCC on Windows misaligns wide vectors on the stack (GCC bug 54412).
#if defined(__x86_64__) && !defined(_WIN32)
#define TRIMREG_WIDE_KERNELS
#endif

namespace trimreg {

// Kernels work on whole blocks of rows. Spare rows have x = 0 and y = infinity, so that no
// threshold ever takes them in.
constexpr std::size_t kRowBlock = 32;
constexpr std::size_t padded(std::size_t rows) {
  return (rows + kRowBlock - 1) / kRowBlock * kRowBlock;
}

// Aligned, padded columns: the predictors, then the response.
struct TableView {
  const double* data = nullptr;
  std::size_t stride = 0;
  std::size_t rows = 0;
  std::size_t predictors = 0;
  const double* weights = nullptr;  // case weights, 0 on spare rows; null if every row counts once

  [[nodiscard]] double weight(std::size_t i) const { return weights != nullptr ? weights[i] : 1; }
  [[nodiscard]] const double* column(std::size_t j) const { return data + j * stride; }
};

// Numbers to be ranked, by value or by magnitude. They need no alignment or padding.
struct Values {
  const double* data = nullptr;
  std::size_t size = 0;
  bool absolute = false;

  double operator[](std::size_t i) const { return absolute ? std::fabs(data[i]) : data[i]; }
};

struct Tally {
  std::size_t count = 0;
  double weight = 0;
};

struct LaneSteps {
  Criterion criterion = Criterion::kLts;
  double covered = 0;
  double slack = 0;  // a step may cover this much less, which saves counting
  int steps = 0;
  // For LTA and LMS: how widely the cost is smoothed, as a share of the threshold.
  double first_width = 0;
  double last_width = 0;
  // If given, the inverse cross-products of all the rows, which then stand in for each lane's own.
  TableView metric{};
};

// The vector loops, compiled once for each instruction set. "Cross-products" are those of the
// predictors and the residual, packed, so the last entry is the sum of squares.
struct Kernels {
  std::size_t width;  // doubles in a vector
  const BoxKernels* boxes;

  // One fit, with rows across the lanes. Per-row arrays are aligned and padded like the table.

  // out = start - (the first `terms` columns) * coef, where a null `start` is zero.
  void (*subtract_fit)(TableView table, const double* start, const double* coef, std::size_t terms,
                       double* out);
  // Adds to `sums` the weighted cross-products of the rows with |residual| <= limit.
  void (*add_cross_products)(TableView table, const double* residuals, double limit, double* sums);
  // The weighted sum of the |residuals| that are at most `limit`.
  double (*sum_of_sizes)(TableView table, const double* residuals, double limit);
  // Keeps the weights of the rows with side * residual in (low, high], and zeroes the others.
  // `sums` gets their total, and their weighted sum of residuals.
  void (*weigh_side)(TableView table, const double* residuals, double side, double low, double high,
                     double* weights, double* sums);
  // For each predictor, its sum over the rows times their weights and their residuals' signs.
  void (*signed_sums)(TableView table, const double* residuals, const double* weights,
                      double* sums);
  // For residuals that change at these rates: when each reaches 0, or infinity, and its weight
  // times its rate. Returns the sum of those masses.
  double (*zero_crossings)(std::size_t size, const double* residuals, const double* rates,
                           const double* weights, double* crossings, double* masses);
  // The squared length of each row times an upper-triangular matrix.
  void (*leverages)(TableView table, const Matrix& inverse_factor, double* out);
  // The least-squares step for these cross-products, which it overwrites. Returns the fall in
  // the sum of squares.
  double (*solve)(std::size_t predictors, double* sums, double* step);

  // Plain arrays, with no alignment or padding.

  // out += (values - centre) * factor
  void (*add_centred)(Values values, double centre, double factor, double* out);
  std::size_t (*count_at_most)(Values values, double limit);
  Tally (*tally)(Values values, const double* weights, double limit);
  // A position of the largest value.
  std::size_t (*find_largest)(Values values);
  // Writes the positions of the values in (low, high], and returns how many there are.
  std::size_t (*find_between)(Values values, double low, double high, std::size_t* positions);

  // One fit in each lane. Coefficient j of lane k is coefs[j * width + k].

  // Each lane's fit through rows that it draws at random, skipping dependent ones.
  void (*elemental_fits)(TableView table, Random* streams, double* coefs, Context& context);
  // Takes steps down the criterion, and gives each lane's cost.
  void (*concentrate_lanes)(TableView table, LaneSteps plan, double* coefs, double* costs,
                            Context& context);

  // Points in slabs.

  // Adds each weight at its first bin and takes it off at its end. `steps` has bins + 1 groups of
  // kHistogramCopies.
  void (*cover_bins)(PointsView points, const Projection& projection, BinPlan plan,
                     std::int32_t* steps);
  // Writes the positions of the points that are neither inside nor outside.
  Sieved (*sieve_points)(PointsView points, const Projection& projection, SievePlan plan,
                         std::uint32_t* undecided);
  // out += counts, whose last value repeats up to `out_size`.
  void (*add_running_counts)(const std::int32_t* counts, std::size_t size, std::size_t out_size,
                             std::int32_t* out);
  // The largest counts[i] - counts[i - lag] of running counts, which are 0 before their start.
  std::int32_t (*largest_rise)(const std::int32_t* counts, std::size_t size, std::size_t lag);
};

const Kernels& baseline_kernels();
#ifdef TRIMREG_WIDE_KERNELS
const Kernels& avx2_kernels();
const Kernels& avx512_kernels();
#endif

// The kernels that this processor can run, the widest last.
std::vector<const Kernels*> available_kernels();

}  // namespace trimreg

#endif
