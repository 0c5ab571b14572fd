#' @rdname plot.trimreg
#' @exportS3Method ggplot2::autoplot
autoplot.trimreg <- function(object, which = c("response", "residual"), labels = 8, ...) {
  check_no_dots(...)
  which <- check_which(which)
  labels <- check_labels(labels)
  diagnosis <- diagnose(object, which)
  # The size at which it will be drawn is not known, so labels are spaced for a modest one.
  ems <- if (length(which) > 1L) c(24, 24) else c(45, 30)
  panels <- lapply(which, build_panel, diagnosis = diagnosis, labels = labels, ems = ems)
  plot <- ggplot2::ggplot(diagnosis$rows) +
    panel_layers(panels) +
    panel_scales() +
    ggplot2::theme_bw() +
    ggplot2::theme(legend.position = "bottom", panel.grid = ggplot2::element_blank())
  if (length(panels) > 1L) {
    return(
      plot + ggplot2::facet_wrap("panel", ncol = 2L, scales = "free") +
        ggplot2::labs(x = NULL, y = NULL)
    )
  }
  panel <- panels[[1L]]
  notes <- if (length(panel$notes) > 0L) paste(panel$notes, collapse = " ")
  plot + ggplot2::labs(title = panel$main, x = panel$xlab, y = panel$ylab, caption = notes)
}

# Facets share their axis titles, so each names its axes in its strip.
strip_text <- function(panel) {
  axes <- paste(panel$ylab, "against", tolower(panel$xlab))
  paste(c(panel$main, axes, panel$notes), collapse = "\n")
}

panel_layers <- function(panels) {
  strips <- vapply(panels, strip_text, "")
  layer <- function(geom, part, columns, ...) {
    pieces <- lapply(panels, part)
    data <- do.call(rbind, pieces)
    data$panel <- factor(rep(strips, vapply(pieces, nrow, 1L)), strips)
    if (nrow(data) > 0L) geom(do.call(ggplot2::aes, lapply(columns, as.name)), data, ...)
  }
  part <- function(name) function(panel) panel[[name]]
  place <- c(x = "x", y = "y")
  list(
    layer(ggplot2::geom_blank, function(panel) data.frame(x = panel$xlim, y = panel$ylim), place),
    layer(
      ggplot2::geom_rect, part("bins"),
      c(xmin = "left", xmax = "right", ymin = "bottom", ymax = "top", fill = "fill")
    ),
    layer(
      ggplot2::geom_segment, part("lines"),
      c(x = "x0", xend = "x1", y = "y0", yend = "y1", linetype = "type")
    ),
    layer(
      ggplot2::geom_point, part("points"),
      c(place, colour = "mark", shape = "mark", size = "mark")
    ),
    layer(ggplot2::geom_text, part("labels"), c(place, label = "text", hjust = "hjust"), size = 3),
    layer(
      ggplot2::geom_text, part("captions"), c(place, label = "text"),
      size = 3, angle = 90, fontface = "italic", colour = "grey30"
    )
  )
}

panel_scales <- function() {
  by_mark <- function(scale, values) {
    names(values) <- mark_styles$name
    scale(name = NULL, values = values, breaks = mark_styles$name[-1L])
  }
  list(
    by_mark(ggplot2::scale_colour_manual, mark_styles$colour),
    by_mark(ggplot2::scale_shape_manual, mark_styles$shape),
    by_mark(ggplot2::scale_size_manual, 2 * mark_styles$size),
    ggplot2::scale_fill_identity(),
    ggplot2::scale_linetype_identity(),
    ggplot2::scale_x_continuous(expand = c(0, 0)),
    ggplot2::scale_y_continuous(expand = c(0, 0))
  )
}
