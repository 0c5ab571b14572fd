#include "linalg/decompositions.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "linalg/eigen.h"

namespace trimreg {
namespace {

using Eigen::Index;

Eigen::Map<Eigen::MatrixXd> as_eigen(Matrix& matrix) {
  return {matrix.column(0), static_cast<Index>(matrix.rows()), static_cast<Index>(matrix.cols())};
}

Eigen::Map<const Eigen::MatrixXd> as_eigen(const Matrix& matrix) {
  return {matrix.column(0), static_cast<Index>(matrix.rows()), static_cast<Index>(matrix.cols())};
}

Matrix from_eigen(const Eigen::MatrixXd& source) {
  Matrix matrix(source.rows(), source.cols());
  as_eigen(matrix) = source;
  return matrix;
}

}  // namespace

Vector column_norms(const Matrix& a) {
  Vector norms(a.cols());
  for (std::size_t j = 0; j < a.cols(); ++j) {
    norms[j] = as_eigen(a).col(static_cast<Index>(j)).norm();
  }
  return norms;
}

Matrix ordered_qr(Matrix a, const Vector& tolerances, Context& context) {
  auto work = as_eigen(a);
  Matrix factor(a.cols(), a.cols());
  auto r = as_eigen(factor);
  Eigen::VectorXd scratch(work.cols());
  Index rank = 0;
  for (Index j = 0; j < work.cols() && rank < work.rows(); ++j) {
    context.checkpoint();
    const Index rows_left = work.rows() - rank;
    const Index later = work.cols() - j - 1;
    auto remainder = work.col(j).tail(rows_left);
    if (!(remainder.norm() > tolerances[j])) {
      continue;
    }
    double tau = 0;
    remainder.makeHouseholderInPlace(tau, r(j, j));
    work.bottomRightCorner(rows_left, later)
        .applyHouseholderOnTheLeft(remainder.tail(rows_left - 1), tau, scratch.data());
    r.row(j).tail(later) = work.row(rank).tail(later);
    ++rank;
  }
  return factor;
}

Matrix invert_factor(Matrix factor) {
  auto r = as_eigen(factor);
  r.diagonal() = (r.diagonal().array() == 0).select(1.0, r.diagonal());
  return from_eigen(
      r.triangularView<Eigen::Upper>().solve(Eigen::MatrixXd::Identity(r.rows(), r.cols())));
}

std::optional<Matrix> cholesky_factor(const Vector& packed, std::size_t order, double least_pivot) {
  Matrix lower(order, order);
  for (std::size_t j = 0; j < order; ++j) {
    for (std::size_t k = 0; k <= j; ++k) {
      lower(j, k) = packed[packed_index(j, k)];
    }
  }
  const Eigen::LLT<Eigen::MatrixXd> cholesky(as_eigen(lower));
  if (cholesky.info() != Eigen::Success || !(cholesky.matrixLLT().diagonal().array().square() >=
                                             least_pivot * as_eigen(lower).diagonal().array())
                                                .all()) {
    return std::nullopt;
  }
  return from_eigen(cholesky.matrixU());
}

Matrix semidefinite_factor(const Vector& packed, std::size_t order, double least_pivot) {
  Matrix factor(order, order);
  for (std::size_t j = 0; j < order; ++j) {
    double* column = factor.column(j);
    for (std::size_t k = 0; k <= j; ++k) {
      const double entry = packed[packed_index(j, k)];
      const double left = entry - std::inner_product(column, column + k, factor.column(k), 0.0);
      if (k < j) {
        column[k] = factor(k, k) > 0 ? left / factor(k, k) : 0;
      } else if (left > std::max(least_pivot * entry, 0.0)) {
        column[j] = std::sqrt(left);
      }
    }
  }
  return factor;
}

}  // namespace trimreg
