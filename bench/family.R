# The fast lta() and lms() beside lts() and MASS::lqs(), and case weights beside repeated rows.
#
#   Rscript bench/family.R [speed] [lqs] [quality] [weights]   all four by default, a minute each

source("bench/common.R")

wanted <- function(part) has_flag(part) || length(commandArgs(trailingOnly = TRUE)) == 0L

size_table <- function(sizes, measure) {
  rows <- do.call(rbind, Map(measure, sizes$n, sizes$p))
  data.frame(n = figure(sizes$n), p = sizes$p, apply(rows, 2L, figure), check.names = FALSE)
}

beside_lts <- function(n, p) {
  data <- simulate_data(n, p, "vertical", 0.2)
  calls <- lapply(c(lts = lts, lta = lta, lms = lms), function(fit) function() fit(y ~ ., data))
  times <- time_calls(calls, rounds = if (n > 1e4) 3L else 7L, round_seconds = 0.03)
  c(`lts (ms)` = 1e3 * times[[1L]], setNames(times[-1L] / times[[1L]], c("lta / lts", "lms / lts")))
}

# lqs() minimises the `quantile`-th smallest squared residual.
peer_lms <- function(data) {
  MASS::lqs(y ~ ., data, method = "lqs", quantile = (nrow(data) + ncol(data) + 1) %/% 2)
}

time_beside_lqs <- function(n, p) {
  data <- simulate_data(n, p, "vertical", 0.2)
  calls <- list(function() lms(y ~ ., data), function() peer_lms(data))
  times <- time_calls(calls, rounds = if (n > 1e4) 1L else 3L, round_seconds = 0.03)
  c(`lms (ms)` = 1e3 * times[1L], `lqs (ms)` = 1e3 * times[2L], `lqs / lms` = times[2L] / times[1L])
}

objective_beside_lqs <- function(n, p) {
  kinds <- rep(c("clean", "vertical", "leverage"), if (n > 1000) 1L else 5L)
  ratios <- vapply(kinds, function(kind) {
    data <- simulate_data(n, p, kind, 0.2)
    fit <- lms(y ~ ., data)
    fit$objective / sort(residuals(peer_lms(data))^2)[[fit$h]]
  }, 0)
  c(`data sets` = length(ratios), `geometric mean` = geometric_mean(ratios), worst = max(ratios))
}

# Each row stands for 1 to 19 observations.
beside_repeats <- function(n, p) {
  data <- simulate_data(n, p, "vertical", 0.2)
  counts <- sample.int(19L, n, replace = TRUE)
  repeated <- list2DF(lapply(data, `[`, sample(rep(seq_len(n), counts))))
  ratios <- vapply(c(lts = lts, lta = lta, lms = lms), function(fit) {
    times <- time_calls(list(
      function() fit(y ~ ., data, weights = counts, weight_type = "case"),
      function() fit(y ~ ., data), function() fit(y ~ ., repeated)
    ), rounds = 3L, round_seconds = 0.03)
    times[1L] / times[-1L]
  }, c(0, 0))
  setNames(c(t(ratios)), outer(colnames(ratios), c("/ no weights", "/ repeats"), paste))
}

set.seed(1)
print_setting()
if (wanted("speed")) {
  sizes <- expand.grid(p = c(2, 5, 10), n = 10^(2:6))
  print_table("Time beside lts()", size_table(sizes, beside_lts))
}
if (wanted("lqs")) {
  sizes <- rbind(expand.grid(p = c(2, 5, 10), n = c(1000, 1e4)), c(2, 1e5))
  print_table("Time beside lqs()", size_table(sizes, time_beside_lqs))
}
if (wanted("quality")) {
  sizes <- expand.grid(p = c(2, 3, 5, 10), n = c(20, 50, 100, 1000, 1e4))
  print_table("Objective of lms() over that of lqs()", size_table(sizes, objective_beside_lqs))
}
if (wanted("weights")) {
  sizes <- data.frame(n = c(100, 1000, 1e4, 1e5), p = 5)
  print_table("Time with case weights", size_table(sizes, beside_repeats))
}
