#' Least trimmed squares, least trimmed absolute values and least median of squares
#'
#' Fits a linear model by minimising the sum of the `h` smallest squared
#' residuals (`lts()`), the sum of the `h` smallest absolute residuals (`lta()`)
#' or the `h`-th smallest squared residual (`lms()`), so that up to half the
#' rows can be wrong without harm. That *raw* fit then decides which rows to
#' keep, and the *final* fit is least squares on those.
#'
#' Prefer `lts()` unless you need one of the other criteria: its search is the
#' quickest, and in large samples the raw LMS fit is much less precise.
#'
#' @section Methods:
#' * `"fast"` is a random search. It proves nothing, except where the optimum
#'   comes free, as for an exact fit or a model with only an intercept.
#' * `"exact"` goes on to the global optimum over all coefficients, and proves
#'   it. Time grows gently with the rows, and about fivefold with each
#'   coefficient: a tenth of a second for 1000 rows and 5.
#' * `"approx"` stops once the objective is proved to be at most `1 + eps`
#'   times the optimum. With `eps_quantile`, the promise is instead about the
#'   mean loss of the fit's best `ceiling(h / (1 + eps_quantile))` rows, against
#'   the mean loss of the optimum's `h`; for LMS, read largest for mean. Set
#'   `eps = 0` for that relaxation alone.
#'
#' A proof stops at the `time_limit` of [trim_control()], or if the optimum may
#' need more digits than a double holds. The best fit so far then comes back, with
#' a warning and a `lower_bound` that still holds.
#'
#' @section Weights:
#' A *precision* weight w says that a row's error has variance proportional to
#' 1 / w. In every criterion, its residual is multiplied by `sqrt(w)`.
#'
#' A *case* weight says how many observations a row stands for. The total weight
#' takes the place of n, `h` is a weight, and the last row covered may be
#' covered in part. Weights may be fractional, but they are counts and not
#' shares: their total must be at least p + 1, and at most 1e100.
#'
#' Whole case weights pose the same problem as repeated rows, with the same
#' standard errors, at about the cost of the distinct rows alone. With the same
#' seed, `data[rep(seq_along(w), w), ]` also gets the same random search. Putting
#' the rows in another order is like changing the seed.
#'
#' @section Reweighting:
#' The raw scale is the root mean of the covered squares (LTS), the mean of the
#' covered absolute residuals (LTA) or the largest of them (LMS), with factors
#' that make it right for normal errors in large and small samples.
#'
#' * `"iterated"` keeps the rows within 2 raw scales. It then repeats two steps
#'   until nothing changes: least squares on the kept rows, and keeping every
#'   row whose studentised residual is within the t quantile that matches 3
#'   normal standard deviations.
#' * `"classic"` keeps the rows within 2.24 raw scales, and fits them once.
#' * `"none"` makes the raw fit final, and flags rows beyond 2.24 raw scales.
#'
#' `"iterated"` is wary of a left-out row that is far from the rest in the
#' predictors, as it would bring its cluster along. Its cutoff falls towards 2,
#' and past 1e13 spreads it stays out, as its rounding would spoil the fit.
#'
#' With up to 400 rows, `"iterated"` has two more safeguards. If such a row gets
#' in while most of its cluster stays out, the steps are run again with that
#' cutoff falling towards 1. They are also run from narrower starts, whose result
#' is taken only if it keeps `h` rows or more and splits the data with a far
#' higher likelihood.
#'
#' A raw fit may rest a small factor level on an outlier. Before reweighting, a
#' level whose rows are mostly far off is refitted on its own majority.
#'
#' If `h` rows lie on one plane, to rounding, the fit is *exact*: the scale and
#' the objective are 0, and the rows off the plane are flagged.
#'
#' @section Limits:
#' A model may have up to 1000 coefficients, and needs more rows than its rank.
#' Proofs take up to 64. See [trimreg-limits] for far outliers, ties and the
#' kinds of column.
#'
#' @param formula A model formula, as for [lm()]. Aliased columns get `NA`.
#' @param data A data frame, list or environment that holds the variables.
#' @param subset A vector that picks the rows to use, evaluated in `data`.
#' @param weights A numeric vector, evaluated in `data`; see the section below. A
#'   weight of 0 is the same as leaving the row out.
#' @param na.action A function that deals with `NA`s, such as [na.exclude()].
#' @param offset A numeric vector: a known part of the fitted values.
#' @param contrasts A list, as for [model.matrix()]'s `contrasts.arg`.
#' @param alpha Number from 0.5 to 1: roughly, the share of rows to cover. With
#'   n rows, rank p and `m = (n + p + 1) %/% 2`, it gives
#'   `h = floor(2 * m - n + 2 * (n - m) * alpha)`, as in robustbase.
#' @param h Whole number from p + 1 to n: the rows to cover. It overrides
#'   `alpha`. With case weights, any number from p + 1 to their total.
#' @param method String: `"fast"`, `"exact"` or `"approx"`; see below.
#' @param eps Number, for `method = "approx"`: the objective may be `1 + eps`
#'   times the optimum.
#' @param eps_quantile Number, for `method = "approx"`: the fit is judged on
#'   `ceiling(h / (1 + eps_quantile))` rows.
#' @param weight_type String: what `weights` mean, `"precision"` or `"case"`.
#' @param reweight String: `"iterated"`, `"classic"` or `"none"`; see below.
#' @param control A list from [trim_control()].
#' @return A list of class `"trimreg"`. Read it with [coef()][coef.trimreg],
#'   `fitted()`, `residuals()`, `sigma()` and [is_outlier()]. It also holds:
#'   \describe{
#'     \item{`h`}{the number of rows covered, or their case weight.}
#'     \item{`objective`}{the criterion at the raw fit, in the data's units.}
#'     \item{`lower_bound`}{a proved bound on the least possible objective, or
#'       `NA`.}
#'     \item{`optimal`}{`TRUE` only if that bound meets the objective, to a
#'       relative 1e-9 or to rounding.}
#'     \item{`probable_bound`}{with `algorithm = "slabs"`, a list of a bound's
#'       `value` and the largest chance of its `failure`. It is not proved.}
#'     \item{`relaxed`}{with `eps_quantile`, a list of the reduced `h` and the
#'       raw fit's `objective` at that count.}
#'   }
#' @references
#' Rousseeuw, P. J. and Van Driessen, K. (2006) Computing LTS regression for
#' large data sets. *Data Mining and Knowledge Discovery* 12, 29--45.
#'
#' Mount, D. M., Netanyahu, N. S., Piatko, C. D., Silverman, R. and Wu, A. Y.
#' (2007) On the least trimmed squares estimator. Preprint.
#'
#' Olive, D. J. and Hawkins, D. M. (2008) The breakdown of breakdown. Preprint.
#' @seealso [trim_fit()] for a design matrix.
#' @examples
#' fit <- lts(stack.loss ~ ., stackloss)
#' fit
#' coef(fit, raw = TRUE)
#' which(is_outlier(fit))
#'
#' lta(stack.loss ~ ., stackloss)$objective
#' lms(stack.loss ~ ., stackloss)$objective
#'
#' # A table of counts, fitted without expanding it.
#' counts <- aggregate(list(n = rep(1, 50)), round(cars / 4), sum)
#' lts(dist ~ speed, counts, weights = n, weight_type = "case")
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

