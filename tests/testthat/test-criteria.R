test_that("the search finds the optimum of small problems, tied ones too", {
  set.seed(1)
  for (trial in 1:120) {
    p <- sample(1:3, 1L)
    n <- sample((p + 2):8, 1L)
    problem <- small_problem(n, p, c("smooth", "grid")[trial %% 2 + 1])
    h <- p + sample.int(n - p, 1L)
    for (criterion in c("lta", "lms")) {
      expect_least_cost(trim_fit(problem$x, problem$y, criterion, h = h), problem)
    }
  }
})

test_that("lta() and lms() are trim_fit() with a formula, and optimal on the stack loss data", {
  problem <- list(x = cbind(1, stack.x[, 1:2]), y = stack.loss)
  for (criterion in c("lta", "lms")) {
    fit <- match.fun(criterion)(stack.loss ~ Air.Flow + Water.Temp, stackloss)
    expect_identical(fit$criterion, criterion)
    expect_false(fit$optimal)
    expect_identical(fit$lower_bound, NA_real_)
    expect_least_cost(fit, problem)
    expect_equal(fit$objective, trim_fit(problem$x, problem$y, criterion)$objective)
  }
  expect_identical(formals(lta), formals(lts))
  expect_identical(formals(lms), formals(lts))
})

test_that("a straight line is as good as the exhaustive search of lqs()", {
  skip_if_not_installed("MASS")
  set.seed(2)
  for (n in rep(c(15, 30, 60), 8)) {
    data <- planted_data(n, 2, 0.2)
    fit <- lms(y ~ x1, data)
    peer <- MASS::lqs(y ~ x1, data, method = "lqs", quantile = fit$h, nsamp = "exact")
    expect_equal(fit$objective, peer$crit)
  }
})

test_that("the raw fit meets the optimality conditions on its own rows, at every size", {
  set.seed(3)
  for (n in c(60, 900, 5000, 30000)) {
    data <- planted_data(n, 4, 0.2)
    x <- unname(stats::model.matrix(y ~ ., data))
    for (criterion in c("lta", "lms")) {
      fit <- trim_fit(x, data$y, criterion)
      expect_equal(fit$objective, trimmed_cost(x, data$y, coef(fit, raw = TRUE), fit$h, criterion))
      r <- residuals(fit, raw = TRUE)
      rows <- order(abs(r))[seq_len(fit$h)]
      if (criterion == "lta") {
        # The p rows on the fit balance the others' signs, with multipliers in [-1, 1].
        pull <- crossprod(x[rows[-(1:4)], ], sign(r[rows[-(1:4)]]))
        expect_lt(max(abs(r[rows[1:4]])), 1e-10)
        expect_lte(max(abs(solve(t(x[rows[1:4], ]), pull))), 1 + 1e-8)
      } else {
        # The p + 1 farthest rows tie, and their signed predictors surround zero.
        edge <- utils::tail(rows, 5L)
        expect_lt(diff(range(abs(r[edge]))), 1e-10)
        expect_gte(min(solve(t(cbind(x[edge, ] * sign(r[edge]), 1)), c(0, 0, 0, 0, 1))), -1e-8)
      }
    }
  }
})

test_that("40% outliers do not move the fit, and are flagged", {
  set.seed(4)
  for (kind in c("vertical", "leverage")) {
    for (n in c(200, 20000)) {
      data <- planted_data(n, 4, 0.4, kind)
      for (fit in list(lta(y ~ ., data), lms(y ~ ., data))) {
        expect_lt(max(abs(coef(fit) - 1)), 6 / sqrt(n))
        expect_true(all(is_outlier(fit)[seq_len(0.4 * n)]))
      }
    }
  }
})

