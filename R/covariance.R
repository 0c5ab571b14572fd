#' Standard errors and confidence intervals
#'
#' The covariance of the final coefficients, and intervals from Student's t on
#' [df.residual()] degrees of freedom.
#'
#' The final fit is least squares on the kept rows, but those were chosen for
#' their small residuals, so the usual formula would be too small. The
#' covariance is \eqn{s^2 (X'WX)^{-1} / v} on the kept rows, where \eqn{s} is
#' [sigma()][sigma.trimreg] and \eqn{v} is the variance of a standard normal
#' within the cutoff: 0.973 for the default reweighting. It assumes that the good
#' rows have independent normal errors of one variance, and that the outliers
#' stand clear of them. `vignette("analysis", "trimreg")` says more.
#'
#' An exact fit has a covariance of 0. A fit whose coefficients are not least
#' squares on the kept rows, as with `reweight = "none"`, has no standard errors,
#' and asking for them is an error.
#'
#' @param object A fit of class `"trimreg"`.
#' @param complete `FALSE` leaves out the `NA`s of aliased columns.
#' @param parm The names or positions of coefficients. The default is all.
#' @param level Number between 0 and 1: the confidence level.
#' @param ... Nothing: any further argument is an error.
#' @return A matrix, shaped as for [lm()].
#' @examples
#' fit <- lts(stack.loss ~ ., stackloss)
#' sqrt(diag(vcov(fit)))
#' confint(fit, level = 0.9)
#' @export
vcov.trimreg <- function(object, complete = TRUE, ...) {
  check_no_dots(...)
  check_has_errors(object)
  covariance <- covariance_at(object, error_scale(object))
  stats::.vcov.aliased(!estimated(object), covariance, check_flag(complete, "complete"))
}

#' @rdname vcov.trimreg
#' @export
confint.trimreg <- function(object, parm, level = 0.95, ...) {
  check_no_dots(...)
  check_has_errors(object)
  margin <- t_multiplier(level, object$df.residual) * standard_errors(object)
  limits <- cbind(object$coefficients - margin, object$coefficients + margin)
  percent <- format(50 * c(1 - level, 1 + level), trim = TRUE, scientific = FALSE, digits = 3L)
  colnames(limits) <- paste(percent, "%")
  if (missing(parm)) {
    return(limits)
  }
  at <- if (is.character(parm)) match(parm, rownames(limits)) else seq_len(nrow(limits))[parm]
  if (anyNA(at)) {
    bad_argument("parm", "the name or position of a coefficient", parm[is.na(at)][1L])
  }
  limits[at, , drop = FALSE]
}

t_multiplier <- function(level, df, name = "level") {
  if (!is_number(level) || level <= 0 || level >= 1) {
    bad_argument(name, "a number between 0 and 1", level)
  }
  stats::qt((1 - level) / 2, df, lower.tail = FALSE)
}

has_errors <- function(fit) !is.null(fit$inverse_factor)

why_no_errors <- function(fit) {
  fit[["no_errors"]] %or% paste(
    "A fit that is not reweighted has no standard errors: those of least squares would be far too",
    "small. Refit with `reweight = \"iterated\"`."
  )
}

check_has_errors <- function(fit) if (!has_errors(fit)) fail(why_no_errors(fit))

# F, with F F' the inverse of X'WX on the kept rows; one row for each estimated column. Working from
# F and not from F F' keeps the digits of columns that are far from their origin.
inverse_factor <- function(fit) {
  if (has_errors(fit)) {
    return(fit$inverse_factor[estimated(fit), , drop = FALSE])
  }
  if (fit$rank == 0L) {
    return(matrix(0, 0L, 0L))
  }
  if (!has_rows(fit)) {
    return(fit$kept_summary$inverse_factor)
  }
  rows <- fitted_rows(fit)
  data <- list(x = model_span(fit, rows), y = numeric(length(rows$kept)))
  # As the fit took them, or the rank could come out differently.
  data[[if (has_case_weights(fit)) "case_weights" else "weights"]] <- rows$weights
  with_engine(trim_control(), function(settings) cpp_kept_factor(data, rows$kept, settings))
}

# Rows of a design matrix, in coordinates where X'WX on the kept rows is the identity.
whiten <- function(fit, x) x[, estimated(fit), drop = FALSE] %*% inverse_factor(fit)

# The squared lengths of those rows: their fitted values' variances, for an error variance of 1.
squared_lengths <- function(fit, x, factor = inverse_factor(fit)) {
  padded <- matrix(0, ncol(x), ncol(factor))
  padded[estimated(fit), ] <- factor
  squared_products(x, padded)
}

squared_products <- function(x, factor) {
  with_engine(trim_control(), function(settings) cpp_squared_lengths(x, factor, settings))
}

