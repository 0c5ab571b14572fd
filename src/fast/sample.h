#ifndef TRIMREG_FAST_SAMPLE_H
#define TRIMREG_FAST_SAMPLE_H

#include <algorithm>
#include <utility>

#include "trimmed/span.h"

namespace trimreg {

// Some of a table's rows, with the same share of them to be covered.
class Sample {
 public:
  enum class Rank { kAny, kFull };

  // The whole table, uncopied, where `size` is most of it.
  Sample(TableView whole, std::size_t covered, std::size_t size, Random random, Rank rank,
         Engine& engine)
      : view_(whole), covered_(covered) {
    if (size + size / 2 >= whole.rows) {
      return;
    }
    RowList rows = sample_rows(whole.rows, size, random);
    if (rank == Rank::kFull) {
      rows = span_rows(whole, std::move(rows), {}, engine).rows;
    }
    copy_ = Table(whole, rows);
    view_ = copy_.view();
    covered_ = std::max(whole.predictors + 1, covered * rows.size() / whole.rows);
  }

  [[nodiscard]] TableView table() const { return view_; }
  [[nodiscard]] std::size_t covered() const { return covered_; }

 private:
  Table copy_;
  TableView view_;
  std::size_t covered_;
};

}  // namespace trimreg

#endif
