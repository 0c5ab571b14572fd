#' Diagnostic plots
#'
#' The response plot and the residual plot, which show outliers, groups and lack
#' of fit whatever the number of predictors; and a normal Q-Q plot and the
#' outlier map.
#'
#' @section The plots:
#' 1. `"response"`: the response against the fitted values, with the identity
#'    line. Rows should form one evenly filled band around it. A separate cluster
#'    *on* the line is a warning too, as it may have decided the fit.
#' 2. `"residual"`: the residuals against the fitted values.
#' 3. `"qq"`: standardised residuals against normal quantiles.
#' 4. `"map"`: standardised residuals against distances from [robust_cov()].
#'    Lines at the fit's own residual cutoff and at `sqrt(qchisq(0.975, k))`
#'    divide regular rows, vertical outliers, good leverage points and bad
#'    leverage points. Distances use the k continuous predictors: the numeric
#'    variables with more than three values, less any that make the scatter
#'    singular or are too many for the rows. A note names those.
#'
#' @section Marks:
#' In the first two, a square marks a Cook's distance above `min(0.5, 2 * p / n)`.
#' An open triangle marks a [pena_distance()] more than 4.5 median absolute
#' deviations (unscaled) from the median of the kept rows. The rows that a robust
#' fit flags are orange diamonds, and the most extreme are labelled where there is
#' room. For an `lm` fit, marked rows are labelled.
#'
#' A flagged row more than 25 times the range of the others away is drawn at the
#' edge, past a dotted line. Above 10,000 rows, those not flagged are shaded by
#' their density, marks that would overlap are drawn once, and only the 30 most
#' extreme squares and triangles are drawn. A partitioned fit is shown by its
#' sample of rows.
#'
#' @param x,object A fit of class `"trimreg"`.
#' @param fit A fit of class `"trimreg"`, or one from [lm()].
#' @param which The plots to draw, side by side: any of `"response"`,
#'   `"residual"`, `"qq"` and `"map"`, or their numbers from 1 to 4.
#' @param labels Whole number from 0 to 100: the most rows to label in a plot.
#' @param ... Any of `main`, `xlab` and `ylab` (strings), and `xlim` and `ylim`
#'   (two rising numbers), which apply to every plot drawn. `autoplot()` takes
#'   none: add to its result. Any other argument is an error.
#' @return The [plot_data()], invisibly. A single plot follows the device's
#'   layout and can be added to; after several, [par()] is restored.
#'   `autoplot()` returns one ggplot, with a facet for each plot.
#' @references
#' Olive, D. J. and Hawkins, D. M. (2008) The breakdown of breakdown. Preprint.
#' Section 4.
#' @examples
#' fit <- lts(stack.loss ~ ., stackloss)
#' plot(fit)
#' plot(fit, which = "map")
#' response_plot(lm(stack.loss ~ ., stackloss), main = "Least squares")
#' if (requireNamespace("ggplot2", quietly = TRUE)) ggplot2::autoplot(fit, which = 1:4)
#' @export
plot.trimreg <- function(x, which = c("response", "residual"), labels = 8, ...) {
  draw_plots(x, check_which(which), labels, plot_settings(...))
}

#' @rdname plot.trimreg
#' @export
response_plot <- function(fit, labels = 8, ...) {
  draw_plots(fit, "response", labels, plot_settings(...))
}

#' @rdname plot.trimreg
#' @export
residual_plot <- function(fit, labels = 8, ...) {
  draw_plots(fit, "residual", labels, plot_settings(...))
}

