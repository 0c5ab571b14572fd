# Runs in a process of its own, whose address space it narrows to a little more than is in use.
fit_in_tight_memory <- function(margins) {
  library(trimreg)
  status <- function(field) {
    as.double(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE)))
  }
  # Started now, as a process cannot be forked once memory is short.
  limiter <- pipe(paste("xargs -I{} prlimit --as={}: --pid", Sys.getpid()), "w")
  on.exit(close(limiter))
  limit_to <- function(bytes) {
    writeLines(bytes, limiter)
    flush(limiter)
    while (!any(grepl(paste("address space +", bytes), readLines("/proc/self/limits")))) {
      Sys.sleep(0.002)
    }
  }
  setTimeLimit(elapsed = 120)
  set.seed(1)
  x <- cbind(1, matrix(rnorm(6e5), ncol = 3))
  y <- rnorm(2e5)
  control <- trim_control(starts = 16, seed = 1, threads = 3)
  jobs <- list(
    function() trim_fit(x, y, control = control), function() robust_cov(x[, -1], control = control)
  )
  expected <- lapply(jobs, function(job) job()[[1]])
  threads <- status("^Threads")
  outcomes <- character()
  for (margin in margins) {
    for (k in seq_along(jobs)) {
      limit_to(sprintf("%.0f", 1024 * status("^VmSize") + margin))
      result <- tryCatch(jobs[[k]]()[[1]], error = conditionMessage)
      limit_to("unlimited")
      outcomes <- c(outcomes, if (identical(result, expected[[k]])) "fit" else toString(result))
    }
  }
  list(outcomes = outcomes, threads_left = status("^Threads") - threads)
}

test_that("running out of memory is an error that ends the threads and leaves R working", {
  skip_on_cran()
  skip_if_not_installed("callr")
  skip_if(!nzchar(Sys.which("prlimit")), "needs Linux's prlimit")
  # So that freed memory goes back to the system, and workers need fresh memory too.
  tuning <- c(GLIBC_TUNABLES = "glibc.malloc.mmap_threshold=16384:glibc.malloc.arena_max=1")
  result <- callr::r(
    fit_in_tight_memory, list(c(1:24, 500) * 1e6), env = c(callr::rcmd_safe_env(), tuning)
  )
  expect_match(result$outcomes, "^fit$|not enough memory|cannot allocate|Could not start a thread")
  expect_match(result$outcomes, "not enough memory", all = FALSE)
  expect_identical(tail(result$outcomes, 2), c("fit", "fit"))
  expect_identical(result$threads_left, 0)
})
