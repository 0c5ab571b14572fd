test_that("broom gives lm's tables", {
  skip_if_not_installed("broom")
  for_each_model(function(fit, reference, v) {
    ours <- broom::tidy(fit, conf.int = TRUE, conf.level = 0.9)
    theirs <- broom::tidy(reference, conf.int = TRUE, conf.level = 0.9)
    expect_named(ours, names(theirs))
    expect_equal(ours[1:2], theirs[1:2])
    expect_equal(ours$std.error, theirs$std.error / v)
    expect_equal(ours$conf.high - ours$estimate, (theirs$conf.high - theirs$estimate) / v)
    glanced <- broom::glance(fit)
    expect_equal(glanced$sigma, sigma(reference) / sqrt(v))
    expect_equal(glanced$deviance, deviance(reference))
    expect_equal(glanced$outliers, sum(is_outlier(fit)))
    augmented <- broom::augment(fit, se_fit = TRUE, interval = "confidence")
    expect_equal(augmented$.rownames, paste0("r", 1:80))
    expect_equal(augmented$.fitted + augmented$.resid, augmented$y)
    expect_equal(augmented$.se.fit, unname(predict(fit, se.fit = TRUE)$se.fit))
    expect_equal(
      as.list(augmented[c(".hat", ".cooksd", ".std.resid", ".outlier")]),
      list(hatvalues(fit), cooks.distance(fit), rstandard(fit), is_outlier(fit)),
      ignore_attr = TRUE
    )
  })
})

test_that("augment() lines up with incomplete data, new data and matrices", {
  skip_if_not_installed("broom")
  set.seed(1)
  data <- survey_data()
  data$x[10L] <- NA
  fit <- lts(y ~ x + g, data)
  expect_equal(nrow(broom::augment(fit)), 79L)
  expect_equal(which(is.na(broom::augment(fit, data)$.fitted)), 10L)
  expect_error(broom::augment(fit, data[1:5, ]), "`data` has 5 rows")
  new <- broom::augment(fit, newdata = data[7:10, ], interval = "prediction")
  expect_equal(new$.outlier, c(TRUE, TRUE, FALSE, NA))
  expect_equal(new$.resid, c(unname(residuals(fit)[7:9]), NA))
  expect_false(".resid" %in% names(broom::augment(fit, newdata = data[c("x", "g")])))
  x <- cbind(1, data$z)
  bare <- trim_fit(x, data$y, offset = data$o)
  expect_equal(broom::augment(bare)$.fitted, fitted(bare))
  new <- broom::augment(bare, newdata = list(x = x, y = data$y, offset = data$o))
  expect_equal(new$.resid, residuals(bare))
})

hc_types <- c("const", "HC0", "HC1", "HC2", "HC3", "HC4", "HC4m", "HC5")

test_that("sandwich's meat is lm's on the kept rows, and its bread is a little wider", {
  skip_if_not_installed("sandwich")
  for_each_model(function(fit, reference, v) {
    kept <- !is_outlier(fit)
    expect_equal(sandwich::estfun(fit)[kept, ], sandwich::estfun(reference), ignore_attr = TRUE)
    expect_true(all(sandwich::estfun(fit)[!kept, ] == 0))
    expect_equal(sandwich::vcovHC(fit, "HC0"), sandwich::sandwich(fit))
    expect_equal(sandwich::vcovHC(fit, "const"), vcov(fit, complete = FALSE))
    # sandwich itself mishandles weights of 0.
    if (all(weights(fit) > 0)) {
      for (type in hc_types[-1L]) {
        meat <- sandwich::vcovHC(fit, type, sandwich = FALSE)
        expect_equal(meat * 80, sandwich::meatHC(reference, type) * sum(kept))
        expect_equal(sandwich::vcovHC(fit, type), sandwich::sandwich(fit, meat. = meat))
      }
      ratios <- sqrt(diag(sandwich::vcovHC(fit)) / diag(sandwich::vcovHC(reference)))
      expect_true(all(ratios > 1 & ratios < 1.25 / v))
    }
  })
})

