# From a formula to its model frame and matrix, as lm() does it.

# `call` is the user's matched call, and `env` is where it was made.
build_model <- function(call, formula, data, contrasts, env) {
  frame <- build_frame(call, formula, data, env)
  if (.row_names_info(frame, 2L) == 0L) {
    fail_no_rows(frame, data)
  }
  terms <- attr(frame, "terms")
  classes <- attr(terms, "dataClasses")
  levels <- list()
  coded <- frame
  if (any(match(c("factor", "ordered", "character"), classes, 0L) > 0L)) {
    frame <- drop_unused_levels(frame, which(classes == "factor" | classes == "ordered"))
    check_text_variables(frame)
    coded <- frame
    for (j in which(classes[seq_len(length(attr(terms, "variables")) - 1L)] == "character")) {
      coded[[j]] <- factor(.subset2(frame, j))
    }
    levels <- factor_levels(coded, contrasts)
  }
  offset <- if (!is.null(c(attr(terms, "offset"), call[["offset"]]))) frame_offset(frame)
  list(frame = frame, x = frame_model_matrix(coded, contrasts), offset = offset, levels = levels)
}

frame_offset <- function(frame) {
  for (j in c(attr(attr(frame, "terms"), "offset"), which(names(frame) == "(offset)"))) {
    if (is_text(frame[[j]])) fail_not_numeric("The offset", frame[[j]], row.names(frame))
  }
  stats::model.offset(frame)
}

frame_model_matrix <- function(frame, contrasts) {
  plain_matrix(frame, contrasts) %or%
    without_dust(stats::model.matrix.default(attr(frame, "terms"), frame, contrasts))
}

fail_no_rows <- function(frame, data) {
  if (is.null(attr(frame, "na.action"))) {
    fail("There are no rows to fit.")
  }
  variables <- intersect(all.vars(attr(frame, "terms")), names(data))
  empty <- Find(function(name) all(is.na(data[[name]])), variables)
  fail("There are no rows to fit: all have NAs", sprintf(" in `%s`", empty), ".")
}

build_frame <- function(call, formula, data, env) {
  at <- match(c("subset", "weights", "offset", "na.action"), names(call), 0L)
  action <- if (at[4L] > 0L) eval(call$na.action, env) else getOption("na.action")
  handler <- if (identical(action, "na.omit")) omit_missing else missing_value_handler(action)
  extras <- if (any(at[1:3] > 0L)) as.vector(call, "list")[at[1:3]]
  if (is.list(data)) {
    data <- widen_columns(data)
  }
  if ((is.null(data) || inherits(data, "data.frame")) && is.null(attr(formula, "variables"))) {
    formula <- stats::terms.formula(formula, data = data)
    frame <- plain_frame(formula, data, extras)
    if (!is.null(frame)) {
      return(handler(frame))
    }
  }
  # R's own error for log(x) or poly(x) on text names neither the variable nor a value.
  blame_text <- function(error) {
    for (name in intersect(c(all.vars(formula), unlist(lapply(extras, all.vars))), names(data))) {
      check_not_misread(data[[name]], name, row.names(data))
    }
  }
  build <- as.call(c(as.list(quote(stats::model.frame(formula, na.action = handler))), extras))
  build$data <- if (!is.null(data)) quote(data)
  widen_columns(withCallingHandlers(eval(build), error = blame_text))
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

missing_value_handler <- function(action) {
  action <- missing_value_action(action)
  if (identical(action, stats::na.exclude)) {
    return(function(frame) omit_missing(frame, action, "exclude"))
  }
  if (identical(action, stats::na.omit)) omit_missing else action %or% identity
}

# na.omit() copies the whole frame even when there is nothing to omit.
omit_missing <- function(frame, action = stats::na.omit, kind = "omit") {
  if (!anyNA(unclass(frame), recursive = TRUE)) {
    return(frame)
  }
  plain_complete_rows(frame, kind) %or% action(frame)
}

# As model.frame() does it, but by counting instead of hashing.
drop_unused_levels <- function(frame, factors) {
  for (j in factors) {
    values <- .subset2(frame, j)
    if (any(tabulate(values, length(attr(values, "levels"))) == 0L)) {
      frame[[j]] <- values[, drop = TRUE]
      if (!is.null(attr(values, "contrasts"))) {
        warning("`", names(frame)[j], "` has empty levels, so lost its contrasts.", call. = FALSE)
      }
    }
  }
  frame
}

# Only bare variables: a call such as factor(x) says what the user wants.
check_text_variables <- function(frame, rows = row.names(frame), total = nrow(frame)) {
  terms <- attr(frame, "terms")
  factors <- attr(terms, "factors")
  for (j in which(attr(terms, "dataClasses")[seq_len(dim(factors)[1L] %or% 0L)] != "numeric")) {
    if (is.name(attr(terms, "variables")[[j + 1L]]) && any(factors[j, ] > 0L)) {
      check_not_misread(.subset2(frame, j), names(frame)[j], rows, total)
    }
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

# Text has been made into factors.
factor_levels <- function(frame, contrasts = NULL) {
  terms <- attr(frame, "terms")
  predictors <- .subset(frame, seq_len(length(attr(terms, "variables")) - 1L)[-1L])
  levels <- lapply(predictors[vapply(predictors, is.factor, NA)], attr, "levels")
  if (is.null(contrasts) && prod(lengths(levels)) > most_columns) {
    check_model_width(terms, levels)
  }
  single <- names(levels)[lengths(levels) < 2L]
  if (length(single) > 0L) {
    fail("The factor `", single[1L], "` has only one level in these rows; it needs two or more.")
  }
  levels
}
