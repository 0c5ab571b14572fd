# Inputs that nothing was tuned to, each beside its fastest robust peer and lm().
#
#   Rscript bench/survey.R              about four minutes
#   Rscript bench/survey.R --baseline   on one thread, with the kernels of Windows and Arm
#   Rscript bench/survey.R --slow       adds MASS's lqs() and robustHD's sparseLTS()

source("bench/common.R")

if (has_flag("--baseline")) {
  options(trimreg.threads = 1L, trimreg.kernel_width = 2L)
}

outlying <- function(n, p) simulate_data(n, p, "vertical", 0.2)
case <- function(data, formula = y ~ ., alpha = 0.5) {
  list(data = data, formula = formula, alpha = alpha)
}

with_levels <- function(n, levels) {
  data <- transform(outlying(n, 3), group = gl(levels, 1L, n))
  transform(data, y = data$y + as.integer(data$group))
}

set.seed(11)
heavy <- as.data.frame(matrix(rt(5000 * 6, 1.5), 5000))
cases <- list(
  `n = 30, p = 3` = case(outlying(30, 3)),
  `n = 500, p = 50` = case(outlying(500, 50)),
  `n = 5000, p = 50` = case(outlying(5000, 50)),
  `n = 2000, p = 100` = case(outlying(2000, 100)),
  `heavy tails, n = 5000, p = 6` = case(heavy, V1 + V2 + V3 ~ V2 + V3 + V4 + V5 + V6),
  `sorted rows, n = 20,000, p = 4` = case((\(data) data[order(data$y), ])(outlying(2e4, 4))),
  `40 levels, n = 4000` = case(with_levels(4000, 40)),
  `heavy ties, n = 8000, p = 4` = case(round(outlying(8000, 4) * 1.5)),
  `alpha = 0.75, n = 3000, p = 7` = case(outlying(3000, 7), alpha = 0.75),
  `alpha = 0.9, n = 400, p = 4` = case(simulate_data(400, 4, "vertical", 0.05), alpha = 0.9),
  `diamonds, p = 24` = case(ggplot2::diamonds, log(price) ~ .),
  NOxEmissions = case(robustbase::NOxEmissions, LNOx ~ LNOxEm + sqrtWS),
  flchain = case(survival::flchain, log(kappa) ~ log(lambda) + age + sex + creatinine),
  Vocab = case(carData::Vocab, vocabulary ~ education + sex + year)
)

time_case <- function(case) {
  frame <- model.frame(case$formula, case$data)
  x <- model.matrix(case$formula, frame)
  y <- model.response(frame)
  times <- time_calls(c(
    list(
      lts = function() lts(case$formula, case$data, alpha = case$alpha),
      matrix = function() trim_fit(x, y, alpha = case$alpha),
      lm = function() lm(case$formula, case$data)
    ),
    working(list(
      ltsReg = function() ltsReg(case$formula, case$data, alpha = case$alpha, mcd = FALSE),
      lmrob = function() lmrob(case$formula, case$data)
    ))
  ), rounds = if (length(x) > 2e4) 1L else 5L, round_seconds = 0.05)
  times[c("lts", "matrix", "lm", "ltsReg", "lmrob")]
}

print_setting()
times <- t(vapply(cases, time_case, numeric(5L)))
gain <- times[, 4L] / times[, 1L]
print_table("Fits", data.frame(
  input = names(cases), `lts (ms)` = figure(1e3 * times[, 1L], 2L),
  `trim_fit (ms)` = figure(1e3 * times[, 2L], 2L), `ltsReg / lts` = figure(gain, 2L),
  `lmrob / lts` = figure(times[, 5L] / times[, 1L], 2L),
  `lts / lm` = figure(times[, 1L] / times[, 3L], 2L), check.names = FALSE
))
cat("\nltsReg / lts: geometric mean", figure(geometric_mean(na.omit(gain))), "\n")

time_slow_peers <- function(case) {
  times <- time_calls(c(
    list(lts = function() lts(case$formula, case$data, alpha = case$alpha)),
    working(list(
      lqs = function() MASS::lqs(case$formula, case$data),
      sparseLTS = function() {
        robustHD::sparseLTS(case$formula, case$data, lambda = 0, alpha = case$alpha)
      }
    ))
  ), rounds = 1L)
  times[c("lqs", "sparseLTS")] / times[["lts"]]
}

if (has_flag("--slow")) {
  chosen <- cases[c(1L, 2L, 5L, 10L, 12L)]
  gains <- vapply(chosen, time_slow_peers, numeric(2L))
  print_table("Slower peers", data.frame(
    input = names(chosen), `lqs / lts` = figure(gains[1L, ], 2L),
    `sparseLTS / lts` = figure(gains[2L, ], 2L), check.names = FALSE
  ))
}

groups <- replicate(1e4, outlying(30, 2), simplify = FALSE)
each <- function(fitter, ...) system.time(for (data in groups) fitter(y ~ x, data, ...))[[3L]]
cat(
  "\n10,000 fits of 30 rows, in seconds: lts", figure(each(lts)), "; lm", figure(each(lm)),
  if (!has_flag("--baseline")) paste("; ltsReg", figure(each(ltsReg, mcd = FALSE))), "\n"
)

# ltsReg() takes no weights, so it gets the rows without them.
data <- outlying(5000, 5)
weights <- runif(5000, 0.5, 2)
times <- time_calls(list(
  precision = function() lts(y ~ ., data, weights = weights),
  case = function() lts(y ~ ., data, weights = weights, weight_type = "case"),
  ltsReg = function() ltsReg(y ~ ., data, mcd = FALSE)
))
cat(
  "\nltsReg / lts at n = 5000, p = 5: precision weights", figure(times[[3L]] / times[[1L]]),
  "; case weights", figure(times[[3L]] / times[[2L]]), "\n"
)
