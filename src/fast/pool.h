#ifndef TRIMREG_FAST_POOL_H
#define TRIMREG_FAST_POOL_H

#include "trimmed/concentrate.h"

namespace trimreg {

// From here on, least-squares steps in the lanes are approximate. With fewer predictors a clean
// start is likely enough that it deserves exact ones.
constexpr std::size_t kManyPredictors = 30;

// Competing fits, and the things that are done to all of them at once.
class Pool {
 public:
  explicit Pool(std::size_t predictors) : predictors_(predictors) {}

  // Fits through rows drawn at random. Fit k uses stream `first` + k.
  static Pool elemental(TableView table, std::size_t first, std::size_t count, Random random,
                        Engine& engine);

  [[nodiscard]] std::size_t size() const { return costs_.size(); }
  [[nodiscard]] Candidate at(std::size_t k) const;
  [[nodiscard]] Candidate best() const;

  void add(const Candidate& fit);
  void add(const Pool& more);

  // Keeps the `count` cheapest, and only one of those that cost the same.
  void keep_best(std::size_t count);
  // Keeps one of each set of equal fits, and forgets the costs.
  void drop_repeats();

  // Takes C-steps from every fit, one fit to a vector lane.
  void step(TableView table, LaneSteps plan, Engine& engine);
  // Takes every fit to its fixed point.
  void converge(TableView table, Trimming trimming, Engine& engine);
  // Prices every fit as it stands.
  void evaluate(TableView table, Trimming trimming, Engine& engine);

 private:
  void allow_for_rounding(Trimming trimming);
  template <class Kernel>
  void for_each_vector(double work_per_fit, Engine& engine, const Kernel& kernel);

  std::size_t predictors_;
  Vector coefs_;  // fit after fit
  Vector costs_;
};

// A rough count of the multiplications in one C-step.
constexpr double step_work(std::size_t rows, std::size_t predictors) {
  return static_cast<double>(rows * (packed_size(predictors + 2) + 20));
}

}  // namespace trimreg

#endif
