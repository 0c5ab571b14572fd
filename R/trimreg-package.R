#' @section Options:
#' `trimreg.threads` sets the default number of threads, which is otherwise 2.
#'
#' `trimreg.kernel_width` picks the vector kernels by the number of doubles in
#' a vector: 2 (SSE2 or NEON), 4 (AVX2) or 8 (AVX-512). The default is the
#' widest that the processor has. It is there for tests and benchmarks.
#' @keywords internal
#' @useDynLib trimreg, .registration = TRUE
#' @importFrom Rcpp sourceCpp
#' @importFrom stats anova case.names coef confint deviance drop1 extractAIC fitted formula
#' @importFrom stats hatvalues logLik model.frame model.matrix nobs predict residuals rstandard
#' @importFrom stats rstudent sigma terms variable.names vcov weights
"_PACKAGE"
