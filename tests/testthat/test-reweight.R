test_that("the known outliers of textbook data are flagged", {
  set.seed(1)
  expect_equal(flagged_rows(lts(stack.loss ~ ., stackloss)), c(1, 3, 4, 21))
  expect_equal(flagged_rows(lts(Y ~ ., textbook_data("hbk"))), 1:10)
  expect_equal(flagged_rows(lts(y ~ ., textbook_data("wood"))), c(4, 6, 8, 19))
  expect_equal(flagged_rows(lts(log.light ~ log.Te, textbook_data("starsCYG"))), c(11, 20, 30, 34))
})

# Calls `check(data, fit)` for seeded samples of several sizes, with and without outliers.
for_each_sample <- function(reweight, check) {
  set.seed(1)
  for (n in c(25, 120, 900)) {
    for (share in c(0, 0.1, 0.3)) {
      kind <- sample(c("vertical", "leverage"), 1L)
      data <- planted_data(n, 3, share, kind) # nolint: object_usage_linter.
      check(data, lts(y ~ ., data, reweight = reweight))
    }
  }
}

test_that("iterated reweighting ends where its rule keeps just the rows that it fits", {
  for_each_sample("iterated", function(data, fit) {
    kept <- unname(!is_outlier(fit))
    reference <- lm(y ~ ., data[kept, ])
    expect_equal(coef(fit), coef(reference))
    predicted <- predict(reference, data, se.fit = TRUE)
    leverage <- (predicted$se.fit / sigma(reference))^2
    scale <- sigma(reference) / sqrt(truncated_variance())
    cutoff <- qt(pnorm(3), df.residual(reference))
    remote <- pmax(leverage - 1 - 4 * 3 / df.residual(reference), 0)
    limit <- cutoff^2 * (1 + ifelse(kept, -leverage, leverage - remote)) + 2^2 * remote
    expect_equal(unname(((data$y - predicted$fit) / scale)^2 <= limit), kept)
  })
})

test_that("classic reweighting fits the rows within 2.24 raw scales once", {
  for_each_sample("classic", function(data, fit) {
    kept <- abs(residuals(fit, raw = TRUE)) <= qnorm(0.9875) * sigma(fit, raw = TRUE)
    reference <- lm(y ~ ., data[kept, ])
    expect_equal(is_outlier(fit), !kept)
    expect_equal(coef(fit), coef(reference))
    expect_equal(sigma(fit), sigma(reference) / sqrt(truncated_variance(qnorm(0.9875))))
  })
})

test_that("without reweighting the raw fit is final", {
  for_each_sample("none", function(data, fit) {
    expect_identical(coef(fit), coef(fit, raw = TRUE))
    expect_identical(sigma(fit), sigma(fit, raw = TRUE))
    expect_equal(is_outlier(fit), abs(residuals(fit)) > qnorm(0.9875) * sigma(fit))
  })
})

test_that("the kind of reweighting changes neither the raw fit nor an exact one", {
  fit_all <- function(formula, data) {
    lapply(c("iterated", "classic", "none"), function(reweight) {
      lts(formula, data, reweight = reweight, control = trim_control(seed = 1L))
    })
  }
  expect_length(unique(lapply(fit_all(y ~ x + g, survey_data()), coef, raw = TRUE)), 1L)
  for (fit in fit_all(y ~ x, exact_data())) {
    expect_equal(unname(coef(fit)), c(0.1, 0.3))
    expect_equal(flagged_rows(fit), c(2, 5, 9, 13, 16, 21))
  }
})

test_that("the raw scale is about right in small samples", {
  set.seed(1)
  for (size in list(c(20, 2), c(20, 5), c(100, 5))) {
    scales <- replicate(300L, sigma(lts(y ~ ., planted_data(size[1L], size[2L])), raw = TRUE))
    expect_equal(median(scales), 1, tolerance = 0.1)
  }
})

# 12 of 30 rows are 10 standard deviations too high, and every true coefficient is 0.
crowded_sample <- function(seed, p) {
  set.seed(seed)
  list(x = cbind(1, matrix(rnorm(30 * (p - 1)), 30)), y = rnorm(30) + 10 * (1:30 <= 12))
}

test_that("a small sample survives a wide raw scale, or a raw fit that leans across both groups", {
  wide <- lapply(c(8, 153, 244, 1542, 2513), crowded_sample, p = 3)
  leaning <- lapply(c(799, 1294), crowded_sample, p = 2)
  for (data in c(wide, leaning)) {
    flagged <- flagged_rows(trim_fit(data$x, data$y))
    expect_equal(flagged[1:12], 1:12)
    expect_lte(length(flagged), 13L)
    expect_equal(flagged_rows(trim_fit(data$x, 5 - 1e9 * data$y + data$x[, 2L])), flagged)
    expect_equal(flagged_rows(trim_fit(data$x, replace(data$y, 1L, 1e300)))[1:12], 1:12)
  }
})

test_that("a remote row needs a smaller studentised residual to get in, in a fit and as new data", {
  set.seed(1)
  data <- planted_data(40, 2)
  fit <- lts(y ~ x1, data)
  remote <- data.frame(x1 = 1000)
  predicted <- predict(fit, remote, se.fit = TRUE)
  for (z in c(-2.7, -1.5, 1.5, 2.7)) {
    remote$y <- predicted$fit + z * predicted$se.fit
    expect_equal(unname(is_outlier(fit, remote)), abs(z) > 2)
  }
  right <- replicate(100L, {
    cluster <- 1:30 <= 6
    x <- rnorm(30, 100 * cluster, 1 + 9 * cluster)
    fit <- trim_fit(cbind(1, x), rnorm(30, 100 * cluster, 1 + 9 * cluster))
    c(final = all(is_outlier(fit)[cluster]), raw = abs(coef(fit, raw = TRUE)[[2L]] - 1) > 0.5)
  })
  expect_gte(mean(right["final", right["raw", ]]), 0.9)
})

test_that("one lucky row of a remote cluster does not undo a raw fit that resisted it", {
  set.seed(2)
  cluster <- 1:30 <= 10
  slopes <- replicate(600L, {
    x <- cbind(1, rnorm(30, 100 * cluster, 1 + 9 * cluster), rnorm(30))
    fit <- trim_fit(x, rnorm(30, 100 * cluster, 1 + 9 * cluster))
    c(final = coef(fit)[[2L]], left_out = all(abs(residuals(fit, raw = TRUE))[cluster] > 10))
  })
  expect_lt(mean(slopes["final", slopes["left_out", ] == 1] > 0.5), 0.025)
})
