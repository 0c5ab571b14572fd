test_that("coefficients, errors and intervals are lm's on the kept rows, widened for trimming", {
  for_each_model(function(fit, reference, v) {
    expect_equal(coef(fit), coef(reference))
    expect_equal(sigma(fit), sigma(reference) / sqrt(v))
    expect_equal(deviance(fit), deviance(reference))
    expect_equal(df.residual(fit), df.residual(reference))
    expect_equal(vcov(fit), vcov(reference) / v^2)
    expect_equal(vcov(fit, complete = FALSE), vcov(reference, complete = FALSE) / v^2)
    expect_equal(
      confint(fit, level = 0.9) - coef(fit), (confint(reference, level = 0.9) - coef(fit)) / v
    )
    expect_equal(confint(fit, names(coef(fit))[2L]), confint(fit)[2L, , drop = FALSE])
    expect_equal(labels(fit), labels(reference))
    expect_equal(variable.names(fit), variable.names(reference))
  })
})

test_that("the summary is lm's on the kept rows, and names the rest", {
  for_each_model(function(fit, reference, v) {
    ours <- summary(fit, correlation = TRUE)
    theirs <- summary(reference, correlation = TRUE)
    t <- coef(theirs)[, 3L] * v
    expect_equal(dimnames(coef(ours)), dimnames(coef(theirs)))
    expect_equal(coef(ours)[, 3L], t)
    expect_equal(coef(ours)[, 4L], 2 * pt(-abs(t), df.residual(reference)))
    expect_equal(ours[c("df", "aliased", "correlation")], theirs[c("df", "aliased", "correlation")])
    expect_equal(ours$sigma^2 * ours$cov.unscaled, vcov(fit, complete = FALSE))
    expect_equal(ours$outliers, names(which(is_outlier(fit))))
    # Before R 4.3, summary.lm() counted the offset as explained.
    if (is.null(fit$offset)) {
      expect_equal(ours[c("r.squared", "adj.r.squared")], theirs[c("r.squared", "adj.r.squared")])
      expect_equal(ours$fstatistic, theirs$fstatistic * c(v^2, 1, 1))
    }
  })
})

test_that("the printed summary says what was found and what was proved", {
  set.seed(1)
  printed <- paste(capture.output(summary(lts(y ~ x + g, survey_data()))), collapse = "\n")
  for (part in c(
    "Std. Error", "Scale: ", "Robust R-squared", "h = 42 of 80 rows \\(not proved optimal\\)",
    "r1, r2, r3, r4, r5, r6, r7, r8"
  )) {
    expect_match(printed, part)
  }
  expect_output(print(summary(lts(y ~ 1, survey_data()))), "\\(proved optimal\\)")
  expect_output(print(summary(lts(y ~ x, survey_data()), correlation = TRUE)), "Correlation")
})

test_that("the summary names an effect that rests on one row", {
  set.seed(1)
  data <- data.frame(g = rep(c("a", "b", "c"), c(20, 20, 2)), y = c(rnorm(40), 10, 60))
  fit <- lts(y ~ g, data)
  kept <- names(which(!is_outlier(fit)[41:42]))
  expect_equal(summary(fit)$lone_rows, setNames(list("gc"), kept))
  expect_output(print(summary(fit)), "gc rests on one row")
  expect_equal(unname(c(hatvalues(fit)[kept], rstandard(fit)[kept])), c(1, 0))
  expect_length(summary(lts(y ~ g, data[1:40, ]))$lone_rows, 0L)
})

test_that("the model's parts cover every row, as lm's do", {
  set.seed(1)
  data <- survey_data()
  data$x[c(10, 12)] <- NA
  for (formula in c(y ~ z + o, y ~ 0 + z, y ~ x * g + log(z), y ~ z:o + I(z^2), y ~ 1)) {
    fit <- lts(formula, data)
    reference <- lm(formula, data)
    for (part in c(stats::formula, terms, model.frame, model.matrix, nobs, weights, case.names)) {
      expect_equal(part(fit), part(reference))
    }
  }
  fit <- lts(y ~ x, data, weights = w, na.action = na.exclude)
  expect_equal(weights(fit), weights(lm(y ~ x, data, weights = w, na.action = na.exclude)))
  expect_equal(unname(weights(fit, "working")), data$w * unname(!is_outlier(fit)))
  for (by_row in c(hatvalues, rstandard, rstudent, cooks.distance, predict, is_outlier)) {
    expect_equal(which(is.na(by_row(fit))), c(r10 = 10L, r12 = 12L))
  }
})

