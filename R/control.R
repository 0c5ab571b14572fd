#' Control the search
#'
#' Settings that change how hard a fit is searched for, not what it means.
#'
#' @param starts Whole number: how many random starts to try.
#' @param steps Whole number: how many concentration steps each start takes
#'   before the worst are dropped. The best always go on until they converge.
#'   `0` gives plain elemental resampling, for comparison: the best of `starts`
#'   fits through random rows, with no concentration and no fixed starts.
#' @param algorithm String: the algorithm behind `method`. `"auto"` picks. For
#'   the exact and approximate methods of [lts()], [lta()] and [lms()]:
#'   * `"branch"` searches boxes of coefficients, and suits many rows.
#'   * `"subsets"` searches subsets of rows, and suits up to about 40 rows with
#'     many coefficients. It takes at most 2000 distinct rows.
#'   * `"sweep"`, for `method = "exact"`, is the topological sweep of Mount et
#'     al. Its time does not depend on luck: it grows as \eqn{n^2} for a line
#'     with an intercept, by LTS or LMS, and as \eqn{n^{p+1}}{n^(p+1)} for LTS
#'     with \eqn{p} coefficients. `"auto"` turns to it for a line when boxes
#'     are slow.
#'   * `"slabs"`, for `method = "approx"`, is their randomised approximation to
#'     LTS or LTA. It needs an intercept, no precision weights and an `eps` of
#'     at least 0.001. For a line its time is nearly linear in \eqn{n}. Its
#'     bound is not proved, so the fit has it as `probable_bound`, and
#'     `lower_bound` is `NA`.
#'
#'   `"sweep"` and `"slabs"` refuse a model that they do not cover, and work that
#'   is estimated at over three times `time_limit`.
#'
#'   [fit_hyperplane()] takes `"branch"`, and `"range_count"` for its method
#'   `"width"`.
#' @param seed Whole number, or `NULL` to draw one from R's random stream, so
#'   that [set.seed()] repeats the fit. A number leaves that stream alone, and so
#'   does [fit_hyperplane()], for which `NULL` is a fixed seed.
#' @param threads Whole number: the most threads to use. Results do not depend
#'   on it.
#' @param time_limit Number of seconds, or `Inf`. After it, a proof stops, and
#'   the fast search begins no further batch of 512 starts. The best fit so far
#'   comes back, with a warning.
#' @param progress `TRUE` or `FALSE`: whether to show a progress bar once a fit
#'   has run for two seconds.
#' @param failure Number from 1e-300 to 0.5: the largest chance that
#'   `algorithm = "slabs"` misses its `1 + eps` promise.
#' @references Mount, D. M., Netanyahu, N. S., Piatko, C. D., Silverman, R. and
#'   Wu, A. Y. (2007) On the least trimmed squares estimator. Preprint.
#' @return A list of class `"trim_control"`, for the `control` argument.
#' @examples
#' lts(stack.loss ~ ., stackloss, control = trim_control(starts = 2000, seed = 1))
#' lts(dist ~ speed, cars, method = "exact", control = trim_control(algorithm = "sweep"))
#' lta(dist ~ speed, cars, method = "approx", control = trim_control(algorithm = "slabs"))
#' @export
trim_control <- function(starts = 500, steps = 2, algorithm = "auto", seed = NULL,
                         threads = getOption("trimreg.threads", 2L), time_limit = 60,
                         progress = interactive(), failure = 1e-6) {
  # Checking the defaults would take a twentieth of a small fit's time.
  if (nargs() == 0L && identical(threads, default_control$threads)) {
    default_control$progress <- progress
    return(default_control)
  }
  control <- list(
    starts = check_whole(starts, "starts", 1L),
    steps = check_whole(steps, "steps", 0L, 1000L),
    algorithm = check_choice(algorithm, "algorithm", algorithms),
    seed = if (!is.null(seed)) check_whole(seed, "seed", -.Machine$integer.max),
    threads = check_whole(threads, "threads", 1L, 1024L),
    time_limit = check_number(time_limit, "time_limit", 0, Inf),
    progress = check_flag(progress, "progress"),
    failure = check_number(failure, "failure", 1e-300, 0.5)
  )
  class(control) <- "trim_control"
  control
}

algorithms <- c("auto", "branch", "subsets", "sweep", "slabs", "range_count")

default_control <- trim_control(threads = 2L)

check_control <- function(control) {
  if (!inherits(control, "trim_control")) {
    bad_argument("control", "made by trim_control()", control)
  }
  control
}

draw_seed <- function(control) {
  if (is.null(control$seed)) as.integer(stats::runif(1L, 0, 2^31 - 1)) else control$seed
}
