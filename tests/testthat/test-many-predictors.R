# Wide tables take steps of their own: running cross-products from 12 coefficients on, and conjugate
# gradients from 30.

# Both stages must be least squares on their own rows, by R's QR.
expect_least_squares_stages <- function(fit, data) {
  nearest <- order(abs(residuals(fit, raw = TRUE)))[seq_len(fit$h)]
  expect_equal(coef(fit, raw = TRUE), coef(lm(y ~ ., data[nearest, ])), tolerance = 1e-9)
  kept <- lm(y ~ ., data[!is_outlier(fit), ])
  expect_equal(coef(fit), coef(kept), tolerance = 1e-9)
  expect_equal(cov2cor(vcov(fit)), cov2cor(vcov(kept)), tolerance = 1e-9)
}

test_that("rows that come and go leave no error in the sums, however far out they lie", {
  set.seed(1)
  for (far in c(1, 1e3, 1e9)) {
    data <- planted_data(3000, 14)
    data$y <- data$y + rt(3000, 3)
    data$x1[1:60] <- far * data$x1[1:60]
    data$y[61:300] <- 20 * far
    expect_least_squares_stages(lts(y ~ ., data), data)
  }
})

test_that("35 coefficients resist outliers of any size, with every criterion and kernel", {
  set.seed(2)
  for (width in cpp_kernel_widths()) {
    withr::local_options(trimreg.kernel_width = width)
    for (shift in c(12, 1e20)) {
      data <- planted_data(500, 35)
      data$y[1:150] <- data$y[1:150] + shift
      data$x2[151:160] <- 1e6 * shift
      fits <- lapply(c(lts, lta, lms), function(fitter) fitter(y ~ ., data))
      expect_least_squares_stages(fits[[1L]], data)
      for (fit in fits) {
        expect_true(all(is_outlier(fit)[1:160]))
        expect_lt(max(abs(coef(fit) - 1)), 0.3)
      }
    }
  }
})

test_that("approximate steps search at least as well as robustbase's exact ones", {
  skip_if_not_installed("robustbase")
  set.seed(3)
  ratios <- replicate(4, {
    data <- planted_data(300, 31, 0.1)
    data[2:30] <- data[2:30] + 0.9 * data[1:29]
    fit <- lts(y ~ ., data)
    peer <- robustbase::ltsReg(y ~ ., data, mcd = FALSE)$raw.coefficients
    fit$objective / sum(sort((data$y - model.matrix(fit) %*% peer)^2)[seq_len(fit$h)])
  })
  expect_lt(mean(log(ratios)), 0)
})

test_that("a wide fit does not depend on units or threads", {
  set.seed(4)
  data <- planted_data(400, 32, 0.2)
  fit <- lts(y ~ ., data, control = trim_control(seed = 1, threads = 1))
  moved <- data
  moved[1:31] <- Map(function(x, unit) unit * (x + 50), data[1:31], 10^(-15:15))
  again <- lts(y ~ ., moved, control = trim_control(seed = 1, threads = 2))
  expect_equal(residuals(again, raw = TRUE), residuals(fit, raw = TRUE))
  expect_identical(is_outlier(again), is_outlier(fit))
})

test_that("polynomial contrasts give the fit of treatment contrasts", {
  set.seed(5)
  for (levels in 5:12) {
    data <- planted_data(40 * levels, 2, 0.1)
    data$grade <- sample(gl(levels, 40))
    plain <- lts(y ~ ., data)
    ordered <- lts(y ~ x1 + ordered(grade), data)
    expect_equal(fitted(ordered), fitted(plain), tolerance = 0.05)
    expect_true(all(is_outlier(ordered)[seq_len(4 * levels)]))
  }
})
