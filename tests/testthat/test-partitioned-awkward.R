test_that("the best of several minima is chosen on all the rows", {
  for (seed in 1:4) {
    set.seed(seed)
    # Two modes whose shares no sample of 2000 rows can rank.
    mode <- sample(rep(c(-1.5, 1.5), c(30450, 29550)))
    data <- linear_rows(60000, 2, rnorm(60000, mode, 0.6))
    fit <- fit_pieces(y ~ ., in_pieces(data, 3))
    expect_lt(coef(fit, raw = TRUE)[[1]], 0)
    expect_lte(nrow(fit$rounds), 30)

    data <- round(3 * linear_rows(60000, 2))
    best <- lts(y ~ ., data, method = "exact")
    fit <- fit_pieces(y ~ ., in_pieces(data, 3), sample_size = 10000)
    expect_equal(fit$objective, best$objective, tolerance = 1e-4)
  }
})

test_that("a flat objective settles within 30 rounds", {
  for (seed in 1:3) {
    set.seed(seed)
    data <- linear_rows(100000, 6, runif(100000, -2, 2))
    expect_lte(nrow(fit_pieces(y ~ ., in_pieces(data, 3), sample_size = 5000)$rounds), 30)
  }
})

test_that("of several exact fits, the one with the most rows in all the partitions wins", {
  for (seed in 1:4) {
    set.seed(seed)
    x <- c(rep(1, 18000), sample(2:50, 12000, TRUE))
    slope <- rep(c(0, 1, 2, -1), c(18000, 4010, 4000, 3990))
    data <- data.frame(x, y = 5 + slope * (x - 1))[sample(30000), ]
    fit <- fit_pieces(y ~ x, in_pieces(data, 3))
    expect_equal(unname(coef(fit)), c(4, 1))
    expect_equal(fit$counts$outliers, 7990)
  }
})

test_that("tiny noise settles, and is not an exact fit", {
  set.seed(1)
  data <- linear_rows(30000, 3, rnorm(30000, sd = 1e-11))
  expect_silent(fit <- fit_pieces(y ~ ., in_pieces(data, 3)))
  expect_equal(sigma(fit) / 1e-11, 1, tolerance = 0.02)
})

test_that("fill values, timestamps and ordered factors give the fit of lts()", {
  set.seed(2)
  data <- linear_rows(30000, 3)
  data$time <- as.POSIXct("2024-01-01", tz = "UTC") + runif(30000, 0, 600)
  data$rank <- ordered(sample(7, 30000, TRUE, c(3, 4, 4, 5, 4, 2, 1)))
  data$g <- sample(letters[1:3], 30000, TRUE)
  data$y[1:4000] <- 9.97e36
  data$X2[4001:8000] <- -1e200
  for (model in c(y ~ X1 + X2 + time * g, y ~ X1 * rank + X2, y ~ X1 + X2 + rank)) {
    fit <- fit_pieces(model, in_pieces(data, 4), sample_size = 5000)
    whole <- lts(model, data)
    expect_false(anyNA(coef(fit)))
    expect_equal(coef(fit), coef(whole), tolerance = 1e-6)
    expect_identical(is_outlier(fit, data), is_outlier(whole))
  }
})

test_that("one fill value in both x and y is not taken for a slope of 1", {
  set.seed(1)
  data <- linear_rows(30000, 3)
  for (fill in c(1e20, 9.97e36)) {
    data$X1[1:9000] <- data$y[1:9000] <- fill
    for (fit in list(lts(y ~ ., data), fit_pieces(y ~ ., in_pieces(data, 3)))) {
      expect_equal(unname(c(coef(fit), sigma(fit))), rep(1, 4), tolerance = 0.02)
      expect_true(all(is_outlier(fit, data)[1:9000]))
    }
  }
})

test_that("the summary names a row on which an effect rests", {
  set.seed(3)
  data <- transform(linear_rows(6000, 2), g = replace(rep("a", 6000), 4001:4003, c("b", "c", "c")))
  data$y[4003] <- 100
  for (sample_size in c(1000, 6000)) {
    for (reweight in c("iterated", "none")) {
      fit <- fit_pieces(y ~ ., in_pieces(data, 3), sample_size = sample_size, reweight = reweight)
      expect_identical(unname(summary(fit)$lone_rows), list("gb", "gc"))
      expect_output(print(summary(fit)), "gb rests on one row \\(3:1\\)")
    }
  }
})
