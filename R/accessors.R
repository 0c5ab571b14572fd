#' Parts of a fit
#'
#' Coefficients, fitted values, residuals and the residual standard deviation of
#' the final fit or of the raw one.
#'
#' @param object A fit of class `"trimreg"`.
#' @param raw `TRUE` for the minimiser of the trimmed criterion, `FALSE` for the
#'   final, reweighted fit.
#' @param complete `FALSE` leaves out the `NA`s of aliased columns.
#' @param type String. `"response"` and `"working"` are observed minus fitted;
#'   `"pearson"` and `"deviance"` multiply that by the root of the precision
#'   weight; `"partial"` adds each term's part of the fit, for [termplot()].
#' @param ... Nothing: any further argument is an error.
#' @return A named numeric vector; for `sigma()`, one number. Fitted values and
#'   residuals cover every row, outliers too, and are padded under
#'   [na.exclude()]. `deviance()` is the weighted sum of the squared residuals
#'   of the rows that the final fit keeps.
#' @examples
#' fit <- lts(stack.loss ~ ., stackloss)
#' cbind(final = coef(fit), raw = coef(fit, raw = TRUE))
#' residuals(fit) / sigma(fit)
#' @export
coef.trimreg <- function(object, raw = FALSE, complete = TRUE, ...) {
  check_no_dots(...)
  coefficients <- fit_stage(object, raw)$coefficients
  if (check_flag(complete, "complete")) coefficients else coefficients[!is.na(coefficients)]
}

#' @rdname coef.trimreg
#' @export
fitted.trimreg <- function(object, raw = FALSE, ...) {
  check_no_dots(...)
  check_has_rows(object)
  stats::napredict(object$na.action, fit_stage(object, raw)$fitted.values)
}

#' @rdname coef.trimreg
#' @export
residuals.trimreg <- function(object,
                              type = c("response", "working", "pearson", "deviance", "partial"),
                              raw = FALSE, ...) {
  check_no_dots(...)
  check_has_rows(object)
  type <- check_choice(type, "type", c("response", "working", "pearson", "deviance", "partial"))
  residuals <- fit_stage(object, raw)$residuals
  if (type %in% c("pearson", "deviance")) {
    residuals <- times_precision(object, residuals, power = 0.5)
  }
  residuals <- stats::naresid(object$na.action, residuals)
  if (type == "partial") residuals + predict(object, type = "terms", raw = raw) else residuals
}

#' @rdname coef.trimreg
#' @export
sigma.trimreg <- function(object, raw = FALSE, ...) {
  check_no_dots(...)
  fit_stage(object, raw)$scale
}

#' @rdname coef.trimreg
#' @export
deviance.trimreg <- function(object, ...) {
  check_no_dots(...)
  if (has_errors(object) || object$scale == 0) {
    return(object$scale^2 * object$truncation * object$df.residual)
  }
  if (!has_rows(object)) {
    return(object$kept_summary$deviance)
  }
  rows <- row_roles(object)
  sum(rows$weight[rows$kept] * object$residuals[rows$kept]^2)
}

#' Counts, weights and names of a fit
#'
#' `nobs()` counts every row that was fitted, outliers too, so that it is the
#' same for all models of one data set. [df.residual()] counts only the rows that
#' the final fit keeps, less the rank. Neither counts rows of weight 0, and both
#' add up case weights.
#'
#' @param object A fit of class `"trimreg"`.
#' @param type String. `"prior"` gives the weights that were supplied, or `NULL`
#'   if none were, as for [lm()]. `"robustness"` is 0 for an outlier and 1 for
#'   any other row. `"working"` is their product: the weights of the final fit.
#' @param full `TRUE` includes rows of weight 0, or aliased columns.
#' @param use.fallback Ignored: other functions pass it to `nobs()`.
#' @param ... Nothing: any further argument is an error.
#' @return A number, a numeric vector padded under [na.exclude()], or names.
#' @examples
#' fit <- lts(stack.loss ~ ., stackloss)
#' c(nobs(fit), df.residual(fit))
#' weights(fit, "robustness")
#' @export
nobs.trimreg <- function(object, use.fallback = FALSE, ...) {
  check_no_dots(...)
  if (!has_rows(object)) {
    return(object$counts$rows)
  }
  if (is.null(object$weights)) {
    return(length(object$residuals))
  }
  if (has_case_weights(object)) sum(object$weights) else sum(object$weights > 0)
}

#' @rdname nobs.trimreg
#' @export
weights.trimreg <- function(object, type = c("prior", "working", "robustness"), ...) {
  check_no_dots(...)
  check_has_rows(object)
  weights <- switch(check_choice(type, "type", c("prior", "working", "robustness")),
    prior = object$weights,
    working = (1 - object$outlier) * row_roles(object)$weight,
    robustness = 1 - object$outlier
  )
  if (!is.null(weights)) stats::napredict(object$na.action, weights)
}

#' @rdname nobs.trimreg
#' @export
case.names.trimreg <- function(object, full = FALSE, ...) {
  check_no_dots(...)
  check_has_rows(object)
  take_rows(row_names(object), if (!check_flag(full, "full")) used_rows(object))
}

#' @rdname nobs.trimreg
#' @export
variable.names.trimreg <- function(object, full = FALSE, ...) {
  check_no_dots(...)
  names(object$coefficients)[check_flag(full, "full") | estimated(object)]
}

row_names <- function(fit) names(fit$residuals) %or% as.character(seq_along(fit$residuals))