test_that("vcovCL() takes clusters as it does for lm", {
  skip_if_not_installed("sandwich")
  set.seed(1)
  data <- survey_data()
  data$x[c(15, 40)] <- NA
  for (action in c(na.omit, na.exclude)) {
    fit <- lts(y ~ x + g, data, weights = w, na.action = action)
    reference <- lm_on_kept(fit)
    for (type in c("HC0", "HC1")) {
      meat <- sandwich::meatCL(reference, ~site, "HC0") * nobs(reference) / nobs(fit)
      meat <- meat * if (type == "HC1") 77 / 74 else 1
      expected <- sandwich::sandwich(fit, meat. = meat)
      expect_equal(sandwich::vcovCL(fit, ~site, type), expected)
    }
    expect_equal(sandwich::vcovCL(fit, data$site), sandwich::vcovCL(fit, ~site))
    expect_equal(dim(sandwich::NeweyWest(fit)), c(4L, 4L))
  }
})

test_that("vcovCL()'s HC2 and HC3 adjust each cluster's kept rows by their hat matrix", {
  skip_if_not_installed("sandwich")
  set.seed(1)
  data <- survey_data()
  data$x[1:3] <- c(40, 1e9, 1e300)
  fit <- lts(y ~ x + g, data)
  reference <- lm_on_kept(fit)
  x <- model.matrix(reference)
  hat <- x %*% solve(crossprod(x), t(x))
  bread <- sandwich::bread(fit) / nrow(data)
  for (cluster in list(data$site, seq_len(nrow(data)))) {
    for (power in c(0.5, 1)) {
      scores <- sapply(split(seq_len(nrow(x)), cluster[!is_outlier(fit)]), function(rows) {
        parts <- eigen(diag(length(rows)) - hat[rows, rows], symmetric = TRUE)
        turned <- crossprod(parts$vectors, residuals(reference)[rows]) / parts$values^power
        crossprod(x[rows, , drop = FALSE], parts$vectors %*% turned)
      })
      # The warning is sandwich's, for any class but its own two.
      found <- suppressWarnings(sandwich::vcovCL(fit, cluster, paste0("HC", 2 * power + 1)))
      expect_equal(found, bread %*% tcrossprod(scores) %*% bread)
    }
  }
})

test_that("a timestamp keeps the digits of sandwiches and marginal means", {
  skip_if_not_installed("sandwich")
  skip_if_not_installed("emmeans")
  data <- transform(survey_data(), x = round(20 * x))
  results <- lapply(c(0, 1.7e9), function(origin) {
    fit <- lts(y ~ x * g, transform(data, x = x + origin), control = trim_control(seed = 1))
    covariances <- list(
      sandwich::vcovHC(fit), sandwich::vcovCL(fit, data$site),
      sandwich::NeweyWest(fit, 2, prewhite = FALSE)
    )
    if (origin > 0) {
      expect_error(suppressWarnings(sandwich::vcovCL(fit, data$site, "HC3")), "Centre it")
    }
    means <- suppressMessages(summary(emmeans::emmeans(fit, "g", data = model.frame(fit))))
    list(sapply(covariances, diag)[c("x", "x:gb"), ], means$emmean, means$SE)
  })
  expect_equal(results[[2]], results[[1]], tolerance = 1e-5)
})

test_that("sandwiches of least squares, and of repeated rows, are reproduced", {
  skip_if_not_installed("sandwich")
  set.seed(1)
  clean <- survey_data()[-(1:8), ]
  fits <- repeated_fits()
  for (type in hc_types) {
    expect_equal(
      sandwich::vcovHC(hbreg(y ~ x + g, clean), type), sandwich::vcovHC(lm(y ~ x + g, clean), type)
    )
    expect_equal(sandwich::vcovHC(fits$weighted, type), sandwich::vcovHC(fits$repeated, type))
  }
  site <- survey_data()$site
  expect_equal(
    sandwich::vcovCL(fits$weighted, site), sandwich::vcovCL(fits$repeated, site[fits$rows])
  )
})

test_that("lmtest and car give the Wald tests of summary() and drop1()", {
  skip_if_not_installed("lmtest")
  skip_if_not_installed("car")
  for_each_model(function(fit, reference, v) {
    table <- coef(summary(fit))
    expect_equal(lmtest::coeftest(fit)[rownames(table), ], table)
    expect_equal(lmtest::coefci(fit)[rownames(table), ], confint(fit)[rownames(table), ])
    last <- rownames(table)[nrow(table)]
    tested <- car::linearHypothesis(fit, last, singular.ok = TRUE)
    expect_equal(tested$`Pr(>F)`[2L], table[last, 4L])
    for (type in if (anyNA(coef(fit))) 2 else 2:3) {
      ours <- car::Anova(fit, type = type)
      theirs <- suppressMessages(car::Anova(reference, type = type))
      expect_equal(dimnames(ours), dimnames(theirs))
      expect_equal(ours$Df, theirs$Df)
      expect_equal(ours$`F value`, theirs$`F value` * v^2)
    }
  })
})

