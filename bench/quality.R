# How well lts() searches, beside robustbase's ltsReg() at the same h.
#
#   Rscript bench/quality.R   about three minutes

source("bench/common.R")

scenarios <- data.frame(
  kind = c("clean", "vertical", "vertical", "leverage", "leverage"),
  share = c(0, 0.2, 0.4, 0.2, 0.4)
)

# The outliers pull a wrong fit's first slope far below 1, or its intercept far above.
is_planted <- function(coefficients) all(abs(coefficients[1:2] - 1) < c(4, 1.5))

compare_once <- function(n, p, kind, share) {
  data <- simulate_data(n, p, kind, share)
  ours <- lts(y ~ ., data)
  raw <- list(coef(ours, raw = TRUE), ltsReg(y ~ ., data, mcd = FALSE)$raw.coefficients)
  costs <- vapply(raw, lts_objective, 0, x = model.matrix(ours), y = data$y, h = ours$h)
  c(costs[1L] / costs[2L], vapply(raw, is_planted, NA))
}

compare_size <- function(n, p, seeds) {
  runs <- do.call(cbind, Map(function(kind, share) {
    replicate(seeds, compare_once(n, p, kind, share))
  }, scenarios$kind, scenarios$share))
  data.frame(
    n = figure(n), p = p, `data sets` = ncol(runs),
    `objective, lts / ltsReg` = sprintf("%.5f", geometric_mean(runs[1L, ])),
    lower = sum(runs[1L, ] < 1 - 1e-9), higher = sum(runs[1L, ] > 1 + 1e-9),
    `planted fit, lts` = sum(runs[2L, ]), `planted fit, ltsReg` = sum(runs[3L, ]),
    check.names = FALSE
  )
}

set.seed(1)
print_setting()
print_table("Objectives recomputed from the raw coefficients", do.call(rbind, Map(
  compare_size,
  n = c(20, 50, 100, 100, 200, 200, 1000, 1000, 1000, 1e4, 1e4, 1e5),
  p = c(2, 5, 2, 10, 5, 20, 2, 10, 20, 5, 20, 5),
  seeds = c(100, 100, 100, 40, 40, 10, 40, 20, 10, 10, 6, 2)
)))
