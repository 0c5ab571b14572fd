test_that("the stack loss fit has the published objective and outliers", {
  fit <- lts(stack.loss ~ ., stackloss, control = trim_control(seed = 1))
  expect_equal(fit$h, 13)
  expect_equal(fit$objective, 2.932391246, tolerance = 1e-9)
  expect_identical(flagged_rows(fit), c(1L, 3L, 4L, 21L))
  expect_false(fit$optimal)
  expect_identical(fit$lower_bound, NA_real_)
  expect_false(inherits(fit, "lm"))
  expect_output(print(fit), "Objective: 2.932391 at h = 13 of 21 rows \\(not proved optimal\\)")
})

test_that("h follows robustbase", {
  skip_if_not_installed("robustbase")
  set.seed(1)
  for (n in c(12, 13, 50)) {
    data <- planted_data(n, 3)
    for (alpha in c(0.5, 0.6, 0.75, 0.99, 1)) {
      expect_equal(lts(y ~ ., data, alpha = alpha)$h, robustbase::h.alpha.n(alpha, n, 3))
    }
  }
})

test_that("the search finds the optimum of small problems", {
  set.seed(2)
  for (trial in 1:40) {
    data <- planted_data(sample(8:12, 1), sample(1:3, 1), 0.2)
    fit <- lts(y ~ ., data)
    expect_equal(fit$objective, brute_force_lts(model.matrix(y ~ ., data), data$y, fit$h))
  }
})

test_that("the raw fit is least squares on its own nearest rows, at every size", {
  set.seed(3)
  for (size in list(c(15, 2), c(150, 6), c(700, 3), c(5000, 12), c(1e5, 3))) {
    data <- planted_data(size[1], size[2], 0.3)
    fit <- lts(y ~ ., data)
    nearest <- order(abs(residuals(fit, raw = TRUE)))[seq_len(fit$h)]
    refit <- lm(y ~ ., data[nearest, ])
    expect_equal(coef(fit, raw = TRUE), coef(refit), tolerance = 1e-10)
    expect_equal(fit$objective, deviance(refit), tolerance = 1e-10)
  }
})

test_that("a leverage cluster of 40% does not move the fit", {
  set.seed(4)
  for (n in c(100, 3000)) {
    fit <- lts(y ~ ., planted_data(n, 4, 0.4, "leverage"))
    expect_lt(max(abs(coef(fit) - 1)), 0.5)
    expect_true(all(is_outlier(fit)[seq_len(0.4 * n)]))
  }
})

test_that("one start is enough against outliers in y, as two more are not random", {
  set.seed(5)
  data <- planted_data(400, 12)
  data$y[1:160] <- 1e9
  for (seed in 1:5) {
    fit <- lts(y ~ ., data, control = trim_control(starts = 1, seed = seed))
    expect_lt(max(abs(coef(fit) - 1)), 0.5)
  }
})

test_that("steps = 0 gives a fit through p rows", {
  set.seed(6)
  for (n in c(40, 2000)) {
    data <- planted_data(n, 4, 0.2)
    fit <- lts(y ~ ., data, control = trim_control(steps = 0))
    expect_equal(sum(abs(residuals(fit, raw = TRUE)) < 1e-9), 4)
    expect_equal(fit$objective, sum(sort(residuals(fit, raw = TRUE)^2)[seq_len(fit$h)]))
    expect_gt(fit$objective, lts(y ~ ., data)$objective)
  }
})

test_that("more starts than one batch still give the optimum", {
  fit <- lts(stack.loss ~ ., stackloss, control = trim_control(starts = 5000, seed = 1))
  expect_equal(fit$objective, 2.932391246, tolerance = 1e-9)
})

test_that("covering every row is least squares", {
  fit <- lts(stack.loss ~ ., stackloss, h = 21)
  expect_equal(coef(fit, raw = TRUE), coef(lm(stack.loss ~ ., stackloss)))
  expect_true(fit$optimal)
})

test_that("a location is the mean of the best window, and is proved", {
  set.seed(7)
  y <- c(rexp(700), rnorm(300, 9))
  fit <- lts(y ~ 1)
  windows <- embed(sort(y), fit$h)
  costs <- rowSums((windows - rowMeans(windows))^2)
  expect_equal(coef(fit, raw = TRUE), c(`(Intercept)` = mean(windows[which.min(costs), ])))
  expect_equal(fit$lower_bound, min(costs))
  expect_true(fit$optimal)
})

test_that("trim_fit() agrees with the formula", {
  control <- trim_control(seed = 8)
  by_matrix <- trim_fit(cbind(1, stack.x), stack.loss, control = control)
  by_formula <- lts(stack.loss ~ ., stackloss, control = control)
  expect_equal(unname(coef(by_matrix)), unname(coef(by_formula)))
  expect_equal(sigma(by_matrix), sigma(by_formula))
})
