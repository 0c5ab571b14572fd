#' Which rows are outliers
#'
#' Flags the fit's own rows, or judges new ones by the rule that the fit applied
#' to the rows that it left out: see "Reweighting" in [lts()]. The safeguards for
#' up to 400 rows do not apply to new ones, so a flagged row that is far out in
#' the predictors may pass as `newdata`.
#'
#' @param fit A fit of class `"trimreg"`.
#' @param newdata A data frame with the predictors and the response, or `NULL`
#'   for the fit's own rows. For a fit from [trim_fit()], a list with `x`, `y`
#'   and, if the fit had one, `offset`.
#' @param weights Numeric: the precision weights of the rows of `newdata`.
#' @param ... Nothing: any further argument is an error.
#' @return A named logical vector, shaped like `residuals(fit)`: `TRUE` for the
#'   rows that the final fit rejects. A row of weight 0 is `FALSE`, and one that
#'   [na.exclude()] removed is `NA`. With `newdata`, one value for each of its
#'   rows, `NA` where a variable is missing.
#' @inherit lts_partitioned references
#' @examples
#' fit <- lts(dist ~ speed, cars)
#' which(is_outlier(fit))
#' is_outlier(fit, data.frame(speed = 10, dist = c(25, 120)))
#' @export
is_outlier <- function(fit, ...) UseMethod("is_outlier")

#' @rdname is_outlier
#' @export
is_outlier.trimreg <- function(fit, newdata = NULL, weights = 1, ...) {
  check_no_dots(...)
  if (is.null(newdata)) {
    if (!missing(weights)) {
      fail("`weights` describes the rows of `newdata`, which is missing.")
    }
    check_has_rows(fit)
    return(stats::naresid(fit$na.action, outlier_flags(fit)))
  }
  rows <- new_rows(fit, newdata, response = TRUE)
  judge_rows(fit, rows, check_row_values(weights, "weights", nrow(rows$x)))
}

# The cutoffs of src/trimmed/reweight.cpp, in normal standard deviations.
classic_cutoff <- stats::qnorm(0.9875)
iterated_cutoff <- 3
remote_cutoff <- 2

is_one_step <- function(fit) any(fit[["reweight"]] %in% c("classic", "none"))

# The largest standardised residual that the fit keeps.
residual_cutoff <- function(fit) {
  if (is_one_step(fit)) {
    return(classic_cutoff)
  }
  stats::qt(stats::pnorm(iterated_cutoff), max(fit$df.residual, 1))
}

judge_rows <- function(fit, rows, weights = 1) {
  one_step <- fit$scale > 0 && is_one_step(fit)
  stage <- fit_stage(fit, raw = one_step)
  distance <- abs(rows$y - fitted_at(stage, rows)) * sqrt(weights)
  limit <- if (one_step) classic_cutoff * stage$scale else outside_limit(fit, rows, weights)
  # As in the fit, a row too remote for its limit to be squared is out.
  distance > limit | is.infinite(distance) | (is.infinite(limit) & !is.na(distance))
}

#' @export
is_outlier.default <- function(fit, ...) bad_argument("fit", "a fit made by trimreg", fit)

# An estimator may flag rows that it does not leave out.
outlier_flags <- function(fit) fit[["flagged"]] %or% fit$outlier

# The largest weighted residual that iterated reweighting accepts from a row outside the fit.
outside_limit <- function(fit, rows, weights) {
  leverage <- weights * squared_lengths(fit, rows$x)
  if (fit$scale > 0) {
    leverage[which(leverage * (fit$df.residual + fit$rank) > 1e26)] <- Inf
    near <- pmin(leverage, 1 + 4 * fit$rank / max(fit$df.residual, 1))
    squares <- residual_cutoff(fit)^2 * (1 + near) + remote_cutoff^2 * (leverage - near)
    return(fit$scale * sqrt(squares))
  }
  rounding_scale(fit) * sqrt(1 / (fit$df.residual + fit$rank) + leverage)
}
