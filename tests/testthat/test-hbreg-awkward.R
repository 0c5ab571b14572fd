# hbreg() on factors, ties, exact fits and fill values.

seeded <- trim_control(seed = 1)

# Levels of `size` rows. The first row of every other level is `shift` too high.
spoilt_levels <- function(levels, size, shift, noise = 0.3) {
  data <- data.frame(g = gl(levels, size), x = rnorm(levels * size))
  data$bad <- seq_len(nrow(data)) %% (2 * size) == 1
  data$y <- as.integer(data$g) + 2 * data$x + rnorm(nrow(data), sd = noise) + shift * data$bad
  data
}

# The fit to `moved`, whose response is in this `unit`, has the same winner, residuals and flags.
expect_same_fit <- function(method, formula, data, moved, unit = 1) {
  before <- hbreg(formula, data, method = method, control = seeded)
  after <- hbreg(formula, moved, method = method, control = seeded)
  testthat::expect_identical(after$winner, before$winner)
  testthat::expect_equal(residuals(after) / unit, residuals(before), tolerance = 1e-5)
  testthat::expect_identical(is_outlier(after), is_outlier(before))
}

test_that("no small level rests on its outlier, however far that lies", {
  set.seed(1)
  for (shift in rep(c(20, -1e9, 9.97e36, 1e300), 3)) {
    data <- spoilt_levels(25, 6, shift)
    clean <- fitted(lm(y ~ x + g, data, subset = !bad))
    for (method in c("hbreg", "clts")) {
      fit <- hbreg(y ~ x + g, data, method = method)
      expect_lt(max(abs(fitted(fit)[!data$bad] - clean)), 2)
      expect_true(all(is_outlier(fit)[data$bad]))
      expect_lte(sum(is_outlier(fit)[!data$bad]), 4)
    }
  }
})

test_that("rare levels in large data follow their own majority", {
  set.seed(2)
  for (trial in 1:6) {
    g <- factor(c(rep(c("r", "z"), c(3, 5)), sample(c("a", "b"), 2992, TRUE)))
    data <- data.frame(g, x = rnorm(3000), bad = 1:3000 %in% c(1, 4, 101:700))
    data$y <- 5 * as.integer(g) + data$x + rnorm(3000, sd = 0.3) + 30 * data$bad
    for (method in c("hbreg", "clts")) {
      expect_lt(max(abs(coef(hbreg(y ~ x + g, data, method = method)) - c(5, 1, 5, 10, 15))), 1.5)
    }
  }
})

test_that("interactions do not depend on origins, nor factors on their coding", {
  set.seed(3)
  for (trial in 1:8) {
    data <- data.frame(g = gl(3, 20), x = round(1000 * rnorm(60)), z = rnorm(60))
    data$y <- data$x / 1000 * (as.integer(data$g) + data$z) + rnorm(60)
    data$y[sample(60, 10)] <- rnorm(10, 30)
    for (method in c("hbreg", "mba")) {
      for (formula in c(y ~ x * g, y ~ g / x, y ~ x * z, y ~ poly(x, 2))) {
        expect_same_fit(method, formula, data, transform(data, x = x + 1.7e9, z = z - 50))
      }
      expect_same_fit(method, y ~ x * g, data, transform(data, g = ordered(g, 3:1)))
    }
  }
})

test_that("rounding does not choose among the tied rows of small tables", {
  set.seed(4)
  for (n in rep(c(6, 10, 24, 60), 6)) {
    data <- data.frame(x = sample(0:5, n, TRUE), g = factor(sample(rep_len(1:3, n))))
    data$y <- round(data$x + rnorm(n)) + 15 * (runif(n) < 0.25)
    moved <- transform(data, x = 0.37 * (x + 1000), y = 1e-7 / 3 * (y + 77))
    for (method in c("hbreg", "mba", "simple")) {
      for (formula in c(y ~ x, y ~ x + g, y ~ g)) {
        expect_same_fit(method, formula, data, moved, 1e-7 / 3)
      }
    }
  }
})

test_that("of several exact fits, the one with the most rows wins", {
  set.seed(5)
  for (trial in 1:8) {
    levels <- spoilt_levels(10, 5, 20, noise = 0)
    # Any line through the 16 equal rows is exact, but only one has 9 more.
    pivot <- data.frame(x = c(rep(2, 16), runif(14, 0, 9)), bad = 1:30 %in% 17:21)
    pivot$y <- 1 + 0.7 * pivot$x + runif(30, 1, 9) * pivot$bad
    for (method in c("hbreg", "clts")) {
      fit <- hbreg(y ~ x + g, levels, method = method)
      expect_equal(unname(c(residuals(fit), sigma(fit))), c(20 * levels$bad, 0))
      fit <- hbreg(y ~ x, pivot, method = method)
      expect_equal(unname(coef(fit)), c(1, 0.7))
      expect_flags(fit, 17:21)
    }
  }
})

test_that("a missing-value code acts like a fill value of any size", {
  set.seed(6)
  for (column in rep(c("x1", "y"), 5)) {
    data <- planted_data(40, 2)
    data$y <- data$y + 5 * data$x1
    for (method in c("hbreg", "clts", "mba")) {
      fits <- lapply(c(99999, 9.97e36, 1e300), function(code) {
        data[1:5, column] <- code
        hbreg(y ~ x1, data, method = method, control = seeded)
      })
      expect_length(unique(lapply(fits, is_outlier)), 1L)
      expect_equal(sapply(fits, coef), sapply(fits[c(1, 1, 1)], coef))
    }
  }
})
