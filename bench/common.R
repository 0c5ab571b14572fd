# Helpers that the benchmarks share.

suppressPackageStartupMessages({
  library(trimreg)
  library(robustbase)
})

has_flag <- function(flag) flag %in% commandArgs(trailingOnly = TRUE)

# Normal predictors and errors, with every coefficient 1; p counts the intercept. The first rows are
# then moved: "vertical" by 10 standard deviations, "leverage" into a cluster far out in x.
simulate_data <- function(n, p, kind = "clean", share = 0) {
  x <- matrix(rnorm(n * (p - 1)), n)
  y <- 1 + rowSums(x) + rnorm(n)
  bad <- seq_len(if (kind == "clean") 0 else floor(share * n))
  if (kind == "vertical") {
    y[bad] <- y[bad] + 10
  } else if (kind == "leverage") {
    x[bad, 1] <- rnorm(length(bad), 10)
    y[bad] <- rnorm(length(bad), -20, 3)
  }
  data <- data.frame(x, y)[sample.int(n), , drop = FALSE]
  row.names(data) <- NULL
  data
}

lts_objective <- function(coefficients, x, y, h) {
  sum(sort(drop(y - x %*% coefficients)^2, partial = h)[seq_len(h)])
}

# Seconds for one call of each function: the median of rounds in which they take turns, so that
# noise on the machine falls on all alike. Quick calls are repeated within a round.
time_calls <- function(calls, rounds = 5L, round_seconds = 0.1) {
  time_repeats <- function(call, repeats) {
    start <- Sys.time()
    for (i in seq_len(repeats)) call()
    as.numeric(Sys.time() - start, units = "secs") / repeats
  }
  first <- vapply(calls, time_repeats, 0, repeats = 1L)
  # A first call may load code, which must not set the number of repeats.
  first[first < 0.5] <- vapply(calls[first < 0.5], time_repeats, 0, repeats = 1L)
  slow <- first > 20
  times <- replicate(rounds, vapply(seq_along(calls), function(k) {
    if (slow[k]) first[k] else time_repeats(calls[[k]], ceiling(round_seconds / first[k]))
  }, 0))
  setNames(apply(matrix(times, length(calls)), 1L, median), names(calls))
}

# A peer that fails on an input gets no time.
working <- function(calls) {
  quiet <- lapply(calls, function(call) function() suppressWarnings(call()))
  Filter(function(call) !inherits(try(call(), silent = TRUE), "try-error"), quiet)
}

# The rise in peak resident memory during one fit, in megabytes, in a new process. Linux only.
peak_memory <- function(fitter, n, p, ...) {
  callr::r(function(fitter, n, p, ...) {
    library(trimreg)
    megabytes <- function(field) {
      as.numeric(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE))) / 1024
    }
    data <- list2DF(replicate(p - 1, rnorm(n), simplify = FALSE))
    names(data) <- paste0("x", seq_along(data))
    data$y <- data$x1 + rnorm(n)
    gc()
    cat("5", file = "/proc/self/clear_refs") # resets the peak
    before <- megabytes("^VmRSS")
    match.fun(fitter)(y ~ ., data, ...)
    megabytes("^VmHWM") - before
  }, list(fitter, n, p, ...))
}

geometric_mean <- function(x) exp(mean(log(x)))

figure <- function(x, digits = 3L) {
  ifelse(is.na(x), "", prettyNum(signif(x, digits), big.mark = ",", scientific = FALSE))
}

print_table <- function(title, table) {
  line <- function(cells) cat("|", paste(cells, collapse = " | "), "|\n")
  cat("\n", title, "\n\n", sep = "")
  line(names(table))
  line(rep("---", ncol(table)))
  for (i in seq_len(nrow(table))) line(unlist(table[i, ]))
}

print_setting <- function() {
  cat(
    R.version.string, "; robustbase ", format(packageVersion("robustbase")), "; trimreg on ",
    trim_control()$threads, " threads with ",
    getOption("trimreg.kernel_width", max(trimreg:::cpp_kernel_widths())), " doubles a vector\n",
    sep = ""
  )
}
