test_that("bad data gets an error that names the cause", {
  data <- data.frame(x = 1:9, y = c(2, 1, 4, 3, 6, 5, 8, 7, 9), row.names = letters[1:9])
  expect_error(lts(y ~ x, data[0, ]), "no rows")
  expect_error(lts(y ~ x, data[1:2, ]), "Too few rows")
  expect_error(lts(y ~ x, transform(data, y = NA_real_)), "all have NAs in `y`")
  expect_error(lts(y ~ x, transform(data, y = factor(y))), "`y` must be numeric")
  expect_error(lts(cbind(y, y) ~ x, data), "single column")
  expect_error(lts(log(y - 1) ~ x, data), "`log\\(y - 1\\)` must be finite, but is -Inf in row b")
  expect_error(lts(y ~ I(1 / (x - 3)), data), "predictor `I\\(1/\\(x - 3\\)\\)`.* row c")
  expect_error(lts(y ~ x, data, weights = 4 - x), "`weights` must not be negative.* row e")
  expect_error(lts(y ~ x, data, weights = 0 * x), "all `weights` are zero")
  expect_error(lts(~x, data), "`formula`")
  expect_error(trim_fit(data, data$y), "`x` must be a numeric matrix")
  expect_error(trim_fit(cbind(1, 1:9), 1:8), "8 values for 9 rows")
})

test_that("a bad argument is named", {
  fit_with <- function(...) lts(stack.loss ~ ., stackloss, ...)
  for (h in list(4, 22, 12.5, NA, "13", c(13, 14))) {
    expect_error(fit_with(h = h), "`h` must be")
  }
  for (alpha in list(0.4, 1.1, NA, NULL)) {
    expect_error(fit_with(alpha = alpha), "`alpha` must be a number from 0.5 to 1")
  }
  expect_error(fit_with(method = "best"), "`method` must be one of")
  expect_error(fit_with(reweight = TRUE), "`reweight` must be one of")
  expect_error(fit_with(control = list(starts = 9)), "`control` must be made by trim_control")
  expect_error(trim_control(starts = 0), "`starts`")
  expect_error(trim_control(threads = 1.5), "`threads`")
  expect_error(trim_control(time_limit = -1), "`time_limit`")
})

test_that("a misspelt argument is an error", {
  expect_error(lts(stack.loss ~ ., stackloss, alhpa = 0.7), "alhpa")
  expect_error(trim_control(strats = 9), "strats")
  expect_error(coef(lts(stack.loss ~ ., stackloss), rwa = TRUE), "rwa")
})
