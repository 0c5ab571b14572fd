test_that("units from 1e-12 to 1e20 only rescale a fit", {
  data <- spoilt_line()
  for_each_estimator(c(searches, proofs, resistant), function(fitter) {
    plain <- fitter(y ~ x, data)
    for (units in list(c(1, 1e-8), c(1, 1e20), c(1e-12, 1e20), c(1e20, 1e-12), c(1e-150, 1e100))) {
      fit <- fitter(y ~ x, data.frame(x = data$x * units[1], y = data$y * units[2]))
      back <- c(1, units[1]) / units[2]
      expect_equal(coef(fit) * back, coef(plain))
      expect_equal(coef(fit, raw = TRUE) * back, coef(plain, raw = TRUE))
      expect_equal(sigma(fit) / units[2], sigma(plain))
      expect_identical(is_outlier(fit), is_outlier(plain))
    }
  })
})

test_that("the optimum is found in any units", {
  data <- spoilt_line()
  least <- brute_force_lts(cbind(1, data$x), data$y, 8)
  for (unit in c(1e-12, 1e-8, 1, 1e20)) {
    expect_equal(lts(I(y * unit) ~ x, data)$objective / unit^2, least)
  }
})

test_that("a summary's statistics do not depend on units, even where squares overflow", {
  data <- spoilt_line()
  plain <- summary(lts(y ~ x, data))
  for (units in list(c(1, 1e200), c(1, 1e-200), c(1e200, 1), c(1e-200, 1))) {
    scaled <- summary(lts(y ~ x, data.frame(x = data$x * units[1], y = data$y * units[2])))
    expect_equal(scaled$coefficients[, 3:4], plain$coefficients[, 3:4])
    expect_equal(scaled[c("r.squared", "fstatistic")], plain[c("r.squared", "fstatistic")])
  }
})

test_that("a result that no double can hold is an error", {
  data <- spoilt_line()
  expect_error(lts(I(y * 1e200) ~ I(x * 1e-200), data), "too large for a double")
  expect_error(robust_cov(transform(data, y = y * 1e200)), "variance of column `y`")
})

test_that("tiny noise beside a wide signal is not an exact fit", {
  set.seed(1)
  x <- seq(0, 200, length.out = 45)
  noise <- replace(runif(45, -1, 1), c(6, 21, 40), c(-8, 9, 10))
  for (y in list(1e-9 * (70 * x + noise), x + 1e-10 * noise)) {
    data <- data.frame(x, y)
    for_each_estimator(c(searches, proofs["exact_lts"]), function(fitter) {
      fit <- fitter(y ~ x, data)
      expect_flags(fit, c(6, 21, 40))
      expect_equal(sigma(fit) / sigma(lm(y ~ x, data[-c(6, 21, 40), ])), 1, tolerance = 0.03)
    })
  }
})

test_that("dates, timestamps and projected coordinates keep their slopes", {
  data <- transform(spoilt_line(), x = 10 * x)
  origins <- list(as.POSIXct("2026-03-01", tz = "UTC"), as.Date("2026-03-01"), 5412000, 1.8e12)
  for_each_estimator(c(searches, proofs, resistant), function(fitter) {
    plain <- fitter(y ~ x, data)
    for (origin in origins) {
      fit <- fitter(y ~ x, transform(data, x = origin + x, y = y + 1e6))
      expect_equal(coef(fit)[[2]], coef(plain)[[2]])
      expect_equal(residuals(fit, raw = TRUE), residuals(plain, raw = TRUE))
      expect_identical(is_outlier(fit), is_outlier(plain))
    }
  })
})

test_that("a timestamp keeps its slopes in interactions, and its true aliases", {
  set.seed(2)
  data <- data.frame(x = sample(90), z = rnorm(90), g = factor(sample(3, 90, TRUE, c(1, 3, 1))))
  data$y <- data$x * as.integer(data$g) / 10 + rnorm(90, sd = 0.1) + 40 * (1:90 <= 8)
  formulas <- c(
    y ~ x * g, y ~ g / x, y ~ 0 + g + g:x, y ~ x * ordered(g), y ~ x * z, y ~ x * g + I(x / 86400)
  )
  for (formula in formulas) {
    for_each_estimator(searches[c("lts", "matrix")], function(fitter) {
      plain <- fitter(formula, data)
      fit <- fitter(formula, transform(data, x = x + 1.8e9))
      expect_identical(is.na(coef(fit)), is.na(coef(lm(formula, data))))
      expect_identical(is_outlier(fit), is_outlier(plain))
      expect_equal(residuals(fit), residuals(plain), tolerance = 1e-5)
    })
  }
})

