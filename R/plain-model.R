# Short cuts to what model.frame(), na.omit() and model.matrix() would build, as those take longer
# than many fits. They serve plain columns: bare numbers, logicals, text and factors. Each gives
# NULL for anything else, which R/model-frame.R then leaves to R's own function.

# Calling these a second time, when the short cut is given up, does no harm.
pure_functions <- c(
  "list", "(", "+", "-", "*", "/", "^", "<", ">", "<=", ">=", "==", "!=", "!", "&", "|", "%in%",
  "$", "c", "I", "offset", "log", "log2", "log10", "log1p", "exp", "sqrt", "abs", "sin", "cos",
  "factor", "as.factor", "ordered", "as.numeric", "is.na"
)

# `extras` has the expressions for `subset`, `weights` and `offset` that the user gave.
plain_frame <- function(terms, data, extras) {
  variables <- attr(terms, "variables")
  names <- all.names(variables)[-1L]
  row_names <- .row_names_info(data, 0L)
  bare <- length(names) + 1L == length(variables) && identical(names, all.vars(variables))
  if (bare && is.null(extras)) {
    columns <- eval(variables, data, attr(terms, ".Environment"))
    return(cpp_plain_frame(columns, names, terms, row_names))
  }
  wanted <- as.call(c(as.vector(variables, "list"), extras))
  if (anyNA(match(all.names(wanted), c(pure_functions, all.vars(wanted))))) {
    return(NULL)
  }
  columns <- tryCatch(eval(wanted, data, environment(terms)), condition = function(condition) NULL)
  chosen <- columns[["subset"]]
  columns[["subset"]] <- NULL
  names <- c(variable_names(variables), sprintf("(%s)", names(extras)[names(extras) != "subset"]))
  frame <- cpp_plain_frame(columns, names, terms, row_names)
  if (is.null(chosen) || is.null(frame)) {
    return(frame)
  }
  if (is.logical(chosen) && length(chosen) == nrow(frame) && !anyNA(chosen)) {
    plain_rows(frame, which(chosen))
  }
}

variable_names <- function(variables) {
  names <- character(length(variables) - 1L)
  for (j in seq_along(names)) {
    variable <- variables[[j + 1L]]
    names[j] <- if (is.name(variable)) {
      as.character(variable)
    } else {
      paste(deparse(variable, 500L, backtick = TRUE), collapse = " ")
    }
  }
  names
}

plain_rows <- function(frame, at) {
  shape <- attributes(frame)
  shape$row.names <- shape$row.names[at]
  `attributes<-`(lapply(unclass(frame), `[`, at), shape)
}

# `kind` is "omit" or "exclude".
plain_complete_rows <- function(frame, kind) {
  if (!cpp_are_plain(frame)) {
    return(NULL)
  }
  complete <- stats::complete.cases(frame)
  omitted <- which(!complete)
  attributes(omitted) <- list(names = attr(frame, "row.names")[omitted], class = kind)
  `attr<-`(plain_rows(frame, which(complete)), "na.action", omitted)
}

# For a sum of variables with the default contrasts. Text has been made into factors.
plain_matrix <- function(frame, contrasts) {
  x <- if (is.null(contrasts)) cpp_plain_matrix(frame, NULL)
  terms <- attr(frame, "terms")
  # Without an intercept, one factor has a column for every level.
  if (is.null(x) && all(attr(terms, "order") == 1L) && attr(terms, "intercept") == 1L) {
    x <- coded_matrix(frame, dimnames(attr(terms, "factors"))[[1L]], contrasts)
  }
  x
}

coded_matrix <- function(frame, labels, contrasts) {
  codings <- vector("list", length(frame))
  used <- NULL
  for (j in seq_along(labels)[-1L]) {
    values <- .subset2(frame, j)
    if (is.factor(values) || (is.logical(values) && is.null(dim(values)))) {
      used[names(frame)[j]] <- list(getOption("contrasts")[[1L + is.ordered(values)]])
      coding <- stats::contrasts(values)
      suffixes <- dimnames(coding)[[2L]] %or% seq_len(ncol(coding))
      codings[[j]] <- `dimnames<-`(coding, list(NULL, paste0(labels[j], suffixes)))
    }
  }
  x <- if (is.null(contrasts) || identical(contrasts, used)) cpp_plain_matrix(frame, codings)
  if (!is.null(x)) {
    attr(x, "contrasts") <- used
  }
  x
}
