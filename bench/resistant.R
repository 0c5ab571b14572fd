# Olive and Hawkins' estimators, Pena's statistic and the plots, each against a peer.
#   Rscript bench/resistant.R [--sizes] [--plots]

source("bench/common.R")

# nolint start: object_usage_linter. It does not follow source().
timing_rows <- function(n, p, kind, threads) {
  withr::local_options(trimreg.threads = threads)
  data <- simulate_data(n, p, kind, 0.3)
  x <- as.matrix(data)
  plain <- lm(y ~ ., data)
  robust <- lts(y ~ ., data)
  by_method <- function(method) function() hbreg(y ~ ., data, method = method)
  against_lm <- c(
    lapply(c(hbreg = "hbreg", simple = "simple", mba = "mba", clts = "clts"), by_method),
    `Pena, lm` = function() pena_distance(plain), `Pena, lts` = function() pena_distance(robust)
  )
  seconds <- time_calls(
    c(against_lm,
      lm = function() lm(y ~ ., data), robust_cov = function() robust_cov(x),
      covMcd = function() covMcd(x)
    ),
    rounds = 3L
  )
  data.frame(
    n = figure(n), p, data = kind, threads, `lm, ms` = figure(1000 * seconds[["lm"]]),
    t(figure(seconds[names(against_lm)] / seconds[["lm"]], 2L)),
    `covMcd over robust_cov` = figure(seconds[["covMcd"]] / seconds[["robust_cov"]], 2L),
    check.names = FALSE
  )
}

plot_rows <- function(n) {
  data <- simulate_data(n, 5, "leverage", 0.1)
  fit <- lts(y ~ ., data)
  plain <- lm(y ~ ., data)
  calls <- list(
    `plot(fit)` = function() plot(fit),
    `plot(fit, which = 1:4)` = function() plot(fit, which = 1:4),
    `autoplot(fit)` = function() print(ggplot2::autoplot(fit)),
    `response_plot(lm_fit)` = function() response_plot(plain)
  )
  withr::local_png(tempfile(), width = 1000, height = 900)
  data.frame(call = names(calls), seconds = figure(time_calls(calls, rounds = 1L), 2L))
}
# nolint end

set.seed(1)
print_setting()
if (has_flag("--plots")) {
  print_table("A million rows, drawn to PNG", plot_rows(1e6))
} else {
  cases <- if (has_flag("--sizes")) {
    data.frame(n = c(100, 1e3, 1e4, 1e6), p = c(3, 5, 30, 5), kind = "leverage", threads = 2L)
  } else {
    expand.grid(
      n = 1e5, p = 10, kind = c("clean", "leverage"), threads = 2:1, stringsAsFactors = FALSE
    )
  }
  print_table("Times as multiples of lm's", do.call(rbind, .mapply(timing_rows, cases, NULL)))
}
