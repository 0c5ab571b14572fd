# The work that tools/sanitize.sh watches. Small problems reach the odd corners, and large ones the
# threads, which small ones never start.

library(trimreg)
for (file in c("helper-awkward.R", "helper-data.R")) source(file.path("tests/testthat", file))

if (commandArgs(trailingOnly = TRUE) == "address") {
  widths <- trimreg:::cpp_kernel_widths()
  for (seed in 1:1500) {
    options(trimreg.kernel_width = widths[seed %% length(widths) + 1L])
    try(suppressWarnings(summary(eval(awkward_call(seed)))), silent = TRUE)
  }
  options(trimreg.kernel_width = NULL)
  for (seed in 1:100) {
    set.seed(seed)
    data <- awkward_data()
    pieces <- split(data, sample(3, nrow(data), TRUE))
    try(suppressWarnings(lts_partitioned(awkward_formula(data), pieces, identity)), silent = TRUE)
  }
}

set.seed(1)
control <- trim_control(starts = 64, threads = 3, time_limit = 3)
large <- planted_data(30001, 4, 0.2, "leverage")
large$group <- factor(sample(4, nrow(large), TRUE, c(100, 100, 10, 0.1)))
large$y[1:3] <- 1e300
counts <- sample(3, nrow(large), TRUE)

for (fitter in c(lts, lta, lms)) {
  summary(fitter(y ~ ., large, control = control))
  fitter(y ~ x1, large, weights = counts, weight_type = "case", control = control)
  fitter(y ~ 1, planted_data(140000, 2), control = control)
  for (size in list(c(2000, 2), c(300, 3), c(24, 6))) {
    small <- planted_data(size[1L], size[2L], 0.2)
    suppressWarnings(fitter(y ~ ., small, method = "exact", control = control))
  }
}
line <- planted_data(600, 2, 0.2)
for (route in list(c("exact", "sweep"), c("approx", "slabs"))) {
  routed <- trim_control(algorithm = route[2L], threads = 3)
  lts(y ~ x1, line, method = route[1L], eps = 0.1, control = routed)
}
for (method in c("hbreg", "simple", "clts")) {
  pena_distance(hbreg(y ~ ., large, weights = counts, method = method, control = control))
}
partitions <- split(large, rep_len(1:3, nrow(large)))
fit <- lts_partitioned(y ~ ., partitions, identity, sample_size = 2000, control = control)
fit <- lts_partitioned(
  round(y) ~ round(x1), partitions, identity,
  weights = 1 + (x2 > 0), weight_type = "case", sample_size = 2000, control = control
)
scatter <- robust_cov(planted_data(60000, 6, 0.2), control = control)

cloud <- matrix(runif(60000, 0, 100), ncol = 3L)
cloud[1:6000, 3L] <- cloud[1:6000, 1L] / 3 + runif(6000)
for (points in list(cloud, round(cloud), cloud[, c(1L, 3L)])) {
  for (method in c("exact", "count", "width")) {
    suppressWarnings(fit_hyperplane(points, 1, method, control = control))
  }
}

# An error on R's thread, as from Ctrl-C, while the workers are busy.
endless <- trim_control(starts = 2e9, threads = 3, time_limit = Inf)
setTimeLimit(elapsed = 2)
stopifnot(inherits(try(lts(y ~ ., large, control = endless), silent = TRUE), "try-error"))
