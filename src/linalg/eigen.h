#ifndef TRIMREG_LINALG_EIGEN_H
#define TRIMREG_LINALG_EIGEN_H

// R passes Eigen's folder with -I, and its headers would then fill an install with warnings.
#pragma GCC system_header

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <Eigen/Householder>

#endif
