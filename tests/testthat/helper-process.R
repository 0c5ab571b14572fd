# Runs `work()` in a new R process, interrupts it there, and reports what happened. `work` must
# take minutes if left alone.
interrupt_in_process <- function(work) {
  testthat::skip_on_cran()
  testthat::skip_on_os("windows")
  testthat::skip_if_not_installed("callr")
  environment(work) <- globalenv()
  process <- callr::r_bg(function(work) {
    library(trimreg)
    threads <- function() length(list.files("/proc/self/task"))
    before <- threads()
    cat("started\n")
    list(
      outcome = tryCatch(work(), interrupt = function(condition) "interrupted"),
      threads_left = threads() - before,
      objective = lts(stack.loss ~ ., stackloss)$objective
    )
  }, list(work))
  on.exit(process$kill())
  process$poll_io(30000)
  Sys.sleep(1)
  process$interrupt()
  process$wait(20000)
  process$get_result()
}

expect_interruptible <- function(work) {
  testthat::expect_equal(
    interrupt_in_process(work),
    list(outcome = "interrupted", threads_left = 0, objective = 2.932391246)
  )
}

# The parts of a fit that do not record how it was called.
fit_values <- function(fit) unclass(fit)[setdiff(names(fit), c("call", "terms", "model"))]
