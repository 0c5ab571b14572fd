# From a formula to its model frame and matrix, as lm() does it.

frame_arguments <- c("subset", "weights", "na.action", "offset")

general_model <- function(call, formula, data, contrasts, env) {
  frame <- build_frame(call, formula, data, env)
  if (nrow(frame) == 0L) {
    fail("There are no rows to fit", if (!is.null(attr(frame, "na.action"))) ": all have NAs", ".")
  }
  levels <- factor_levels(frame)
  x <- stats::model.matrix.default(attr(frame, "terms"), frame, contrasts)
  list(frame = frame, x = x, offset = stats::model.offset(frame), levels = levels)
}

# The same result for a sum of complete numeric columns, or NULL for any other model. On small data
# model.frame() and model.matrix() take longer than the whole fit.
plain_model <- function(formula, data) {
  if (!is.data.frame(data) || !all(all.names(formula, unique = TRUE) %in% c(plain_signs, names(data)))) {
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
  dimnames(x) <- list(as.character(attr(frame, "row.names")), c(if (intercept) "(Intercept)", labels))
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
  arguments <- list(formula = formula, data = data, handler = missing_value_handler(action))
  widen_integer64(eval(call, arguments, baseenv()))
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

# model.matrix() would read the bits of a 64-bit integer as a double.
widen_integer64 <- function(frame) {
  for (j in which(vapply(frame, inherits, NA, "integer64"))) {
    frame[[j]] <- as.double(frame[[j]])
  }
  frame
}

factor_levels <- function(frame) {
  terms <- attr(frame, "terms")
  if (!any(attr(terms, "dataClasses")[-1L] %in% c("factor", "ordered", "character"))) {
    return(list())
  }
  levels <- stats::.getXlevels(terms, frame)
  single <- names(levels)[lengths(levels) < 2L]
  if (length(single) > 0L) {
    fail("The factor `", single[1L], "` has only one level in these rows; it needs two or more.")
  }
  levels
}