far_values <- c(-999999999, 1e20, 9.96921e36, -1e90, 1e160, 1e300, -.Machine$double.xmax)

test_that("how far off an outlier lies does not matter, in y or in x", {
  data <- spoilt_line()
  for_each_estimator(majority_fits, function(fitter) {
    for (columns in list("y", "x", c("x", "y"))) {
      for (value in far_values) {
        spoilt <- data
        spoilt[spoilt_rows, columns] <- value * c(1, -1, 0.5)
        fit <- fitter(y ~ x, spoilt)
        expect_flags(fit, spoilt_rows)
        expect_equal(unname(coef(fit)), c(4, -1.5), tolerance = 0.1)
      }
    }
  })
})

test_that("a code for missing values leaves the optimum where it was", {
  data <- spoilt_line()
  least <- brute_force_lts(cbind(1, data$x), data$y, 8)
  for (value in far_values) {
    data$y[spoilt_rows] <- value
    expect_equal(lts(y ~ x, data)$objective, least)
    expect_presentable(lts(y ~ x, data))
  }
})

test_that("a fill value in a small level spoils no other row", {
  set.seed(3)
  for (size in 2:3) {
    data <- data.frame(x = rnorm(40), g = factor(c(rep(1, size), rep_len(2:3, 40 - size))))
    data$y <- 2 * data$x + as.integer(data$g) + runif(40, -0.3, 0.3)
    for (value in c(1e3, far_values)) {
      for (column in c("x", "y")) {
        spoilt <- data
        spoilt[c(1, 20), column] <- value
        for_each_estimator(searches, function(fitter) {
          expect_clean_fit(fitter(y ~ x + g, spoilt), y ~ x + g, data, c(1, 20))
        })
      }
    }
  }
})

test_that("a level with only a fill value spoils no other, even as the reference", {
  data <- rbind(cbind(spoilt_line(), g = "b"), data.frame(x = 5, y = 1e20, g = "c"))
  data$g[c(1, 5, 9, 13)] <- "d"
  for_each_estimator(searches, function(fitter) {
    fit <- fitter(y ~ x + g, data)
    expect_equal(coef(fit)[c(1, 2, 4)], coef(lm(y ~ x + g, data[-c(spoilt_rows, 14), ])))
    formula <- y ~ x + relevel(factor(g), "c")
    expect_warning(first <- fitter(formula, data), "1e\\+20 in row 14")
    expect_equal(fitted(first)[-14], fitted(fit)[-14])
    expect_equal(first$objective, fitter(y ~ x + g, data[-14, ])$objective)
    expect_flags(first, c(spoilt_rows, 14))
    expect_presentable(first)
  })
})

test_that("fill values that cancel across predictors do not pass for a fit", {
  for (seed in 1:4) {
    for (fill in c(1e17, 1e20, 9.96921e36)) {
      set.seed(seed)
      x <- cbind(1, matrix(rnorm(600), 300))
      y <- rnorm(300)
      x[1:60, 2:3] <- fill
      for (criterion in c("lts", "lta", "lms")) {
        fit <- trim_fit(x, y, criterion)
        # Summed in this order, the fill values cannot swallow the intercept or the response.
        slopes <- coef(fit, raw = TRUE)
        misfit <- c(rep(fill * sum(slopes[2:3]), 60), x[-(1:60), 2:3] %*% slopes[2:3])
        sizes <- sort(abs(y - slopes[[1L]] - misfit))[seq_len(fit$h)]
        cost <- switch(criterion, lts = sum(sizes^2), lta = sum(sizes), lms = max(sizes)^2)
        expect_equal(fit$objective, cost, tolerance = 1e-6)
      }
    }
  }
})
