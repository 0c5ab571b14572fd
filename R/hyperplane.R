#' The line or plane that holds the most points
#'
#' Finds the slab of a given width that holds the most points, and proves it.
#' This is the problem that RANSAC and the Hough transform attack without a
#' guarantee. With coefficients `a`, a point `x` in `d` dimensions is in the slab
#' if `0 <= sum(a[1:d] * x) + a[d + 1] < width`.
#'
#' @section Methods:
#' Let *best* be the most points that any slab of the given width holds.
#'
#' | `method` | the slab holds | its width |
#' |---|---|---|
#' | `"exact"` | *best* | `width` |
#' | `"count"` | at least `(1 - eps)` *best* | `width` |
#' | `"width"` | at least *best* | at most `width + 5 * eps` |
#'
#' The guarantees are certain, not merely likely. All three come from branch and
#' bound over the slopes of every axis (`algorithm = "branch"` in
#' [trim_control()]). The two approximations stop at boxes whose size does not
#' depend on the number of points, so their time is linear in it.
#'
#' `"width"` can also use the hierarchical halfspace counts of Aiger et al.
#' (`algorithm = "range_count"`), whose table has a size of order
#' `(extent / eps)^d`. `"auto"` lets the search run for about half the time that
#' the table would take, and only then builds it.
#'
#' The first slab is the best of `starts` planes through random points. They are
#' drawn with `seed`, or with a fixed seed if that is `NULL`, so a fit always
#' repeats and never uses R's random stream. If `time_limit` ends the search, a
#' warning says so, and `upper_bound` still holds.
#'
#' @section Rounding:
#' Whole-numbered points are decided in integer arithmetic, if their range is at
#' most 2^32 in 2 or 3 dimensions (about 7e6 in 4, and 4e4 in 5). A thickness
#' that matches `width` to 15 digits counts as equal to it, so `0.1` and
#' `sqrt(2)` mean what they say.
#'
#' For other points the result is exact up to a tolerance on the width of
#' `1e-14 * (d + 2)` times `width + sum(abs(a[1:d] * x))`, at the points `x` on
#' the faces. A thickness that equals `width` but for the rounding of the data
#' is a tie, which only a closed slab holds.
#'
#' Counting with `coef(fit)` and `fit$width` gives `fit$count`. Where points lie
#' on both faces and rounding could push one out, as with `width = 0` and a slope
#' of 1/7, `fit$width` is larger than `width` by just that rounding.
#'
#' @section Limits:
#' Points have 2 to 12 dimensions. The time of a proof grows steeply with them,
#' and is longest where no slab stands out from the rest.
#'
#' Points that lie over 2^33 median distances from the rest, and also over 2^36
#' widths, are searched apart from them, so that codes such as 1e300 do no harm.
#' The guarantees and the bound then leave out slabs that hold points of both
#' sets.
#'
#' `"range_count"` builds its table one slope at a time. It refuses one that
#' could take more than 2 GB of memory in a thread, or has more than 1e11 counts.
#'
#' @param points A numeric matrix or a data frame of numeric columns, with a row
#'   for each point. A logical matrix or array is a binary image: its points are
#'   the indices of the `TRUE` cells, in the order of [which()].
#' @param width Number: the width of the slab, in the units of the points. It
#'   may be 0 only if `closed`.
#' @param method String: `"exact"`, `"count"` or `"width"`; see below.
#' @param eps Positive number. For `"count"` it is a share below 1, by default
#'   0.01. For `"width"` it is a length, by default `width / 10`. `"exact"` does
#'   not use it.
#' @param distance String: how the width is measured. With `"axis"` it is along
#'   the axis nearest the normal, so the largest of `abs(a[1:d])` is 1, and
#'   `width = 1` gives the naive lines and planes of digital geometry. With
#'   `"orthogonal"` it is across the slab, so `a[1:d]` has length 1.
#' @param closed `TRUE` or `FALSE`: whether the upper face is in the slab too.
#' @param control A list from [trim_control()].
#' @return A list of class `"trimreg_hyperplane"`. Read it with
#'   [coef()][hyperplane-methods], `residuals()`, `predict()`, `summary()`,
#'   [plot()][plot.trimreg_hyperplane] and [is_outlier()]. It also holds:
#'   \describe{
#'     \item{`width`}{the width of the slab.}
#'     \item{`count`}{the number of points in it.}
#'     \item{`upper_bound`}{a proved bound on *best*, never below `count`.}
#'     \item{`optimal`}{`TRUE` only if the slab has the width asked for and
#'       `count` meets that bound.}
#'     \item{`finished`}{`FALSE` if `time_limit` ended the search.}
#'     \item{`points`}{the coordinates, as a matrix.}
#'   }
#' @references
#' Aiger, D., Kenmochi, Y., Talbot, H. and Buzer, L. Efficient robust digital
#' hyperplane fitting with bounded error.
#' @seealso [fit_hyperplanes()] for several, and
#'   `vignette("hyperplanes", "trimreg")`.
#' @examples
#' # A digital line among 150 stray pixels
#' set.seed(1)
#' image <- matrix(FALSE, 60, 40)
#' image[cbind(1:60, floor(0.4 * (1:60)) + 8)] <- TRUE
#' image[sample(length(image), 150)] <- TRUE
#' fit <- fit_hyperplane(image, width = 1)
#' fit
#' plot(fit)
#'
#' # A wall in a noisy scan
#' wall <- data.frame(x = rnorm(300, 2, 0.004), y = runif(300, 0, 4), z = runif(300, 0, 3))
#' clutter <- data.frame(x = runif(700, 0, 4), y = runif(700, 0, 4), z = runif(700, 0, 3))
#' summary(fit_hyperplane(rbind(wall, clutter), width = 0.02, distance = "orthogonal"))
#' @export
fit_hyperplane <- function(points, width, method = c("exact", "count", "width"), eps,
                           distance = c("axis", "orthogonal"), closed = FALSE,
                           control = trim_control()) {
  request <- slab_request(width, method, eps, distance, closed, control)
  fit <- fit_slab(points_to_fit(points), request, match.call())
  if (!fit$finished) {
    warning(
      "`time_limit` ended the search. The slab holds ", fit$count,
      " points, and the best holds at most ", fit$upper_bound, ".",
      call. = FALSE
    )
  }
  fit
}

