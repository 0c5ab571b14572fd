#' Read a fitted hyperplane
#'
#' Methods for the results of [fit_hyperplane()] and [fit_hyperplanes()].
#'
#' @param object,x,fit A fit of class `"trimreg_hyperplane"` or
#'   `"trimreg_hyperplanes"`; for `print()`, also its summary.
#' @param newdata Points in any form that [fit_hyperplane()] takes, or `NULL` for
#'   the fitted ones. Named columns are matched by name. A row with an `NA` gets
#'   `NA`.
#' @param type String: `"inside"` or `"label"` for where each point belongs, or
#'   `"distance"` for its signed distance from the middle of a slab.
#' @param digits Whole number: the significant digits to show.
#' @param ... Nothing: any further argument is an error. `print()` ignores them.
#' @return
#' | | one slab | several |
#' |---|---|---|
#' | `coef()` | the normal, then the intercept | a row for each slab |
#' | `residuals()` | signed distances from its middle | from a point's own slab, or the nearest |
#' | `is_outlier()` | `TRUE` outside the slab | `TRUE` outside them all |
#' | `predict()` | `TRUE` inside the slab | the first slab that holds the point, or 0 |
#' | `predict(type = "distance")` | as `residuals()` | a column for each slab |
#'
#' Distances are measured as the fit's `distance` says, so the points in a slab
#' are within half its width. `summary()` adds their quantiles to what `print()`
#' shows.
#' @examples
#' fit <- fit_hyperplane(cars, width = 2)
#' coef(fit)
#' summary(fit)
#' range(residuals(fit)[!is_outlier(fit)])
#' predict(fit, data.frame(speed = c(10, 20), dist = 26))
#' @name hyperplane-methods
NULL

#' @rdname hyperplane-methods
#' @export
coef.trimreg_hyperplane <- function(object, ...) {
  check_no_dots(...)
  object$coefficients
}

#' @rdname hyperplane-methods
#' @export
coef.trimreg_hyperplanes <- function(object, ...) {
  check_no_dots(...)
  do.call(rbind, lapply(object$fits, coef))
}

#' @rdname hyperplane-methods
#' @export
residuals.trimreg_hyperplane <- function(object, ...) {
  check_no_dots(...)
  slab_distances(object, object$points)
}

#' @rdname hyperplane-methods
#' @export
residuals.trimreg_hyperplanes <- function(object, ...) {
  check_no_dots(...)
  distances <- stats::predict(object, type = "distance")
  nearest <- max.col(-abs(distances), ties.method = "first")
  slab <- ifelse(object$labels > 0L, object$labels, nearest)
  stats::setNames(distances[cbind(seq_along(slab), slab)], names(object$labels))
}

#' @rdname hyperplane-methods
#' @export
is_outlier.trimreg_hyperplane <- function(fit, ...) {
  check_no_dots(...)
  fit$outlier
}

#' @rdname hyperplane-methods
#' @export
is_outlier.trimreg_hyperplanes <- function(fit, ...) {
  check_no_dots(...)
  fit$labels == 0L
}

#' @rdname hyperplane-methods
#' @export
predict.trimreg_hyperplane <- function(object, newdata = NULL, type = c("inside", "distance"),
                                       ...) {
  check_no_dots(...)
  type <- check_choice(type, "type", c("inside", "distance"))
  points <- points_like(newdata, object$points)
  if (type == "inside") in_slab(object, points) else slab_distances(object, points)
}

#' @rdname hyperplane-methods
#' @export
predict.trimreg_hyperplanes <- function(object, newdata = NULL, type = c("label", "distance"),
                                        ...) {
  check_no_dots(...)
  type <- check_choice(type, "type", c("label", "distance"))
  points <- points_like(newdata, object$points)
  if (type == "distance") {
    return(do.call(cbind, lapply(object$fits, slab_distances, points)))
  }
  labels <- stats::setNames(integer(nrow(points)), rownames(points))
  for (k in rev(seq_along(object$fits))) {
    labels[which(in_slab(object$fits[[k]], points))] <- k
  }
  labels[!stats::complete.cases(points)] <- NA
  labels
}

