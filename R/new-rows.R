# Rows that a fit has not seen: their design matrix `x`, their `offset` and, if asked, response `y`.

new_rows <- function(fit, newdata, na.action = stats::na.pass, response = FALSE) {
  if (is.null(fit[["terms"]])) {
    return(new_matrix_rows(fit, newdata, response))
  }
  if (!is.list(newdata) && !is.environment(newdata)) {
    bad_argument("newdata", "a data frame", newdata)
  }
  terms <- if (response) fit$terms else stats::delete.response(fit$terms)
  if (response && !any(all.vars(terms[[2L]]) %in% names(newdata))) {
    fail("`newdata` must hold the response, `", deparse1(terms[[2L]]), "`.")
  }
  if (is.list(newdata)) {
    newdata <- widen_columns(newdata)
  }
  build <- quote(stats::model.frame(terms, newdata, na.action = na.action, xlev = fit$xlevels))
  build$offset <- fit$call[["offset"]]
  frame <- tryCatch(widen_columns(eval(build)), error = function(error) {
    fail("`newdata` does not suit the model: ", conditionMessage(error))
  })
  stats::.checkMFClasses(attr(terms, "dataClasses"), frame)
  list(
    x = stats::model.matrix.default(terms, frame, fit$contrasts),
    offset = as.vector(stats::model.offset(frame)), y = if (response) as.double(frame[[1L]]),
    na.action = attr(frame, "na.action")
  )
}

# `newdata` is a matrix like `x`, or a list with `x` and, where needed, `y` and `offset`.
new_matrix_rows <- function(fit, newdata, response) {
  parts <- if (is.list(newdata) && !is.data.frame(newdata)) newdata else list(x = newdata)
  x <- matrix_like(parts[["x"]], names(fit$coefficients))
  rows <- list(x = x)
  for (name in c(if (response) "y", if (!is.null(fit$offset)) "offset")) {
    if (!is.numeric(parts[[name]]) || length(parts[[name]]) != nrow(x)) {
      fail("`newdata` must be a list with the matrix `x` and, for each of its rows, `", name, "`.")
    }
    rows[[name]] <- as.double(parts[[name]])
  }
  rows
}

# A matrix of doubles with these columns, put in order if it names them.
matrix_like <- function(x, columns) {
  x <- if (is.data.frame(x)) frame_matrix(x, "newdata") else widen_integer64(x)
  if (!is.matrix(x) || !(is.numeric(x) || is.logical(x)) || ncol(x) != length(columns)) {
    bad_argument("newdata", paste("a numeric matrix with", length(columns), "columns"), x)
  }
  if (setequal(colnames(x), columns) && !anyDuplicated(columns) && any(colnames(x) != columns)) {
    x <- x[, match(columns, colnames(x)), drop = FALSE]
  }
  if (is.double(x)) x else x + 0
}

# The values that one stage of a fit gives to such rows.
fitted_at <- function(stage, rows) {
  x <- rows$x
  anchor <- stage[["anchor"]] %or% list(x = numeric(ncol(x)), y = 0)
  slopes <- replace(stage$coefficients, !estimated(stage), 0)
  data <- list(x = x, y = rows$y %or% numeric(nrow(x)))
  values <- with_engine(trim_control(), function(settings) {
    cpp_evaluate_fit(data, c(anchor$x, anchor$y), slopes, rownames(x), settings)$fitted.values
  })
  # The core does not read a column whose slope is 0.
  for (j in which(stage$coefficients == 0)) {
    values[is.na(x[, j])] <- NA
  }
  if (is.null(rows$offset)) values else values + rows$offset
}

# A weight or a variance for each of `count` rows.
check_row_values <- function(values, name, count) {
  if (!is.numeric(values) || !length(values) %in% c(1L, count) || any(values < 0, na.rm = TRUE)) {
    bad_argument(name, "one number, or one for each row, and not negative", values)
  }
  as.double(values)
}
