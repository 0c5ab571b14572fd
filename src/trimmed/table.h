#ifndef TRIMREG_TRIMMED_TABLE_H
#define TRIMREG_TRIMMED_TABLE_H

#include <cstddef>
#include <functional>
#include <limits>

#include "kernels/engine.h"
#include "runtime/buffer.h"
#include "runtime/sampling.h"

namespace trimreg {

// As a limit on residuals, this takes in every row that is not marked with infinity.
constexpr double kAnyFinite = std::numeric_limits<double>::max();

// Predictors and response, laid out for the kernels. A new table's rows are uninitialised.
class Table {
 public:
  Table() = default;
  Table(std::size_t rows, std::size_t predictors, bool weighted = false);
  Table(TableView source, const RowList& rows);

  [[nodiscard]] TableView view() const { return view_; }
  double* column(std::size_t j) { return values_.data() + j * view_.stride; }
  double* response() { return column(view_.predictors); }
  // Null unless the table is weighted.
  double* weights() { return view_.weights != nullptr ? weights_.data() : nullptr; }

  // Makes a row one that no fit covers.
  void exclude_row(std::size_t row);
  // Keeps these predictors, which are in rising order.
  void keep_predictors(const std::vector<std::size_t>& kept);

 private:
  Buffer values_;
  Buffer weights_;
  TableView view_;
};

// The number of rows, each counted by its case weight.
double total_weight(TableView table);

// Whether every weight is a whole number.
bool has_whole_weights(TableView table, double covered);

// Like sample_rows(), from the rows as if each were repeated by its weight, so a heavy row may
// come several times. Null weights are all 1.
RowList sample_by_weight(const double* weights, std::size_t rows, std::size_t count, Random random);

// A run of rows that fits in cache. Chunks depend on the row count alone, and sums over them are
// added in order, so results are the same on any number of threads.
struct Chunk {
  static constexpr std::size_t kRows = 4096;

  std::size_t index = 0;
  std::size_t begin = 0;
  std::size_t rows = 0;

  [[nodiscard]] std::size_t end() const { return begin + rows; }
  [[nodiscard]] TableView of(TableView table) const {
    return {table.data + begin, table.stride, rows, table.predictors,
            table.weights != nullptr ? table.weights + begin : nullptr};
  }
};

constexpr std::size_t chunk_count(std::size_t rows) {
  return (rows + Chunk::kRows - 1) / Chunk::kRows;
}

void for_each_chunk(std::size_t rows, std::size_t work_per_row, Engine& engine,
                    const std::function<void(const Chunk&)>& task);

// The total over all chunks of the packed cross-products that `add` puts in its second argument.
Vector sum_over_chunks(TableView table, Engine& engine,
                       const std::function<void(const Chunk&, double*)>& add);

// `out` has room for the padded rows.
void compute_residuals(TableView table, const Vector& coef, double* out, Engine& engine);

Buffer residuals_of(TableView table, const Vector& coef, Engine& engine);

// These rows, with their residuals as the response, so that zero stands for the present fit.
Table residual_table(TableView table, const double* residuals, const RowList& rows);

// The weighted cross-products of the rows with |residual| <= limit.
Vector cross_products(TableView table, const double* residuals, double limit, Engine& engine);

}  // namespace trimreg

#endif
