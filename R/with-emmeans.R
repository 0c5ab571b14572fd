#' Marginal means from emmeans
#'
#' These methods let `emmeans::emmeans()`, `emtrends()` and the rest use a fit.
#' Pass `vcov. = sandwich::vcovHC` for another covariance.
#'
#' emmeans holds a covariate at its mean over *all* rows, without their weights.
#' If it has wild values, give `cov.reduce = median`, or choose a value with `at`.
#'
#' @param object A fit of class `"trimreg"`.
#' @param trms,xlev,grid,vcov.,... Supplied by emmeans.
#' @return What emmeans needs to build its reference grid.
#' @examplesIf requireNamespace("emmeans", quietly = TRUE)
#' emmeans::emmeans(lts(breaks ~ wool + tension, warpbreaks), pairwise ~ tension)
#' @exportS3Method emmeans::emm_basis
emm_basis.trimreg <- function(object, trms, xlev, grid, vcov. = NULL, ...) {
  frame <- stats::model.frame(trms, grid, na.action = stats::na.pass, xlev = xlev)
  x <- stats::model.matrix(trms, frame, contrasts.arg = object$contrasts)
  x <- x[, names(object$coefficients), drop = FALSE]
  coefficients <- unname(object$coefficients)
  covariance <- testable_covariance(object, vcov.) %or% vcov(object, complete = FALSE)
  covariance <- emmeans::.my.vcov(object, vcov. = covariance, ...)
  # Standard errors at a timestamp keep their digits only in whitened coordinates.
  if (is.null(vcov.) && all(estimated(object)) && is_ill_conditioned(object)) {
    x[] <- whiten(object, x)
    coefficients <- solve(inverse_factor(object), coefficients, tol = 0)
    covariance <- diag(test_scale(object)^2, object$rank)
  }
  list(
    X = x, bhat = coefficients, V = covariance,
    nbasis = if (all(estimated(object))) matrix(NA) else null_basis(object),
    dffun = function(k, dfargs) dfargs$df, dfargs = list(df = object$df.residual), misc = list()
  )
}

#' @rdname emm_basis.trimreg
#' @exportS3Method emmeans::recover_data
recover_data.trimreg <- function(object, ...) {
  predictors <- stats::delete.response(terms(object))
  data <- emmeans::recover_data(
    object$call, predictors, object$na.action,
    frame = object[["model"]], ...
  )
  if (has_case_weights(object) && is.data.frame(data) && nrow(data) == length(object$weights)) {
    data[["(weights)"]] <- object$weights
  }
  data
}

# An orthonormal basis of the changes to the coefficients that change no fitted value.
null_basis <- function(fit) {
  x <- take_block(design_matrix(fit))
  columns <- estimated(fit)
  directions <- vapply(which(!columns), function(j) {
    mix <- refit_kept(fit, x[, columns, drop = FALSE], x[, j])$coefficients
    replace(replace(numeric(ncol(x)), columns, mix), j, -1)
  }, numeric(ncol(x)))
  qr.Q(qr(matrix(directions, ncol(x)), tol = 0))
}
