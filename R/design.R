# A design is the checked input of a fit: the matrix `x`, the vector `y`, `weights` and `offset` or
# NULL, all doubles; and `source`, the parts that the fit keeps to say where they came from.

check_formula <- function(formula, env) {
  if (missing(formula)) {
    fail("`formula` is missing.")
  }
  if (is.character(formula)) {
    formula <- stats::as.formula(formula, env)
  }
  if (!inherits(formula, "formula") || length(formula) != 3L) {
    fail("`formula` must be a formula with a response, such as y ~ x.")
  }
  formula
}

# `call` is the user's matched call. `formula` and `data` are its arguments, which may be missing.
formula_design <- function(call, formula, data, contrasts, env) {
  formula <- check_formula(formula, env)
  data <- if (!missing(data)) data
  model <- build_model(call, formula, data, contrasts, env)
  frame <- model$frame
  design <- new_design(
    model$x, .subset2(frame, 1L), .subset2(frame, "(weights)"), model$offset, names(frame)[1L]
  )
  design$source <- list(
    call = call, terms = attr(frame, "terms"), model = frame, na.action = attr(frame, "na.action"),
    xlevels = model$levels, contrasts = attr(model$x, "contrasts"), assign = attr(model$x, "assign")
  )
  design
}

matrix_design <- function(call, x, y, weights, offset) {
  x <- widen_integer64(x)
  check_not_text_matrix(x, "x")
  if (!is.matrix(x) || !holds_numbers(x)) {
    bad_argument("x", "a numeric matrix", x)
  }
  if (nrow(x) == 0L) {
    fail("There are no rows to fit.")
  }
  if (!is.double(x)) {
    storage.mode(x) <- "double"
  }
  design <- new_design(without_dust(x), y, weights, offset, "y")
  design$source <- list(call = call, x = x, y = design$y, assign = attr(x, "assign"))
  design
}

# contr.poly() gives 1e-17 for 0. In an interaction, that dust would pass for the column's spread.
# It is told by the columns that differ only in the degree, as those are never all small in one row.
without_dust <- function(x) {
  names <- dimnames(x)[[2L]]
  if (is.null(names) || !any(grepl(".Q", names, fixed = TRUE, useBytes = TRUE))) {
    return(x)
  }
  family <- gsub("(\\.[LQC]|\\^\\d+)(?=:|$)", "\r", names, perl = TRUE, useBytes = TRUE)
  crossed <- which(grepl("\r:|:.*\r", family, useBytes = TRUE))
  for (columns in split(crossed, match(family[crossed], family))) {
    sizes <- abs(x[, columns, drop = FALSE])
    x[, columns][which(sizes < 1e-15 * rowSums(sizes))] <- 0
  }
  x
}

most_columns <- 1000L

new_design <- function(x, y, weights, offset, response_name) {
  if (dim(x)[2L] > most_columns) {
    fail("The model has ", ncol(x), " coefficients, and the limit is ", most_columns, ".")
  }
  columns <- dimnames(x)[[2L]] %or% sprintf("x%d", seq_len(ncol(x)))
  design <- list(x = x, rows = dimnames(x)[[1L]] %or% names(y), columns = columns)
  design$y <- check_column(y, paste0("The response `", response_name, "`"), design)
  at <- cpp_first_non_finite(x)
  if (at > 0) {
    column <- (at - 1) %/% nrow(x) + 1
    check_column(x[, column], paste0("The predictor `", columns[column], "`"), design)
  }
  if (!is.null(offset)) {
    design$offset <- check_column(offset, "The offset", design)
  }
  if (!is.null(weights)) {
    design$weights <- check_column(weights, "`weights`", design)
    if (min(design$weights) < 0) {
      at <- which(design$weights < 0)[1L]
      fail("`weights` must not be negative, but is ", weights[at], in_row(design, at), ".")
    }
  }
  design
}

# One finite double for each row.
check_column <- function(values, label, design) {
  if (!holds_numbers(values)) {
    fail_not_numeric(label, values, design$rows)
  }
  if (!is.null(dim(values)) && NCOL(values) != 1L) {
    fail(label, " must be a single column, not ", NCOL(values), ".")
  }
  if (length(values) != dim(design$x)[1L]) {
    fail(label, " has ", length(values), " values for ", nrow(design$x), " rows.")
  }
  values <- as.double(if (is.object(values)) widen_integer64(values) else values)
  at <- cpp_first_non_finite(values)
  if (at > 0) {
    fail(label, " must be finite, but is ", values[at], in_row(design, at), ".")
  }
  values
}

row_labels <- function(design, at) if (is.null(design$rows)) as.integer(at) else design$rows[at]

in_row <- function(design, at) paste(" in row", row_labels(design, at))

# What the C++ core reads: the response less the offset. With `used`, those rows alone.
core_data <- function(design, used = NULL) {
  y <- design$y
  if (!is.null(design$offset)) {
    y <- check_column(y - design$offset, "The response less the offset", design)
  }
  if (is.null(used)) {
    return(list(x = design$x, y = y, weights = design$weights))
  }
  list(x = design$x[used, , drop = FALSE], y = y[used], weights = design$weights[used])
}

# The rows of positive weight, or NULL if that is all of them.
used_rows <- function(design) {
  if (is.null(design$weights) || min(design$weights) > 0) {
    return(NULL)
  }
  if (max(design$weights) == 0) {
    fail("There are no rows to fit: all `weights` are zero.")
  }
  which(design$weights > 0)
}
