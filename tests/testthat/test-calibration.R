# A quick form of bench/inference.R. Every true coefficient is 0, and the true scale is 1.

judge_sample <- function(n, p, share) {
  x <- cbind(1, matrix(rnorm(n * (p - 1)), n))
  bad <- seq_len(n) <= share * n
  y <- rnorm(n) + 10 * bad
  fit <- trim_fit(x, y, control = trim_control(threads = 1L))
  limits <- confint(fit)
  new <- predict(fit, cbind(1, matrix(rnorm(20 * (p - 1)), 20)), interval = "prediction")
  c(
    confidence = mean(limits[, 1L] < 0 & limits[, 2L] > 0),
    prediction = mean(pnorm(new[, "upr"]) - pnorm(new[, "lwr"])),
    error = sum(coef(fit)^2), best_error = sum(.lm.fit(x[!bad, ], y[!bad])$coefficients^2),
    scale = sigma(fit), false_flags = mean(is_outlier(fit)[!bad]),
    missed = sum(!is_outlier(fit)[bad])
  )
}

sizes <- list(
  c(n = 30, p = 3, samples = 900), c(n = 100, p = 10, samples = 200),
  c(n = 1000, p = 5, samples = 300)
)
for (size in sizes) {
  for (share in c(0, 0.2, 0.4)) {
    test_that(sprintf("inference holds for %d rows, %d%% wrong", size[["n"]], 100 * share), {
      skip_on_cran()
      set.seed(1)
      results <- replicate(size[["samples"]], judge_sample(size[["n"]], size[["p"]], share))
      means <- as.list(rowMeans(results))
      expect_lte(abs(means$confidence - 0.95), 0.02)
      expect_lte(abs(means$prediction - 0.95), 0.02)
      expect_gte(means$best_error / means$error, if (size[["n"]] >= 1000) 0.95 else 0.9)
      expect_lte(abs(median(results["scale", ]) - 1), 0.05)
      expect_lte(means$false_flags, 0.01)
      expect_lte(means$missed, 0.01 * share * size[["n"]])
    })
  }
}

test_that("sandwich intervals hold where the noise is double in a fifth of the rows", {
  skip_on_cran()
  skip_if_not_installed("sandwich")
  set.seed(1)
  covered <- replicate(600L, {
    u <- runif(1000)
    fit <- trim_fit(cbind(1, u), (1 + (u > 0.8)) * (rnorm(1000) + 10 * (1:1000 <= 200)))
    abs(coef(fit)[[2L]]) < qt(0.975, df.residual(fit)) * sqrt(sandwich::vcovHC(fit)[2L, 2L])
  })
  expect_gte(mean(covered), 0.92)
})

test_that("a cluster of leverage points is resisted as often as by ltsReg", {
  skip_on_cran()
  skip_if_not_installed("robustbase")
  set.seed(1)
  right <- replicate(100L, {
    data <- planted_data(50, 3, 0.4, "leverage")
    fits <- list(lts(y ~ ., data), robustbase::ltsReg(y ~ ., data, mcd = FALSE))
    slopes <- vapply(fits, function(fit) coef(fit)[[2L]], 0)
    abs(slopes - 1) < 0.75
  })
  expect_gte(sum(right[1L, ]), sum(right[2L, ]))
})
