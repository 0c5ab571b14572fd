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
#'   `"pearson"` and `"deviance"` multiply that by the root of the weight.
#' @param ... Nothing: any further argument is an error.
#' @return A named numeric vector; for `sigma()`, one number. Fitted values and
#'   residuals cover every row, outliers too, and are padded under
#'   [na.exclude()].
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
  stats::napredict(object$na.action, fit_stage(object, raw)$fitted.values)
}

#' @rdname coef.trimreg
#' @export
residuals.trimreg <- function(object, type = c("response", "working", "pearson", "deviance"),
                              raw = FALSE, ...) {
  check_no_dots(...)
  type <- check_choice(type, "type", c("response", "working", "pearson", "deviance"))
  residuals <- fit_stage(object, raw)$residuals
  if (type %in% c("pearson", "deviance") && !is.null(object$weights)) {
    residuals <- residuals * sqrt(object$weights)
  }
  stats::naresid(object$na.action, residuals)
}

#' @rdname coef.trimreg
#' @export
sigma.trimreg <- function(object, raw = FALSE, ...) {
  check_no_dots(...)
  fit_stage(object, raw)$scale
}

#' Which rows are outliers
#'
#' @param fit A fit of class `"trimreg"`.
#' @param ... Nothing: any further argument is an error.
#' @return A named logical vector, shaped like `residuals(fit)`: `TRUE` for the
#'   rows that the final fit rejects. A row of weight 0 is `FALSE`, and one that
#'   [na.exclude()] removed is `NA`.
#' @examples
#' which(is_outlier(lts(stack.loss ~ ., stackloss)))
#' @export
is_outlier <- function(fit, ...) UseMethod("is_outlier")

#' @export
is_outlier.trimreg <- function(fit, ...) {
  check_no_dots(...)
  stats::naresid(fit$na.action, fit$outlier)
}

#' @export
is_outlier.default <- function(fit, ...) bad_argument("fit", "a fit made by trimreg", fit)
