#' The model behind a fit
#'
#' The formula, terms, model frame and design matrix, as for [lm()]. They cover
#' every row, outliers too. [update()] refits with a changed formula or changed
#' arguments. A fit from [trim_fit()] has a design matrix, but no formula.
#'
#' @param x,object,formula A fit of class `"trimreg"`.
#' @param data A data frame to use in place of the fit's own rows, or `NULL`.
#' @param ... For `model.frame()` with `data`, passed to [model.frame()].
#'   Otherwise ignored, as other packages pass their own arguments here.
#' @return A formula, a terms object, a data frame, a matrix, or term labels.
#' @examples
#' fit <- lts(stack.loss ~ ., stackloss)
#' formula(fit)
#' head(model.matrix(fit))
#' update(fit, . ~ . - Acid.Conc.)
#' @export
formula.trimreg <- function(x, ...) formula(terms(x))

#' @rdname formula.trimreg
#' @export
terms.trimreg <- function(x, ...) {
  x[["terms"]] %or% fail("This fit was made from a matrix, so it has no formula: use lts().")
}

#' @rdname formula.trimreg
#' @export
labels.trimreg <- function(object, ...) {
  names(term_columns(object))
}

#' @rdname formula.trimreg
#' @export
model.frame.trimreg <- function(formula, data = NULL, ...) {
  terms <- terms(formula)
  if (!is.null(data)) {
    return(stats::model.frame.default(terms, data, ...))
  }
  check_has_rows(formula)
  formula[["model"]]
}

#' @rdname formula.trimreg
#' @export
model.matrix.trimreg <- function(object, data = NULL, ...) {
  if (!is.null(data)) {
    return(new_rows(object, data)$x)
  }
  # vcovCL() and its kin have no methods, and take this for the rows that the fit was made from.
  if (environmentName(topenv(parent.frame())) == "sandwich") {
    return(design_for_sandwich(object))
  }
  x <- design_matrix(object)
  if (is.null(colnames(x))) {
    colnames(x) <- names(object$coefficients)
  }
  x
}

# Of all rows, or of those at the positions `rows`.
design_matrix <- function(fit, rows = NULL) {
  check_has_rows(fit)
  if (is.null(fit[["terms"]])) {
    return(take_rows(fit[["x"]], rows))
  }
  frame <- fit$model
  if (!is.null(rows)) {
    frame <- frame[rows, , drop = FALSE]
    for (name in intersect(names(fit$xlevels), names(Filter(is.character, frame)))) {
      frame[[name]] <- factor(frame[[name]], fit$xlevels[[name]])
    }
  }
  frame_model_matrix(frame, fit$contrasts)
}

take_rows <- function(values, rows) {
  if (is.null(rows)) {
    return(values)
  }
  if (is.matrix(values)) values[rows, , drop = FALSE] else values[rows]
}

# Without names, which R would write out for a million rows as soon as some are picked.
take_block <- function(x, rows = TRUE, columns = TRUE) {
  dimnames(x) <- NULL
  if (all(rows) && all(columns)) x else x[rows, columns, drop = FALSE]
}

# Which column is the intercept, if any. In a bare matrix it is the first constant one.
intercept_column <- function(fit) {
  if (!is.null(fit[["terms"]])) {
    return(seq_len(attr(fit$terms, "intercept")))
  }
  kept <- which(row_roles(fit)$kept)
  is_constant <- function(j, rows) all(fit[["x"]][rows, j] == fit[["x"]][rows[1L], j])
  found <- Find(
    function(j) is_constant(j, utils::head(kept, 100L)) && is_constant(j, kept),
    which(estimated(fit))
  )
  as.integer(found)
}

# The term that each column belongs to. In a bare matrix each column is a term.
column_terms <- function(fit) {
  if (is.null(fit[["terms"]])) {
    return(make.unique(as.character(names(fit$coefficients))))
  }
  c("(Intercept)", attr(fit$terms, "term.labels"))[fit$assign + 1L]
}

# The estimated columns of each term but the intercept. `aliased` keeps the terms that have none.
term_columns <- function(fit, aliased = FALSE) {
  terms <- column_terms(fit)
  slopes <- setdiff(seq_along(terms), intercept_column(fit))
  columns <- slopes[estimated(fit)[slopes]]
  split(columns, factor(terms[columns], unique(terms[slopes])), drop = !aliased)
}

# The estimated columns of the rows that the final fit keeps.
kept_design <- function(fit, x) take_block(x, row_roles(fit)$kept, estimated(fit))

# The variables of a model frame that its terms are made from.
predictor_variables <- function(frame) {
  uses <- attr(attr(frame, "terms"), "factors")
  unclass(frame)[if (length(uses) > 0L) which(rowSums(uses) > 0)]
}

is_measured <- function(values) !is.factor(values) && is.numeric(unclass(values))

variable_matrix <- function(variables, rows) {
  labels <- rep(names(variables), vapply(variables, NCOL, 1L))
  values <- as.double(unlist(lapply(variables, as.double), use.names = FALSE))
  matrix(values, rows, dimnames = list(NULL, labels))
}
