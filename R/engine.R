# What sets up the C++ engine as `control` asks. Alone, it serves one quick pass over the rows.
engine_settings <- function(control) {
  list(
    threads = control$threads,
    time_limit = control$time_limit,
    kernel_width = kernel_width(),
    show_progress = NULL
  )
}

# Calls `work(settings)`, with a progress bar and plain words for a lack of memory.
with_engine <- function(control, work) {
  settings <- engine_settings(control)
  if (control$progress) {
    bar <- progress_bar()
    on.exit(bar$close())
    settings$show_progress <- bar$show
  }
  withCallingHandlers(
    work(settings),
    `std::bad_alloc` = fail_memory, `std::system_error` = fail_threads
  )
}

warn_if_cut_short <- function(core, control) {
  if (core$cut_short) {
    warning(
      "`time_limit` ended the search before all ", control$starts, " starts were tried.",
      call. = FALSE
    )
  }
}

fail_memory <- function(error) fail("There is not enough memory for this fit.")

fail_threads <- function(error) {
  fail("Could not start a thread (", conditionMessage(error), "). Free memory, or lower `threads`.")
}

# 0 asks for the widest.
kernel_width <- function() {
  width <- getOption("trimreg.kernel_width")
  if (is.null(width)) {
    return(0L)
  }
  if (!is_number(width) || !width %in% cpp_kernel_widths()) {
    expected <- paste("one of", toString(cpp_kernel_widths()), "on this processor")
    bad_argument("options(trimreg.kernel_width)", expected, width)
  }
  width
}

# A bar that costs nothing, and does not load cli, unless the work is slow.
progress_bar <- function() {
  first_call <- NULL
  id <- NULL
  show <- function(stage, fraction) {
    now <- proc.time()[["elapsed"]]
    first_call <<- c(first_call, now)[1L]
    if (now - first_call < getOption("cli.progress_show_after", 2)) {
      return()
    }
    first <- is.null(id)
    if (first) {
      id <<- cli::cli_progress_bar(
        total = 1000L, format = "{cli::pb_bar} {cli::pb_percent} {cli::pb_status}",
        current = FALSE, auto_terminate = FALSE, .auto_close = FALSE
      )
    }
    cli::cli_progress_update(set = floor(1000 * fraction), status = stage, id = id, force = first)
  }
  list(show = show, close = function() if (!is.null(id)) cli::cli_progress_done(id))
}
