#ifndef TRIMREG_SWEEP_TOPOLOGICAL_SWEEP_H
#define TRIMREG_SWEEP_TOPOLOGICAL_SWEEP_H

#include <numeric>
#include <optional>
#include <vector>

#include "runtime/context.h"
#include "sweep/arrangement.h"

namespace trimreg {

struct SweepOptions {
  std::optional<Vertex> after;  // start to the right of this vertex, not on the far left
  Vertex last;
  // If not 0, the vertex in gap g is passed only while the cut's edges at levels g - 1 + reach and
  // g - reach extend past it. That keeps the two ends of a slab of so many lines in step.
  LineIndex reach = 0;
};

// Passes every vertex of an arrangement in constant amortised time and linear space. The sweep line
// is a cut that meets each line once. Levels number its lines from the top, and gap g lies between
// levels g - 1 and g. In place of a queue sorted by u there are two horizon trees: each line,
// extended from the cut, ends on a steeper one in the upper tree and on a shallower one in the
// lower. Neighbours that end on each other meet at a vertex that can be passed.
class TopologicalSweep {
 public:
  TopologicalSweep(const Arrangement& lines, const SweepOptions& options)
      : lines_(lines),
        last_(options.last),
        reach_(options.reach),
        size_(lines.size()),
        cut_(size_),
        ends_(size_),
        states_(size_ + 1, State::kClosed) {
    std::iota(cut_.begin(), cut_.end(), 0);
    if (options.after) {
      cut_ = lines.order_after(*options.after);
    }
    for (LineIndex level = 0; level < size_; ++level) {
      extend_upper(size_ - 1 - level);
      extend_lower(level);
    }
    for (LineIndex gap = 1; gap < size_; ++gap) {
      open(gap);
    }
  }

  [[nodiscard]] LineIndex line_at(LineIndex level) const { return cut_[level]; }

  // Calls visit(gap, vertex) just after passing each vertex. False if time ran out.
  template <class Visit>
  bool run(Context& context, Visit visit) {
    constexpr std::size_t kStepsBetweenChecks = 1024;
    for (std::size_t step = 1; !ready_.empty(); ++step) {
      if (step % kStepsBetweenChecks == 0) {
        context.checkpoint();
        if (context.out_of_time()) {
          return false;
        }
      }
      const LineIndex gap = ready_.back();
      ready_.pop_back();
      const Vertex passed = ends_[cut_[gap]].lower;
      pass(gap);
      visit(gap, passed);
    }
    return true;
  }

 private:
  enum class State : LineIndex { kClosed, kWaiting, kReady };
  struct Ends {
    Vertex upper;
    Vertex lower;
  };

  void extend_upper(LineIndex level) {
    const LineIndex line = cut_[level];
    for (LineIndex other = level + 1 < size_ ? cut_[level + 1] : kNoLine; other != kNoLine;
         other = ends_[other].upper.steep) {
      if (lines_.is_steeper(other, line)) {
        const Vertex meeting = lines_.vertex(line, other);
        if (lines_.precedes(meeting, ends_[other].upper)) {
          ends_[line].upper = meeting;
          return;
        }
      }
    }
    ends_[line].upper = {};
  }

  void extend_lower(LineIndex level) {
    const LineIndex line = cut_[level];
    for (LineIndex other = level > 0 ? cut_[level - 1] : kNoLine; other != kNoLine;
         other = ends_[other].lower.shallow) {
      if (lines_.is_steeper(line, other)) {
        const Vertex meeting = lines_.vertex(other, line);
        if (lines_.precedes(meeting, ends_[other].lower)) {
          ends_[line].lower = meeting;
          return;
        }
      }
    }
    ends_[line].lower = {};
  }

  [[nodiscard]] bool extends_past(LineIndex level, const Vertex& vertex) const {
    if (reach_ == 0 || level < 0 || level >= size_) {
      return true;
    }
    const Ends& ends = ends_[cut_[level]];
    return lines_.precedes(vertex, ends.upper) && lines_.precedes(vertex, ends.lower);
  }

  void open(LineIndex gap) {
    if (gap < 1 || gap >= size_) {
      return;
    }
    const LineIndex above = cut_[gap - 1];
    const LineIndex below = cut_[gap];
    if (ends_[above].upper.steep == below && ends_[below].lower.shallow == above &&
        !lines_.precedes(last_, ends_[below].lower)) {
      states_[gap] = State::kWaiting;
      release(gap);
    }
  }

  void release(LineIndex gap) {
    if (gap < 1 || gap >= size_ || states_[gap] != State::kWaiting) {
      return;
    }
    const Vertex& vertex = ends_[cut_[gap]].lower;
    if (extends_past(gap - 1 + reach_, vertex) && extends_past(gap - reach_, vertex)) {
      states_[gap] = State::kReady;
      ready_.push_back(gap);
    }
  }

  void pass(LineIndex gap) {
    states_[gap] = State::kClosed;
    std::swap(cut_[gap - 1], cut_[gap]);
    extend_upper(gap);
    extend_lower(gap - 1);
    if (reach_ != 0) {
      release(gap - reach_);
      release(gap - reach_ + 1);
      release(gap + reach_ - 1);
      release(gap + reach_);
    }
    open(gap - 1);
    open(gap + 1);
  }

  const Arrangement& lines_;
  Vertex last_;
  LineIndex reach_;
  LineIndex size_;
  std::vector<LineIndex> cut_;
  std::vector<Ends> ends_;  // by line
  std::vector<State> states_;
  std::vector<LineIndex> ready_;
};

}  // namespace trimreg

#endif