test_that("car's type II tests allow for an empty cell", {
  skip_if_not_installed("car")
  set.seed(1)
  data <- subset(transform(survey_data(), half = gl(2, 40)), g != "c" | half == 1)
  fit <- lts(y ~ x + g * half, data)
  theirs <- suppressMessages(car::Anova(lm_on_kept(fit)))
  expect_equal(car::Anova(fit)[1:2], theirs[1:2], ignore_attr = "heading")
})

test_that("waldtest() refits where it is called, and takes another covariance", {
  skip_if_not_installed("lmtest")
  skip_if_not_installed("sandwich")
  set.seed(1)
  test_locally <- function(local_data) {
    fit <- lts(y ~ x + z + g, local_data)
    small <- lts(y ~ x + z, local_data)
    expected <- drop1(fit)["g", "F value"]
    expect_equal(lmtest::waldtest(fit, "g")$F[2L], expected)
    expect_equal(lmtest::waldtest(fit, . ~ . - g)$F[2L], expected)
    expect_equal(lmtest::waldtest(small, fit)$F[2L], expected)
    expect_equal(lmtest::waldtest(fit)$F[2L], summary(fit)$fstatistic[["value"]])
    robust <- sandwich::vcovHC(fit)
    t <- coef(fit)[["z"]] / sqrt(robust["z", "z"])
    for (covariance in list(robust, sandwich::vcovHC)) {
      expect_equal(lmtest::waldtest(fit, "z", vcov = covariance)$F[2L], t^2)
      expect_equal(lmtest::coeftest(fit, covariance)["z", 3L], t)
    }
    # Degrees of freedom are those of the larger model, though the smaller keeps other rows.
    tested <- lmtest::waldtest(fit, "x")
    expect_equal(tested$Res.Df, df.residual(fit) + 0:1)
    expect_equal(tested$`Pr(>F)`[2L], drop1(fit)["x", "Pr(>F)"])
  }
  test_locally(transform(survey_data(), y = y + 12 * (x > 1.3) * x, x = x + 6 * (x > 1.3) * x))
})

test_that("car takes another covariance", {
  skip_if_not_installed("car")
  skip_if_not_installed("sandwich")
  set.seed(1)
  data <- survey_data()
  fit <- lts(y ~ x + z + g, data)
  f <- coef(fit)[["z"]]^2 / sandwich::vcovHC(fit)["z", "z"]
  for (covariance in list(sandwich::vcovHC(fit), sandwich::vcovHC)) {
    expect_equal(car::linearHypothesis(fit, "z = 0", vcov. = covariance)$F[2L], f)
    expect_equal(car::Anova(fit, vcov. = covariance)["z", "F"], f)
  }
  expect_equal(car::linearHypothesis(fit, "z = 0", white.adjust = TRUE)$F[2L], f)
  expect_equal(car::Anova(fit, white.adjust = "hc3")["z", "F"], f)
  expect_equal(car::vif(fit), car::vif(lm_on_kept(fit)))
})

test_that("emmeans gives lm's means on the kept rows", {
  skip_if_not_installed("emmeans")
  set.seed(1)
  data <- transform(survey_data(), half = gl(2, 40))
  empty_cell <- data[data$g != "c" | data$half == 1, ]
  fits <- list(
    lts(y ~ poly(x, 2) + g + z, data), lts(y ~ x * g + z, data, weights = w),
    lts(log(y + 9) ~ x + g * half + z, empty_cell)
  )
  for (fit in fits) {
    means <- function(model, ...) {
      summary(suppressMessages(emmeans::emmeans(model, "g", at = list(x = 1, z = 2), ...)))
    }
    reference <- lm_on_kept(fit)
    expect_equal(means(fit)$emmean, means(reference)$emmean)
    expect_equal(means(fit)$SE, means(reference)$SE / truncated_variance())
    expect_equal(means(fit)$df, means(reference)$df)
    expect_equal(means(fit, vcov. = 4 * vcov(fit, complete = FALSE))$SE, 2 * means(fit)$SE)
  }
  expect_equal(means(fit, type = "response")$response, exp(means(fit)$emmean) - 9)
  slopes <- summary(emmeans::emtrends(fits[[2L]], "g", "x"))
  expect_equal(slopes$x.trend[1L], coef(fits[[2L]])[["x"]])
})

