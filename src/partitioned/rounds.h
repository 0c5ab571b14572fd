#ifndef TRIMREG_PARTITIONED_ROUNDS_H
#define TRIMREG_PARTITIONED_ROUNDS_H

#include <functional>
#include <string>

#include "partitioned/slice.h"

namespace trimreg {

// All the rows, wherever they are.
struct Partitions {
  double rows = 0;
  double weight = 0;     // their case weights' total
  double band_rows = 0;  // about the most that a round may send
  // One round, which answers every request.
  std::function<std::vector<Slice>(const std::string& stage, const std::vector<SliceRequest>&)>
      exchange;
};

// The size of a residual that is only rounding, near these coefficients.
using Rounding = std::function<double(const Vector&)>;

// A series of rounds about one threshold. It sizes their bands from a sample of the rows and from
// the round before.
class Rounds {
 public:
  Rounds(const Partitions& partitions, TableView sample, Random random, Engine& engine);

  // A new series, with the same leverages and a random stream of its own.
  [[nodiscard]] Rounds branch(std::size_t index) const;

  [[nodiscard]] const Partitions& partitions() const { return partitions_; }
  [[nodiscard]] double weight() const { return partitions_.weight; }

  [[nodiscard]] TableView sample() const { return sample_; }
  // The weight that one unit of the sample's stands for.
  [[nodiscard]] double expansion() const { return expansion_; }
  // The standard error of a share of the rows, as the sample estimates it.
  [[nodiscard]] double share_error(double share) const;
  // The root of p / n for the sample, with which the error of a fit to it grows.
  [[nodiscard]] double fit_error() const;
  // The residual size that this share of the sample is within, and the converse.
  [[nodiscard]] double sample_quantile(const Vector& coef, double share) const;
  [[nodiscard]] double sample_share(const Vector& coef, double size) const;

  // Takes leverages from this fit, whose weights are `expansion` times too small.
  void measure_from(const SubsetFit& fit, double expansion = 1);
  // The next request, for this part of a whole band. Its answer must then be noted.
  SliceRequest ask(const Vector& coef, SizeWindow window, std::optional<KeepRule> rule = {},
                   double part = 1);
  void note(const Slice& slice);
  // Whether the series has run so long that it is to be given up.
  [[nodiscard]] bool exhausted() const { return count_ >= 100; }
  // The weight that one row of the last band stands for, if that was thinned.
  [[nodiscard]] double grain() const;

  // The change that a step makes in a typical residual.
  double typical_change(const Vector& step);
  // A step in a random direction, which makes about this change.
  Vector random_step(double change);
  // The window about `limit` for the next round, after a step that changed residuals so much.
  [[nodiscard]] SizeWindow next_window(double limit, double change) const;

 private:
  double sampled_weight(const Vector& coef, SizeWindow window);
  [[nodiscard]] double band_rows() const;

  const Partitions& partitions_;
  TableView sample_;
  Random random_;
  Engine& engine_;
  double expansion_;
  double row_weight_;
  int count_ = 0;
  SliceRequest request_;
  double density_ = 0;  // weight for each unit of residual size, in the last window
};

}  // namespace trimreg

#endif
