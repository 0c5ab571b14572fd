# Every regression estimator, as a function of a formula and data, with a fixed seed.

estimator <- function(fitter, ...) {
  function(formula, data, seed = 1) fitter(formula, data, ..., control = trim_control(seed = seed))
}

from_matrix <- function(formula, data, ...) {
  frame <- model.frame(formula, data)
  trim_fit(model.matrix(formula, frame), model.response(frame), ...)
}

searches <- list(
  lts = estimator(lts), lta = estimator(lta), lms = estimator(lms), matrix = estimator(from_matrix)
)

proofs <- list(
  exact_lts = estimator(lts, method = "exact"), exact_lta = estimator(lta, method = "exact"),
  exact_lms = estimator(lms, method = "exact"), approx_lts = estimator(lts, method = "approx")
)

resistant <- list(
  hbreg = estimator(hbreg), clts = estimator(hbreg, method = "clts"),
  mba = estimator(hbreg, method = "mba"), simple = estimator(hbreg, method = "simple")
)

# Those that find the majority's plane. The other two promise less.
majority_fits <- c(searches, proofs, resistant[c("hbreg", "clts")])

# Calls `check(estimator)` on each, and names the one that fails.
for_each_estimator <- function(estimators, check) {
  for (name in names(estimators)) {
    withCallingHandlers(
      check(estimators[[name]]),
      expectation_failure = function(failure) message("The next failure is of ", name, ".")
    )
  }
}

# Thirteen rows near y = 4 - 1.5 x, of which those in `spoilt_rows` are far off.
spoilt_rows <- c(2L, 7L, 11L)

spoilt_line <- function() {
  x <- c(0.4, 1.1, 1.9, 2.3, 3.6, 4.2, 5.5, 6.1, 6.8, 7.7, 8.3, 9.2, 9.9)
  noise <- c(0.31, 18, -0.22, 0.05, -0.41, 0.17, -26, 0.38, -0.09, -0.3, 33, 0.24, -0.13)
  data.frame(x, y = 4 - 1.5 * x + noise)
}

expect_flags <- function(fit, rows) testthat::expect_identical(flagged_rows(fit), as.integer(rows))

# The flags are `bad`, and the final fit is least squares on the other rows.
expect_clean_fit <- function(fit, formula, data, bad) {
  expect_flags(fit, bad)
  testthat::expect_equal(coef(fit), coef(lm(formula, data[-bad, , drop = FALSE])))
}

# Prints the summary and draws the default plots, with no warning.
expect_presentable <- function(fit) {
  withr::local_pdf(NULL)
  testthat::expect_silent(utils::capture.output(print(summary(fit)), plot(fit)))
}
