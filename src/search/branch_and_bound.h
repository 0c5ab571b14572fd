#ifndef TRIMREG_SEARCH_BRANCH_AND_BOUND_H
#define TRIMREG_SEARCH_BRANCH_AND_BOUND_H

// The one branch-and-bound driver. It minimises over a `Space`, which has:
//
//   Node        movable, with `double bound` (nothing in it costs less) and `std::size_t bytes()`
//   Incumbent   copyable, with `double cost`
//   double cutoff(const Incumbent&) const      nodes with a bound this high are closed
//   double expand(Node, Incumbent&, std::vector<Node>& stack) const
//                                              pushes nodes that cover the node, the most promising
//                                              last; may improve the incumbent; returns its work
//   Progress progress(const Incumbent&, double lower_bound) const
//
// Work goes in rounds. In each, a fixed number of lanes dive from the nodes of lowest bound for a
// fixed amount of work, and their incumbents are merged in order. So the thread count changes
// nothing but the time.

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "linalg/matrix.h"
#include "runtime/context.h"

namespace trimreg {

template <class Incumbent>
struct Proof {
  Incumbent best;
  double lower_bound = -kInfinity;  // true, finished or not
  bool finished = false;
  std::size_t nodes = 0;
  double work = 0;
};

template <class Space>
class BranchAndBound {
 public:
  using Node = typename Space::Node;
  using Incumbent = typename Space::Incumbent;

  BranchAndBound(const Space& space, std::vector<Node> roots, Incumbent first, Context& context)
      : space_(space), context_(context), lanes_(kLanes) {
    proof_.best = std::move(first);
    for (Node& root : roots) {
      enqueue(std::move(root));
    }
  }

  // Stops, unfinished, after about `most_work` multiplications in all. Another call goes on.
  Proof<Incumbent> run(double most_work) {
    for (;;) {
      const std::size_t active = fill_lanes();
      proof_.lower_bound = lower_bound();
      proof_.finished = active == 0;
      if (proof_.finished || proof_.work >= most_work || context_.out_of_time()) {
        return proof_;
      }
      context_.report(space_.progress(proof_.best, proof_.lower_bound));
      // Early rounds are short, so that a better incumbent spreads soon.
      const double budget = std::clamp(proof_.work / (4 * kLanes), kLeastDive, kLongestDive);
      context_.for_each(active, budget, [&](std::size_t k) { dive(lanes_[k], budget); });
      for (std::size_t k = 0; k < active; ++k) {
        collect(lanes_[k]);
      }
    }
  }

  // Takes a fit that was found elsewhere, if it is better.
  void offer(const Incumbent& rival) {
    if (rival.cost < proof_.best.cost) {
      proof_.best = rival;
    }
  }

 private:
  static constexpr std::size_t kLanes = 16;
  static constexpr double kLeastDive = 5e4;
  static constexpr double kLongestDive = 2e7;
  // Past this, lanes finish their own dives.
  static constexpr std::size_t kMostQueuedBytes = std::size_t{256} << 20U;

  struct Lane {
    std::vector<Node> stack;
    Incumbent best;
    double closed_bound = kInfinity;
    std::size_t nodes = 0;
    double work = 0;
  };

  static bool later(const Node& a, const Node& b) { return a.bound > b.bound; }

  void enqueue(Node node) {
    queued_bytes_ += node.bytes();
    queue_.push_back(std::move(node));
    std::push_heap(queue_.begin(), queue_.end(), later);
  }

  // Moves the lanes that have work to the front, and returns how many there are.
  std::size_t fill_lanes() {
    const auto idle = std::stable_partition(lanes_.begin(), lanes_.end(),
                                            [](const Lane& lane) { return !lane.stack.empty(); });
    auto active = static_cast<std::size_t>(idle - lanes_.begin());
    for (; active < kLanes && !queue_.empty(); ++active) {
      if (queue_.front().bound >= space_.cutoff(proof_.best)) {
        closed_bound_ = std::min(closed_bound_, queue_.front().bound);
        queue_.clear();
        queued_bytes_ = 0;
        break;
      }
      std::pop_heap(queue_.begin(), queue_.end(), later);
      queued_bytes_ -= queue_.back().bytes();
      lanes_[active].stack.push_back(std::move(queue_.back()));
      queue_.pop_back();
    }
    return active;
  }

  void dive(Lane& lane, double budget) const {
    constexpr double kWorkBetweenChecks = 1e5;
    lane.best = proof_.best;
    double checked = 0;
    while (!lane.stack.empty()) {
      const bool closed = lane.stack.back().bound >= space_.cutoff(lane.best);
      if (!closed && lane.work >= budget) {
        return;
      }
      Node node = std::move(lane.stack.back());
      lane.stack.pop_back();
      if (closed) {
        lane.closed_bound = std::min(lane.closed_bound, node.bound);
        continue;
      }
      lane.work += space_.expand(std::move(node), lane.best, lane.stack);
      ++lane.nodes;
      if (lane.work - checked >= kWorkBetweenChecks) {
        checked = lane.work;
        context_.checkpoint();
        if (context_.out_of_time()) {
          return;
        }
      }
    }
  }

  void collect(Lane& lane) {
    offer(lane.best);
    closed_bound_ = std::min(closed_bound_, lane.closed_bound);
    proof_.nodes += std::exchange(lane.nodes, 0);
    proof_.work += std::exchange(lane.work, 0);
    if (queued_bytes_ < kMostQueuedBytes) {
      for (Node& node : lane.stack) {
        enqueue(std::move(node));
      }
      lane.stack.clear();
    }
  }

  [[nodiscard]] double lower_bound() const {
    double bound = std::min(closed_bound_, proof_.best.cost);
    if (!queue_.empty()) {
      bound = std::min(bound, queue_.front().bound);
    }
    for (const Lane& lane : lanes_) {
      for (const Node& node : lane.stack) {
        bound = std::min(bound, node.bound);
      }
    }
    return bound;
  }

  const Space& space_;
  Context& context_;
  std::vector<Node> queue_;  // a heap, with the lowest bound first
  std::size_t queued_bytes_ = 0;
  std::vector<Lane> lanes_;
  double closed_bound_ = kInfinity;
  Proof<Incumbent> proof_;
};

}  // namespace trimreg

#endif
