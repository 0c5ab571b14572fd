#include "consensus/consensus_fit.h"

#include "consensus/first_slab.h"
#include "consensus/groups.h"
#include "consensus/search.h"

namespace trimreg {
namespace {

// The table's cost does not grow with the points, so it wins where they are many and it is small.
bool table_is_faster(const Cloud& cloud, double extra_width) {
  constexpr double kCountsPerPoint = 100;
  constexpr double kMostBytes = 1e8;
  const TableSize size = table_size(cloud, extra_width);
  return size.bytes < kMostBytes &&
         size.counts < kCountsPerPoint * static_cast<double>(cloud.points->size());
}

// Only a slab that holds more than `to_beat` is placed.
ConsensusFit fit_cloud(const Cloud& cloud, double to_beat, const ConsensusOptions& options,
                       Engine& engine) {
  const double extra_width = cloud.length(options.widest - options.rule.width);

  ConsensusFit fit;
  if (options.algorithm == SlabAlgorithm::kRangeCount) {
    options.check_table(table_size(cloud, extra_width));
    fit.algorithm = SlabAlgorithm::kRangeCount;
  } else if (options.algorithm == SlabAlgorithm::kAuto && extra_width > 0 &&
             table_is_faster(cloud, extra_width)) {
    fit.algorithm = SlabAlgorithm::kRangeCount;
  }

  Slab best;
  if (fit.algorithm == SlabAlgorithm::kRangeCount) {
    const RangeCount counted = count_ranges(cloud, extra_width, engine);
    best = counted.slab;
    fit.finished = counted.finished;
    fit.upper_bound = counted.finished ? best.count() : cloud.weight;
    if (!counted.finished) {
      const Slab rival = first_slab(cloud, options.starts, options.random, engine);
      best = rival.cost < best.cost ? rival : best;
    }
  } else {
    Slab first = first_slab(cloud, options.starts, options.random, engine);
    first.cost = std::min(first.cost, -to_beat);
    const Proof<Slab> proof =
        search_slabs(cloud, {options.count_share, extra_width}, first, engine);
    best = proof.best;
    fit.finished = proof.finished;
    fit.upper_bound = -proof.lower_bound;
    fit.regions = proof.nodes;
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
