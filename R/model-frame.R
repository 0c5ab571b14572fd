# From a formula to its model frame and matrix, as lm() does it.

frame_arguments <- c("subset", "weights", "na.action", "offset")

general_model <- function(call, formula, data, contrasts, env) {
  frame <- build_frame(call, formula, data, env)
  if (nrow(frame) == 0L) {
    fail_no_rows(frame, data)
  }
  levels <- factor_levels(frame, contrasts)
  for (j in c(attr(attr(frame, "terms"), "offset"), which(names(frame) == "(offset)"))) {
    if (is_text(frame[[j]])) fail_not_numeric("The offset", frame[[j]], row.names(frame))
  }
  x <- stats::model.matrix.default(attr(frame, "terms"), frame, contrasts)
  x <- without_dust(x, frame)
  list(frame = frame, x = x, offset = stats::model.offset(frame), levels = levels)
}

fail_no_rows <- function(frame, data) {
  if (is.null(attr(frame, "na.action"))) {
    fail("There are no rows to fit.")
  }
  variables <- intersect(all.vars(attr(frame, "terms")), names(data))
  empty <- Find(function(name) all(is.na(data[[name]])), variables)
  fail("There are no rows to fit: all have NAs", sprintf(" in `%s`", empty), ".")
}

# contr.poly() gives 1e-17 for 0. In an interaction, that dust would pass for the column's spread.
without_dust <- function(x, frame) {
  terms <- attr(frame, "terms")
  contrasts <- attr(x, "contrasts")
  polynomial <- names(contrasts)[vapply(contrasts, identical, NA, "contr.poly")]
  if (length(polynomial) == 0L || all(attr(terms, "order") < 2L)) {
    return(x)
  }
  for (name in polynomial) {
    values <- stats::contr.poly(nlevels(as.factor(frame[[name]])))
    contrasts[[name]] <- replace(values, abs(values) < 1e-15, 0)
  }
  structure(stats::model.matrix.default(terms, frame, contrasts), contrasts = attr(x, "contrasts"))
}

# The same result for a sum of complete numeric columns, or NULL for any other model. On small data
# model.frame() and model.matrix() take longer than the whole fit.
plain_model <- function(formula, data) {
  symbols <- all.names(formula, unique = TRUE)
  if (!is.data.frame(data) || !all(symbols %in% c(plain_signs, names(data)))) {
    return(NULL)
  }
  terms <- stats::terms.formula(formula, data = data)
  variables <- attr(terms, "variables")
  labels <- attr(terms, "term.labels")
  names <- all.vars(variables)
  is_sum <- identical(all.names(variables)[-1L], names) && length(names) == length(labels) + 1L &&
    identical(labels, rownames(attr(terms, "factors"))[-1L])
  frame <- if (is_sum) .subset(data, names)
  intercept <- attr(terms, "intercept") == 1L
  x <- if (is_sum) cpp_bind_plain_columns(frame, intercept)
  if (is.null(x)) {
    return(NULL)
  }
  attr(terms, "predvars") <- variables
  attr(terms, "dataClasses") <- stats::setNames(rep("numeric", length(names)), names)
  attributes(frame) <- list(
    names = names, terms = terms, row.names = .row_names_info(data, 0L), class = "data.frame"
  )
  columns <- c(if (intercept) "(Intercept)", labels)
  dimnames(x) <- list(as.character(attr(frame, "row.names")), columns)
  attr(x, "assign") <- c(if (intercept) 0L, seq_along(labels))
  list(frame = frame, x = x, levels = list())
}

plain_signs <- c("~", "+", "-", ".")

build_frame <- function(call, formula, data, env) {
  action <- if ("na.action" %in% names(call)) eval(call$na.action, env) else getOption("na.action")
  call <- call[c(1L, match(frame_arguments, names(call), 0L))]
  call[[1L]] <- quote(stats::model.frame)
  call$formula <- quote(formula)
  call$data <- if (!is.null(data)) quote(data)
  call$drop.unused.levels <- TRUE
  call$na.action <- quote(handler)
  if (is.list(data)) {
    data <- widen_columns(data)
  }
  arguments <- list(formula = formula, data = data, handler = missing_value_handler(action))
  # R's own error for log(x) or poly(x) on text names neither the variable nor a value.
  blame_text <- function(error) {
    for (name in intersect(c(all.vars(formula), all.vars(call)), names(data))) {
      check_not_misread(data[[name]], name, row.names(data))
    }
  }
  widen_columns(withCallingHandlers(eval(call, arguments, baseenv()), error = blame_text))
}

missing_value_action <- function(action) {
  if (is.character(action) && length(action) == 1L) {
    action <- get(action, envir = asNamespace("stats"), mode = "function")
  }
  if (!is.null(action) && !is.function(action)) {
    bad_argument("na.action", "a function or its name", action)
  }
  action
}

# na.omit() copies the whole frame even when there is nothing to omit.
missing_value_handler <- function(action) {
  action <- missing_value_action(action)
  if (!identical(action, stats::na.omit) && !identical(action, stats::na.exclude)) {
    return(action)
  }
  function(frame) if (anyNA(unclass(frame), recursive = TRUE)) action(frame) else frame
}

# Only bare variables: a call such as factor(x) says what the user wants.
check_text_variables <- function(frame, rows = row.names(frame), total = nrow(frame)) {
  terms <- attr(frame, "terms")
  used <- if (length(attr(terms, "factors")) > 0L) rowSums(attr(terms, "factors")) > 0L
  for (j in which(used & vapply(as.list(attr(terms, "variables"))[-1L], is.name, NA))) {
    check_not_misread(frame[[j]], names(frame)[j], rows, total)
  }
}

# The matrix of a model far past the limit may not fit in memory, so bound its width beforehand.
check_model_width <- function(terms, levels) {
  factors <- attr(terms, "factors")
  widths <- pmax(lengths(levels)[gsub("^`|`$", "", rownames(factors))] - 1, 1, na.rm = TRUE)
  least <- apply(factors > 0L, 2L, function(involved) prod(widths[involved]))
  if (max(least) > most_columns) {
    fail(
      "The term `", colnames(factors)[which.max(least)], "` has at least ",
      format_count(max(least)), " coefficients, and the limit is ", most_columns, "."
    )
  }
}

factor_levels <- function(frame, contrasts = NULL) {
  terms <- attr(frame, "terms")
  if (!any(attr(terms, "dataClasses")[-1L] %in% c("factor", "ordered", "character"))) {
    return(list())
  }
  check_text_variables(frame)
  levels <- stats::.getXlevels(terms, frame)
  if (is.null(contrasts) && prod(lengths(levels)) > most_columns) {
    check_model_width(terms, levels)
  }
  single <- names(levels)[lengths(levels) < 2L]
  if (length(single) > 0L) {
    fail("The factor `", single[1L], "` has only one level in these rows; it needs two or more.")
  }
  levels
}
