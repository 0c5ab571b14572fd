# Every method of a regression fit, beside the same for lm().
#
#   Rscript bench/methods.R           all three inputs, in about two minutes
#   Rscript bench/methods.R million   those whose names hold one of the words given

source("bench/common.R")

calls <- expression(
  print(fit), print(summary(fit)), coef(fit), fitted(fit), residuals(fit),
  residuals(fit, "partial"), sigma(fit), deviance(fit), nobs(fit), weights(fit), case.names(fit),
  formula(fit), model.frame(fit), model.matrix(fit), vcov(fit), confint(fit), anova(fit),
  anova(smaller, fit), drop1(fit, test = "F"), predict(fit), predict(fit, data),
  predict(fit, data, interval = "prediction"), predict(fit, type = "terms", se.fit = TRUE),
  is_outlier(fit), is_outlier(fit, data), hatvalues(fit), rstandard(fit), rstudent(fit),
  cooks.distance(fit), pena_distance(fit), broom::tidy(fit, conf.int = TRUE), broom::glance(fit),
  broom::augment(fit), broom::augment(fit, newdata = data), sandwich::estfun(fit),
  sandwich::bread(fit), sandwich::vcovHC(fit), sandwich::vcovCL(fit, cluster),
  lmtest::coeftest(fit), lmtest::waldtest(smaller, fit), car::linearHypothesis(fit, "X1 = 1"),
  car::Anova(fit), summary(emmeans::emmeans(fit, "X1")), plot_data(fit, 1:4), plot(fit),
  plot(fit, 1:4), response_plot(fit), residual_plot(fit), print(ggplot2::autoplot(fit))
)

# Where lm has no such method, the nearest thing. Its plots take minutes for a million rows.
stand_ins <- expression(
  `is_outlier(fit)` = abs(residuals(fit)) > 3 * sigma(fit),
  `is_outlier(fit, data)` = abs(data$y - predict(fit, data)) > 3 * sigma(fit),
  `pena_distance(fit)` = cooks.distance(fit)
)

inputs <- list(
  `30 rows` = c(n = 30, levels = 0), `a million rows` = c(n = 1e6, levels = 0),
  `200,000 with 30 levels` = c(n = 2e5, levels = 30)
)

# nolint start: object_usage_linter. It does not follow source().
time_input <- function(size) {
  set.seed(1)
  data <- simulate_data(size[["n"]], 5, "vertical", 0.2)
  if (size[["levels"]] > 0) {
    data$group <- factor(sample.int(size[["levels"]], nrow(data), replace = TRUE))
    data$y <- data$y + as.integer(data$group)
  }
  cluster <- rep_len(seq_len(sqrt(nrow(data))), nrow(data))
  scopes <- lapply(c(lts = lts, lm = lm), function(fitter) {
    list(fit = fitter(y ~ ., data), smaller = fitter(y ~ . - X4, data))
  })
  withr::local_png(tempfile(), width = 1000, height = 900)
  withr::local_output_sink(nullfile())
  seconds <- vapply(calls, function(call) {
    text <- deparse1(call)
    timed <- list(function() eval(call, scopes$lts))
    if (!grepl("plot", text, fixed = TRUE)) {
      peer <- if (text %in% names(stand_ins)) stand_ins[[text]] else call
      timed[[2L]] <- function() eval(peer, scopes$lm)
    }
    time_calls(timed, rounds = if (nrow(data) > 1e5) 1L else 5L, round_seconds = 0.02)[1:2]
  }, numeric(2L))
  ratios <- figure(seconds[2L, ] / seconds[1L, ], 2L)
  paste0(figure(1000 * seconds[1L, ], 2L), ifelse(nzchar(ratios), sprintf(" (%s)", ratios), ""))
}
# nolint end

wanted <- grep(paste(commandArgs(trailingOnly = TRUE), collapse = "|"), names(inputs))
print_setting()
print_table("Milliseconds (and lm's time over ours)", data.frame(
  call = sprintf("`%s`", vapply(calls, deparse1, "")), lapply(inputs[wanted], time_input),
  check.names = FALSE
))
