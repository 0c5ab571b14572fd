# The "trimreg" object. docs/architecture.md lists its parts; saved fits depend on them.

format_version <- 1L

# Named coefficients, fitted values and residuals of one of the core's solutions, on every row.
linear_fit <- function(design, core, solution, control) {
  coefficients <- rep(NA_real_, ncol(design$x))
  coefficients[core$kept_columns] <- solution$coefficients[core$kept_columns]
  if (!is.finite(1e3 * (sum(abs(solution$coefficients)) + core$scale))) {
    fail("The fit's coefficients or scale are too large for a double.", rescale_hint)
  }
  names(coefficients) <- design$columns
  fit <- cpp_evaluate_fit(
    core_data(design), core$centres, solution$slopes, design$rows, engine_settings(control)
  )
  if (!is.null(design$offset)) {
    fit$fitted.values <- fit$fitted.values + design$offset
  }
  c(list(coefficients = coefficients, anchor = central_point(design, core, solution)), fit)
}

# If the reference level holds only a fill value, the intercept is that value, and the effects that
# cancel it leave the other rows nothing but rounding. These are the rows with such a value.
overwhelming_rows <- function(design, core, solution, fit) {
  rows <- unique(round(seq(1, length(design$y), length.out = 200L)))
  last <- length(core$centres)
  heights <- abs(design$y - (design$offset %or% 0) - core$centres[last])
  spread <- stats::median(heights[rows][heights[rows] > 0])
  # An indicator cancels where it is off its centre. Far values of other columns are only outliers.
  x <- design$x[rows, , drop = FALSE]
  levels <- which(colSums(abs(x) > 1) == 0L)
  terms <- abs(x[, levels, drop = FALSE] - rep(core$centres[levels], each = length(rows)))
  rounding <- .Machine$double.eps * drop(terms %*% abs(solution$slopes[levels]))
  if (isTRUE(sum(rounding > 0.01 * pmax(spread, heights[rows])) > max(2, length(rows) / 10))) {
    followed <- heights * (abs(fit$residuals) < heights / 2)
    which(followed >= min(max(followed), 1e12 * spread))
  }
}

rests_on_extreme <- function(design, at) {
  paste0(
    "An effect rests on the extreme response ", design$y[at[1L]], in_row(design, at[1L]),
    ", which leaves the other rows no digits."
  )
}

check_digits_left <- function(design, core, solution, fit) {
  at <- overwhelming_rows(design, core, solution, fit)
  if (length(at) > 0L) {
    fail(rests_on_extreme(design, at), " Remove the row, or make another level the reference.")
  }
}

# A kept predictor near the largest double has a slope, or a standard error, below the smallest.
check_not_vanishing <- function(coefficients, core) {
  errors <- rowSums(abs(core$inverse_factor))
  sizes <- c(abs(coefficients), errors, errors * core$scale)
  if (any(sizes > 0 & sizes < 1e-305, na.rm = TRUE)) {
    fail("The fit's coefficients are too small for a double.", rescale_hint)
  }
}

# A point `x` amid the rows, and the value `y` fitted there. Predictions are measured from it, as an
# intercept far from the data (at timestamps, say) has lost digits.
central_point <- function(design, core, solution) {
  x <- core$centres[-length(core$centres)]
  constant <- which(solution$coefficients != solution$slopes)
  x[constant] <- design$x[if (is.null(design$weights)) 1L else which.max(design$weights), constant]
  list(x = x, y = core$centres[length(core$centres)] + sum(x[constant] * solution$slopes[constant]))
}

# `core` describes the `used` rows, `final` is from linear_fit(), and `parts` are the estimator's.
new_trimreg <- function(design, used, core, final, parts) {
  if (min(abs(final$coefficients), 1, na.rm = TRUE) < 1e-305) {
    check_not_vanishing(final$coefficients, core)
  }
  outlier <- core$outlier
  rank <- length(core$kept_columns)
  kept <- length(outlier) - sum(outlier)
  if (has_case_weights(parts) && !is.null(design$weights)) {
    kept <- sum((if (is.null(used)) design$weights else design$weights[used])[!outlier])
  }
  if (!is.null(used)) {
    outlier <- replace(logical(nrow(design$x)), used, outlier)
  }
  names(outlier) <- design$rows
  fit <- c(
    final[c("coefficients", "fitted.values", "residuals", "anchor")],
    list(
      outlier = outlier, scale = core$scale, rank = rank, df.residual = kept - rank,
      inverse_factor = if (ncol(core$inverse_factor) == rank) core$inverse_factor,
      truncation = core$truncation, weights = design$weights, offset = design$offset
    ),
    parts,
    design$source,
    list(format_version = format_version)
  )
  class(fit) <- "trimreg"
  fit
}

# The final fit, or the raw one. An estimator with a single stage is both.
fit_stage <- function(object, raw) {
  if (check_flag(raw, "raw") && !is.null(object[["raw"]])) object[["raw"]] else object
}

has_case_weights <- function(fit) identical(fit[["weight_type"]], "case")

# How many observations each row stands for, or just 1.
case_weights <- function(fit) (if (has_case_weights(fit)) fit$weights) %or% 1

has_rows <- function(fit) !is.null(fit[["residuals"]])

check_has_rows <- function(fit) {
  if (!has_rows(fit)) {
    fail(
      "This fit keeps nothing for single rows, as its data were never all in memory. ",
      "Give rows to predict() or is_outlier() as `newdata`."
    )
  }
}

# For each row of the model frame: whether the final fit `kept` it, the `weight` that it was given,
# the `precision` of one observation, and the `count` of observations that it stands for.
row_roles <- function(fit) {
  check_has_rows(fit)
  weight <- fit$weights
  if (is.null(weight)) {
    ones <- rep(1, length(fit$residuals))
    return(list(kept = unname(!fit$outlier), weight = ones, precision = ones, count = ones))
  }
  present <- as.double(weight > 0)
  list(
    kept = unname(!fit$outlier & weight > 0), weight = weight,
    precision = if (has_case_weights(fit)) present else weight,
    count = if (has_case_weights(fit)) weight else present
  )
}

# Which columns have a coefficient, not being aliased.
estimated <- function(fit) !is.na(fit$coefficients)

# The fitted values less any offset.
linear_part <- function(fit) fit$fitted.values - (fit$offset %or% 0)

`%or%` <- function(value, otherwise) if (is.null(value)) otherwise else value
