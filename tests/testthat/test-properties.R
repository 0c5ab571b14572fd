every_regression <- c(searches, proofs, resistant)
scatter_methods <- c("rmvn", "rfch", "fch", "mba", "dgk", "mb")

random_units <- function(count) 10^runif(count, -12, 20)

test_that("every regression follows a change of units and origin in each variable", {
  set.seed(1)
  for (trial in 1:6) {
    data <- planted_data(sample(10:24, 1), 3, 0.2, sample(c("vertical", "leverage"), 1))
    units <- random_units(3)
    moved <- as.data.frame(Map(function(v, unit) unit * (v + runif(1, -1e3, 1e3)), data, units))
    for_each_estimator(every_regression, function(fitter) {
      fit <- fitter(y ~ ., moved, trial)
      plain <- fitter(y ~ ., data, trial)
      expect_equal(coef(fit)[-1] * units[1:2] / units[3], coef(plain)[-1])
      expect_equal(residuals(fit, raw = TRUE) / units[3], residuals(plain, raw = TRUE))
      expect_identical(is_outlier(fit), is_outlier(plain))
    })
  }
})

test_that("the optima follow a mix of the predictors, and a plane added to the response", {
  set.seed(2)
  for (trial in 1:4) {
    data <- planted_data(16, 3, 0.25)
    mixed <- as.matrix(data[1:2]) %*% matrix(rnorm(4), 2)
    moved <- data.frame(mixed, y = drop(mixed %*% rnorm(2)) - data$y)
    for_each_estimator(proofs[1:3], function(fitter) {
      fit <- fitter(y ~ ., moved)
      plain <- fitter(y ~ ., data)
      expect_equal(residuals(fit, raw = TRUE), -residuals(plain, raw = TRUE))
      expect_identical(is_outlier(fit), is_outlier(plain))
    })
  }
})

test_that("the order of the rows does not matter", {
  set.seed(3)
  for (trial in 1:5) {
    data <- planted_data(15, 2, 0.25)
    shuffled <- data[sample(15), ]
    # The median ball draws its centres by position, and an approximation may stop anywhere.
    for_each_estimator(c(searches, proofs[1:3], resistant[c("clts", "simple")]), function(fitter) {
      fit <- fitter(y ~ ., shuffled)
      plain <- fitter(y ~ ., data)
      expect_equal(coef(fit, raw = TRUE), coef(plain, raw = TRUE))
      expect_identical(is_outlier(fit)[row.names(data)], is_outlier(plain))
    })
  }
})

test_that("n - h rows can go anywhere without carrying the fit off", {
  set.seed(4)
  for (trial in 1:8) {
    data <- planted_data(21, 2)
    bad <- sample(21, 9)
    far <- 10^runif(1, 6, 300)
    data$y[bad] <- far * runif(9, 1, 2)
    if (trial %% 2 == 0) {
      data$x1[bad] <- sqrt(far) * rnorm(9)
    }
    for_each_estimator(c(majority_fits, resistant["simple"]), function(fitter) {
      expect_warning(fit <- fitter(y ~ x1, data), NA)
      expect_lt(max(abs(c(coef(fit), coef(fit, raw = TRUE)))), 20)
      expect_true(all(is_outlier(fit)[bad]))
    })
  }
})

test_that("fitted values and residuals add up to the response, and match the coefficients", {
  set.seed(5)
  for (trial in 1:4) {
    data <- transform(planted_data(14, 2, 0.2), g = gl(2, 1, 14))
    x <- model.matrix(y ~ ., data)
    for_each_estimator(every_regression, function(fitter) {
      fit <- fitter(y ~ ., data)
      for (raw in c(FALSE, TRUE)) {
        expect_equal(unname(fitted(fit, raw = raw) + residuals(fit, raw = raw)), data$y)
        expect_equal(fitted(fit, raw = raw), drop(x %*% coef(fit, raw = raw)))
      }
    })
  }
})

test_that("they add up also where most of the response is a fill value", {
  data <- data.frame(g = gl(2, 1, 9), y = rep_len(c(9.96921e36, 3), 9))
  for_each_estimator(searches, function(fitter) {
    fit <- fitter(y ~ g, data)
    expect_equal(unname(fitted(fit) + residuals(fit)) / data$y, rep(1, 9))
  })
})

test_that("robust_cov() follows units, origin and order, and ignores how far outliers lie", {
  set.seed(6)
  for (method in scatter_methods) {
    x <- as.matrix(planted_data(61, 3, 0.2))
    plain <- robust_cov(x, method)
    units <- random_units(3)
    order <- sample(61)
    fit <- robust_cov(sweep(x + 1e4, 2, units, "*")[order, ], method)
    expect_equal(fit$center / units - 1e4, plain$center)
    expect_equal(fit$cov / tcrossprod(units), plain$cov)
    expect_equal(fit$distances, plain$distances[order])
    if (method != "dgk") {
      far <- lapply(c(1e4, 1e20, 1e300), function(v) robust_cov(replace(x, 1:12, v), method))
      expect_equal(far[[2]]$cov, far[[1]]$cov)
      expect_equal(far[[3]]$cov, far[[1]]$cov)
    }
  }
})

test_that("a hyperplane's count follows units, origin and order, and ignores far points", {
  set.seed(7)
  for (trial in 1:8) {
    points <- as.matrix(planted_data(30, sample(2:3, 1), 0.3))
    distance <- sample(c("axis", "orthogonal"), 1)
    count <- function(points, width = 1) fit_hyperplane(points, width, distance = distance)$count
    plain <- count(points)
    unit <- random_units(1)
    expect_identical(count(unit * (points + 1e5), unit), plain)
    expect_identical(count(points[sample(30), ]), plain)
    expect_gte(count(rbind(points, 10^runif(1, 6, 300))), plain)
  }
})

test_that("random awkward problems give a valid fit or a clear error", {
  outcomes <- vapply(setNames(nm = c(1:400, 4052, 8610, 9985)), awkward_outcome, "")
  expect_identical(outcomes[!outcomes %in% c("fit", "refused")], outcomes[0])
  expect_gt(mean(outcomes == "fit"), 0.6)
})
