#' @section Functions:
#' Start with [lts()]. Read its fit with [summary()][summary.trimreg],
#' [is_outlier()] and [plot()][plot.trimreg].
#'
#' * [lta()] and [lms()] minimise other trimmed criteria.
#' * [trim_fit()] takes a design matrix, and [lts_partitioned()] rows that are
#'   spread over files or workers.
#' * [hbreg()] and [robust_cov()] are Olive and Hawkins' estimators of
#'   regression and scatter. [pena_distance()] measures influence.
#' * [fit_hyperplane()] finds the line or plane that holds the most points, and
#'   [fit_hyperplanes()] several in turn.
#' * [trim_control()] sets algorithms, seeds, threads and time limits.
#'
#' [trimreg-limits] says what data they accept.
#'
#' @section Vignettes:
#' * `vignette("analysis", "trimreg")`: one analysis from end to end.
#' * `vignette("robustbase", "trimreg")`: a comparison with robustbase.
#' * `vignette("breakdown", "trimreg")`: what high breakdown promises.
#' * `vignette("hyperplanes", "trimreg")`: images and point clouds.
#'
#' `citation("trimreg")` lists the papers behind the methods.
#'
#' @section Options:
#' `trimreg.threads` sets the default number of threads, which is otherwise 2.
#'
#' `trimreg.kernel_width` picks the vector kernels by the number of doubles in
#' a vector: 2 (SSE2 or NEON), 4 (AVX2) or 8 (AVX-512). The default is the
#' widest that the processor has. It is there for tests and benchmarks.
#' @examples
#' fit <- lts(stack.loss ~ ., stackloss)
#' summary(fit)
#' plot(fit)
#' @useDynLib trimreg, .registration = TRUE
#' @importFrom Rcpp sourceCpp
#' @importFrom stats anova case.names coef confint deviance drop1 extractAIC fitted formula
#' @importFrom stats hatvalues logLik model.frame model.matrix nobs predict residuals rstandard
#' @importFrom stats rstudent sigma terms variable.names vcov weights
"_PACKAGE"
