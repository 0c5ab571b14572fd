#' Several lines or planes, one after another
#'
#' Calls [fit_hyperplane()], removes the points in its slab, and repeats. Each
#' slab has its method's guarantee among the points that were left. Together they
#' need not be the best set of `n` slabs.
#'
#' @inheritParams fit_hyperplane
#' @param n Whole number: how many slabs to find. There are fewer if the points
#'   run out.
#' @param ... `method`, `eps`, `distance`, `closed` and `control`, as for
#'   [fit_hyperplane()]. The time limit is for the whole call.
#' @return A list of class `"trimreg_hyperplanes"`, with the same
#'   [methods][hyperplane-methods] as a single fit. It holds:
#'   \describe{
#'     \item{`labels`}{for each point, the number of the first slab that holds
#'       it, or 0.}
#'     \item{`fits`}{the fits, in order. Each is a fit to the points that were
#'       left, whose positions are in its `rows`.}
#'     \item{`count`, `upper_bound`, `optimal`, `width`}{those of the fits, as
#'       vectors.}
#'     \item{`points`}{the coordinates, as a matrix.}
#'   }
#' @inherit fit_hyperplane references
#' @examples
#' # The sides of a triangle
#' set.seed(1)
#' along <- runif(100)
#' sides <- rbind(cbind(along, 0), cbind(0, along[1:80]), cbind(along, 1 - along)[1:60, ])
#' points <- rbind(sides + rnorm(480, sd = 0.004), matrix(runif(100), 50))
#' colnames(points) <- c("x", "y")
#' fits <- fit_hyperplanes(points, width = 0.025, n = 3, distance = "orthogonal")
#' fits
#' table(fits$labels)
#' plot(fits)
#' @export
fit_hyperplanes <- function(points, width, n, ...) {
  request <- slab_request(width, ...)
  if (missing(n)) {
    fail("`n` is missing: give the number of slabs to find.")
  }
  n <- check_whole(n, "n", 1L)
  points <- points_to_fit(points)
  call <- match.call()
  deadline <- proc.time()[["elapsed"]] + request$control$time_limit

  labels <- stats::setNames(integer(nrow(points)), rownames(points))
  rows <- seq_along(labels)
  fits <- list()
  while (length(fits) < n && length(rows) > 0L) {
    request$control$time_limit <- max(deadline - proc.time()[["elapsed"]], 0)
    fit <- fit_slab(points[rows, , drop = FALSE], request, call)
    fit$rows <- rows
    fits[[length(fits) + 1L]] <- fit
    labels[rows[!fit$outlier]] <- length(fits)
    rows <- rows[fit$outlier]
  }
  parts <- c("count", "upper_bound", "optimal", "finished", "width")
  result <- lapply(stats::setNames(nm = parts), function(part) unlist(lapply(fits, `[[`, part)))
  if (!all(result$finished)) {
    warning(
      "`time_limit` ended the search for slab ", enumerate(which(!result$finished)),
      ". `upper_bound` says how far each may be from the best.",
      call. = FALSE
    )
  }
  structure(
    c(list(labels = labels, fits = fits), result, list(points = points, call = call)),
    class = "trimreg_hyperplanes"
  )
}