# A triangle T with T T' = F F', for some rows F of the inverse factor.
compact_factor <- function(rows) if (nrow(rows) == 0L) rows else t(qr.R(qr(t(rows), tol = 0)))

# The scale that, times F, gives standard errors.
error_scale <- function(fit) fit$scale / sqrt(fit$truncation)

covariance_at <- function(fit, scale) name_square(fit, tcrossprod(scale * inverse_factor(fit)))

name_square <- function(fit, values) {
  `dimnames<-`(values, rep(list(names(fit$coefficients)[estimated(fit)]), 2L))
}

# Euclidean, and right even where the squares are beyond a double's range.
row_lengths <- function(x) {
  sizes <- rowSums(abs(x))
  sizes * sqrt(rowSums((x / pmax(sizes, .Machine$double.xmin))^2))
}

# One for every column, NA if it is aliased or the fit has none.
standard_errors <- function(fit, scale = error_scale(fit)) {
  errors <- fit$coefficients * NA_real_
  if (has_errors(fit)) {
    errors[estimated(fit)] <- scale * row_lengths(inverse_factor(fit))
  }
  errors
}

# A bound on the length of the kept rows' residuals, where they are nothing but rounding.
rounding_scale <- function(fit) {
  if (fit$rank == 0L) {
    return(0)
  }
  64 * .Machine$double.eps * sum(abs(fit$coefficients[estimated(fit)]) * column_lengths(fit))
}

# Of the weighted design, on the kept rows.
column_lengths <- function(fit) row_lengths(t(solve(inverse_factor(fit), tol = 0)))

# Whether products with the covariance would cancel most of their digits, as they do for timestamps.
is_ill_conditioned <- function(fit) {
  fit$rank > 1L && max(row_lengths(inverse_factor(fit)) * column_lengths(fit)) > 1e6
}

# What a test divides by. An exact fit has only rounding to judge an effect against; where all its
# coefficients are 0, any scale gives the same answer.
test_scale <- function(fit) {
  if (fit$scale > 0) {
    return(error_scale(fit))
  }
  rounding <- rounding_scale(fit)
  if (rounding > 0) rounding else 1
}

# In an exact fit, an effect is either certain or absent.
settle_statistic <- function(fit, statistic) {
  if (fit$scale > 0) statistic else ifelse(abs(statistic) > 1, statistic * Inf, 0)
}

# One row for every column, as in summary.lm().
coefficient_table <- function(fit, vcov = NULL) {
  errors <- standard_errors(fit)
  t <- settle_statistic(fit, fit$coefficients / standard_errors(fit, test_scale(fit)))
  if (!is.null(vcov)) {
    variances <- diag(chosen_covariance(fit, vcov))
    if (fit$scale > 0) {
      errors[estimated(fit)] <- sqrt(variances)
      t <- fit$coefficients / errors
    }
  }
  cbind(
    Estimate = fit$coefficients, `Std. Error` = errors, `t value` = t,
    `Pr(>|t|)` = 2 * stats::pt(-abs(t), fit$df.residual)
  )
}

# A user's matrix, or function of the fit, for the estimated columns.
chosen_covariance <- function(fit, vcov) {
  check_has_errors(fit)
  covariance <- if (is.function(vcov)) vcov(fit) else vcov
  sizes <- c(fit$rank, length(fit$coefficients))
  if (!is.matrix(covariance) || !is.numeric(covariance) || !nrow(covariance) %in% sizes ||
    ncol(covariance) != nrow(covariance)) {
    bad_argument("vcov", "a matrix with a row and a column for each coefficient", covariance)
  }
  used <- if (nrow(covariance) == fit$rank) TRUE else estimated(fit)
  covariance[used, used, drop = FALSE]
}

# For each of `columns`, the sum of squares that it adds to the fit after all other columns but
# those that follow it in `columns`.
sequential_squares <- function(fit, columns) {
  if (length(columns) == 0L) {
    return(numeric())
  }
  last_first <- rev(columns)
  triangle <- t(compact_factor(fit$inverse_factor[last_first, , drop = FALSE]))
  # A kept row that is very far out can leave a pivot smaller than rounding.
  lost <- diag(triangle) == 0
  diag(triangle)[lost] <- .Machine$double.eps * colSums(abs(triangle))[lost]
  rev(backsolve(triangle, fit$coefficients[last_first], transpose = TRUE)^2)
}

# Wald's F and its p-value, for sums of squares on the kept rows.
f_test <- function(fit, squares, df) {
  f <- ifelse(df > 0, settle_statistic(fit, squares / test_scale(fit)^2 / df), NA_real_)
  list(f = f, p = stats::pf(f, df, fit$df.residual, lower.tail = FALSE))
}