#' @rdname lts
#' @export
lta <- function(formula, data, subset, weights, na.action, offset, contrasts = NULL,
                alpha = 0.5, h = NULL, method = c("fast", "exact", "approx"),
                eps = 0.01, eps_quantile = 0, weight_type = c("precision", "case"),
                reweight = c("iterated", "classic", "none"), control = trim_control()) {
  request <- trim_request(
    "lta", alpha, h, method, eps, eps_quantile, weight_type, reweight, control
  )
  fit_trimmed(formula_design(match.call(), formula, data, contrasts, parent.frame()), request)
}

#' @rdname lts
#' @export
lms <- function(formula, data, subset, weights, na.action, offset, contrasts = NULL,
                alpha = 0.5, h = NULL, method = c("fast", "exact", "approx"),
                eps = 0.01, eps_quantile = 0, weight_type = c("precision", "case"),
                reweight = c("iterated", "classic", "none"), control = trim_control()) {
  request <- trim_request(
    "lms", alpha, h, method, eps, eps_quantile, weight_type, reweight, control
  )
  fit_trimmed(formula_design(match.call(), formula, data, contrasts, parent.frame()), request)
}

#' Trimmed fit from a design matrix
#'
#' The counterpart of [lm.fit()]: the same fit as [lts()], [lta()] or [lms()],
#' without a formula.
#'
#' @param x A numeric matrix. Include a column of ones for an intercept.
#' @param y A numeric vector, with one value for each row of `x`.
#' @param criterion String: what to minimise, `"lts"`, `"lta"` or `"lms"`.
#' @param weights,offset Numeric vectors like `y`, or `NULL`; see [lts()].
#' @inheritParams lts
#' @return A list of class `"trimreg"`; see [lts()].
#' @inherit lts references
#' @examples
#' trim_fit(cbind(1, stack.x), stack.loss)
#' trim_fit(cbind(1, stack.x), stack.loss, "lms")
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