test_that("update() changes the formula, the data or an argument", {
  data <- survey_data()
  control <- trim_control(seed = 1L)
  fit <- lts(y ~ x + z + g, data, control = control)
  expect_equal(coef(update(fit, . ~ . - z)), coef(lts(y ~ x + g, data, control = control)))
  expect_equal(nobs(update(fit, subset = z > 2)), sum(data$z > 2))
  expect_equal(coef(update(fit, reweight = "none")), coef(fit, raw = TRUE))
})

test_that("leverages and residuals are lm's for kept rows, and those of a return for outliers", {
  for_each_model(function(fit, reference, v) {
    kept <- names(rstandard(reference))
    expect_equal(hatvalues(fit)[kept], hatvalues(reference)[kept])
    expect_equal(rstandard(fit)[kept], rstandard(reference) * sqrt(v))
    expect_equal(rstudent(fit)[kept], rstudent(reference) * sqrt(v))
    expect_equal(cooks.distance(fit)[kept], cooks.distance(reference) * v)
    fit$outlier["r1"] <- FALSE
    fit$call$data <- quote(data)
    data <- transform(survey_data(), twice = 2 * x, some = replace(w, c(3, 20, 21), 0))
    returned <- lm_on_kept(fit)
    fit$outlier["r1"] <- TRUE
    expect_equal(hatvalues(fit)["r1"], hatvalues(returned)["r1"])
    expect_equal(rstandard(fit)["r1"], rstudent(returned)["r1"] * sqrt(v))
    moved <- fitted(returned)[kept] - fitted(reference)[kept]
    shift <- sum(model.frame(reference)[kept, "(weights)"] %or% 1 * moved^2)
    shift <- shift + (weights(fit)[1L] %or% 1) * (fitted(returned)["r1"] - fitted(fit)["r1"])^2
    expect_equal(cooks.distance(fit)["r1"], shift / fit$rank / sigma(fit)^2)
  })
})

test_that("the summary of a large fit finds the rows on which effects rest", {
  set.seed(1)
  data <- data.frame(x = 1.7e9 + runif(3000), g = c("p", "q", "q", rep_len(c("a", "b"), 2997)))
  data$y <- rnorm(3000) + 40 * (1:3000 %% 7 == 3)
  data$w <- c(0.01, runif(2999, 0.5, 2))
  expected <- list(`1` = "gp", `2` = "gq")
  expect_identical(summary(lts(y ~ x + g, data, weights = w))$lone_rows, expected)
  expect_identical(summary(hbreg(y ~ x + g, data))$lone_rows, expected)
  expect_identical(summary(lts(y ~ x, data))$lone_rows, list())
})

test_that("anova() and drop1() have lm's sums of squares on the kept rows", {
  for_each_model(function(fit, reference, v) {
    expect_equal(anova(fit)[1:3], anova(reference)[1:3], ignore_attr = "heading")
    expect_equal(anova(fit)$`F value`, anova(reference)$`F value` * v^2)
    ours <- drop1(fit, test = "F")
    theirs <- drop1(reference, test = "F")
    expect_equal(ours[1:3], theirs[1:3], ignore_attr = "heading")
    expect_equal(ours$`F value`, theirs$`F value` * v^2)
    expect_equal(ours$`Pr(>F)`, pf(ours$`F value`, ours$Df, df.residual(fit), lower.tail = FALSE))
  })
})

