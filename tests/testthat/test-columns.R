whole_line <- function() round(10 * spoilt_line())

# What each kind of fitting function makes of two columns.
all_results <- function(data) {
  control <- trim_control(seed = 1)
  formula <- as.formula(call("~", as.name(names(data)[2]), as.name(names(data)[1])))
  fit <- lts(formula, data, control = control)
  lapply(FUN = unname, list(
    coef(fit), predict(fit, data), is_outlier(fit, data),
    coef(hbreg(formula, data, control = control)), robust_cov(data)$cov,
    coef(fit_hyperplane(data, 10))
  ))
}

test_that("tibbles, data tables and any names give the same results", {
  data <- whole_line()
  expected <- all_results(data)
  expect_equal(all_results(setNames(data, c("gr\u00f6\u00dfe (cm)", "stop(\"y\")"))), expected)
  skip_if_not_installed("tibble")
  expect_equal(all_results(tibble::as_tibble(data)), expected)
  skip_if_not_installed("data.table")
  expect_equal(all_results(data.table::as.data.table(data)), expected)
})

test_that("integer, date, duration, labelled and 64-bit columns are their numbers", {
  data <- whole_line()
  expected <- all_results(data)
  expect_same <- function(convert) {
    data[] <- lapply(data, convert)
    expect_equal(all_results(data), expected)
  }
  expect_same(as.integer)
  expect_same(.Date)
  expect_same(function(values) as.difftime(values, units = "mins"))
  expect_same(function(values) I(matrix(values)))
  skip_if_not_installed("bit64")
  expect_same(bit64::as.integer64)
  skip_if_not_installed("haven")
  expect_same(function(values) haven::labelled(values, c(refused = -99), label = "Question 1"))
})

test_that("64-bit integers are numbers in a matrix, and inside a formula's calls", {
  skip_if_not_installed("bit64")
  data <- whole_line()
  wide <- transform(data, x = bit64::as.integer64(x))
  expect_equal(coef(lts(y ~ I(0.01 * x), wide)), coef(lts(y ~ I(0.01 * x), data)))
  x <- structure(bit64::as.integer64(c(rep(1, 13), data$x)), dim = c(13L, 2L))
  expect_equal(unname(coef(trim_fit(x, data$y))), unname(coef(lts(y ~ x, data))))
})

test_that("matrix and logical columns work", {
  set.seed(1)
  flat <- transform(planted_data(40, 3), on = runif(40) < 0.5)
  nested <- data.frame(m = I(as.matrix(flat[1:2])), y = flat$y, on = flat$on)
  expect_equal(fitted(searches$lts(y ~ ., nested)), fitted(searches$lts(y ~ ., flat)))
  expect_equal(unname(robust_cov(nested[1:2])$cov), unname(robust_cov(flat[1:3])$cov))
  count <- function(points) fit_hyperplane(points, 0.5)$count
  expect_identical(count(nested[-2]), count(data.matrix(flat[-3])))
})

test_that("numbers that arrived as text get an error with the column and a value", {
  data <- spoilt_line()
  misreadings <- list(
    `"0,4" in row 1` = sub(".", ",", data$x, fixed = TRUE),
    `"n/a" in row 5` = replace(data$x, 5, "n/a"),
    `"" in row 3` = replace(rep_len(1:4, 13), 3, ""),
    `"<0.5" in row 1` = replace(data$x, 1, "<0.5"),
    `"see note" in row 9` = replace(data$x, 9, "see note"),
    `"0.4 kg" in row 1` = paste(data$x, "kg")
  )
  for (offender in names(misreadings)) {
    for (convert in c(as.character, factor)) {
      data$dose <- convert(misreadings[[offender]])
      message <- paste0("`dose`.*", offender)
      for (formula in c(y ~ dose, y ~ ., y ~ log(dose), dose ~ x)) {
        expect_error(lts(formula, data), message)
      }
      expect_error(hbreg(y ~ x + dose, data), message)
      expect_error(robust_cov(data), message)
      expect_error(fit_hyperplane(data, 1), message)
      expect_error(trim_fit(as.matrix(transform(data, x = 1, y = 1)), data$y), message)
      expect_error(lts(y ~ x, data, weights = dose), offender)
      expect_error(lts(y ~ x + offset(dose), data), offender)
    }
  }
  expect_error(lts(y ~ dose, transform(data, dose = as.character(x))), "`dose`.*\"0.4\"")
})

test_that("levels that look like numbers are still levels", {
  set.seed(2)
  codes <- list(c("1", "2", "3", "4+"), c("control", "2.5", "5", "10"), 101:125, c(1:19, "other"))
  for (levels in codes) {
    data <- data.frame(g = rep(as.character(levels), 5), y = rnorm(5 * length(levels)))
    expect_length(coef(lts(y ~ g, data)), length(levels))
  }
  data <- data.frame(g = rep(c("1", "2", "3", "n/a"), 5), x = 1:20, y = rnorm(20))
  expect_length(coef(lts(y ~ factor(g), data)), 4)
  expect_length(coef(lts(y ~ . - g, data)), 2)
})
