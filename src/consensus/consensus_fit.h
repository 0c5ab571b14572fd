#ifndef TRIMREG_CONSENSUS_CONSENSUS_FIT_H
#define TRIMREG_CONSENSUS_CONSENSUS_FIT_H

#include "consensus/placement.h"
#include "consensus/range_count.h"
#include "consensus/repeats.h"
#include "kernels/engine.h"
#include "runtime/random.h"

namespace trimreg {

enum class SlabAlgorithm { kAuto, kBranch, kRangeCount };

struct ConsensusOptions {
  SlabRule rule;
  double widest = 0;       // the width that the result may have
  double count_share = 0;  // of the best count, that the result may fall short by
  SlabAlgorithm algorithm = SlabAlgorithm::kAuto;
  std::size_t starts = 1;
  Random random;
  // Called before a table is built. It throws to refuse.
  std::function<void(TableSize)> check_table;
};

struct ConsensusFit {
  Placement placement;
  double count = 0;        // that the slab is known to hold
  double upper_bound = 0;  // on the count of any slab of the rule's width
  bool finished = false;
  SlabAlgorithm algorithm = SlabAlgorithm::kBranch;
  std::size_t regions = 0;
};

ConsensusFit fit_consensus(Coordinates coordinates, const ConsensusOptions& options,
                           Engine& engine);

}  // namespace trimreg

#endif
