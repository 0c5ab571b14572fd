hbreg_methods <- c("hbreg", "simple", "clts", "mba")
seeded <- trim_control(seed = 1)

test_that("simple follows the paper's rule", {
  set.seed(1)
  winners <- replicate(60, {
    data <- data.frame(x = rnorm(sample(8:31, 1)))
    data$y <- rt(nrow(data), 2)
    plain <- lm(y ~ x, data)
    costs <- c(median(residuals(plain)^2), median((data$y - median(data$y))^2))
    fit <- hbreg(y ~ x, data, method = "simple")
    expect_equal(unname(fit$candidates), costs)
    expected <- if (costs[1] <= costs[2]) coef(plain) else c(median(data$y), 0)
    expect_equal(unname(coef(fit)), unname(expected))
    fit$winner
  })
  expect_setequal(winners, c("least squares", "median"))
})

test_that("simple and hbreg are lm on large clean samples", {
  set.seed(2)
  same <- replicate(60, {
    data <- planted_data(500, 4)
    plain <- coef(lm(y ~ ., data))
    sapply(c("simple", "hbreg"), function(method) {
      isTRUE(all.equal(coef(hbreg(y ~ ., data, method = method)), plain, tolerance = 1e-11))
    })
  })
  expect_true(all(same["simple", ]))
  expect_gte(mean(same["hbreg", ]), 0.98)
})

test_that("the fit stays bounded when 40% of y goes far, with or without leverage", {
  set.seed(3)
  for (leverage in c(0, 100, 1e6)) {
    for (size in c(1e12, -1e12, 1e300)) {
      data <- planted_data(200, 3)
      data$y[1:80] <- size
      data$x1[1:80] <- data$x1[1:80] + leverage
      simple <- hbreg(y ~ ., data, method = "simple")
      expect_equal(unname(coef(simple)), c(median(data$y), 0, 0))
      expect_true(all(is_outlier(simple)[1:80]))
      expect_equal(sigma(simple), sd(data$y[-(1:80)]), tolerance = 0.15)
      for (method in c("hbreg", "clts")) {
        fit <- hbreg(y ~ ., data, method = method)
        expect_lt(max(abs(coef(fit) - 1)), 0.6)
        expect_true(all(is_outlier(fit)[1:80]))
      }
    }
  }
})

test_that("hbreg picks among its candidates by their trimmed absolute residuals", {
  set.seed(4)
  winners <- sapply(1:45, function(k) {
    data <- planted_data(101, 3, c(0, 0.2, 0.4)[k %% 3 + 1], c("vertical", "leverage")[k %% 2 + 1])
    x <- model.matrix(y ~ ., data)
    fits <- list(
      coef(lm(y ~ ., data)), coef(hbreg(y ~ ., data, method = "mba", control = seeded)),
      reference_attractor(x, data$y, 52)
    )
    costs <- sapply(fits, trimmed_cost, x = x, y = data$y, h = 52, criterion = "lta")
    fit <- hbreg(y ~ ., data, control = seeded)
    expect_equal(unname(fit$candidates), costs)
    expect_equal(coef(fit), fits[[which.min(costs * c(1, 1.4, 1.4))]])
    fit$winner
  })
  expect_setequal(winners, c("least squares", "median ball", "median attractor"))
})

test_that("inference is lm's where least squares wins, and absent otherwise", {
  fit <- hbreg(mpg ~ wt + factor(cyl), mtcars, weights = gear, method = "simple")
  plain <- lm(mpg ~ wt + factor(cyl), mtcars, weights = gear)
  expect_equal(coef(summary(fit)), coef(summary(plain)))
  expect_equal(confint(fit), confint(plain))
  expect_equal(summary(fit)[c("sigma", "r.squared")], summary(plain)[c("sigma", "r.squared")])
  expect_equal(predict(fit, mtcars, interval = "confidence"), predict(plain, interval = "conf"))
  expect_output(print(fit), "Winning candidate: least squares")
  spoilt <- hbreg(replace(dist, 1:20, 1e12) ~ speed, cars, method = "simple")
  expect_true(all(is.na(coef(summary(spoilt))[, -1])))
  expect_output(print(summary(spoilt)), "The fit is the median, for which no standard errors")
  expect_error(vcov(spoilt), "no standard errors")
})

test_that("mba is the best fit around some centre", {
  set.seed(5)
  for (n in c(7, 7, 7, 60, 121)) {
    data <- planted_data(n, 2 + (n > 7), 0.3, "leverage")
    x <- model.matrix(y ~ ., data)
    cost <- function(coefficients) median((data$y - x %*% coefficients)^2)
    best <- sapply(1:n, function(row) min(apply(reference_ball_fits(x, data$y, row), 2, cost)))
    best <- pmin(best, cost(coef(lm(y ~ ., data))))
    found <- cost(coef(hbreg(y ~ ., data, method = "mba")))
    # With 7 rows every row is a centre. With more, 6 other centres did no better.
    expect_lt(min(abs(best / found - 1)), 1e-8)
    expect_gte(sum(best >= found * (1 - 1e-8)), 7)
  }
})