test_that("nested models are compared on the rows that the larger one keeps", {
  set.seed(1)
  data <- survey_data()
  large <- lts(y ~ poly(x, 2) + z + g, data, weights = w)
  smaller <- c(y ~ 1, y ~ x + offset(z), y ~ x + z + g)
  fits <- lapply(smaller, function(formula) lts(formula, data, weights = w))
  references <- lapply(c(smaller, formula(large)), lm_on_kept, fit = large, env = environment())
  ours <- anova(fits[[2L]], fits[[3L]], large)
  theirs <- do.call(anova, references[2:4])
  expect_equal(as.list(ours)[1:4], as.list(theirs)[1:4])
  expect_equal(ours$F, theirs$F * truncated_variance()^2)
  expect_equal(anova(large, fits[[1L]])$F[2L], summary(large)$fstatistic[["value"]])

  recoded <- lts(y ~ I(2 * x), data, weights = w)
  dropped <- lts(y ~ x, data, weights = w)
  expect_equal(anova(recoded, large), anova(dropped, large), ignore_attr = "heading")
  other_x <- lts(y ~ x, transform(data, x = o), weights = w)
  expect_error(anova(other_x, large), "not nested")
  expect_error(anova(fits[[1L]], fits[[2L]]), "Model 1 is not nested in model 2")
  expect_error(anova(lts(y ~ o, data, weights = w), large), "not nested")
  expect_error(anova(lts(y ~ x, data[-1L, ], weights = w), large), "same rows")
  expect_error(anova(lts(y ~ x, data), large), "weights")
  expect_error(anova(large, lm(y ~ x, data)), "fits made by trimreg")
})

test_that("a term is found even where the smaller model calls its rows outliers", {
  set.seed(1)
  data <- data.frame(x = rnorm(100), rare = rep(0:1, c(85, 15)))
  data$y <- data$x + 30 * data$rare + rnorm(100)
  expect_lt(anova(lts(y ~ x, data), lts(y ~ x + rare, data))$`Pr(>F)`[2L], 1e-50)
})

test_that("whole case weights give what repeated rows give", {
  fits <- repeated_fits()
  new <- survey_data()[9:12, ]
  for (method in c(
    coef, vcov, confint, sigma, nobs, df.residual, deviance, anova, drop1,
    function(fit) summary(fit)[c("coefficients", "r.squared", "adj.r.squared", "fstatistic")],
    function(fit) summary(fit)$outlier_count,
    function(fit) predict(fit, new, interval = "prediction", se.fit = TRUE),
    function(fit) predict(fit, new, type = "terms", se.fit = TRUE)
  )) {
    expect_equal(method(fits$weighted), method(fits$repeated))
  }
  for (by_row in c(hatvalues, rstandard, rstudent, cooks.distance, is_outlier)) {
    expect_equal(unname(by_row(fits$weighted)[fits$rows]), unname(by_row(fits$repeated)))
  }
})

test_that("a fit to a matrix answers as the fit to its formula does", {
  data <- survey_data()
  control <- trim_control(seed = 1L)
  fit <- lts(y ~ x + z, data, weights = w, offset = o, control = control)
  x <- model.matrix(fit)
  bare <- trim_fit(x, data$y, weights = data$w, offset = data$o, control = control)
  for (method in c(
    vcov, confint, nobs, hatvalues, rstandard, labels, function(fit) as.matrix(anova(fit)),
    function(fit) as.matrix(drop1(fit)), function(fit) as.matrix(drop1(fit, "z")),
    function(fit) summary(fit)[c("coefficients", "r.squared", "fstatistic", "outliers")]
  )) {
    expect_equal(method(bare), method(fit))
  }
  expect_equal(
    predict(bare, list(x = x[, 3:1], offset = data$o), interval = "confidence"),
    predict(fit, data, interval = "confidence")
  )
  expect_error(predict(bare, x), "`offset`")
  expect_error(predict(bare, x[, -1L]), "3 columns")
  expect_error(formula(bare), "made from a matrix")
})

test_that("hbreg() has lm's inference where least squares wins, and none otherwise", {
  set.seed(1)
  data <- survey_data()
  fit <- hbreg(y ~ x + g, data[-(1:8), ])
  reference <- lm(y ~ x + g, data[-(1:8), ])
  expect_equal(fit$winner, "least squares")
  for (method in c(
    vcov, confint, sigma, hatvalues, rstandard, rstudent, cooks.distance,
    function(fit) as.matrix(anova(fit)), function(fit) coef(summary(fit)),
    function(fit) predict(fit, data, interval = "prediction")
  )) {
    expect_equal(method(fit), method(reference))
  }
  expect_equal(unname(is_outlier(fit, data)[1:8]), rep(TRUE, 8L))
  expect_error(vcov(hbreg(y ~ x + g, data)), "no standard errors")
  expect_output(print(summary(hbreg(y ~ x + g, data))), "no standard\\s+errors")
})

