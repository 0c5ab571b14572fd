# A design is the checked input of a fit: the matrix `x`, the vector `y`, `weights` and `offset` or
# NULL, all doubles; and `source`, the parts that the fit keeps to say where they came from.

# `call` is the user's matched call, and `env` the frame that made it.
formula_design <- function(call, env, contrasts) {
  frame <- build_frame(call, env)
  terms <- attr(frame, "terms")
  if (attr(terms, "response") == 0L) {
    fail("`formula` needs a response on its left side, as in y ~ x.")
  }
  if (nrow(frame) == 0L) {
    fail("There are no rows to fit", if (!is.null(attr(frame, "na.action"))) ": all have NAs", ".")
  }
  levels <- factor_levels(frame, terms)
  x <- stats::model.matrix.default(terms, frame, contrasts)
  design <- new_design(
    x, .subset2(frame, 1L), .subset2(frame, "(weights)"), frame_offset(frame), names(frame)[1L]
  )
  design$source <- list(
    call = call, terms = terms, model = frame, na.action = attr(frame, "na.action"),
    xlevels = levels, contrasts = attr(x, "contrasts"), assign = attr(x, "assign")
  )
  design
}

matrix_design <- function(call, x, y, weights, offset) {
  if (!is.matrix(x) || !(is.numeric(x) || is.logical(x))) {
    bad_argument("x", "a numeric matrix", x)
  }
  if (nrow(x) == 0L) {
    fail("There are no rows to fit.")
  }
  if (!is.double(x)) {
    storage.mode(x) <- "double"
  }
  design <- new_design(x, y, weights, offset, "y")
  design$source <- list(call = call, x = x, y = design$y, assign = attr(x, "assign"))
  design
}

build_frame <- function(call, env) {
  if (is.null(call$formula)) {
    fail("`formula` is missing.")
  }
  action <- if ("na.action" %in% names(call)) eval(call$na.action, env) else getOption("na.action")
  call <- call[c(1L, match(c("formula", "data", "subset", "weights", "offset"), names(call), 0L))]
  call[[1L]] <- quote(stats::model.frame)
  call$drop.unused.levels <- TRUE
  call$na.action <- missing_value_handler(action)
  # The call now holds a function, which would fill the screen if an error showed it.
  frame <- withCallingHandlers(eval(call, env), error = function(e) {
    if (identical(conditionCall(e)[[1L]], quote(model.frame.default))) fail(conditionMessage(e))
  })
  widen_integer64(frame)
}

# na.omit() copies the whole frame even when there is nothing to omit.
missing_value_handler <- function(action) {
  if (is.null(action)) {
    return(identity)
  }
  if (!is.function(action) && !(is.character(action) && length(action) == 1L)) {
    bad_argument("na.action", "a function or its name", action)
  }
  if (is.character(action)) {
    action <- get(action, envir = asNamespace("stats"), mode = "function")
  }
  if (!identical(action, stats::na.omit) && !identical(action, stats::na.exclude)) {
    return(action)
  }
  function(frame) if (anyNA(unclass(frame), recursive = TRUE)) action(frame) else frame
}

# model.matrix() would read the bits of a 64-bit integer as a double.
widen_integer64 <- function(frame) {
  for (j in which(vapply(frame, inherits, NA, "integer64"))) {
    frame[[j]] <- as.double(frame[[j]])
  }
  frame
}

frame_offset <- function(frame) {
  if (is.null(attr(attr(frame, "terms"), "offset")) && is.null(.subset2(frame, "(offset)"))) {
    return(NULL)
  }
  stats::model.offset(frame)
}

factor_levels <- function(frame, terms) {
  classes <- attr(terms, "dataClasses")[-1L]
  if (!any(classes %in% c("factor", "ordered", "character"))) {
    return(list())
  }
  levels <- stats::.getXlevels(terms, frame)
  single <- names(levels)[lengths(levels) < 2L]
  if (length(single) > 0L) {
    fail("The factor `", single[1L], "` has only one level in these rows; it needs two or more.")
  }
  levels
}

new_design <- function(x, y, weights, offset, response_name) {
  most_columns <- 1000L
  if (ncol(x) > most_columns) {
    fail("The model has ", ncol(x), " coefficients, and the limit is ", most_columns, ".")
  }
  rows <- if (is.null(rownames(x))) names(y) else rownames(x)
  columns <- if (is.null(colnames(x))) sprintf("x%d", seq_len(ncol(x))) else colnames(x)
  design <- list(x = x, rows = rows, columns = columns)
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
  if (is.factor(values) || !typeof(values) %in% c("double", "integer", "logical")) {
    fail(label, " must be numeric, not ", class(values)[1L], ".")
  }
  if (NCOL(values) != 1L) {
    fail(label, " must be a single column, not ", NCOL(values), ".")
  }
  if (length(values) != nrow(design$x)) {
    fail(label, " has ", length(values), " values for ", nrow(design$x), " rows.")
  }
  values <- as.double(values)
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
