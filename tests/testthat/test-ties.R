zero_count <- function(fit) sum(abs(residuals(fit, raw = TRUE)) < 1e-9)

test_that("an exact fit has scale 0, and flags just the rows off it", {
  data <- data.frame(x = 1:19 / 7)
  data$y <- 0.7 - 1.1 * data$x
  bad <- c(1, 6, 7, 12, 18)
  data$y[bad] <- data$y[bad] + c(3, -1e-6, 8, -5, 2)
  for_each_estimator(majority_fits, function(fitter) {
    for (unit in c(1e-12, 1, 1e20)) {
      fit <- fitter(y ~ x, transform(data, y = y * unit))
      expect_equal(unname(coef(fit)) / unit, c(0.7, -1.1))
      expect_identical(c(sigma(fit), sum(fit$objective)), c(0, 0))
      expect_flags(fit, bad)
    }
  })
  expect_presentable(lts(y ~ x, data))
})

test_that("a constant or mostly constant response gives a flat fit", {
  for (level in c(0, -3.3, 1e20)) {
    for (bad in list(integer(), c(3L, 4L, 9L, 15L))) {
      data <- data.frame(x = sqrt(1:16), y = replace(rep(level, 16), bad, 7 * bad))
      for_each_estimator(c(majority_fits, resistant["simple"]), function(fitter) {
        fit <- fitter(y ~ x, data)
        expect_equal(unname(fitted(fit)), rep(level, 16))
        expect_identical(sigma(fit), 0)
        expect_flags(fit, bad)
      })
    }
  }
  expect_presentable(lts(y ~ x, data.frame(x = 1:9, y = 2)))
})

test_that("where one repeated row is the majority, the line with the most other rows wins", {
  for (copies in c(1, 400)) {
    x <- c(rep(2, 14), 3:6, 7:9, 10)
    y <- c(rep(1, 14), 1 + 3 * (1:4), 1 - (5:7), 50)
    data <- data.frame(x, y)[rep(1:22, copies), ]
    for_each_estimator(if (copies == 1) c(searches, proofs) else searches, function(fitter) {
      for (seed in 1:3) {
        fit <- fitter(y ~ x, data, seed)
        expect_equal(unname(coef(fit, raw = TRUE)), c(-5, 3))
        expect_identical(sum(is_outlier(fit)), as.integer(4 * copies))
      }
    })
  }
})

test_that("with a small h, the plane with the most rows wins", {
  data <- data.frame(x = c(1:5, 1:8, 1:6), y = c(1:5, 20 + 2 * (1:8), -7 * (1:6)))
  for (fitter in c(lts, lta, lms)) {
    expect_equal(unname(coef(fitter(y ~ x, data, h = 4), raw = TRUE)), c(20, 2))
    expect_equal(unname(coef(fitter(y ~ 1, list(y = rep(1:3, c(3, 5, 4))), h = 3), raw = TRUE)), 2)
  }
})

test_that("in an exact fit, each level sits on its most common value", {
  data <- data.frame(g = factor(rep(1:3, c(20, 5, 5))))
  data$y <- c(rep(0, 20), 1, 2, 3, 9, 9, 4, 4, 4, 7, 8)
  for_each_estimator(searches, function(fitter) {
    expect_equal(unname(coef(fitter(y ~ g, data), raw = TRUE)), c(0, 9, 4))
  })
})

test_that("of tied L1 optima on a grid, the one with the most zero residuals wins", {
  set.seed(1)
  for (trial in 1:25) {
    problem <- small_problem(9, 2, "grid")
    fit <- trim_fit(problem$x, problem$y, "lta", h = 7)
    vertices <- vertex_fits(problem$x, problem$y, 2)
    costs <- vapply(vertices, function(b) trimmed_cost(problem$x, problem$y, b, 7, "lta"), 0)
    zeros <- vapply(vertices, function(b) sum(abs(problem$y - problem$x %*% b) < 1e-9), 0L)
    expect_identical(zero_count(fit), max(zeros[costs < min(costs) + 1e-9]))
  }
})

test_that("so it does in larger data, and with fractional case weights", {
  set.seed(6)
  for (trial in 1:40) {
    weighted <- trial > 6
    n <- if (weighted) 8 else 70
    x <- cbind(1, sample(0:5, n, TRUE))
    y <- round(x[, 2] / 2 + rnorm(n, sd = 2))
    weights <- if (weighted) sample(1:5, n, TRUE) / 2 else rep(1, n)
    h <- floor(0.7 * sum(weights)) + 0.25 * weighted
    fit <- trim_fit(x, y, "lta", weights, h = h, weight_type = "case")
    sizes <- vapply(vertex_fits(x, y, 2), function(b) abs(drop(y - x %*% b)), y)
    costs <- apply(sizes, 2, function(size) {
      sum(sort(size) * diff(pmin(h, cumsum(c(0, weights[order(size)])))))
    })
    zeros <- colSums(weights * (sizes < 1e-9))
    expect_equal(fit$objective, min(costs))
    expect_equal(
      sum(weights[abs(residuals(fit, raw = TRUE)) < 1e-9]), max(zeros[costs < min(costs) + 1e-9])
    )
  }
})