test_that("emmeans counts case weights as repeats", {
  skip_if_not_installed("emmeans")
  fits <- repeated_fits()
  means <- function(fit, by) {
    as.data.frame(emmeans::emmeans(fit, by, at = list(x = 0, z = 2), weights = "proportional"))
  }
  expect_equal(means(fits$weighted, "g"), means(fits$repeated, "g"))
  expect_equal(means(fits$weighted, "x"), means(fits$repeated, "x"))
})

test_that("geom_smooth() draws the line and its band", {
  skip_if_not_installed("ggplot2")
  data <- survey_data()
  control <- trim_control(seed = 1L)
  for (method in list(lts, "lts", lms)) {
    plot <- ggplot2::ggplot(data, ggplot2::aes(x, y)) +
      ggplot2::geom_smooth(method = method, formula = y ~ x, method.args = list(control = control))
    drawn <- expect_silent(ggplot2::layer_data(plot))
    band <- predict(match.fun(method)(y ~ x, data, control = control), drawn, interval = "conf")
    expect_equal(as.matrix(drawn[c("y", "ymin", "ymax")]), band, ignore_attr = TRUE)
  }
})

test_that("modelsummary tabulates a fit beside lm", {
  skip_if_not_installed("modelsummary")
  skip_if_not_installed("broom")
  skip_if_not_installed("sandwich")
  set.seed(1)
  data <- survey_data()
  fit <- lts(y ~ x + g, data)
  tabulate <- function(...) {
    modelsummary::modelsummary(list(lts = fit, lm = lm(y ~ x + g, data)), "data.frame", ...)
  }
  table <- expect_no_warning(tabulate())
  cells <- function(variance) sprintf(c("%.3f", "(%.3f)"), c(coef(fit)[["x"]], sqrt(variance)))
  expect_equal(table$lts[table$term == "x"], cells(vcov(fit)["x", "x"]))
  expect_equal(table$lts[table$term == "Num.Obs."], "80")
  expect_equal(table$lts[table$term == "R2"], sprintf("%.3f", summary(fit)$r.squared))
  expect_equal(table$lts[table$term == "AIC"], "")
  table <- tabulate(vcov = ~site)
  expect_equal(table$lts[table$term == "x"], cells(sandwich::vcovCL(fit, ~site)["x", "x"]))
  table <- tabulate(vcov = "HC3")
  expect_equal(table$lts[table$term == "x"], cells(sandwich::vcovHC(fit)["x", "x"]))
})

# Each of these needs standard errors.
tests_from_packages <- function() {
  for (package in c("broom", "car", "emmeans", "lmtest", "sandwich")) {
    testthat::skip_if_not_installed(package)
  }
  list(
    sandwich::vcovHC, sandwich::vcovCL, lmtest::coeftest, car::Anova,
    function(fit) lmtest::coeftest(fit, sandwich::vcovHC),
    function(fit) lmtest::waldtest(fit, update(fit, . ~ x, data = model.frame(fit))),
    function(fit) car::linearHypothesis(fit, "x = 0.3"),
    function(fit) summary(emmeans::emmeans(fit, pairwise ~ g), infer = TRUE)$contrasts[-1L]
  )
}

test_that("an exact fit goes through every package", {
  tests <- tests_from_packages()
  set.seed(1)
  fit <- lts(y ~ x + g, exact_data())
  for (method in tests) {
    expect_false(any(is.nan(unlist(expect_no_warning(method(fit))))))
  }
  expect_false(anyNA(list(broom::tidy(fit, TRUE), broom::glance(fit), broom::augment(fit)), TRUE))
  expect_gt(car::linearHypothesis(fit, "x = 0.3")$`Pr(>F)`[2L], 0.5)
  expect_lt(car::linearHypothesis(fit, "x = 0.300001")$`Pr(>F)`[2L], 1e-20)
})

test_that("no package reports errors for a fit that is not reweighted", {
  tests <- tests_from_packages()
  set.seed(1)
  fit <- lts(y ~ x + g, survey_data(), reweight = "none")
  for (method in tests) {
    expect_error(method(fit), "no standard errors")
  }
  expect_true(all(is.na(broom::tidy(fit, conf.int = TRUE)[-(1:2)])))
  expect_equal(broom::augment(fit)$.fitted, unname(fitted(fit)))
})
