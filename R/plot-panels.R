# A panel is all that one plot shows, worked out once for base graphics and ggplot2: its texts and
# limits, and data frames of `bins`, `points`, `lines`, `labels` and `captions`.

# Okabe and Ito's colours. Shapes tell the marks apart without them. Later marks are drawn on top.
mark_styles <- data.frame(
  name = c("Row", "Flagged", "Cook", "Pena"),
  shape = c(16, 18, 0, 2),
  size = c(0.75, 1.15, 1.6, 1.3),
  colour = c("#737373", "#D55E00", "#0072B2", "#009E73")
)

most_unbinned_rows <- 10000L

# `ems` is the panel's width and height, in sizes of the labels' font. `settings` may hold the
# user's main, xlab, ylab, xlim and ylim.
build_panel <- function(diagnosis, kind, labels, ems, settings = list()) {
  rows <- diagnosis$rows
  panel <- utils::modifyList(panel_content(diagnosis, kind), settings)
  core <- panel[["core"]] %or% !rows$outlier
  x <- place_on_axis(panel$x, core, panel$x_room, panel$xlim, panel$x_margin %or% 0.04)
  y <- place_on_axis(panel$y, core, panel$y_room, panel$ylim, 0.04)
  shown <- !is.na(x$share) & !is.na(y$share)
  binned <- nrow(rows) > most_unbinned_rows
  marked <- marked_rows(rows, shown, kind %in% c("response", "residual"), binned, x, y)
  at <- unlist(marked, use.names = FALSE)
  named <- which(shown & if (diagnosis$robust) rows$outlier else rows$high_cook | rows$high_pena)
  named <- named[order(-abs(if (diagnosis$robust) rows$residual else rows$cook)[named])]
  captions <- region_captions(if (kind == "map") diagnosis$map, x, y, ems)
  pinned <- sum(x$pinned | y$pinned)
  list(
    main = panel$main, xlab = panel$xlab, ylab = panel$ylab, xlim = x$limits, ylim = y$limits,
    notes = c(
      diagnosis$note, panel$note, if (binned) "Shading shows density.",
      if (pinned > 0L) paste(format(pinned, big.mark = ","), "off scale, past the dots.")
    ),
    bins = bin_rows(x, y, which(shown & !rows$outlier & binned)),
    points = data.frame(x = x$at[at], y = y$at[at], mark = rep(names(marked), lengths(marked))),
    lines = panel_lines(panel, x, y), captions = captions,
    labels = place_labels(
      x, y, named, rows$row, labels, unlist(marked[-1L], use.names = FALSE), ems,
      edge = if (nrow(captions) > 0L) 0.06 else 0
    )
  )
}

# The rows to draw in each style. Among very many rows, some pass the cutoffs for influence by
# chance, and their marks would hide the shading, so only the most extreme are drawn.
marked_rows <- function(rows, shown, influence, binned, x, y) {
  extreme <- function(high, size) {
    at <- which(high & shown & influence)
    if (binned) utils::head(thin_rows(at[order(-size[at])], 40L, x, y), 30L) else at
  }
  flagged <- which(rows$outlier & shown)
  list(
    Row = which(!rows$outlier & shown & !binned),
    Flagged = if (binned) thin_rows(flagged, 150L, x, y) else flagged,
    Cook = extreme(rows$high_cook, rows$cook),
    Pena = extreme(rows$high_pena, abs(rows$pena - stats::median(rows$pena, na.rm = TRUE)))
  )
}