test_that("an exact fit of most rows is found, whatever the others hold", {
  set.seed(5)
  for (n in c(30, 4000)) {
    x <- cbind(1, matrix(sample(0:9, 2 * n, TRUE), n))
    y <- drop(x %*% c(0.1, 0.3, -2))
    bad <- seq_len(0.3 * n)
    y[bad] <- sample(c(1e300, -999999999, 50), length(bad), TRUE)
    for (criterion in c("lta", "lms")) {
      fit <- trim_fit(x, y, criterion)
      expect_equal(unname(coef(fit, raw = TRUE)), c(0.1, 0.3, -2))
      expect_identical(c(fit$objective, sigma(fit)), c(0, 0))
      expect_true(fit$optimal)
      expect_identical(flagged_rows(fit), bad)
    }
  }
})

test_that("units and precision weights scale the residuals", {
  set.seed(6)
  problem <- small_problem(12, 2, "smooth")
  w <- rexp(12)
  for (criterion in c("lta", "lms")) {
    fit <- trim_fit(problem$x, problem$y, criterion, weights = w)
    expect_least_cost(fit, lapply(problem, `*`, sqrt(w)))
    for (unit in c(1e-60, 1e60)) {
      scaled <- trim_fit(problem$x / unit, problem$y * unit, criterion, weights = w)
      expect_equal(coef(scaled, raw = TRUE) / unit^2, coef(fit, raw = TRUE))
      expect_equal(scaled$objective / unit^(1 + (criterion == "lms")), fit$objective)
    }
  }
})

test_that("factors with rare levels get finite effects near the truth", {
  set.seed(7)
  g <- gl(20, 7)
  data <- data.frame(g, x = rnorm(140))
  data$y <- as.integer(g) + 2 * data$x + rnorm(140, sd = 0.3)
  bad <- seq(1, 140, by = 14)
  data$y[bad] <- data$y[bad] + 20
  for (fit in list(lta(y ~ 0 + g + x, data), lms(y ~ 0 + g + x, data))) {
    expect_lt(max(abs(coef(fit) - c(1:20, 2))), 0.7)
    expect_true(all(is_outlier(fit)[bad]))
  }
})

test_that("a large LTA fit converges where rare levels have errors of their own", {
  set.seed(10)
  g <- factor(sample(12, 20000, TRUE, prob = 2^-(1:12 / 1.5)))
  x <- stats::model.matrix(~ g + rnorm(20000))
  y <- rexp(20000) * as.integer(g)
  fit <- trim_fit(x, y, "lta")
  r <- residuals(fit, raw = TRUE)
  rows <- order(abs(r))[seq_len(fit$h)]
  # No level gains from moving to the median of its covered rows.
  recentred <- r[rows] - stats::ave(r[rows], g[rows], FUN = stats::median)
  expect_equal(fit$objective, sum(abs(recentred)))
})

test_that("the scales are right and the intervals cover, on clean normal data", {
  set.seed(8)
  for (criterion in c("lta", "lms")) {
    for (size in list(c(20, 2), c(40, 5), c(200, 3))) {
      results <- replicate(200, {
        fit <- trim_fit(cbind(1, replicate(size[2] - 1, rnorm(size[1]))), rnorm(size[1]), criterion)
        c(sigma(fit, raw = TRUE), sigma(fit), mean(apply(confint(fit), 1L, prod) < 0))
      })
      expect_equal(rowMeans(results[1:2, ]), c(1, 1), tolerance = 0.07)
      expect_gt(mean(results[3L, ]), 0.9)
    }
  }
})

test_that("threads do not change a fit, and kernels of any width reach as low", {
  set.seed(9)
  for (n in c(150, 12000)) {
    data <- cbind(planted_data(n, 4, 0.2), w = sample(1:4, n, TRUE))
    for (fitter in c(lts, lta, lms)) {
      fit_on <- function(threads) {
        control <- trim_control(seed = 1, threads = threads)
        fitter(y ~ . - w, data, weights = w, weight_type = "case", control = control)
      }
      fit <- fit_on(1)
      expect_identical(fit_values(fit_on(2)), fit_values(fit))
      for (width in cpp_kernel_widths()) {
        old <- options(trimreg.kernel_width = width)
        expect_equal(fit_on(1)$objective, fit$objective, tolerance = 0.02)
        options(old)
      }
    }
  }
})
