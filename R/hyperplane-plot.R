#' Plot slabs and their points
#'
#' Draws the points, coloured by the slab that holds them and grey outside.
#'
#' The `"scene"` view shows the slabs among the points, in the plane or in
#' perspective. The `"edge"` view looks along one slab, with its thickness
#' magnified, and works in any number of dimensions. Points that lie over 1000
#' median distances from the rest are left off.
#'
#' @param x A fit from [fit_hyperplane()] or [fit_hyperplanes()]. For the edge
#'   view of one of several slabs, plot `x$fits[[k]]`.
#' @param view `"scene"`, `"edge"`, or both to draw them side by side. `NULL`
#'   gives the scene in 2 dimensions, both in 3, and the edge in more.
#' @param theta,phi Numbers: the direction of the view in 3 dimensions, in
#'   degrees, as for [persp()].
#' @param max_points Whole number: past this many, an evenly spaced sample of
#'   the points is drawn.
#' @param col Colours for the slabs, recycled, or `NULL` for the default ones.
#' @param pch,cex The symbol and size of the points. `NULL` sizes them by their
#'   number.
#' @param ... Passed to [plot.default()] or [persp()]: titles, labels and limits.
#' @return `x`, invisibly.
#' @examples
#' set.seed(1)
#' ramp <- cbind(x = runif(400), y = runif(400), z = rnorm(400, 0.3, 0.01))
#' ramp[, "z"] <- ramp[, "z"] + 0.4 * ramp[, "y"]
#' fit <- fit_hyperplane(rbind(ramp, matrix(runif(600), 200)), width = 0.05)
#' plot(fit)
#' plot(fit, view = "scene", theta = 70, main = "A ramp")
#' @export
plot.trimreg_hyperplane <- function(x, view = NULL, theta = 35, phi = 20, max_points = 20000,
                                    col = NULL, pch = 16, cex = NULL, ...) {
  view <- slab_views(view, ncol(x$points))
  scene <- slab_scene(list(x), x$points, as.integer(!x$outlier), max_points, col, pch, cex)
  if (length(view) > 1L) {
    old <- graphics::par(mfrow = c(1L, length(view)))
    on.exit(graphics::par(old))
  }
  for (one in view) {
    if (one == "scene") draw_scene(scene, theta, phi, list(...)) else draw_edge(scene, list(...))
  }
  invisible(x)
}

#' @rdname plot.trimreg_hyperplane
#' @export
plot.trimreg_hyperplanes <- function(x, theta = 35, phi = 20, max_points = 20000, col = NULL,
                                     pch = 16, cex = NULL, ...) {
  if (ncol(x$points) > 3L) {
    fail("Several slabs can be drawn only in 2 or 3 dimensions. Plot each of `x$fits`.")
  }
  scene <- slab_scene(x$fits, x$points, x$labels, max_points, col, pch, cex)
  draw_scene(scene, theta, phi, list(...))
  shown <- seq_len(min(length(x$fits), 8L))
  graphics::legend(
    "topright",
    legend = paste0(shown, ": ", x$count[shown]), col = scene$col[shown], pch = pch,
    title = "slab: points", bg = "white", cex = 0.8
  )
  invisible(x)
}

slab_views <- function(view, dimensions) {
  possible <- c(if (dimensions <= 3L) "scene", "edge")
  if (is.null(view)) {
    return(if (dimensions == 2L) "scene" else possible)
  }
  if (!length(view) %in% 1:2) {
    bad_argument("view", "\"scene\", \"edge\" or both", view)
  }
  vapply(view, check_choice, "", "view", possible)
}

# What is to be drawn, with the outliers first so that they lie underneath.
slab_scene <- function(fits, points, labels, max_points, col, pch, cex) {
  max_points <- check_whole(max_points, "max_points", 1L)
  rows <- round(seq(1, nrow(points), length.out = min(nrow(points), max_points)))
  centre <- apply(points[rows, , drop = FALSE], 2L, stats::median)
  away <- rowSums(abs(sweep(points[rows, , drop = FALSE], 2L, centre)))
  rows <- rows[away == 0 | away <= 1000 * stats::median(away[away > 0])]
  rows <- rows[order(labels[rows] > 0L)]
  if (is.null(col)) {
    col <- unname(grDevices::palette.colors(palette = "Okabe-Ito"))[c(6L, 7L, 4L, 8L, 2L, 3L, 1L)]
  }
  col <- rep_len(col, length(fits))
  list(
    fits = fits, points = points[rows, , drop = FALSE], col = col, pch = pch,
    point_col = c("grey65", col)[labels[rows] + 1L],
    cex = if (is.null(cex)) min(1, max(0.2, 12 / sqrt(length(rows)))) else cex
  )
}

draw_slab_points <- function(scene, xy) {
  graphics::points(xy, col = scene$point_col, pch = scene$pch, cex = scene$cex)
}