# The `room` is what an axis must cover, and the `core` is the rows that it must not squash.
panel_content <- function(diagnosis, kind) {
  rows <- diagnosis$rows
  exact <- if (diagnosis$exact) "The fit is exact."
  map <- diagnosis$map
  switch(kind,
    response = list(
      main = "Response plot", x = rows$fitted, y = rows$observed, xlab = "Fitted value",
      ylab = short_text(diagnosis$response, 40L), identity = TRUE, note = exact
    ),
    residual = list(
      main = "Residual plot", x = rows$fitted,
      y = replace(rows$residual, diagnosis$exact & !rows$outlier, 0), xlab = "Fitted value",
      ylab = if (diagnosis$weighted) "Weighted residual" else "Residual", y_room = 0,
      horizontal = 0, note = exact
    ),
    qq = list(
      main = "Normal Q-Q plot", x = rows$quantile, y = rows$standardised, xlab = "Normal quantile",
      ylab = "Standardised residual", y_room = c(-1, 1), identity = TRUE, note = exact
    ),
    map = list(
      main = "Outlier map", x = rows$distance, y = rows$standardised, xlab = "Robust distance",
      ylab = "Standardised residual", core = rows$region %in% "regular",
      x_room = c(0, 1.5) * map$distance_cutoff, y_room = c(-1.3, 2.7) * map$residual_cutoff,
      x_margin = 0.09, horizontal = c(-1, 1) * map$residual_cutoff, vertical = map$distance_cutoff,
      note = c(exact, map$note)
    )
  )
}

# An axis: its `limits`, and where each value goes, `at` a position and as a `share` of the way
# along. Values so far out that they would squash the core are `pinned` just past a `break`.
place_on_axis <- function(values, core, room, wanted, margin) {
  most_widths <- 25
  huge <- 1e305
  extent <- function(values) {
    values <- c(values[which(abs(values) <= huge)], room)
    if (length(values) > 0L) range(values) else c(0, 0)
  }
  inner <- extent(values[core])
  reach <- if (is_flat(inner)) huge else min(most_widths * diff(inner), huge)
  near <- which(values >= inner[1L] - reach & values <= inner[2L] + reach)
  span <- wanted %or% extent(values[near])
  below <- !is.na(values) & values < span[1L]
  above <- !is.na(values) & values > span[2L]
  if (is_flat(span)) {
    span <- span + c(-1, 1) * if (span[1L] == 0) 1 else abs(span[1L]) / 10
  }
  step <- c(-any(below), any(above)) * diff(span) / 20
  ends <- span + 2 * step
  values[below] <- ends[1L]
  values[above] <- ends[2L]
  limits <- ends + c(-margin, margin) * diff(ends)
  list(
    at = values, share = (values - limits[1L]) / diff(limits), limits = limits,
    pinned = below | above, breaks = (span + step)[step != 0]
  )
}

is_flat <- function(span) diff(span) <= 1e-13 * max(abs(span))

along <- function(axis, share) axis$limits[1L] + share * diff(axis$limits)

# Cells count from 0, across a grid with `side` cells each way.
grid_cells <- function(at, side, x, y) floor(x$share[at] * side) + side * floor(y$share[at] * side)

# Marks that would fall on top of each other are drawn once.
thin_rows <- function(at, side, x, y) at[!duplicated(grid_cells(at, side, x, y))]

bin_rows <- function(x, y, at, side = 100L) {
  counts <- tabulate(grid_cells(at, side, x, y) + 1L, side^2)
  cells <- which(counts > 0L) - 1L
  counts <- counts[cells + 1L]
  column <- cells %% side
  row <- cells %/% side
  data.frame(
    left = along(x, column / side), right = along(x, (column + 1L) / side),
    bottom = along(y, row / side), top = along(y, (row + 1L) / side), count = counts,
    fill = grDevices::grey(0.78 - 0.45 * log(counts) / log(max(counts, 2L)))
  )
}

