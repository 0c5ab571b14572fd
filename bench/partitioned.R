# lts_partitioned() on two workers: its time against lts() on 1e7 rows, or with --large its memory
# on 1e8, which needs Linux. --minima compares objectives where they have many local minima.

source("bench/common.R")

partition_rows <- 250000

# p = 10, with 10% of the rows in a cluster far out in x. The predictors are uniform, as 1e8 rows
# are generated again in every round and normal ones take several times as long.
generate <- function(k) {
  set.seed(k)
  data <- lapply(setNames(nm = paste0("x", 1:9)), function(name) runif(partition_rows, -2, 2))
  data$y <- Reduce(`+`, data, rnorm(partition_rows, 1))
  bad <- seq_len(partition_rows / 10)
  data$x1[bad] <- rnorm(length(bad), 10)
  data$y[bad] <- rnorm(length(bad), -20, 3)
  list2DF(data)
}

peak_megabytes <- function() {
  line <- grep("^VmHWM", readLines("/proc/self/status"), value = TRUE)
  as.numeric(gsub("[^0-9]", "", line)) * 1024 / 1e6
}

describe_rounds <- function(fit) {
  rounds <- fit$rounds
  stages <- split(rounds$bytes / 1e6, factor(rounds$stage, unique(rounds$stage)))
  print_table(paste(nrow(rounds), "rounds"), data.frame(
    stage = names(stages), rounds = lengths(stages),
    `MB in each` = vapply(stages, function(size) toString(figure(size, 2L)), ""),
    check.names = FALSE
  ))
}

against_lts <- function(cluster) {
  partitions <- seq_len(1e7 / partition_rows)
  # The workers generate their rows beforehand, so that reading is not timed.
  parallel::clusterApply(cluster, partitions, function(k) {
    assign(paste0("partition", k), generate(k), globalenv())
    NULL
  })
  read <- function(k) get(paste0("partition", k))
  environment(read) <- globalenv()
  data <- list2DF(do.call(Map, c(c, lapply(partitions, generate))))
  fits <- list()
  seconds <- time_calls(rounds = 3L, list(
    lts = function() fits$lts <<- lts(y ~ ., data),
    partitioned = function() fits$partitioned <<- lts_partitioned(y ~ ., partitions, read, cluster)
  ))
  errors <- abs(coef(fits$partitioned) - coef(fits$lts)) / sqrt(diag(vcov(fits$lts)))
  print_table("1e7 rows", data.frame(
    `lts, s` = figure(seconds[["lts"]]), `partitioned, s` = figure(seconds[["partitioned"]]),
    ratio = figure(seconds[["partitioned"]] / seconds[["lts"]], 2L),
    `objective, relative gap` = signif(fits$partitioned$objective / fits$lts$objective - 1, 2L),
    `coefficients, standard errors` = signif(max(errors), 2L), check.names = FALSE
  ))
  describe_rounds(fits$partitioned)
}

large <- function(cluster) {
  partitions <- seq_len(1e8 / partition_rows)
  seconds <- system.time(
    fit <- lts_partitioned(y ~ ., partitions, generate, cluster, reread = TRUE)
  )[["elapsed"]]
  workers <- unlist(parallel::clusterCall(cluster, peak_megabytes))
  print_table("1e8 rows, generated again in each round", data.frame(
    seconds = figure(seconds), `caller's peak, MB` = figure(peak_megabytes()),
    `workers' peaks, MB` = toString(figure(workers)),
    `largest error, standard errors` = figure(max(abs(coef(fit) - 1) / sqrt(diag(vcov(fit)))), 2L),
    check.names = FALSE
  ))
  describe_rounds(fit)
}

rugged_data <- function(kind, n = 2e5) {
  linear <- function(p, errors) {
    x <- matrix(rnorm(n * (p - 1)), n)
    data.frame(x, y = 1 + rowSums(x) + errors)
  }
  switch(kind,
    normal = linear(5, rnorm(n)),
    rounded = round(2 * linear(4, rnorm(n))),
    `two peaks` = linear(4, rnorm(n, sample(c(-1.5, 1.5), n, TRUE))),
    uniform = linear(6, runif(n, -2, 2)),
    diamonds = {
      stones <- ggplot2::diamonds
      data.frame(y = log(stones$price), carat = log(stones$carat), stones[c(2:6, 8:10)])
    }
  )
}

minima <- function(kind, seeds = 101:120) {
  runs <- vapply(seeds, FUN.VALUE = c(gap = 0, rounds = 0), function(seed) {
    set.seed(seed)
    data <- rugged_data(kind)
    pieces <- split(data, cut(seq_len(nrow(data)), 4L))
    fit <- lts_partitioned(y ~ ., pieces, identity, reread = FALSE)
    c(fit$objective / lts(y ~ ., data)$objective - 1, nrow(fit$rounds))
  })
  gaps <- runs["gap", ]
  data.frame(
    data = kind, lower = sum(gaps < -1e-4), `within 1e-4` = sum(abs(gaps) <= 1e-4),
    higher = sum(gaps > 1e-4), `worst gap` = sprintf("%.0e", max(gaps)),
    `most rounds` = max(runs["rounds", ]), check.names = FALSE
  )
}

print_setting()
if (has_flag("--minima")) {
  kinds <- c("normal", "rounded", "two peaks", "uniform", "diamonds")
  print_table("Objectives against lts()", do.call(rbind, lapply(kinds, minima)))
  quit()
}
set.seed(1)
cluster <- parallel::makePSOCKcluster(2L, master = "localhost")
parallel::clusterExport(cluster, c("generate", "partition_rows"))
if (has_flag("--large")) large(cluster) else against_lts(cluster)
parallel::stopCluster(cluster)
