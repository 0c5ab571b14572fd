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

test_that("the short cuts build what model.frame() and model.matrix() would", {
  complete <- transform(mixed_data(),
    count = rpois(60, 4), text = rep(c("u", "B", "a"), 20), flag = known > 0.4,
    spare = factor(rep(c("p", "r"), 30), c("o", "p", "q", "r")), day = as.Date("2020-01-01") + 1:60
  )
  names(complete)[names(complete) == "x2"] <- "x 2"
  holed <- complete
  for (j in seq_along(holed)) holed[j, j] <- NA
  formulas <- c(
    y ~ x1, y ~ 1, y ~ ., y ~ . - day, y ~ . - day - group, count ~ `x 2` + y, y ~ 0 + x1 + count,
    y ~ 0 + group, y ~ text + flag + spare + grade, y ~ group * x1, flag ~ x1, y ~ x1 + day,
    log(w) ~ I(`x 2`^2L) + factor(count > 3) + I(x1 > 0), y ~ x1 + offset(known), y ~ poly(w, 1)
  )
  extras <- list(
    list(), alist(weights = w), alist(subset = known > 0.2, offset = 2 * known),
    alist(subset = c(20:60, 20)), alist(na.action = na.exclude, subset = group != "a")
  )
  for (data in list(complete, holed, `row.names<-`(holed, paste0("r", 60:1)), holed[60:3, ])) {
    for (formula in formulas) {
      for (extra in extras) {
        call <- as.call(c(quote(lm), list(formula = formula, data = quote(data)), extra))
        reference <- tryCatch(eval(`$<-`(call, "x", TRUE)), error = function(error) NULL)
        if (is.null(reference)) next
        model <- build_model(call, formula, data, NULL, environment())
        expect_true(identical(model$frame, reference$model), info = deparse1(call))
        expect_true(identical(model$x, reference$x), info = deparse1(call))
        expect_identical(c(model$levels, list(end = 0)), c(reference$xlevels, list(end = 0)))
      }
    }
  }
})

test_that("a formula's calls are evaluated once, and the contrasts option is heeded", {
  data <- mixed_data()
  calls <- 0
  counted <- function(x) {
    calls <<- calls + 1
    cbind(x)
  }
  lts(y ~ counted(x1), data)
  expect_identical(calls, 1)
  expect_length(capture_warnings(lts(y ~ log(known - 0.1) + cbind(x1), data)), 1)
  old <- options(contrasts = c("contr.sum", "contr.helmert"))
  on.exit(options(old))
  fit <- lts(y ~ group + grade, data, alpha = 1, reweight = "none")
  expect_equal(coef(fit), coef(lm(y ~ group + grade, data)))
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