panel_lines <- function(panel, x, y) {
  segments <- function(x0, x1, y0, y1, type) {
    if (length(x0) > 0L && length(y0) > 0L) data.frame(x0, x1, y0, y1, type)
  }
  across <- function(at, type) segments(x$limits[1L], x$limits[2L], at, at, type)
  upright <- function(at, type) segments(at, at, y$limits[1L], y$limits[2L], type)
  shared <- c(max(x$limits[1L], y$limits[1L]), min(x$limits[2L], y$limits[2L]))
  rbind(
    data.frame(x0 = 0, x1 = 0, y0 = 0, y1 = 0, type = "solid")[0L, ],
    if (isTRUE(panel$identity) && diff(shared) > 0) {
      segments(shared[1L], shared[2L], shared[1L], shared[2L], "solid")
    },
    across(panel$horizontal, if (is.null(panel$vertical)) "solid" else "dashed"),
    upright(panel$vertical, "dashed"), across(y$breaks, "dotted"), upright(x$breaks, "dotted")
  )
}

# The regions' names stand upright in the side margins, where there are no points.
region_captions <- function(map, x, y, ems) {
  if (is.null(map)) {
    return(data.frame(x = numeric(), y = numeric(), text = character()))
  }
  band <- (c(-1, 1) * map$residual_cutoff - y$limits[1L]) / diff(y$limits)
  outer <- if (band[1L] > 1 - band[2L]) band[1L] / 2 else (1 + band[2L]) / 2
  half <- min(4 / ems[2L], 0.25)
  inner <- min(max(mean(band), half), 1 - half)
  outer <- if (outer > inner) max(outer, inner + 2 * half) else min(outer, inner - 2 * half)
  heights <- c(inner, min(max(outer, half), 1 - half))
  data.frame(
    x = along(x, rep(c(0.035, 0.965), each = 2L)), y = along(y, rep(heights, 2L)),
    text = map_regions
  )
}

# Labels the first `most` of the rows `named` that have room beside them, clear of other labels and
# of the `marked` rows, and an `edge` away from the sides.
place_labels <- function(x, y, named, names, most, marked, ems, edge) {
  named <- thin_rows(utils::head(named, 3L * most), 200L, x, y)
  texts <- short_text(names[named])
  # Right, left, above and below. Lengths are in ems.
  hjust <- c(0, 1, 0.5, 0.5)
  marks <- cbind(x$share[marked] * ems[1L], y$share[marked] * ems[2L])
  placed <- matrix(0, 0L, 5L, dimnames = list(NULL, c("x", "y", "half", "k", "hjust")))
  for (k in seq_along(named)) {
    if (nrow(placed) >= most) {
      break
    }
    half <- 0.32 * nchar(texts[k], "width")
    across <- x$share[named[k]] * ems[1L] + c(1, -1, 0, 0) * (0.8 + half)
    up <- y$share[named[k]] * ems[2L] + c(0, 0, 1.2, -1.2)
    inside <- pmin(across, ems[1L] - across) > half + edge * ems[1L] & pmin(up, ems[2L] - up) > 0.5
    clear <- vapply(1:4, function(side) {
      near_label <- abs(placed[, "x"] - across[side]) < placed[, "half"] + half + 0.6
      near_mark <- abs(marks[, 1L] - across[side]) < half + 0.5
      !any(near_label & abs(placed[, "y"] - up[side]) < 1.1) &&
        !any(near_mark & abs(marks[, 2L] - up[side]) < 0.9)
    }, NA)
    side <- which(inside & clear)[1L]
    if (!is.na(side)) {
      placed <- rbind(placed, c(across[side], up[side], half, k, hjust[side]))
    }
  }
  anchor <- placed[, "x"] + (2 * placed[, "hjust"] - 1) * placed[, "half"]
  data.frame(
    x = along(x, anchor / ems[1L]), y = along(y, placed[, "y"] / ems[2L]),
    text = texts[placed[, "k"]], hjust = placed[, "hjust"]
  )
}

# One short line, with control characters and invalid bytes escaped.
short_text <- function(text, most = 18L) {
  text <- encodeString(text)
  long <- nchar(text) > most
  text[long] <- paste0(substr(text[long], 1L, most - 3L), "...")
  text
}
