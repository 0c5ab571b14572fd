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
  leverage <- row_leverage(model)
  hat <- ifelse(model$outlier, 1 / (1 + 1 / leverage), pmin(leverage, 1))
  stats::naresid(model$na.action, hat)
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
    kept <- !model$outlier
    others <- pmax(df - residuals[kept]^2 / model$truncation, 0) / (df - 1)
    residuals[kept] <- residuals[kept] / sqrt(others)
  }
  stats::naresid(model$na.action, residuals)
}

# Above this, a kept row's own value decides its fit.
full_leverage <- 1 - 1e-9

# The variance of each row's fitted value over that of one observation. An outlier's can pass 1.
row_leverage <- function(fit) {
  precision <- row_roles(fit)$precision
  leverage <- precision * rowSums(whiten(fit, model.matrix(fit))^2)
  leverage[is.nan(leverage)] <- Inf
  replace(leverage, precision == 0, 0)
}

standardised_residuals <- function(fit) {
  rows <- row_roles(fit)
  residuals <- replace(fit$residuals * sqrt(rows$precision), rows$precision == 0, 0)
  if (fit$scale == 0) {
    return(ifelse(fit$outlier, ifelse(residuals < 0, -Inf, Inf), 0))
  }
  if (!has_errors(fit)) {
    return(residuals / fit$scale)
  }
  leverage <- row_leverage(fit)
  spread <- sqrt(pmax(1 + ifelse(rows$kept, -leverage, leverage), 0))
  # A row so remote that its leverage overflows is rescaled first.
  remote <- which(is.infinite(spread))
  if (length(remote) > 0L) {
    x <- model.matrix(fit)[remote, , drop = FALSE]
    size <- apply(abs(x), 1L, max)
    spread[remote] <- sqrt(rows$precision[remote] * rowSums(whiten(fit, x / size)^2))
    residuals[remote] <- residuals[remote] / size
  }
  replace(residuals / spread / fit$scale, rows$kept & leverage > full_leverage, 0)
}

# For each kept row that alone decides some effect, the coefficients that move with it.
lone_rows <- function(fit) {
  rows <- row_roles(fit)
  factor <- inverse_factor(fit)
  whitened <- (kept_design(fit) %*% factor) * sqrt(rows$weight[rows$kept])
  lone <- which(rowSums(whitened^2) > full_leverage & rows$count[rows$kept] <= 1)
  share <- tcrossprod(factor / sqrt(rowSums(factor^2)), whitened[lone, , drop = FALSE])^2
  columns <- names(fit$coefficients)[estimated(fit)]
  moved <- lapply(seq_along(lone), function(k) columns[share[, k] > 1e-3 * max(share[, k])])
  stats::setNames(moved, row_names(fit)[rows$kept][lone])
}
