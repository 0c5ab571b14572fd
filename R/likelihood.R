#' A trimmed fit has no likelihood
#'
#' Each model keeps different rows, so likelihoods of the kept rows cannot be
#' compared, and one of all rows would be ruled by the outliers. `logLik()`, and
#' with it [AIC()], [BIC()], [step()] and [add1()], therefore stop with an error.
#' Compare models with [anova()][anova.trimreg] or `drop1()`.
#'
#' @param object,fit A fit of class `"trimreg"`.
#' @param scale,k,... Ignored.
#' @return Nothing: these are errors.
#' @examples
#' try(AIC(lts(stack.loss ~ ., stackloss)))
#' @export
logLik.trimreg <- function(object, ...) {
  fail(
    "A trimmed fit has no likelihood, AIC or BIC: each model keeps different rows, so they could ",
    "not be compared. Use anova() or drop1()."
  )
}

#' @rdname logLik.trimreg
#' @export
extractAIC.trimreg <- function(fit, scale, k = 2, ...) logLik(fit)