test_that("a location, and each level's effect, takes the tied value with the most rows", {
  # Both clusters have the same spread, and only the second holds its own mean.
  clusters <- c(rep(c(-2, 2), 8), rep(c(96, 100, 104), c(2, 12, 2)))
  expect_equal(unname(coef(lts(clusters ~ 1, h = 16), raw = TRUE)), 100)
  # Any effect between a level's two middle values has the same L1 cost.
  data <- data.frame(g = gl(30, 4), y = rep(c(0, 1, 2, 2, -3, -3, 0, 5), 15))
  fit <- lta(y ~ g, data, alpha = 1)
  expect_equal(unname(fitted(fit, raw = TRUE)), rep(rep(c(2, -3), each = 4), 15))
})

test_that("units do not choose among tied optima", {
  set.seed(7)
  for (trial in 1:12) {
    data <- data.frame(g = gl(4, 6), f = gl(3, 1, 24), x = sample(0:9, 24, TRUE))
    data$x <- data$x + trial %% 2 * rnorm(24)
    data$y <- round(data$x + as.integer(data$g) + rnorm(24) + 15 * (runif(24) < 0.1), trial %% 3)
    units <- 10^runif(2, -12, 20)
    moved <- transform(data, x = units[1] * (x + 50), y = units[2] * (y - 300))
    for (formula in c(y ~ g, y ~ x + g, y ~ x + g + f)) {
      for_each_estimator(searches, function(fitter) {
        fit <- fitter(formula, moved)
        plain <- fitter(formula, data)
        expect_equal(residuals(fit, raw = TRUE) / units[2], residuals(plain, raw = TRUE))
        expect_identical(is_outlier(fit), is_outlier(plain))
      })
    }
  }
})

test_that("most x equal leaves the slope to the other rows", {
  set.seed(2)
  data <- data.frame(x = c(rep(3, 24), 4:11))
  data$y <- 2 * data$x + runif(32, -0.3, 0.3)
  data$y[c(5, 27, 32)] <- c(40, -9, 70)
  for_each_estimator(c(searches, proofs), function(fitter) {
    expect_clean_fit(fitter(y ~ x, data), y ~ x, data, c(5, 27, 32))
  })
})

test_that("any n from p + 1 up gives a fit", {
  set.seed(3)
  for (p in 1:4) {
    for (n in p + 1:3) {
      data <- planted_data(n, p)
      for_each_estimator(c(searches, proofs, resistant), function(fitter) {
        fit <- expect_silent(fitter(y ~ ., data))
        expect_true(all(is.finite(c(coef(fit), sigma(fit)))))
      })
    }
  }
})

test_that("covering every row is least squares, even with three rows", {
  set.seed(4)
  for (n in c(3, 25)) {
    data <- transform(planted_data(n, 2), y = y + 30 * (seq_len(n) == n))
    fit <- lts(y ~ x1, data, h = n)
    expect_equal(coef(fit, raw = TRUE), coef(lm(y ~ x1, data)))
    expect_equal(residuals(fit), data$y - drop(model.matrix(fit) %*% coef(fit)))
    expect_length(summary(fit)$r.squared, 1)
  }
})

test_that("the exact methods reach the optimum of data with no structure", {
  set.seed(5)
  problem <- list(x = cbind(1, matrix(rnorm(22), 11)), y = rnorm(11))
  for (criterion in criteria) {
    fit <- trim_fit(problem$x, problem$y, criterion, h = 6, method = "exact")
    expect_least_cost(fit, problem)
    expect_true(fit$optimal)
  }
})

test_that("points on both faces of a closed slab count, and so do those of a slab of width 0", {
  x <- 1:16
  zigzag <- cbind(x, y = replace(x + c(0, 1, 1, 0, 1, 0, 0, 1), c(4, 11), c(-20, 45)))
  expect_flags(fit_hyperplane(zigzag, 1, closed = TRUE), c(4, 11))
  sevenths <- cbind(x = 7 * x, y = replace(x + 5, c(1, 8, 9), c(40, -3, 2)))
  fit <- fit_hyperplane(sevenths, 0, closed = TRUE)
  expect_flags(fit, c(1, 8, 9))
  expect_equal(-coef(fit)[[1]] / coef(fit)[[2]], 1 / 7)
})

test_that("with most rows at the origin, every row on the fullest line is kept", {
  set.seed(1)
  for (n in c(1, 100)) {
    slopes <- rep(c(0, 0.7, 2, -1), n * c(60, 16, 13, 11))
    data <- data.frame(x = abs(sign(slopes)) * runif(100 * n, 1, 2))
    data$y <- slopes * data$x
    for (fitter in c(lts, lta, lms)) {
      expect_identical(flagged_rows(fitter(y ~ x, data)), which(slopes %in% c(2, -1)))
    }
  }
})
