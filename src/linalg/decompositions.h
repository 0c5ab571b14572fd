#ifndef TRIMREG_LINALG_DECOMPOSITIONS_H
#define TRIMREG_LINALG_DECOMPOSITIONS_H

#include <optional>

#include "linalg/matrix.h"
#include "runtime/context.h"

namespace trimreg {

Vector column_norms(const Matrix& a);

// The square upper-triangular R of a QR decomposition that keeps the columns in order, as `lm`
// does. A column with no more than its tolerance left after the earlier ones gets a zero row.
Matrix ordered_qr(Matrix a, const Vector& tolerances, Context& context);

// The inverse of such a factor, with 1 in place of each zero pivot. Column j is then the
// combination that takes the earlier columns out of column j: a null direction, if j is dependent.
Matrix invert_factor(Matrix factor);

// R with R'R = the packed matrix, unless a squared pivot is below `least_pivot` times its diagonal
// entry.
std::optional<Matrix> cholesky_factor(const Vector& packed, std::size_t order, double least_pivot);

// The same for a matrix that may be singular. Such a pivot gets a zero row.
Matrix semidefinite_factor(const Vector& packed, std::size_t order, double least_pivot);

}  // namespace trimreg

#endif
