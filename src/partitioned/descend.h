#ifndef TRIMREG_PARTITIONED_DESCEND_H
#define TRIMREG_PARTITIONED_DESCEND_H

#include "partitioned/rounds.h"

namespace trimreg {

// A place for the next round.
struct Probe {
  Vector coef;
  SizeWindow window;
};

// C-steps on all the rows, from a fit to the sample to a fixed point. Each round takes as many as
// its band allows. An exact fit ends them at once.
class RemoteDescent {
 public:
  enum class State { kRunning, kSettled, kExact, kGivenUp };

  RemoteDescent(Rounds rounds, double covered, Vector start, const Rounding& rounding,
                Engine& engine);

  // A round is a request, for this part of a whole band, and then its answer.
  SliceRequest ask(double part);
  void advance(Slice slice);

  [[nodiscard]] State state() const { return state_; }
  // The cheapest fit that has been priced, with an upper bound on its cost.
  [[nodiscard]] const Candidate& best() const { return best_; }
  // Where the last band pointed, and the cost that it expects there.
  [[nodiscard]] const Vector& heading() const {
    return state_ == State::kRunning ? probe_.coef : best_.coef;
  }
  [[nodiscard]] double forecast() const {
    return state_ == State::kRunning ? forecast_ : best_.cost;
  }
  // Whether the present rate of gain could take it to this cost.
  [[nodiscard]] bool can_reach(double cost) const {
    return (state_ == State::kRunning ? hope_ : best_.cost) <= cost;
  }
  Rounds& rounds() { return rounds_; }

 private:
  void widen();
  void step_back();
  std::optional<Move> jolt(const BandRows& band, double cost);

  Rounds rounds_;
  Trimming trimming_;
  const Rounding& rounding_;
  Engine& engine_;
  State state_ = State::kRunning;
  Probe probe_;
  std::optional<Probe> plain_;  // one C-step from the best fit, which cannot lose
  Candidate best_;
  double forecast_ = kInfinity;
  double hope_ = 0;
  int misses_ = 0;
  int setbacks_ = 0;
  int escapes_ = 0;
};

}  // namespace trimreg

#endif
