case_fit <- function(problem, criterion, weights, ...) {
  trim_fit(problem$x, problem$y, criterion, weights = weights, weight_type = "case", ...)
}

expect_same_fit <- function(weighted, repeated, rows) {
  values <- function(fit) {
    list(
      fit$h, fit$objective, coef(fit, raw = TRUE), coef(fit), sigma(fit, raw = TRUE), sigma(fit),
      if (fit$reweight != "none") vcov(fit), nobs(fit), df.residual(fit)
    )
  }
  expect_equal(values(weighted), values(repeated))
  expect_identical(unname(is_outlier(weighted)[rows]), unname(is_outlier(repeated)))
}

test_that("the search finds the optimum under whole and fractional weights", {
  set.seed(1)
  for (trial in 1:80) {
    p <- sample(1:3, 1L)
    n <- sample((p + 2):7, 1L)
    problem <- small_problem(n, p, c("smooth", "grid")[trial %% 2 + 1])
    weights <- if (trial %% 4 < 2) sample(1:4, n, TRUE) else 0.2 + 3 * rexp(n)
    weights[1L] <- weights[1L] + p
    h <- if (trial %% 3 == 0) runif(1L, p + 1, sum(weights))
    for (criterion in criteria) {
      expect_least_cost(case_fit(problem, criterion, weights, h = h), problem, weights)
    }
  }
})

test_that("whole weights give the fit of repeated rows, at every size", {
  set.seed(2)
  control <- trim_control(seed = 1)
  sizes <- expand.grid(n = c(12, 90, 700, 6000), extra = c(0.03, 0.3, 4), grid = c(FALSE, TRUE))
  for (k in seq_len(nrow(sizes))) {
    n <- sizes$n[k]
    problem <- small_problem(n, sample(2:5, 1L), if (sizes$grid[k]) "grid" else "smooth")
    weights <- replace(1 + rpois(n, sizes$extra[k]), 1L, 0)
    rows <- rep(seq_len(n), weights)
    reweight <- sample(c("iterated", "iterated", "classic", "none"), 1L)
    for (criterion in criteria) {
      expect_same_fit(
        case_fit(problem, criterion, weights, reweight = reweight, control = control),
        trim_fit(problem$x[rows, ], problem$y[rows], criterion,
          reweight = reweight, control = control
        ),
        rows
      )
    }
  }
})

test_that("inference is that of repeated rows, also with factors, or with copies appended", {
  set.seed(3)
  data <- cbind(planted_data(150, 3, 0.2), g = gl(5, 1, 150), w = sample(1:3, 150, TRUE))
  models <- list(y ~ x1 + g + offset(x2), y ~ x1 + x2)
  orders <- list(rep(1:150, data$w), c(1:150, which(data$w > 1), which(data$w > 2)))
  control <- trim_control(seed = 1)
  for (k in 1:6) {
    fitter <- match.fun(criteria[k %% 3 + 1])
    model <- models[[k %% 2 + 1]]
    rows <- orders[[k %% 2 + 1]]
    weighted <- fitter(model, data, weights = w, weight_type = "case", control = control)
    repeated <- fitter(model, data[rows, ], control = control)
    expect_same_fit(weighted, repeated, rows)
    expect_equal(coef(summary(weighted)), coef(summary(repeated)))
    expect_equal(
      predict(weighted, data[1:3, ], interval = "prediction"),
      predict(repeated, data[1:3, ], interval = "prediction")
    )
  }
})

test_that("trimming is by weight, so a few heavy rows outvote many light ones", {
  set.seed(4)
  x <- rnorm(3000)
  heavy <- seq(50, 3000, by = 100)
  y <- replace(-x, heavy, 5 + 2 * x[heavy]) + rnorm(3000, sd = 0.01)
  problem <- list(x = cbind(1, x), y = y)
  for (criterion in criteria) {
    for (weight in c(150, 1e12)) {
      weights <- replace(rep(1, 3000), heavy, weight)
      fit <- case_fit(problem, criterion, weights)
      expect_equal(unname(coef(fit)), c(5, 2), tolerance = 0.01)
      expect_equal(fit$h, (sum(weights) + 3) %/% 2)
      expect_equal(
        fit$objective,
        weighted_cost(problem$x, problem$y, coef(fit, raw = TRUE), fit$h, criterion, weights)
      )
    }
  }
})

test_that("a row may be covered in part", {
  # The nearest 4.5 are 0 twice, 1 twice, and half of one 3.
  problem <- list(x = matrix(1, 4L), y = c(0, 1, 3, 50))
  fits <- lapply(criteria, case_fit, problem = problem, weights = c(2, 2, 1, 3), h = 4.5)
  expect_equal(vapply(fits, coef, 0, raw = TRUE), c(7 / 9, 1, 1.5))
  expect_equal(vapply(fits, `[[`, 0, "objective"), c(6.5 - 3.5^2 / 4.5, 3, 2.25))
  expect_true(all(vapply(fits, `[[`, NA, "optimal")))
})

test_that("weights that cannot be counts are refused", {
  problem <- list(x = cbind(1, 1:10), y = sin(1:10))
  expect_error(case_fit(problem, "lts", rep(0.1, 10)), "multiply them by the sample size")
  expect_error(case_fit(problem, "lta", rep(1e300, 10)), "limit is 1e100")
  expect_error(case_fit(problem, "lms", rep(2, 10), h = 21), "`h`")
  expect_error(case_fit(problem, "lms", c(-1, 2:10)), "weights")
})
