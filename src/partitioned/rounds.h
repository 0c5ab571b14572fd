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
  std::function<Slice(const std::string& stage, const SliceRequest&)> exchange;
};

// Runs rounds, and sizes their bands from a sample of the rows and from the round before.
class Rounds {
 public:
  // A descent or a reweighting that has not settled by then is given up.
  static constexpr int kMost = 100;

  Rounds(const Partitions& partitions, TableView sample, Random random, Engine& engine);

  [[nodiscard]] TableView sample() const { return sample_; }
  [[nodiscard]] double weight() const { return partitions_.weight; }
  // The weight that one unit of the sample's stands for.
  [[nodiscard]] double expansion() const { return expansion_; }

  // Starts a series of rounds about one threshold.
  void begin(std::string stage);
  // Takes leverages from this fit, whose weights are `expansion` times too small.
  void measure_from(const SubsetFit& fit, double expansion = 1);
  Slice cut(const Vector& coef, SizeWindow window, std::optional<KeepRule> rule = {});
  // The weight that one row of the last band stands for, if that was thinned.
  [[nodiscard]] double grain() const;

  // The change that a step makes in a typical residual.
  double typical_change(const Vector& step);
  // The window about `limit` for the next round, after a step that changed residuals so much.
  [[nodiscard]] SizeWindow next_window(double limit, double change) const;

 private:
  double sampled_weight(const Vector& coef, SizeWindow window);

  const Partitions& partitions_;
  TableView sample_;
  Random random_;
  Engine& engine_;
  double expansion_;
  double row_weight_;
  std::string stage_;
  SliceRequest request_;
  double density_ = 0;  // weight for each unit of residual size, in the last window
};

}  // namespace trimreg

#endif
