#ifndef TRIMREG_LINALG_MATRIX_H
#define TRIMREG_LINALG_MATRIX_H

#include <cstddef>
#include <limits>
#include <vector>

namespace trimreg {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

using Vector = std::vector<double>;

// A column-major matrix. It keeps Eigen's headers, which are slow to compile, in one file.
class Matrix {
 public:
  Matrix() = default;
  Matrix(std::size_t rows, std::size_t cols) : rows_(rows), cols_(cols), values_(rows * cols) {}

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t cols() const { return cols_; }
  double* column(std::size_t j) { return values_.data() + j * rows_; }
  [[nodiscard]] const double* column(std::size_t j) const { return values_.data() + j * rows_; }
  double& operator()(std::size_t i, std::size_t j) { return column(j)[i]; }
  double operator()(std::size_t i, std::size_t j) const { return column(j)[i]; }

 private:
  std::size_t rows_ = 0;
  std::size_t cols_ = 0;
  Vector values_;
};

// Symmetric matrices are packed: the lower triangle, row by row.
constexpr std::size_t packed_index(std::size_t row, std::size_t col) {
  return row * (row + 1) / 2 + col;
}
constexpr std::size_t packed_size(std::size_t order) { return packed_index(order, 0); }

// target += factor * step
inline void add_scaled(Vector& target, double factor, const double* step) {
  for (std::size_t j = 0; j < target.size(); ++j) {
    target[j] += factor * step[j];
  }
}

// The matrix times the vector.
inline Vector multiply(const Matrix& matrix, const double* vector) {
  Vector product(matrix.rows());
  for (std::size_t j = 0; j < matrix.cols(); ++j) {
    if (vector[j] != 0) {
      add_scaled(product, vector[j], matrix.column(j));
    }
  }
  return product;
}

}  // namespace trimreg

#endif
