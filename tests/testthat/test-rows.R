# Named rows with an NA in x, an NA in y, a wild row of weight 0 and a wild row outside the subset.
gappy_line <- function() {
  extra <- data.frame(x = c(NA, 5, 3, 4), y = c(1, NA, 500, -500), w = c(1, 1, 0, 1))
  data <- rbind(extra, cbind(spoilt_line(), w = 1))[c(1, 5:8, 2, 9:12, 3, 4, 13:17), ]
  `row.names<-`(data, paste0("r", 17:1))
}

per_row <- c(
  residuals, fitted, predict, is_outlier, hatvalues, rstandard, rstudent, cooks.distance,
  pena_distance, function(fit) weights(fit, "robustness"), function(fit) residuals(fit, raw = TRUE)
)

test_that("rows keep their names and values under subset, NAs and zero weights", {
  data <- gappy_line()
  used <- data[complete.cases(data) & data$w > 0 & data$y > -500, ]
  for (fitter in c(lts, lta, lms, hbreg)) {
    control <- trim_control(seed = 1)
    plain <- fitter(y ~ x, used, control = control)
    for (action in c(na.omit, na.exclude)) {
      fit <- fitter(y ~ x, data, !y %in% -500, w, na.action = action, control = control)
      expected <- names(residuals(lm(y ~ x, data, !y %in% -500, w, na.action = action)))
      for (accessor in per_row) {
        expect_named(accessor(fit), expected)
        expect_equal(accessor(fit)[row.names(used)], accessor(plain))
      }
      expect_identical(names(which(is_outlier(fit))), row.names(used)[spoilt_rows])
      expect_identical(summary(fit)$outliers, row.names(used)[spoilt_rows])
      drawn <- plot_data(fit)
      expect_equal(drawn[match(row.names(used), drawn$row), ], plot_data(plain), ignore_attr = TRUE)
      expect_presentable(fit)
    }
  }
})

test_that("a weight of 0 deletes its row, even if such rows are the majority", {
  data <- rbind(spoilt_line(), data.frame(x = 1:20, y = 3 * (1:20)))
  data$w <- rep(1:0, c(13, 20))
  for (type in c("precision", "case")) {
    fit <- lts(y ~ x, data, weights = w, weight_type = type)
    expect_equal(fit$objective, brute_force_lts(cbind(1, data$x[1:13]), data$y[1:13], 8))
    expect_flags(fit, spoilt_rows)
  }
})

test_that("an offset is taken off for the fit, and put back in its values", {
  data <- transform(spoilt_line(), known = 50 + x^2)
  for (fitter in c(lts, lta, lms, hbreg)) {
    control <- trim_control(seed = 1)
    plain <- fitter(y ~ x, data, control = control)
    fit <- fitter(I(y + known) ~ x + offset(known), data, control = control)
    expect_equal(coef(fit), coef(plain))
    expect_equal(fitted(fit), fitted(plain) + data$known)
    expect_equal(predict(fit, data), fitted(fit))
  }
})

test_that("an infinite value is named with its row by every fitting function", {
  data <- gappy_line()[-c(1, 6), 1:2]
  data["r9", "y"] <- -Inf
  for_each_estimator(c(searches, resistant), function(fitter) {
    expect_error(fitter(y ~ x, data), "`y`.*-Inf in row r9")
  })
  expect_error(robust_cov(data), "`y`.*-Inf in row r9")
  expect_error(fit_hyperplane(data, 1), "`y`.*-Inf in row r9")
})

test_that("a large fit is a fixed point of the concentration step, and claims no proof", {
  set.seed(1)
  data <- planted_data(1e5, 3, 0.2)
  fit <- lts(y ~ ., data)
  nearest <- order(abs(residuals(fit, raw = TRUE)))[seq_len(fit$h)]
  expect_equal(deviance(lm(y ~ ., data[nearest, ])), fit$objective, tolerance = 1e-10)
  expect_true(all(is_outlier(fit)[1:2e4]))
  expect_false(fit$optimal)
  expect_output(print(fit), "not proved optimal")
})
