new_survey_rows <- function() transform(survey_data()[c(1L, 20:25), ], x = x + 1, twice = 2 * x + 2)

test_that("predictions are predict.lm's on the kept rows, widened for trimming", {
  new <- new_survey_rows()
  for_each_model(function(fit, reference, v) {
    # Both warn of aliased columns.
    ask <- function(model, ...) suppressWarnings(predict(model, new, level = 0.8, ...))
    expect_equal(ask(fit), ask(reference))
    scale <- sigma(reference) / v
    df <- df.residual(reference)
    for (interval in c("none", "confidence", "prediction")) {
      ours <- ask(fit, se.fit = TRUE, interval = interval, weights = new$w)
      theirs <- ask(
        reference,
        se.fit = TRUE, interval = interval, scale = scale, df = df,
        pred.var = sigma(reference)^2 / v / new$w
      )
      expect_equal(ours, replace(theirs, "residual.scale", sigma(fit)))
      expect_equal(ask(fit, interval = interval, weights = ~w), ours$fit)
    }
    if (any(weights(fit) == 0)) {
      return() # predict.lm() counts such rows when it centres the terms
    }
    ours <- ask(fit, type = "terms", interval = "confidence")
    theirs <- ask(reference, type = "terms", interval = "confidence", scale = scale, df = df)
    expect_named(ours, names(theirs))
    expect_equal(ours[c("fit", "se.fit")], theirs[c("fit", "se.fit")])
    expect_equal(ours$upr, theirs$upr)
  })
})

test_that("without new data, the fit's own rows are predicted, outliers too", {
  set.seed(1)
  data <- survey_data()
  fit <- lts(y ~ poly(x, 2) + g + offset(o), data, weights = w)
  expect_equal(predict(fit), fitted(fit))
  expect_equal(predict(fit, data, raw = TRUE), fitted(fit, raw = TRUE))
  expect_equal(
    predict(fit, interval = "prediction", se.fit = TRUE),
    predict(fit, data, interval = "prediction", se.fit = TRUE, weights = data$w)
  )
  expect_warning(predict(fit, data, interval = "prediction"), "no `weights`")
  expect_error(predict(fit, raw = TRUE, se.fit = TRUE), "raw fit has no standard errors")
})

test_that("missing values are treated as predict.lm treats them", {
  set.seed(1)
  data <- survey_data()
  data$x[c(10, 12)] <- NA
  data$g[13] <- NA
  for (formula in c(y ~ x + z, y ~ x + g)) {
    fit <- lts(formula, data, na.action = na.exclude)
    reference <- lm(formula, data, na.action = na.exclude)
    gaps <- function(model, ...) {
      lapply(predict(model, ..., interval = "confidence", se.fit = TRUE)[1:2], is.na)
    }
    expect_equal(gaps(fit), gaps(reference), ignore_attr = "names")
    expect_equal(gaps(fit, data), gaps(reference, data))
    expect_equal(gaps(fit, data, na.action = na.omit), gaps(reference, data, na.action = na.omit))
    expect_equal(predict(fit, data, na.action = na.exclude), fitted(fit))
  }
  flat <- lts(y ~ x, data.frame(x = 1:9, y = 7))
  expect_equal(predict(flat, data.frame(x = c(1, NA))), c(`1` = 7, `2` = NA))
})

test_that("new rows of any number and form are taken, and unsuitable ones are named", {
  set.seed(1)
  data <- survey_data()
  fit <- lts(y ~ x + g, data, contrasts = list(g = "contr.sum"))
  expect_equal(predict(fit, list(x = data$x[2L], g = "b")), fitted(fit)[2L], ignore_attr = TRUE)
  expect_equal(dim(predict(fit, data[0L, ], interval = "prediction")), c(0L, 3L))
  expect_error(predict(fit, data.frame(x = 1, g = "unseen")), "g has new level unseen")
  expect_error(predict(fit, data.frame(x = "1", g = "a")), "'x'")
  expect_error(predict(fit, data["x"]), "'g' not found")
  expect_error(predict(fit, 3), "`newdata`")
  expect_error(predict(fit, new_data = data), "Unknown argument `new_data`")
})

test_that("predictions keep their digits far from the origin", {
  data <- transform(survey_data(), x = round(x * 64) / 64)
  shifted <- transform(data, x = x + 2^40)
  control <- trim_control(seed = 1L)
  expect_equal(
    predict(lts(y ~ x, shifted, control = control), shifted, interval = "confidence"),
    predict(lts(y ~ x, data, control = control), data, interval = "confidence"),
    tolerance = 1e-3
  )
})

test_that("new rows are judged by the rule that the fit applied to those it left out", {
  set.seed(1)
  data <- survey_data()
  for (reweight in c("iterated", "classic", "none")) {
    fit <- lts(y ~ x + z + g, data, weights = w, reweight = reweight)
    out <- is_outlier(fit)
    expect_true(all(is_outlier(fit, data, weights = data$w)[out]))
    expect_lt(mean(is_outlier(fit, data, weights = data$w)[!out]), 0.02)
  }
  fit <- lts(y ~ x, data)
  limits <- predict(fit, data.frame(x = 3), interval = "prediction", level = 2 * pnorm(3) - 1)
  edge <- data.frame(x = 3, y = limits[, "fit"] + c(0.99, 1.01, NA) * diff(limits[, -2L]))
  expect_equal(unname(is_outlier(fit, edge)), c(FALSE, TRUE, NA))
  expect_error(is_outlier(fit, data["x"]), "the response, `y`")
})

test_that("a saved fit predicts without its data", {
  set.seed(1)
  fit <- local({
    data <- survey_data()
    lts(y ~ splines::bs(z, 4) + x, data)
  })
  environment(fit$terms) <- globalenv()
  restored <- unserialize(serialize(fit, NULL))
  expect_equal(predict(restored, survey_data()[5:6, ]), fitted(fit)[5:6])
  expect_equal(hatvalues(restored), hatvalues(fit))
})
