#' Least trimmed squares
#'
#' Fits a linear model by minimising the sum of the `h` smallest squared
#' residuals, so that up to half the rows can be wrong without harm. That *raw*
#' fit then decides which rows to keep, and the *final* fit is least squares on
#' those.
#'
#' @section Reweighting:
#' The raw scale is the root mean of the covered squares, with factors that make
#' it right for normal errors in large and small samples.
#'
#' * `"iterated"` keeps the rows within 2 raw scales. It then repeats two steps
#'   until nothing changes: least squares on the kept rows, and keeping every
#'   row whose studentised residual is within the t quantile that matches 3
#'   normal standard deviations.
#' * `"classic"` keeps the rows within 2.24 raw scales, and fits them once.
#' * `"none"` makes the raw fit final, and flags rows beyond 2.24 raw scales.
#'
#' A raw fit may rest a small factor level on an outlier. Before reweighting, a
#' level whose rows are mostly far off is refitted on its own majority.
#'
#' If `h` rows lie on one plane, to rounding, the fit is *exact*: the scale and
#' the objective are 0, and the rows off the plane are flagged.
#'
#' @section Limits:
#' A model may have up to 1000 coefficients, and needs more rows than its rank.
#' A row more than 1e100 times a variable's spread from its median is always
#' trimmed.
#'
#' @param formula A model formula, as for [lm()]. Aliased columns get `NA`.
#' @param data A data frame, list or environment that holds the variables.
#' @param subset A vector that picks the rows to use, evaluated in `data`.
#' @param weights A numeric vector of precision weights, evaluated in `data`.
#'   Each squared residual is multiplied by its weight before it is ranked. A
#'   weight of 0 is the same as leaving the row out.
#' @param na.action A function that deals with `NA`s, such as [na.exclude()].
#' @param offset A numeric vector: a known part of the fitted values.
#' @param contrasts A list, as for [model.matrix()]'s `contrasts.arg`.
#' @param alpha Number from 0.5 to 1: roughly, the share of rows to cover. With
#'   n rows, rank p and `m = (n + p + 1) %/% 2`, it gives
#'   `h = floor(2 * m - n + 2 * (n - m) * alpha)`, as in robustbase.
#' @param h Whole number from p + 1 to n: the rows to cover. It overrides
#'   `alpha`.
#' @param method String. `"fast"` is a random search, which proves nothing,
#'   except that an unweighted model with only an intercept is solved exactly.
#' @param eps,eps_quantile Numbers: the tolerances of `method = "approx"`.
#' @param weight_type String: what `weights` mean. Only `"precision"` is
#'   available.
#' @param reweight String: `"iterated"`, `"classic"` or `"none"`; see below.
#' @param control A list from [trim_control()].
#' @return A list of class `"trimreg"`. Read it with [coef()][coef.trimreg],
#'   `fitted()`, `residuals()`, `sigma()` and [is_outlier()]. It also holds:
#'   \describe{
#'     \item{`h`}{the number of rows covered.}
#'     \item{`objective`}{the sum of the `h` smallest (weighted) squared
#'       residuals of the raw fit.}
#'     \item{`lower_bound`}{a proved bound on the least possible objective, or
#'       `NA`.}
#'     \item{`optimal`}{`TRUE` only if that bound meets the objective.}
#'   }
#' @references
#' Rousseeuw, P. J. and Van Driessen, K. (2006) Computing LTS regression for
#' large data sets. *Data Mining and Knowledge Discovery* 12, 29--45.
#'
#' Olive, D. J. and Hawkins, D. M. (2008) The breakdown of breakdown. Preprint.
#' @seealso [trim_fit()] for a design matrix.
#' @examples
#' fit <- lts(stack.loss ~ ., stackloss)
#' fit
#' coef(fit, raw = TRUE)
#' which(is_outlier(fit))
#' @export
lts <- function(formula, data, subset, weights, na.action, offset, contrasts = NULL,
                alpha = 0.5, h = NULL, method = c("fast", "exact", "approx"),
                eps = 0.01, eps_quantile = 0, weight_type = c("precision", "case"),
                reweight = c("iterated", "classic", "none"), control = trim_control()) {
  request <- trim_request(
    "lts", alpha, h, method, eps, eps_quantile, weight_type, reweight, control
  )
  fit_trimmed(formula_design(match.call(), formula, data, contrasts, parent.frame()), request)
}

#' Trimmed fit from a design matrix
#'
#' The counterpart of [lm.fit()]: the same fit as [lts()], without a formula.
#'
#' @param x A numeric matrix. Include a column of ones for an intercept.
#' @param y A numeric vector, with one value for each row of `x`.
#' @param criterion String: what to minimise. Only `"lts"` is available.
#' @param weights,offset Numeric vectors like `y`, or `NULL`; see [lts()].
#' @inheritParams lts
#' @return A list of class `"trimreg"`; see [lts()].
#' @examples
#' trim_fit(cbind(1, stack.x), stack.loss)
#' @export
trim_fit <- function(x, y, criterion = c("lts", "lta", "lms"), weights = NULL, offset = NULL,
                     alpha = 0.5, h = NULL, method = c("fast", "exact", "approx"),
                     eps = 0.01, eps_quantile = 0, weight_type = c("precision", "case"),
                     reweight = c("iterated", "classic", "none"), control = trim_control()) {
  request <- trim_request(
    criterion, alpha, h, method, eps, eps_quantile, weight_type, reweight, control
  )
  fit_trimmed(matrix_design(match.call(), x, y, weights, offset), request)
}
