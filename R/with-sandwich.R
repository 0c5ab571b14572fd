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
#' Outliers play no part in the clustered types `"HC2"` and `"HC3"` either, though
#' sandwich warns about those for any fit but an `lm` or `glm`.
#'
#' With a predictor as far from its origin as a timestamp, multiplying bread and
#' meat would cancel every digit. Then `estfun()` gives the scores already
#' multiplied by the bread, and `bread()` is the identity. The clustered `"HC2"` and
#' `"HC3"` need such a predictor to be centred.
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
  design <- design_matrix(x)
  leverage <- row_leverage(x, design)
  rows <- kept_rows(x, leverage)
  constant <- type == "const" && is.null(omega)
  if (is.function(omega)) {
    omega <- omega(rows$residual, rows$hat, x$df.residual)
  }
  omega <- check_row_values(omega %or% row_variances(x, rows, type), "omega", length(rows$hat))
  if (check_flag(sandwich, "sandwich") && constant) {
    return(vcov(x, complete = FALSE))
  }
  half <- if (sandwich) {
    (kept_design(x, design) %*% inverse_factor(x)) %*% half_bread(x, design, leverage)
  } else {
    kept_design(x, design) / sqrt(length(x$residuals))
  }
  name_square(x, crossprod(half * sqrt(omega * rows$weight)))
}

#' @rdname vcovHC.trimreg
#' @exportS3Method sandwich::estfun
estfun.trimreg <- function(x, ...) {
  check_has_errors(x)
  rows <- row_roles(x)
  sizes <- replace(rows$weight * unname(x$residuals), !rows$kept | x$scale == 0, 0)
  design <- design_matrix(x)
  scores <- take_block(design, columns = estimated(x)) * sizes
  if (is_ill_conditioned(x)) {
    scores <- (scores %*% inverse_factor(x)) %*% (nrow(design) * half_bread(x, design))
  }
  dimnames(scores) <- list(names(x$residuals), variable.names(x))
  stats::naresid(x$na.action, scores)
}

#' @rdname vcovHC.trimreg
#' @exportS3Method sandwich::bread
bread.trimreg <- function(x, ...) {
  check_has_errors(x)
  if (is_ill_conditioned(x)) {
    return(name_square(x, diag(x$rank)))
  }
  name_square(x, length(x$residuals) * inverse_factor(x) %*% half_bread(x, design_matrix(x)))
}

# With an outlier's row set to 0.
design_for_sandwich <- function(fit) {
  if (is_ill_conditioned(fit)) {
    fail("This estimator has too few digits for a predictor so far from its origin. Centre it.")
  }
  model.matrix.trimreg(fit) * row_roles(fit)$kept
}

# The bread, over the number of rows, is the inverse factor times this.
half_bread <- function(fit, x, leverage = row_leverage(fit, x)) {
  tcrossprod(inverse_slope(fit, x, leverage), inverse_factor(fit))
}

# The `residual` and `hat` value are those of one observation.
kept_rows <- function(fit, leverage) {
  rows <- row_roles(fit)
  residual <- times_precision(fit, unname(fit$residuals), power = 0.5) * (fit$scale > 0)
  parts <- list(weight = rows$weight, count = rows$count, hat = leverage, residual = residual)
  lapply(parts, `[`, which(rows$kept))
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
inverse_slope <- function(fit, x, leverage) {
  if (fit$scale == 0 || fit$rank == 0L || fit$truncation == 1) {
    return(diag(fit$rank))
  }
  cutoff <- if (is_one_step(fit)) classic_cutoff else iterated_cutoff
  window <- cutoff * c(0.8, 1.2)
  rows_to_trust <- 25 * fit$rank
  most_loss <- 0.6

  size <- abs(unname(standardised_residuals(fit, leverage)))
  near <- which(size > window[1L] & size < window[2L])
  # An outlier far out in x is near the cutoff only because its prediction is vague.
  damping <- 1 + fit$outlier[near] * leverage[near]
  root <- sqrt(fit$weights[near] %or% 1) / damping
  seen <- crossprod(whiten(fit, x[near, , drop = FALSE]) * root) * cutoff / diff(window)
  count <- fit$df.residual + fit$rank
  trust <- count / (count + rows_to_trust)
  loss <- eigen(trust * seen + (1 - trust) * (1 - fit$truncation) * diag(fit$rank), TRUE)
  loss$vectors %*% (t(loss$vectors) / (1 - pmin(loss$values, most_loss)))
}
