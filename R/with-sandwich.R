#' Sandwich covariances
#'
#' Methods for the sandwich package, for errors whose variance differs between
#' rows, or that are correlated within clusters. They serve
#' `sandwich::vcovHC()`, `vcovCL()`, `NeweyWest()` and the rest.
#'
#' `estfun()` has a row for each row of the model frame, which is 0 for an
#' outlier, so clusters are given as they are for [lm()].
#'
#' The bread allows for trimming: rows near the cutoff pass in and out of the fit
#' as it moves, which makes it less steady than least squares. Noisier rows are
#' near the cutoff more often, so they are counted from the data. In small
#' samples that count is drawn towards its value for one normal variance, which
#' is what [vcov.trimreg()] uses.
#'
#' With case weights, `vcovHC()` equals that of the repeated rows. The functions
#' that work from `estfun()` put a row's repeats in one cluster.
#'
#' @param x A fit of class `"trimreg"`.
#' @param type String: the estimator, as for `sandwich::vcovHC()`. `"const"` is
#'   `vcov(x)`. A row that alone decides an effect has no residual of its own,
#'   and is given the fit's scale.
#' @param omega `NULL`, or for each *kept* row the variance of its weighted
#'   residual: a vector, or a function of `residuals`, `diaghat` and `df`.
#' @param sandwich `FALSE` gives the meat alone.
#' @param ... Ignored, as sandwich passes its own arguments here.
#' @return A matrix, with a column for each coefficient that is not aliased.
#' @examplesIf requireNamespace("sandwich", quietly = TRUE)
#' fit <- lts(mpg ~ wt + hp, mtcars)
#' sandwich::vcovHC(fit)
#' sandwich::vcovCL(fit, cluster = ~carb)
#' @exportS3Method sandwich::vcovHC
vcovHC.trimreg <- function(x, type = "HC3", omega = NULL, sandwich = TRUE, ...) {
  check_has_errors(x)
  type <- check_choice(
    type, "type", c("HC3", "const", "HC", "HC0", "HC1", "HC2", "HC4", "HC4m", "HC5")
  )
  rows <- kept_rows(x)
  constant <- type == "const" && is.null(omega)
  if (is.function(omega)) {
    omega <- omega(rows$residual, rows$hat, x$df.residual)
  }
  omega <- check_row_values(omega %or% row_variances(x, rows, type), "omega", length(rows$hat))
  root <- sqrt(omega * rows$weight)
  if (!check_flag(sandwich, "sandwich")) {
    return(crossprod(kept_design(x) * root) / length(x$residuals))
  }
  if (constant) {
    return(vcov(x, complete = FALSE))
  }
  half <- (rows$whitened * root) %*% tcrossprod(inverse_slope(x, rows), inverse_factor(x))
  crossprod(`colnames<-`(half, variable.names(x)))
}

#' @rdname vcovHC.trimreg
#' @exportS3Method sandwich::estfun
estfun.trimreg <- function(x, ...) {
  check_has_errors(x)
  rows <- row_roles(x)
  scores <- model.matrix(x)[, estimated(x), drop = FALSE] *
    ifelse(rows$kept & x$scale > 0, rows$weight * x$residuals, 0)
  stats::naresid(x$na.action, scores)
}

#' @rdname vcovHC.trimreg
#' @exportS3Method sandwich::bread
bread.trimreg <- function(x, ...) {
  check_has_errors(x)
  factor <- `rownames<-`(inverse_factor(x), variable.names(x))
  length(x$residuals) * factor %*% tcrossprod(inverse_slope(x, kept_rows(x)), factor)
}

# The `residual` and `hat` value are those of one observation.
kept_rows <- function(fit) {
  rows <- row_roles(fit)
  kept <- lapply(rows[c("weight", "precision", "count")], `[`, rows$kept)
  kept$whitened <- kept_design(fit) %*% inverse_factor(fit)
  kept$hat <- kept$precision * rowSums(kept$whitened^2)
  kept$residual <- sqrt(kept$precision) * fit$residuals[rows$kept] * (fit$scale > 0)
  kept
}

row_variances <- function(fit, rows, type) {
  count <- sum(rows$count)
  relative <- rows$hat * count / max(fit$rank, 1L)
  power <- switch(type,
    HC2 = 1,
    HC3 = 2,
    HC4 = pmin(relative, 4),
    HC4m = pmin(relative, 1) + pmin(relative, 1.5),
    HC5 = pmin(relative, max(4, 0.7 * relative)) / 2,
    0
  )
  variances <- rows$residual^2 / (1 - rows$hat)^power
  variances <- variances * if (type == "HC1") count / fit$df.residual else 1
  replace(variances, type == "const" | rows$hat > full_leverage, fit$scale^2 * fit$truncation)
}

# The inverse of how fast the estimating equations change with the whitened coefficients. For least
# squares that is the identity. Trimming at c takes off c times the density of the rows at the
# cutoff, which is estimated here from those within a window around it.
inverse_slope <- function(fit, kept) {
  if (fit$scale == 0 || fit$rank == 0L || fit$truncation == 1) {
    return(diag(fit$rank))
  }
  cutoff <- if (identical(fit[["reweight"]], "classic")) stats::qnorm(0.9875) else 3
  window <- cutoff * c(0.8, 1.2)
  rows_to_trust <- 25 * fit$rank
  most_loss <- 0.6

  size <- abs(standardised_residuals(fit))
  near <- which(size > window[1L] & size < window[2L])
  whitened <- whiten(fit, model.matrix(fit)[near, , drop = FALSE])
  # An outlier far out in x is near the cutoff only because its prediction is vague.
  roles <- row_roles(fit)
  damping <- 1 + (!roles$kept[near]) * roles$precision[near] * rowSums(whitened^2)
  seen <- crossprod(whitened * sqrt(roles$weight[near]) / damping) * cutoff / diff(window)
  trust <- sum(kept$count) / (sum(kept$count) + rows_to_trust)
  loss <- eigen(trust * seen + (1 - trust) * (1 - fit$truncation) * diag(fit$rank), TRUE)
  loss$vectors %*% (t(loss$vectors) / (1 - pmin(loss$values, most_loss)))
}
