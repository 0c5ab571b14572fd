#' Leverages and standardised residuals
#'
#' Both are measured against the rows that the final fit keeps, so outliers
#' cannot mask each other, and both are given for every row.
#'
#' A kept row's hat value is that of least squares on the kept rows. An outlier's
#' is the one that it would have if it alone were put back. So all lie between 0
#' and 1, and those of the kept rows add up to the rank.
#'
#' `rstandard()` divides each residual by its standard error, which for an
#' outlier is that of a prediction. `rstudent()` also leaves a kept row out of
#' the scale. Where the coefficients are not least squares on the kept rows, as
#' with `reweight = "none"`, both divide by the scale alone.
#'
#' A row that is fitted exactly, or has weight 0, gets 0. The outliers of an
#' exact fit get `Inf` or `-Inf`. With case weights, the values are those of one
#' of a row's repeats.
#'
#' @param model A fit of class `"trimreg"`.
#' @param ... Nothing: any further argument is an error.
#' @return A named numeric vector, shaped like `residuals(model)`.
#' @examples
#' fit <- lts(stack.loss ~ ., stackloss)
#' round(cbind(hat = hatvalues(fit), residual = rstandard(fit)), 2)
#' @export
hatvalues.trimreg <- function(model, ...) {
  check_no_dots(...)
  check_has_rows(model)
  stats::naresid(model$na.action, hat_values(model, row_leverage(model)))
}

#' @rdname hatvalues.trimreg
#' @export
rstandard.trimreg <- function(model, ...) {
  check_no_dots(...)
  stats::naresid(model$na.action, standardised_residuals(model))
}

#' @rdname hatvalues.trimreg
#' @export
rstudent.trimreg <- function(model, ...) {
  check_no_dots(...)
  residuals <- standardised_residuals(model)
  df <- model$df.residual
  if (has_errors(model) && df > 1) {
    others <- pmax(df - unname(residuals)^2 / model$truncation, 0) / (df - 1)
    residuals <- residuals / sqrt(replace(others, model$outlier, 1))
  }
  stats::naresid(model$na.action, residuals)
}

# Above this, a kept row's own value decides its fit.
full_leverage <- 1 - 1e-9

# The variance of each row's fitted value over that of one observation. An outlier's can pass 1.
row_leverage <- function(fit, x = design_matrix(fit)) {
  leverage <- squared_lengths(fit, x)
  if (anyNA(leverage)) {
    leverage[is.na(leverage)] <- Inf
  }
  times_precision(fit, leverage)
}

# A row of weight 0 gets 0, however large its value.
times_precision <- function(fit, values, power = 1) {
  if (is.null(fit$weights)) {
    return(values)
  }
  precision <- row_roles(fit)$precision
  replace(values * if (power == 1) precision else sqrt(precision), precision == 0, 0)
}

hat_values <- function(fit, leverage) {
  out <- which(unname(fit$outlier))
  below_one <- 1 - .Machine$double.neg.eps # as sandwich divides by 1 less the hat value
  hat <- replace(pmin(leverage, 1), out, pmin(1 / (1 + 1 / leverage[out]), below_one))
  stats::setNames(hat, names(fit$residuals))
}

standardised_residuals <- function(fit, leverage = row_leverage(fit)) {
  check_has_rows(fit)
  residuals <- times_precision(fit, fit$residuals, power = 0.5)
  if (fit$scale == 0) {
    return(replace(sign(residuals) * Inf, !fit$outlier | residuals == 0, 0))
  }
  if (!has_errors(fit)) {
    return(residuals / fit$scale)
  }
  spread <- sqrt(pmax(1 + (2 * unname(fit$outlier) - 1) * leverage, 0))
  # A row so remote that its leverage overflows is rescaled first.
  remote <- which(is.infinite(spread))
  if (length(remote) > 0L) {
    x <- design_matrix(fit, remote)
    size <- apply(abs(x), 1L, max)
    spread[remote] <- sqrt(row_roles(fit)$precision[remote] * squared_lengths(fit, x / size))
    residuals[remote] <- residuals[remote] / size
  }
  full <- which(leverage > full_leverage)
  replace(residuals / spread / fit$scale, full[!fit$outlier[full]], 0)
}

# The only rows that can have full leverage, as a squared residual of least squares is at most the
# deviance times 1 less the leverage.
nearly_fitted_rows <- function(fit) {
  limit <- 2 * fit$scale * sqrt((1 - full_leverage) * fit$df.residual) + rounding_scale(fit)
  which(abs(unname(fit$residuals)) <= limit / sqrt(fit$weights %or% 1))
}

# For each kept row that alone decides some effect, the coefficients that move with it.
lone_rows <- function(fit) {
  weights <- (fit$weights %or% 1) / pmax(case_weights(fit), 1)
  rows <- if (has_errors(fit) && length(fit$residuals) > 1000L) nearly_fitted_rows(fit)
  if (identical(rows, integer())) {
    return(list())
  }
  x <- design_matrix(fit, rows)
  rows <- rows %or% seq_len(nrow(x))
  factor <- inverse_factor(fit)
  leverage <- squared_lengths(fit, x, factor) * if (length(weights) > 1L) weights[rows] else 1
  alone <- which(leverage > full_leverage & !fit$outlier[rows], useNames = FALSE)
  if (length(alone) == 0L) {
    return(list())
  }
  whitened <- x[alone, estimated(fit), drop = FALSE] %*% factor
  share <- tcrossprod(factor / row_lengths(factor), whitened)^2
  lone <- rows[alone]
  columns <- names(fit$coefficients)[estimated(fit)]
  moved <- lapply(seq_along(lone), function(k) columns[share[, k] > 1e-3 * max(share[, k])])
  stats::setNames(moved, row_names(fit)[lone])
}
