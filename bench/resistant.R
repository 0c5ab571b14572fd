# Olive and Hawkins' estimators, each beside its robust peers and lm().
#
#   Rscript bench/resistant.R              about a minute
#   Rscript bench/resistant.R --baseline   on one thread, with the kernels of Windows and Arm

source("bench/common.R")

if (has_flag("--baseline")) {
  options(trimreg.threads = 1L, trimreg.kernel_width = 2L)
}

set.seed(12)
clustered <- function(n, p) simulate_data(n, p, "leverage", 0.3)
grouped <- transform(clustered(4000, 3), group = gl(40, 1, 4000))
inputs <- list(
  `n = 30, p = 3` = clustered(30, 3),
  `n = 1000, p = 5` = clustered(1000, 5),
  `n = 100,000, p = 10` = clustered(1e5, 10),
  `n = 5000, p = 50` = clustered(5000, 50),
  `heavy tails, n = 5000, p = 6` = setNames(data.frame(matrix(rt(3e4, 1), 5000)), c(1:5, "y")),
  `sorted rows, n = 20,000, p = 4` = (\(data) data[order(data$y), ])(clustered(2e4, 4)),
  `heavy ties, n = 8000, p = 4` = round(2 * clustered(8000, 4)),
  `40 levels, n = 4000` = transform(grouped, y = y + as.integer(group)),
  `diamonds, p = 21` = with(ggplot2::diamonds, data.frame(
    size = log(carat), cut, color, clarity, depth, table, y = log(price)
  )),
  NOxEmissions = with(NOxEmissions, data.frame(LNOxEm, sqrtWS, y = LNOx))
)

# nolint start: object_usage_linter. It does not follow source().
time_input <- function(data) {
  x <- as.matrix(Filter(is.numeric, data))
  methods <- c("hbreg", "simple", "mba", "clts")
  ours <- lapply(setNames(nm = methods), \(method) \() hbreg(y ~ ., data, method = method))
  peers <- list(
    ltsReg = function() ltsReg(y ~ ., data, mcd = FALSE), lmrob = function() lmrob(y ~ ., data)
  )
  seconds <- as.list(time_calls(
    c(
      ours, lm = function() lm(y ~ ., data), robust_cov = function() robust_cov(x),
      working(c(peers, covMcd = function() covMcd(x)))
    ),
    rounds = 1L, round_seconds = 0.05
  ))
  times <- unlist(seconds[methods])
  gain <- function(peer, own) figure(c(seconds[[peer]], NA)[1L] / own, 2L)
  data.frame(
    `lm, ms` = figure(1000 * seconds$lm, 2L), t(figure(times / seconds$lm, 2L)),
    ltsReg = gain("ltsReg", max(times)), lmrob = gain("lmrob", max(times)),
    covMcd = gain("covMcd", seconds$robust_cov), check.names = FALSE
  )
}
# nolint end

print_setting()
print_table(
  "Each method's time over lm's, then each peer's time over ours",
  cbind(input = names(inputs), do.call(rbind, lapply(inputs, time_input)))
)
