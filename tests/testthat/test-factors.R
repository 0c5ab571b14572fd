many_levels <- function() {
  set.seed(1)
  data <- data.frame(g = gl(25, 6), x = rnorm(150))
  data$y <- as.integer(data$g) / 2 - data$x + runif(150, -0.4, 0.4)
  data
}

test_that("25 levels of 6 rows all get their effects, on every seed", {
  data <- many_levels()
  bad <- 6 * c(0, 1, 3, 6, 7, 10, 12, 15, 18, 19, 22, 24) + rep(1:6, 2)
  data$y[bad] <- data$y[bad] + 25
  for (seed in 1:10) {
    expect_clean_fit(searches$lts(y ~ x + g, data, seed), y ~ x + g, data, bad)
  }
  for (formula in c(y ~ x + g, y ~ 0 + g + x, y ~ 0 + x + g, y ~ x + C(g, sum))) {
    for_each_estimator(searches, function(fitter) {
      expect_clean_fit(fitter(formula, data), formula, data, bad)
    })
  }
})

test_that("a rare level in large data gets its effect", {
  set.seed(2)
  data <- data.frame(x = rnorm(30000), g = "common", y = runif(30000, -1, 1))
  rare <- c(77, 9000, 15001, 22222, 29999)
  data$g[rare] <- "rare"
  data$y <- data$y + data$x + 8 * (data$g == "rare")
  bad <- c(1:3000, 9000)
  data$y[bad] <- data$y[bad] + 50
  data$y[77] <- -90
  expect_clean_fit(lts(y ~ x + g, data), y ~ x + g, data, bad)
})

test_that("a predictor that is mostly 0 is ordinary", {
  set.seed(3)
  for (rare in list(rep(1, 7), runif(7, 1, 4))) {
    data <- data.frame(x = rnorm(70), z = c(rare, numeric(63)))
    data$y <- data$x + 5 * data$z + runif(70, -0.5, 0.5)
    bad <- c(1, 30:35)
    data$y[bad] <- data$y[bad] - 20
    for_each_estimator(searches, function(fitter) {
      for (seed in 1:3) {
        expect_clean_fit(expect_silent(fitter(y ~ x + z, data, seed)), y ~ x + z, data, bad)
      }
    })
    expect_presentable(lts(y ~ x + z, data))
  }
})

test_that("a level of two rows that disagree rests on the likelier, and the summary says so", {
  set.seed(4)
  data <- data.frame(g = factor(rep(c("p", "q", "r"), c(15, 15, 2))))
  data$y <- 3 * as.integer(data$g) + runif(32, -0.5, 0.5)
  for (bad in 31:32) {
    spoilt <- data
    spoilt$y[bad] <- -70
    for_each_estimator(c(searches, proofs["exact_lts"]), function(fitter) {
      fit <- fitter(y ~ g, spoilt)
      expect_clean_fit(fit, y ~ g, data, bad)
      expect_output(print(summary(fit)), sprintf("gr rests on one row \\(%d\\)", 63 - bad))
    })
  }
})

test_that("empty levels, empty cells and interactions give lm()'s columns", {
  set.seed(5)
  data <- expand.grid(a = factor(1:3, 0:4), b = c("u", "v"), copy = 1:9)
  data <- data[!(data$a == 3 & data$b == "v"), ]
  data$x <- runif(45)
  data$y <- as.integer(data$a) * (1 + data$x) + runif(45, -0.1, 0.1)
  data$y[c(4, 18)] <- 99
  for (formula in c(y ~ a * b + a:x, y ~ a * x, y ~ 0 + a:b + a:x)) {
    fit <- lts(formula, data)
    expect_clean_fit(fit, formula, data, c(4, 18))
  }
})

test_that("an aliased column gets NA and changes nothing else", {
  data <- spoilt_line()
  for_each_estimator(c(searches, proofs, resistant), function(fitter) {
    fit <- fitter(y ~ x + I(3 * x), data)
    plain <- fitter(y ~ x, data)
    expect_equal(unname(coef(fit, raw = TRUE)), c(unname(coef(plain, raw = TRUE)), NA))
    expect_identical(fit$h, plain$h)
  })
})

test_that("a hand-made intercept serves as one, wherever it stands", {
  data <- transform(spoilt_line(), x = 1.8e9 + 10 * x, five = 5)
  for_each_estimator(majority_fits, function(fitter) {
    fit <- fitter(y ~ 0 + x + five, data)
    expect_equal(coef(fit)[["x"]], coef(fitter(y ~ x, data))[["x"]])
    expect_flags(fit, spoilt_rows)
  })
})

test_that("a model with no intercept, or nothing else, reaches its optimum", {
  set.seed(6)
  data <- data.frame(u = rnorm(12), v = rnorm(12))
  data$y <- replace(6 * data$v - 2 * data$u + rnorm(12, sd = 0.1), 4:5, 70)
  fit <- lts(y ~ 0 + v + u, data)
  expect_equal(fit$objective, brute_force_lts(cbind(data$v, data$u), data$y, 7))
  expect_equal(coef(fit), c(v = 6, u = -2), tolerance = 0.05)

  y <- c(5.2, 3.1, 80, 4.4, 6.3, 4.9, -45, 5.8, 2.6, 120, 4.1)
  fit <- lts(y ~ 1)
  expect_equal(fit$objective, brute_force_lts(matrix(1, 11), y, 6))
  expect_clean_fit(fit, y ~ 1, data.frame(y), c(3, 7, 10))
})

test_that("a model far past the limit is refused before its matrix is built", {
  data <- data.frame(y = 1:6e4, id = paste0("s", 1:6e4), a = gl(300, 200), b = gl(200, 1, 6e4))
  expect_error(lts(y ~ id, data), "`id` has at least 59999 coefficients")
  expect_error(hbreg(y ~ a * b, data), "`a:b` has at least")
})
