#ifndef TRIMREG_FAST_POOL_H
#define TRIMREG_FAST_POOL_H

#include "trimmed/concentrate.h"

namespace trimreg {

// Competing fits, and the things that are done to all of them at once.
using Pool = std::vector<Candidate>;

// Some of a table's rows, with the same share of them to be covered.
class Sample {
 public:
  // The whole table, uncopied, where `size` is most of it. With `full_rank`, rows are added for
  // directions that the draw missed.
  Sample(TableView whole, std::size_t covered, std::size_t size, Random random, bool full_rank,
         Engine& engine);

  [[nodiscard]] TableView table() const { return view_; }
  [[nodiscard]] std::size_t covered() const { return covered_; }

 private:
  Table copy_;
  TableView view_;
  std::size_t covered_;
};

// Fits through rows drawn at random. Fit k uses stream `first` + k.
Pool elemental_pool(TableView table, std::size_t first, std::size_t count, Random random,
                    Engine& engine);

// Takes C-steps from every fit, one fit to a vector lane.
void step_pool(Pool& pool, TableView table, LaneSteps plan, Engine& engine);

// Takes every fit to its fixed point.
void converge_pool(Pool& pool, TableView table, std::size_t covered, Engine& engine);

// Keeps the `count` cheapest, in order, and one of each set of duplicates.
void keep_best(Pool& pool, std::size_t count);

void append(Pool& pool, Pool more);

}  // namespace trimreg

#endif