shade <- function(xy, col) {
  graphics::polygon(xy, col = grDevices::adjustcolor(col, 0.15), border = col)
}

draw_scene <- function(scene, theta, phi, settings) {
  labels <- colnames(scene$points)
  limits <- apply(scene$points, 2L, range)
  sides <- limits[2L, ] - limits[1L, ]
  # A flat cloud still needs a box with some depth.
  least <- max(sides / 10, if (all(sides == 0)) c(1, abs(limits) / 1e6))
  limits <- limits + outer(c(-0.5, 0.5), pmax(least - sides, 0) * (sides == 0 | ncol(limits) == 3L))
  frame <- list(xlim = limits[, 1L], ylim = limits[, 2L], xlab = labels[1L], ylab = labels[2L])
  if (ncol(limits) == 2L) {
    frame <- c(frame, list(x = NA, y = NA, asp = if (max(sides) <= 10 * min(sides)) 1 else NA))
    do.call(graphics::plot.default, utils::modifyList(frame, settings))
    limits <- matrix(graphics::par("usr"), 2L)
    for (k in seq_along(scene$fits)) shade(slab_outline(scene$fits[[k]], limits), scene$col[k])
    return(draw_slab_points(scene, scene$points))
  }

  frame <- utils::modifyList(c(frame, list(
    zlim = limits[, 3L], zlab = labels[3L], scale = FALSE, ticktype = "detailed", nticks = 3L,
    cex.axis = 0.7, theta = check_number(theta, "theta", -360, 360),
    phi = check_number(phi, "phi", -360, 360)
  )), settings)
  limits <- cbind(frame$xlim, frame$ylim, frame$zlim)
  empty <- list(x = frame$xlim, y = frame$ylim, z = matrix(NA_real_, 2L, 2L))
  transform <- do.call(graphics::persp, c(empty, frame))
  project <- function(xyz) grDevices::trans3d(xyz[, 1L], xyz[, 2L], xyz[, 3L], transform)
  for (k in seq_along(scene$fits)) {
    for (height in c(0, scene$fits[[k]]$width)) {
      shade(project(face_outline(scene$fits[[k]], height, limits)), scene$col[k])
    }
  }
  draw_slab_points(scene, project(scene$points))
}

draw_edge <- function(scene, settings) {
  fit <- scene$fits[[1L]]
  normal <- fit$coefficients[seq_len(ncol(scene$points))]
  sides <- apply(scene$points, 2L, function(values) diff(range(values)))
  along <- which.max(replace(sides, which.max(abs(normal)), -1))
  xy <- cbind(scene$points[, along], slab_distances(fit, scene$points))
  reach <- if (fit$asked_width > 0) 3 * fit$width else max(abs(xy[, 2L]))
  frame <- list(
    x = range(xy[abs(xy[, 2L]) <= max(reach, min(abs(xy[, 2L]))), 1L]), y = c(-reach, reach),
    type = "n", xlab = colnames(scene$points)[along], ylab = "distance from the middle of the slab"
  )
  do.call(graphics::plot.default, utils::modifyList(frame, settings))
  across <- graphics::par("usr")[c(1L, 2L, 2L, 1L)]
  shade(cbind(across, c(-1, -1, 1, 1) * fit$width / 2), scene$col[1L])
  draw_slab_points(scene, xy)
}

# The corners of a strip in the plane, from one side of the limits to the other.
slab_outline <- function(fit, limits) {
  normal <- fit$coefficients[1:2]
  axis <- which.max(abs(normal) * (limits[2L, ] - limits[1L, ]))
  corners <- matrix(0, 4L, 2L)
  corners[, -axis] <- limits[c(1L, 2L, 2L, 1L), -axis]
  corners[, axis] <- (c(0, 0, 1, 1) * fit$width - slab_heights(fit, corners)) / normal[[axis]]
  corners
}

# The polygon in which the plane at this height cuts a box.
face_outline <- function(fit, height, limits) {
  corners <- as.matrix(expand.grid(limits[, 1L], limits[, 2L], limits[, 3L]))
  above <- slab_heights(fit, corners) - height
  from <- c(1L, 3L, 5L, 7L, 1L, 2L, 5L, 6L, 1:4)
  to <- from + rep(c(1L, 2L, 4L), each = 4L)
  cut <- (above[from] > 0) != (above[to] > 0)
  from <- from[cut]
  to <- to[cut]
  share <- above[from] / (above[from] - above[to])
  outline <- corners[from, , drop = FALSE] * (1 - share) + corners[to, , drop = FALSE] * share
  flat <- scale(outline[, -which.max(abs(fit$coefficients[1:3])), drop = FALSE], scale = FALSE)
  outline[order(atan2(flat[, 2L], flat[, 1L])), , drop = FALSE]
}
