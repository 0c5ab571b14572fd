# The claims of Olive and Hawkins' "The breakdown of breakdown".

test_that("elemental resampling stalls, while lts() converges at the root-n rate", {
  set.seed(1)
  elemental <- trim_control(steps = 0)
  errors <- sapply(c(400, 25600), function(n) {
    rowMeans(replicate(20, {
      data <- planted_data(n, 6)
      fit <- lts(y ~ ., data)
      plain <- lts(y ~ ., data, reweight = "none", control = elemental)
      sqrt(colSums((cbind(coef(plain), coef(fit, raw = TRUE), coef(fit)) - 1)^2))
    }))
  })
  # With 64 times the rows, the root-n rate divides the error by 8.
  gain <- errors[, 1] / errors[, 2]
  expect_lt(gain[1], 2)
  expect_gt(gain[2], 5)
  expect_gt(gain[3], 6)
})

test_that("a high-breakdown fit passes through the moon, and the response plot shows it", {
  set.seed(2)
  data <- planet_and_moon(1000, c(10, 30))
  moon <- 1:400
  for (fit in list(lts(y ~ x, data), lms(y ~ x, data), hbreg(y ~ x, data, method = "clts"))) {
    expect_equal(coef(fit)[["x"]], 3, tolerance = 0.1)
    rows <- plot_data(fit)
    expect_lt(mean(rows$outlier[moon]), 0.05)
    expect_lt(max(abs(rows$observed - rows$fitted)[moon]), 1)
    expect_gt(min(rows$fitted[moon]) - max(rows$fitted[-moon]), 15)
  }
  outside_the_cone <- lms(y ~ x, planet_and_moon(1000, c(10, 300)))
  expect_lt(abs(coef(outside_the_cone)[["x"]]), 0.3)
  expect_true(all(is_outlier(outside_the_cone)[moon]))
})