test_that("clts is no worse than any of its candidates", {
  set.seed(6)
  data <- planted_data(15, 2, 0.3)
  x <- model.matrix(y ~ ., data)
  fit <- hbreg(y ~ ., data, method = "clts")
  expect_equal(trimmed_cost(x, data$y, coef(fit), 9), brute_force_lts(x, data$y, 9))
  centred <- cbind(1, data$x1 - median(data$x1))
  y <- data$y - median(data$y)
  shrunk <- 0.9999 * reference_attractor(centred, y, 9)
  expect_equal(fit$candidates[["median attractor"]], trimmed_cost(centred, y, shrunk, 9))
  expect_identical(hbreg(y ~ ., data, method = "clts", h = 15)$winner, "least squares")
})

test_that("units and origins do not matter", {
  set.seed(7)
  data <- planted_data(120, 3, 0.3, "leverage")
  moved <- with(data, data.frame(x1 = 1e-12 * x1, x2 = 1.7e9 + 60 * x2, y = 1e20 * (y + 100)))
  for (method in hbreg_methods) {
    before <- hbreg(y ~ ., data, method = method, control = seeded)
    after <- hbreg(y ~ ., moved, method = method, control = seeded)
    expect_equal(residuals(after) / 1e20, residuals(before), tolerance = 1e-6)
    expect_identical(is_outlier(after), is_outlier(before))
  }
})

test_that("a change of units does not break ties on a grid", {
  set.seed(11)
  for (n in rep(c(40, 200), 15)) {
    data <- data.frame(a = sample(0:9, n, TRUE), b = sample(0:9, n, TRUE))
    data$y <- round(2 * data$a + data$b + rnorm(n)) + 30 * (seq_len(n) <= n / 4)
    moved <- transform(data, a = 0.1 * (a + 1000), y = 1e-12 * (y + 7))
    for (method in c("hbreg", "mba")) {
      fit_to <- function(data) hbreg(y ~ ., data, method = method, control = seeded)
      expect_equal(1e12 * residuals(fit_to(moved)), residuals(fit_to(data)))
    }
    expect_equal(robust_cov(moved, "mb")$distances, robust_cov(data, "mb")$distances)
  }
})

test_that("the fewest rows give least squares", {
  for (method in hbreg_methods) {
    three <- data.frame(x = c(1, 2, 4), y = c(1, 3, 6))
    expect_equal(coef(hbreg(y ~ x, three, method = method))[[2]], 23 / 14)
  }
})

test_that("exact fits have scale 0, and rounding does not unseat least squares", {
  line <- data.frame(x = 1:21, y = 0.1 + 0.3 * (1:21))
  for (method in hbreg_methods) {
    for (formula in c(y ~ x, I(0 * y + 7) ~ x)) {
      fit <- hbreg(formula, line, method = method, control = seeded)
      expect_identical(list(fit$winner, sigma(fit)), list("least squares", 0))
      expect_false(any(is_outlier(fit)))
    }
  }
  line$y[c(2, 9, 17)] <- 40
  fit <- hbreg(y ~ x, line, control = seeded)
  expect_equal(unname(coef(fit)), c(0.1, 0.3))
  expect_identical(flagged_rows(fit), c(2L, 9L, 17L))
})

test_that("rows keep their identity, and a zero weight deletes a row", {
  set.seed(8)
  data <- planted_data(60, 2, 0.2)
  data$x1[20] <- NA
  data$w <- rep(1:0, c(55, 5))
  for (method in hbreg_methods) {
    fit <- hbreg(y ~ x1, data, weights = w, na.action = na.exclude, method = method,
      control = seeded
    )
    short <- hbreg(y ~ x1, data[-c(20, 56:60), ], method = method, control = seeded)
    expect_equal(coef(fit), coef(short))
    expect_identical(is_outlier(fit)[-c(20, 56:60)], is_outlier(short))
    expect_identical(unname(is_outlier(fit)[c(20, 60)]), c(NA, FALSE))
  }
})

test_that("factors, aliased columns and models without slopes or intercept all fit", {
  set.seed(9)
  data <- data.frame(x = rnorm(150), g = gl(25, 6))
  data$y <- 2 * data$x + as.integer(data$g) / 5 + rnorm(150, sd = 0.3)
  bad <- seq(1L, 150L, by = 12L)
  data$y[bad] <- data$y[bad] + 200
  fit <- hbreg(y ~ x + I(2 * x) + g, data)
  expect_equal(coef(fit)[2:3], c(x = 2, `I(2 * x)` = NA), tolerance = 0.1)
  expect_true(all(is_outlier(fit)[bad]))
  expect_lt(abs(coef(hbreg(y ~ 1, data)) - median(data$y)), 1.5)
  expect_lt(abs(coef(hbreg(I(y - as.integer(g) / 5) ~ 0 + x, data)) - 2), 0.3)
  expect_length(coef(hbreg(y ~ 0, data)), 0)
})

test_that("a seed repeats the fit on any number of threads", {
  set.seed(10)
  data <- planted_data(3e4, 4, 0.3, "leverage")
  stream <- .Random.seed
  fit_on <- function(k) hbreg(y ~ ., data, control = trim_control(seed = 3, threads = k))
  expect_identical(residuals(fit_on(1)), residuals(fit_on(2)))
  expect_identical(.Random.seed, stream)
})

test_that("bad input gets a clear error", {
  expect_error(hbreg(dist ~ 0 + speed, cars, method = "simple"), "with an intercept")
  expect_error(hbreg(dist ~ speed, cars, method = "lts"), "`method` must be one of")
  expect_error(hbreg(dist ~ speed, cars, starts = 3), "unused argument")
  expect_error(hbreg(dist ~ speed, cars[c(1, 3), ]), "Too few rows")
})
