# The algorithms of Mount et al.: how their time and memory grow.
# --slow adds the growth of the planar sweep, up to n = 20,000.

source("bench/common.R")

control <- function(algorithm) trim_control(algorithm = algorithm, time_limit = Inf)
outlying <- function(n, p) simulate_data(n, p, "vertical", 0.2)

# The least of a few runs, or one if it is slow.
seconds <- function(call) {
  once <- function() system.time(call(), gcFirst = FALSE)[["elapsed"]]
  first <- once()
  if (first > 0.3) first else min(first, replicate(2L, once()))
}

# A row for each call, with the slope of log time against log n.
growth_table <- function(title, sizes, p, calls) {
  sets <- lapply(sizes, outlying, p)
  times <- t(vapply(calls, function(call) {
    vapply(sets, function(data) seconds(function() call(data)), 0)
  }, sizes))
  exponents <- apply(times, 1L, function(time) coef(lm(log(time) ~ log(sizes)))[[2L]])
  table <- data.frame(names(calls), matrix(figure(times, 2L), length(calls)), figure(exponents))
  print_table(title, setNames(table, c("seconds", paste("n =", figure(sizes)), "exponent")))
}

exact <- function(fitter, algorithm) {
  function(data) fitter(y ~ ., data, method = "exact", control = control(algorithm))
}

slabs <- function(fitter, eps) {
  function(data) fitter(y ~ ., data, method = "approx", eps = eps, control = control("slabs"))
}

set.seed(1)
print_setting()
data <- outlying(1e4, 2)
times <- vapply(list(
  sweep = function() exact(lts, "sweep")(data), ltsReg = function() ltsReg(y ~ ., data),
  `ltsReg, mcd = FALSE` = function() ltsReg(y ~ ., data, mcd = FALSE)
), seconds, 0)
print_table("Against ltsReg at n = 10,000", data.frame(
  call = names(times), seconds = figure(times, 2L),
  `sweep's time over this` = figure(times[["sweep"]] / times, 2L), check.names = FALSE
))
growth_table("The sweep in 3 dimensions", c(25, 35, 50, 70), 3, list(
  `LTS, sweep` = exact(lts, "sweep")
))
growth_table("Slabs in the plane", c(1000, 1e4, 1e5), 2, list(
  `LTS, eps = 0.5` = slabs(lts, 0.5), `LTS, eps = 0.1` = slabs(lts, 0.1),
  `LTA, eps = 0.5` = slabs(lta, 0.5)
))
if (file.exists("/proc/self/clear_refs")) {
  sizes <- c(2500, 5000, 1e4, 2e4)
  megabytes <- vapply(sizes, function(n) {
    peak_memory("lts", n, 2, method = "exact", control = control("sweep"))
  }, 0)
  print_table("The sweep's memory", data.frame(n = figure(sizes), MB = figure(megabytes)))
}
if (has_flag("--slow")) {
  growth_table("The sweep in the plane", c(1000, 2000, 5000, 1e4, 2e4), 2, list(
    `LTS, sweep` = exact(lts, "sweep"), `LMS, sweep` = exact(lms, "sweep")
  ))
}