plot_settings <- function(..., main = NULL, xlab = NULL, ylab = NULL, xlim = NULL, ylim = NULL) {
  check_no_dots(...)
  text <- function(value, name) {
    is_text <- is.language(value) || (is.character(value) && length(value) == 1L)
    if (is.null(value) || is_text) value else bad_argument(name, "a string", value)
  }
  span <- function(value, name) {
    rises <- is.numeric(value) && length(value) == 2L && is.finite(diff(value)) && diff(value) > 0
    if (is.null(value) || rises) value else bad_argument(name, "two rising numbers", value)
  }
  Filter(Negate(is.null), list(
    main = text(main, "main"), xlab = text(xlab, "xlab"), ylab = text(ylab, "ylab"),
    xlim = span(xlim, "xlim"), ylim = span(ylim, "ylim")
  ))
}

check_labels <- function(labels) check_whole(labels, "labels", 0L, 100L)

draw_plots <- function(fit, which, labels, settings) {
  labels <- check_labels(labels)
  force(settings)
  diagnosis <- diagnose(fit, which)
  if (length(which) > 1L) {
    # Setting mfrow resets cex and mex, so it is restored first.
    old <- graphics::par(c("mfrow", "cex", "mex", "mar", "xlog", "ylog", "usr", "xaxp", "yaxp"))
    on.exit(graphics::par(old))
    graphics::par(mfrow = c(ceiling(length(which) / 2), 2L), mar = c(5.1, 4.1, 3.6, 1.1))
  }
  grDevices::dev.hold()
  on.exit(grDevices::dev.flush(), add = TRUE)
  for (kind in which) {
    graphics::plot.new()
    ems <- graphics::par("pin") * 72 / (label_size * graphics::par("cex") * graphics::par("ps"))
    draw_panel(build_panel(diagnosis, kind, labels, ems, settings))
  }
  invisible(diagnosis$rows)
}

label_size <- 0.75

draw_panel <- function(panel) {
  graphics::plot.window(panel$xlim, panel$ylim, xaxs = "i", yaxs = "i")
  bins <- panel$bins
  graphics::rect(bins$left, bins$bottom, bins$right, bins$top, col = bins$fill, border = NA)
  lines <- panel$lines
  graphics::segments(lines$x0, lines$y0, lines$x1, lines$y1, lty = lines$type)
  style <- match(panel$points$mark, mark_styles$name)
  graphics::points(
    panel$points$x, panel$points$y,
    pch = mark_styles$shape[style], cex = mark_styles$size[style], col = mark_styles$colour[style]
  )
  for (texts in split(panel$labels, panel$labels$hjust)) {
    draw_text(texts, adj = c(texts$hjust[1L], 0.5))
  }
  draw_text(panel$captions, srt = 90, font = 3L, col = "grey30")
  graphics::axis(1L)
  graphics::axis(2L)
  graphics::box()
  graphics::title(main = panel$main, line = 1.8, cex.main = 1)
  graphics::title(xlab = panel$xlab, ylab = panel$ylab, line = 2.4)
  draw_notes(panel$notes)
  draw_key(mark_styles[setdiff(sort(unique(style)), 1L), ], panel)
}

draw_text <- function(texts, ...) {
  if (nrow(texts) > 0L) {
    graphics::text(texts$x, texts$y, texts$text, cex = label_size, ...)
  }
}

# On two lines under the axis title.
draw_notes <- function(notes) {
  lines <- vapply(split(as.character(notes), seq_along(notes) > 2L), paste, "", collapse = " ")
  for (k in seq_along(lines)) {
    graphics::mtext(lines[k], 1L, 2.7 + 0.7 * k, cex = 0.7 * graphics::par("cex"), col = "grey30")
  }
}

# Above the plot, where it hides no rows.
draw_key <- function(styles, panel) {
  if (nrow(styles) > 0L) {
    graphics::legend(
      sum(panel$xlim / 2), panel$ylim[2L], styles$name,
      pch = styles$shape, col = styles$colour, pt.cex = 0.8 * styles$size, cex = 0.8,
      horiz = TRUE, text.width = NA, x.intersp = 0.7, bty = "n", xjust = 0.5, yjust = 0.1,
      xpd = NA
    )
  }
}
