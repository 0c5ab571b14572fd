# lts() beside robustbase's ltsReg() and lm(), all through the formula with default settings.
#
#   Rscript bench/speed.R          about five minutes
#   Rscript bench/speed.R --slow   adds ltsReg at a million rows, and ten million rows

source("bench/common.R")

working_seed <- function(fit_with) {
  for (k in 1:20) {
    seed <- withr::with_seed(k, get(".Random.seed", globalenv()))
    if (!inherits(try(fit_with(seed), silent = TRUE), "try-error")) {
      return(seed)
    }
  }
  stop("ltsReg() failed on 20 seeds.")
}

time_model <- function(label, formula, data, peer = TRUE) {
  calls <- list(lts = function() lts(formula, data), lm = function() lm(formula, data))
  if (peer) {
    # With factors, ltsReg() may draw no start of full rank. It gets a seed on which it does.
    fit_with <- function(seed) ltsReg(formula, data, mcd = FALSE, seed = seed)
    seed <- if (any(vapply(data, is.factor, NA))) working_seed(fit_with)
    calls$ltsReg <- function() fit_with(seed)
  }
  times <- time_calls(calls, rounds = if (nrow(data) > 2e4) 3L else 9L)
  data.frame(label, lts = times[["lts"]], lm = times[["lm"]], ltsReg = unname(times["ltsReg"]))
}

time_sizes <- function(n, p, ...) {
  do.call(rbind, Map(function(n, p) {
    label <- paste0("n = ", figure(n), ", p = ", p)
    time_model(label, y ~ ., simulate_data(n, p, "vertical", 0.2), ...)
  }, n, p))
}

report <- function(title, times) {
  print_table(title, data.frame(
    size = times$label, `lts (ms)` = figure(1e3 * times$lts),
    `ltsReg (ms)` = figure(1e3 * times$ltsReg), `lm (ms)` = figure(1e3 * times$lm),
    `ltsReg / lts` = figure(times$ltsReg / times$lts), `lts / lm` = figure(times$lts / times$lm),
    check.names = FALSE
  ))
  if (!anyNA(times$ltsReg)) {
    gain <- times$ltsReg / times$lts
    cat("\nltsReg / lts: geometric mean ", figure(geometric_mean(gain)), ", least ",
      figure(min(gain)), "\n",
      sep = ""
    )
  }
}

set.seed(1)
print_setting()
report("Small data", time_sizes(c(20, 20, 50, 50, 100, 100, 100), c(2, 4, 2, 5, 2, 5, 10)))
grid <- expand.grid(p = c(2, 5, 10, 20), n = c(200, 1000, 1e4))
report("Medium data", time_sizes(grid$n, grid$p))
report("Large data", rbind(
  time_sizes(1e5, c(5, 20)),
  time_model(
    "diamonds, n = 53,940, p = 24", log(price) ~ .,
    ggplot2::diamonds
  )
))
huge <- c(1e6, if (has_flag("--slow")) 1e7)
report("Very large data", do.call(rbind, lapply(huge, function(n) {
  time_sizes(n, 10, peer = has_flag("--slow") && n <= 1e6)
})))
if (file.exists("/proc/self/clear_refs")) {
  print_table("Peak memory above the data's own, p = 10", data.frame(
    n = figure(huge), `lts (MB)` = figure(vapply(huge, peak_memory, 0, fitter = "lts", p = 10)),
    `lm (MB)` = figure(vapply(huge, peak_memory, 0, fitter = "lm", p = 10)), check.names = FALSE
  ))
}
