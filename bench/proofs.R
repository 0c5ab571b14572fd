# Exact and approximate fits, beside the time that ltsReg() takes for its unproved fit.
#
#   Rscript bench/proofs.R [speed] [textbook] [approx] [criteria] [reach] [misses]
#
# It prints the parts named, or all. "reach" takes about ten minutes, and the rest three in all.

source("bench/common.R")

wanted <- function(part) length(commandArgs(trailingOnly = TRUE)) == 0L || has_flag(part)

three_kinds <- function(n, p) {
  Map(simulate_data, n, p, c("clean", "vertical", "leverage"), c(0, 0.3, 0.3))
}

proved <- function(fitter, formula, data) {
  function() stopifnot(fitter(formula, data, method = "exact")$optimal)
}

beside_peer <- function(formula, data, rounds = 3L) {
  peer <- function() ltsReg(formula, data, mcd = FALSE)
  times <- time_calls(list(proved(lts, formula, data), peer), rounds, 0.03)
  c(ms = 1e3 * times[[1L]], ratio = times[[1L]] / times[[2L]])
}

span <- function(x, digits = 2L) paste(unique(figure(range(x), digits)), collapse = " to ")

speed_row <- function(n, p) {
  runs <- vapply(three_kinds(n, p), beside_peer, c(ms = 0, ratio = 0),
    formula = y ~ ., rounds = if (n > 2e4 || p > 4) 1L else 3L
  )
  data.frame(n = figure(n), p, ms = span(runs["ms", ]), `exact / ltsReg` = span(runs["ratio", ]),
    check.names = FALSE
  )
}

textbook_sets <- list(
  aircraft = Y ~ ., coleman = Y ~ ., delivery = delTime ~ ., education = Y ~ X1 + X2 + X3,
  hbk = Y ~ ., salinity = Y ~ ., starsCYG = log.light ~ ., telef = Calls ~ ., wood = y ~ .,
  NOxEmissions = LNOx ~ LNOxEm + sqrtWS
)

textbook_row <- function(name) {
  data <- get(data(list = name, envir = environment()))
  run <- beside_peer(textbook_sets[[name]], data)
  data.frame(
    data = name, n = nrow(data), p = ncol(model.matrix(textbook_sets[[name]], data)),
    ms = figure(run[["ms"]], 2L), `exact / ltsReg` = figure(run[["ratio"]], 2L), check.names = FALSE
  )
}

approx_row <- function(data, kind) {
  approx <- function() lts(y ~ ., data, method = "approx", eps = 0.05)
  times <- vapply(list(proved(lts, y ~ ., data), approx), function(f) system.time(f())[[3L]], 0)
  data.frame(
    data = kind, `exact (s)` = figure(times[1L], 2L), `approx (s)` = figure(times[2L], 2L),
    ratio = figure(times[2L] / times[1L], 2L), check.names = FALSE
  )
}

criteria_row <- function(n, p) {
  times <- vapply(three_kinds(n, p), function(data) {
    time_calls(lapply(c(lts, lta, lms), proved, y ~ ., data), if (p > 4) 1L else 3L, 0.01)
  }, numeric(3L))
  data.frame(
    n = figure(n), p, `LTA / LTS` = span(times[2L, ] / times[1L, ]),
    `LMS / LTS` = span(times[3L, ] / times[1L, ]), `LMS (ms)` = span(1e3 * times[3L, ]),
    check.names = FALSE
  )
}

# Elemental fits are timed in our own vector kernels, which is far quicker than a loop in R.
enumeration_gain <- function(data, starts = 2e5) {
  control <- trim_control(starts = starts, steps = 0)
  sampled <- function() lta(y ~ ., data, reweight = "none", control = control)
  times <- time_calls(list(sampled, proved(lta, y ~ ., data)), 1L)
  times[[1L]] / starts * choose(nrow(data), ncol(data)) / times[[2L]]
}

# The largest n on a ladder that is proved in a second, and in a minute, with 20% outliers in y.
reach_row <- function(p) {
  ladder <- c(20, 30, 40, 50, 100, 300, 1e3, 3e3, 1e4, 3e4, 1e5, 3e5, 1e6, 3e6, 1e7)
  seconds <- rep(Inf, length(ladder))
  for (k in which(ladder >= 2 * p)) {
    data <- simulate_data(ladder[k], p, "vertical", 0.2)
    time <- system.time(fit <- suppressWarnings(lts(y ~ ., data, method = "exact")))[[3L]]
    seconds[k] <- if (fit$optimal) time else Inf
    if (seconds[k] > 20) break
  }
  within <- function(limit) figure(max(0, ladder[seconds <= limit]))
  data.frame(p, `1 second` = within(1), `1 minute` = within(60), check.names = FALSE)
}

# Each heuristic's objective over the optimum, less 1. lqs() minimises LTS when asked to.
excesses <- function(n, p) {
  data <- simulate_data(n, p, "vertical", 0.2)
  best <- lts(y ~ ., data, method = "exact")
  rivals <- list(
    lts = coef(lts(y ~ ., data), raw = TRUE),
    ltsReg = ltsReg(y ~ ., data, mcd = FALSE)$raw.coefficients,
    lqs = coef(MASS::lqs(y ~ ., data, method = "lts", quantile = best$h))
  )
  costs <- vapply(rivals, lts_objective, 0, x = model.matrix(best), y = data$y, h = best$h)
  costs / best$objective - 1
}

misses_row <- function(n, p, sets) {
  cells <- apply(replicate(sets, excesses(n, p)), 1L, function(excess) {
    missed <- excess[excess > 1e-8]
    paste0(
      round(100 * length(missed) / sets), "%",
      if (length(missed) > 0L) sprintf(" (%s%%)", figure(100 * mean(missed), 2L))
    )
  })
  data.frame(n = figure(n), p, sets, t(cells))
}

show <- function(part, title, row, ...) {
  if (wanted(part)) {
    set.seed(1)
    print_table(title, do.call(rbind, Map(row, ...)))
  }
}

print_setting()
show("speed", "Exact LTS on clean data, and with 30% outliers in y or in x", speed_row,
  c(100, 1e3, 1e4, 1e5, 1e3, 1e4, 1e5, 1e3, 1e3, 200), c(2, 2, 2, 2, 3, 3, 3, 4, 5, 6)
)
show("textbook", "Exact LTS on robustbase's data", textbook_row, names(textbook_sets))
show("approx", "eps = 0.05 at n = 1e6, p = 3", approx_row,
  three_kinds(1e6, 3), c("clean", "30% in y", "30% in x")
)
show("criteria", "Exact LTA and LMS", criteria_row, c(1e4, 1e3, 200, 500), 2:5)
if (wanted("criteria")) {
  gains <- vapply(three_kinds(1000, 3), enumeration_gain, 0)
  cat("\nExact LTA at (1000, 3) is", span(gains), "times faster than all elemental fits.\n")
}
show("reach", "The most rows proved", reach_row, c(2:6, 8, 10))
show("misses", "How often the optimum is missed (and the mean excess when it is)", misses_row,
  c(50, 50, 200, 200, 1e3, 1e3, 1e4), c(2, 5, 2, 4, 2, 4, 3), c(100, 50, 50, 50, 40, 30, 10)
)