slab_distances <- function(slab, points) slab_heights(slab, points) - slab$width / 2

#' @rdname hyperplane-methods
#' @export
summary.trimreg_hyperplane <- function(object, ...) {
  check_no_dots(...)
  structure(
    list(fit = object, residuals = inlier_quantiles(object)),
    class = "summary.trimreg_hyperplane"
  )
}

#' @rdname hyperplane-methods
#' @export
summary.trimreg_hyperplanes <- function(object, ...) {
  check_no_dots(...)
  quantiles <- do.call(rbind, lapply(object$fits, inlier_quantiles))
  rownames(quantiles) <- seq_along(object$fits)
  structure(list(fit = object, residuals = quantiles), class = "summary.trimreg_hyperplane")
}

inlier_quantiles <- function(fit) {
  quantiles <- stats::quantile(residuals(fit)[!fit$outlier], names = FALSE)
  stats::setNames(quantiles, c("Min", "1Q", "Median", "3Q", "Max"))
}

#' @rdname hyperplane-methods
#' @export
print.trimreg_hyperplane <- function(x, digits = max(3L, getOption("digits") - 3L), ...) {
  digits <- check_whole(digits, "digits", 1L, 22L)
  cat(slab_heading(x, "with the most points", x$width, digits), "Coefficients:", sep = "\n")
  print(x$coefficients, digits = digits, print.gap = 2L)
  total <- nrow(x$points)
  cat(sprintf("\nInside: %d of %d points (%.1f%%)\n", x$count, total, 100 * x$count / total))
  cat(slab_verdict(x, digits), "\n", sep = "")
  invisible(x)
}

#' @rdname hyperplane-methods
#' @export
print.trimreg_hyperplanes <- function(x, digits = max(3L, getOption("digits") - 3L), ...) {
  digits <- check_whole(digits, "digits", 1L, 22L)
  cat(slab_heading(x$fits[[1L]], "in turn", max(x$width), digits, plural = TRUE), sep = "\n")
  table <- data.frame(coef(x), x[c("count", "upper_bound", "optimal")], check.names = FALSE)
  print(table, digits = digits)
  cat(sprintf("\nIn no slab: %d of %d points\n", sum(x$labels == 0L), length(x$labels)))
  invisible(x)
}

#' @rdname hyperplane-methods
#' @export
print.summary.trimreg_hyperplane <- function(x, digits = max(3L, getOption("digits") - 3L), ...) {
  print(x$fit, digits = digits)
  cat("\nDistances of the points inside from the middle of the slab:\n")
  print(zapsmall(x$residuals, digits + 1L), digits = digits)
  invisible(x)
}

slab_heading <- function(fit, description, width, digits, plural = FALSE) {
  shape <- c("Line", "Plane", "Hyperplane")[min(ncol(fit$points), 4L) - 1L]
  method <- switch(fit$method,
    exact = "exact",
    paste0("bounded error in ", fit$method, ", eps = ", format(fit$eps, digits = digits))
  )
  c(
    sprintf("%s%s %s (%s)", shape, if (plural) "s" else "", description, method),
    "", "Call:", deparse(fit$call, nlines = 10L), "",
    sprintf(
      "Slab: 0 <= a.x + intercept %s %s (%s distance)",
      if (fit$closed) "<=" else "<", format(width, digits = digits), fit$distance
    ),
    ""
  )
}

slab_verdict <- function(fit, digits) {
  if (fit$optimal) {
    return("Proved optimal.")
  }
  sprintf(
    "%sNo slab of width %s holds more than %d.",
    if (fit$finished) "" else "Stopped by the time limit. ",
    format(fit$asked_width, digits = digits), fit$upper_bound
  )
}
