mixed_data <- function() {
  set.seed(1)
  data <- planted_data(60, 3)
  data$group <- gl(3, 1, 60, labels = c("a", "b b", "c"))
  data$grade <- ordered(rep(1:4, each = 15))
  data$known <- runif(60)
  data$w <- runif(60, 0.5, 2)
  data
}

test_that("with every row covered, each kind of formula gives lm()'s fit", {
  data <- mixed_data()
  formulas <- c(
    y ~ x1 + x2, y ~ 0 + x1 + x2, y ~ 1, y ~ group * x1, y ~ 0 + group + x2, y ~ grade,
    exp(y / 9) ~ poly(x1, 2) + I(x2 > 0), y ~ x1 + offset(known), y ~ x1 + I(2 * x1) + x2,
    y ~ . - w
  )
  for (formula in formulas) {
    fit <- lts(formula, data, weights = w, alpha = 1, reweight = "none")
    reference <- lm(formula, data, weights = w)
    expect_equal(coef(fit), coef(reference))
    expect_equal(fitted(fit), fitted(reference))
    expect_equal(residuals(fit), residuals(reference))
  }
})

test_that("subset, offset, contrasts and na.action work as in lm()", {
  data <- mixed_data()
  data$x1[c(2, 9)] <- NA
  fit_with <- function(fitter, ...) {
    fitter(y ~ x1 + group, data,
      subset = grade > 1 | known > 0.1, offset = known, na.action = na.exclude,
      contrasts = list(group = "contr.sum"), ...
    )
  }
  fit <- fit_with(lts, alpha = 1, reweight = "none")
  reference <- fit_with(lm)
  expect_equal(coef(fit), coef(reference))
  expect_equal(residuals(fit), residuals(reference))
  expect_identical(is.na(is_outlier(fit)), is.na(residuals(reference)))
  expect_error(lts(y ~ x1, data, na.action = na.fail), "missing values")
})

test_that("the short cut for plain formulas builds what model.frame() would", {
  data <- data.frame(y = c(1, 4, 2, 8, 5), a = c(3L, 1L, 4L, 1L, 5L), `b c` = 5:1 / 2,
    row.names = letters[1:5], check.names = FALSE
  )
  for (formula in c(y ~ a, y ~ ., a ~ `b c` + y, y ~ . - a)) {
    fit <- lts(formula, data)
    expect_equal(model.frame(fit), model.frame(formula, data))
    expect_equal(model.matrix(fit), model.matrix(formula, data))
    expect_named(coef(fit), names(coef(lm(formula, data))))
  }
})

test_that("a precision weight scales its row, and a zero drops it", {
  data <- mixed_data()[1:13, ]
  data$w[13] <- 0
  fit <- lts(y ~ x1, data, weights = w)
  root <- sqrt(data$w[1:12])
  expect_equal(fit$h, 7)
  x <- cbind(1, data$x1[1:12])
  expect_equal(fit$objective, brute_force_lts(root * x, root * data$y[1:12], 7))
  expect_length(residuals(fit), 13)
})

test_that("an aliased column does not count toward h", {
  data <- mixed_data()[1:12, ]
  fit <- lts(y ~ x1 + I(1 - x1), data)
  expect_identical(unname(is.na(coef(fit))), c(FALSE, FALSE, TRUE))
  expect_equal(fit$objective, brute_force_lts(cbind(1, data$x1), data$y, 7))
})
