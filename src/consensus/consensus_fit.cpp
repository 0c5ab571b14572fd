#include "consensus/consensus_fit.h"

#include "consensus/first_slab.h"
#include "consensus/groups.h"
#include "consensus/search.h"

namespace trimreg {
namespace {

// The table's cost is known beforehand and the search's is not. So the search goes first, for about
// half the time that the table would take, unless the table costs no more than setting it up.
double work_before_table(const Cloud& cloud, double extra_width, const ConsensusOptions& options) {
  constexpr double kWorkPerCount = 5;
  constexpr double kCountsPerPoint = 10;
  constexpr double kMostBytes = 5e8;
  if (options.algorithm == SlabAlgorithm::kBranch ||
      (options.algorithm == SlabAlgorithm::kAuto && extra_width == 0)) {
    return kInfinity;
  }
  const TableSize size = table_size(cloud, extra_width);
  if (options.algorithm == SlabAlgorithm::kRangeCount) {
    options.check_table(size);
    return 0;
  }
  if (!(size.bytes < kMostBytes)) {
    return kInfinity;
  }
  return size.counts < kCountsPerPoint * static_cast<double>(cloud.points->size())
             ? 0
             : kWorkPerCount * size.counts;
}

// Only a slab that holds more than `to_beat` is placed.
ConsensusFit fit_cloud(const Cloud& cloud, double to_beat, const ConsensusOptions& options,
                       Engine& engine) {
  const double extra_width = cloud.length(options.widest - options.rule.width);
  const double most_work = work_before_table(cloud, extra_width, options);
  Slab best = first_slab(cloud, options.starts, options.random, engine);
  best.cost = std::min(best.cost, -to_beat);

  ConsensusFit fit;
  fit.upper_bound = cloud.weight;
  if (most_work > 0) {
    const Proof<Slab> proof =
        search_slabs(cloud, {options.count_share, extra_width}, best, most_work, engine);
    best = proof.best;
    fit.finished = proof.finished;
    fit.upper_bound = -proof.lower_bound;
    fit.regions = proof.nodes;
  }
  if (most_work == 0 || (!fit.finished && !engine.out_of_time())) {
    const RangeCount counted = count_ranges(cloud, extra_width, engine);
    best = counted.slab.cost < best.cost ? counted.slab : best;
    fit.finished = counted.finished;
    fit.upper_bound = counted.finished ? best.count() : fit.upper_bound;
    fit.algorithm = SlabAlgorithm::kRangeCount;
  }
  fit.count = best.count();
  if (fit.count > to_beat) {
    fit.placement = place(best, cloud, options.rule, options.widest, engine.kernels());
  }
  return fit;
}

}  // namespace

ConsensusFit fit_consensus(Coordinates coordinates, const ConsensusOptions& options,
                           Engine& engine) {
  engine.report({"Preparing", 0});
  ConsensusFit best;
  best.finished = true;
  for (Band& group : group_by_scale(merge_repeats(coordinates, engine), options.rule.width)) {
    const Cloud cloud = make_cloud(std::move(group), options.rule);
    if (cloud.weight <= best.count) {
      continue;
    }
    ConsensusFit fit = fit_cloud(cloud, best.count, options, engine);
    best.upper_bound = std::max(best.upper_bound, fit.upper_bound);
    best.finished = best.finished && fit.finished;
    best.regions += fit.regions;
    if (fit.count > best.count) {
      best.placement = std::move(fit.placement);
      best.count = fit.count;
      best.algorithm = fit.algorithm;
    }
  }
  return best;
}

}  // namespace trimreg
