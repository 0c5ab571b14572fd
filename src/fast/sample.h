#ifndef TRIMREG_FAST_SAMPLE_H
#define TRIMREG_FAST_SAMPLE_H

#include "trimmed/criterion.h"
#include "trimmed/table.h"

namespace trimreg {

// Some of a table's rows, with the same share of them to be covered. Rows are drawn in proportion
// to their case weights, and then count once for each draw.
class Sample {
 public:
  enum class Rank { kAny, kFull };

  // The whole table, uncopied, where `size` is most of it.
  Sample(TableView whole, Trimming trimming, std::size_t size, Random random, Rank rank,
         Engine& engine);

  [[nodiscard]] TableView table() const { return view_; }
  [[nodiscard]] Trimming trimming() const { return trimming_; }

 private:
  Table copy_;
  TableView view_;
  Trimming trimming_;
};

// Unweighted rows of full rank, in which a uniform draw favours a weighted table's heavy rows.
Table rows_to_draw(TableView weighted, Random random, Engine& engine);

}  // namespace trimreg

#endif