test_that("a fit that is not reweighted reports no least-squares errors", {
  set.seed(1)
  fit <- lts(y ~ x + g, survey_data(), reweight = "none")
  for (method in c(vcov, confint, anova, drop1, function(fit) predict(fit, se.fit = TRUE))) {
    expect_error(method(fit), "no standard errors")
  }
  expect_true(all(is.na(coef(summary(fit))[, -1L])))
  expect_no_match(paste(capture.output(summary(fit)), collapse = ""), "Std. Error")
  expect_equal(rstandard(fit), residuals(fit) / sigma(fit))
  expect_equal(sum(hatvalues(fit)[!is_outlier(fit)]), 4)
})

test_that("an exact fit goes through every method", {
  set.seed(1)
  data <- exact_data()
  for (fit in list(lts(y ~ x + z, data), lts(y ~ x + z, transform(data, y = 0)))) {
    expect_equal(sigma(fit), 0)
    expect_true(all(vcov(fit) == 0))
    expect_equal(confint(fit), cbind(coef(fit), coef(fit)), ignore_attr = TRUE)
    expect_equal(predict(fit, data, interval = "prediction")[, "upr"], fitted(fit))
    expect_equal(is_outlier(fit, model.frame(fit)), is_outlier(fit))
    expect_equal(is.infinite(rstandard(fit)), is_outlier(fit))
    expect_equal(coef(summary(fit))["z", 4L], 1)
    numbers <- list(
      summary(fit, correlation = TRUE)[c("coefficients", "r.squared", "fstatistic", "correlation")],
      hatvalues(fit), rstudent(fit), cooks.distance(fit), anova(fit), drop1(fit),
      anova(update(fit, . ~ x, data = model.frame(fit)), fit)
    )
    expect_false(any(is.nan(unlist(numbers))))
    expect_no_match(paste(capture.output(summary(fit), anova(fit)), collapse = ""), "NaN")
  }
  lone <- lts(y ~ x + I(x == 1), data)
  expect_false(anyNA(c(rstandard(lone), rstudent(lone), cooks.distance(lone))))
  expect_equal(drop1(lts(y ~ x + z, data))$`Pr(>F)`, c(NA, 0, 1))
})

test_that("inference does not depend on units, origins or how far out an outlier is", {
  data <- survey_data()
  control <- trim_control(seed = 1L)
  fit <- lts(y ~ x + z, data, control = control)
  changes <- list(
    transform(data, x = x * 1e-120, y = y * 1e-100), transform(data, x = x + 1.7e9),
    transform(data, x = x * 1e100, y = y * 1e120), transform(data, y = replace(y, 1L, 1e300)),
    transform(data, x = replace(x, 1L, -1e300))
  )
  for (changed in changes) {
    other <- lts(y ~ x + z, changed, control = control)
    for (method in c(
      function(fit) coef(summary(fit))[-1L, 3L], function(fit) summary(fit)$r.squared,
      function(fit) anova(fit)$`F value`, function(fit) rstandard(fit)[-1L]
    )) {
      expect_equal(method(other), method(fit), tolerance = 1e-5)
    }
    expect_false(anyNA(c(hatvalues(other), rstandard(other), cooks.distance(other))))
    expect_equal(is_outlier(other, changed), is_outlier(fit))
  }
})

test_that("models with no slopes have summaries and tests", {
  set.seed(1)
  for (formula in c(y ~ 1, y ~ 0 + offset(x))) {
    fit <- lts(formula, survey_data())
    expect_output(print(summary(fit)), "Robust R-squared: 0")
    expect_equal(row.names(anova(fit)), "Residuals")
    expect_equal(row.names(drop1(fit)), "<none>")
    expect_equal(dim(confint(fit)), c(fit$rank, 2L))
    expect_equal(dim(predict(fit, survey_data(), interval = "prediction")), c(80L, 3L))
  }
})

test_that("what makes no sense, or is misspelt, is an error that says why", {
  set.seed(1)
  fit <- lts(y ~ x + z, survey_data())
  for (method in c(logLik, AIC, BIC, extractAIC, step)) {
    expect_error(method(fit), "no likelihood")
  }
  expect_error(confint(fit, level = 95), "`level`")
  expect_error(confint(fit, "nothing"), "\"nothing\"")
  expect_error(drop1(fit, ~o), "`scope`")
  expect_error(summary(fit, digit = 3), "Unknown argument `digit`")
  expect_error(anova(fit, tset = "F"), "Unknown argument `tset`")
})