# The checked arguments. The defaults serve the `...` of fit_hyperplanes().
slab_request <- function(width, method = "exact", eps, distance = "axis", closed = FALSE,
                         control = trim_control(), ...) {
  check_no_dots(...)
  if (missing(width)) {
    fail("`width` is missing: give the width of the slab, in the units of the points.")
  }
  request <- list(
    width = check_number(width, "width", 0, 1e300),
    method = check_choice(method, "method", c("exact", "count", "width")),
    distance = check_choice(distance, "distance", c("axis", "orthogonal")),
    closed = check_flag(closed, "closed"),
    control = check_control(control)
  )
  if (request$width == 0 && !closed) {
    fail("An open slab of `width` 0 is empty. Use `closed = TRUE` for points exactly on a plane.")
  }
  request$eps <- slab_eps(if (!missing(eps)) eps, request$method, request$width)
  algorithms <- c("auto", "branch", if (request$method == "width") "range_count")
  if (!control$algorithm %in% algorithms) {
    expected <- paste0(
      "one of ", toString(dQuote(algorithms, FALSE)), " for a hyperplane with `method = \"",
      request$method, "\"`"
    )
    bad_argument("algorithm", expected, control$algorithm)
  }
  request
}

slab_eps <- function(eps, method, width) {
  if (is.null(eps)) {
    if (method == "width" && width == 0) {
      fail("`eps` must be given for `method = \"width\"` when `width` is 0.")
    }
    return(switch(method, exact = 0, count = 0.01, width = width / 10))
  }
  eps <- check_number(eps, "eps", 0, 1e300)
  if (method == "count" && (eps == 0 || eps >= 1)) {
    bad_argument("eps", "above 0 and below 1 for `method = \"count\"`", eps)
  }
  if (method == "width" && eps == 0) {
    bad_argument("eps", "above 0 for `method = \"width\"`", eps)
  }
  if (method == "exact") 0 else eps
}

fit_slab <- function(points, request, call) {
  control <- request$control
  plan <- c(request[c("width", "distance", "closed")], list(
    widest = request$width + if (request$method == "width") 5 * request$eps else 0,
    count_share = if (request$method == "count") request$eps else 0,
    algorithm = control$algorithm, starts = control$starts, seed = c(control$seed, 0L)[1L]
  ))
  core <- with_engine(control, function(settings) {
    cpp_fit_consensus(points, plan, check_table_size, settings)
  })

  # The count is R's own, so that the user's agrees with it.
  for (slab in core$slabs) {
    names(slab$coefficients) <- c(colnames(points), "(Intercept)")
    slab$closed <- request$closed
    outlier <- !in_slab(slab, points)
    if (anyNA(outlier)) outlier[is.na(outlier)] <- TRUE # a height that overflowed
    count <- length(outlier) - sum(outlier)
    if (count >= core$count) break
  }
  upper_bound <- max(as.integer(core$upper_bound), count)
  widened <- plan$widest > request$width && slab$width > request$width
  structure(class = "trimreg_hyperplane", c(slab, list(
    count = count, upper_bound = upper_bound, optimal = count == upper_bound && !widened,
    finished = core$finished, outlier = outlier, points = points, asked_width = request$width,
    method = request$method, eps = request$eps, distance = request$distance,
    algorithm = core$algorithm, regions = core$regions, call = call
  )))
}

check_table_size <- function(counts, bytes) {
  if (!isTRUE(counts <= 1e11 && bytes <= 2e9)) {
    fail(
      "`algorithm = \"range_count\"` would need a table of ", format(counts, digits = 2L),
      " counts, with up to ", format(bytes / 1e9, digits = 2L), " GB of it in memory at once. ",
      "The limits are 1e+11 counts and 2 GB. Raise `eps`, or use `algorithm = \"auto\"`."
    )
  }
}

# How far each point is above the lower face.
slab_heights <- function(slab, points) {
  d <- ncol(points)
  heights <- as.vector(points %*% slab$coefficients[seq_len(d)]) + slab$coefficients[[d + 1L]]
  names(heights) <- rownames(points)
  heights
}

in_slab <- function(slab, points) {
  heights <- slab_heights(slab, points)
  heights >= 0 & if (slab$closed) heights <= slab$width else heights < slab$width
}
