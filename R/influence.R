#' Cook's and Pena's distances
#'
#' Cook's distance says how far all fitted values move when one row is deleted.
#' Pena's statistic turns that round: how far one row's fitted value moves as
#' each row is deleted in turn. Both take time proportional to
#' \eqn{n p^2}.
#'
#' With scale \eqn{s}, leverages \eqn{h_i}, residuals \eqn{e_i} and \eqn{p}
#' coefficients, they are
#' \deqn{D_i = \frac{e_i^2 h_i}{p s^2 (1 - h_i)^2}, \qquad
#'   S_i = \frac{\sum_j (\hat y_i - \hat y_{i(j)})^2}{p s^2 h_i},}{
#'   D_i = e_i^2 h_i / (p s^2 (1 - h_i)^2),
#'   S_i = sum_j (fit_i - fit_i(j))^2 / (p s^2 h_i),}
#' where \eqn{\hat y_{i(j)}}{fit_i(j)} is the fitted value without row \eqn{j}.
#'
#' For a robust fit, \eqn{s} is `sigma(fit)`, and leverages and deletions are
#' those of least squares on the kept rows. An outlier's Cook's distance is the
#' one that it would have if it alone were put back. Where the coefficients are
#' not least squares on the kept rows, the same formulas are applied to the fit's
#' own residuals, and only approximate a refit. With case weights, the values are
#' those of one of a row's repeats.
#'
#' A row that alone decides a coefficient, such as a factor's only row of a level,
#' has a Cook's distance of `NaN`, as in `lm`. A row so far out that its leverage
#' rounds to 1 is measured by a refit. In an exact fit both are 0, except that
#' outliers have infinite Cook's distances. A row of weight 0 gets `NA`.
#'
#' @param fit A fit of class `"trimreg"`, or one from [lm()].
#' @param model A fit of class `"trimreg"`.
#' @param ... Nothing: any further argument is an error.
#' @return A named numeric vector, shaped like `residuals(fit)`.
#' @references
#' Olive, D. J. and Hawkins, D. M. (2008) The breakdown of breakdown. Preprint.
#' Section 4 uses both, and calls Pena's the weighted Cook's distance.
#' @seealso [response_plot()], which marks the rows where either is unusual.
#' @examples
#' pena_distance(lm(stack.loss ~ ., stackloss))
#' cooks.distance(lts(stack.loss ~ ., stackloss))
#' @export
pena_distance <- function(fit) influence_by_row(fit, "pena")

#' @rdname pena_distance
#' @importFrom stats cooks.distance
#' @export
cooks.distance.trimreg <- function(model, ...) {
  check_no_dots(...)
  influence_by_row(model, "cook")
}

influence_by_row <- function(fit, measure) {
  rows <- fitted_rows(fit)
  values <- row_influence(fit, rows)[[measure]]
  if (!is.null(rows$used)) {
    values <- replace(rep(NA_real_, length(fit$residuals)), rows$used, values)
  }
  names(values) <- names(fit$residuals)
  stats::naresid(fit$na.action, values)
}

check_diagnosable <- function(fit) {
  if (inherits(fit, "trimreg")) {
    return(check_has_rows(fit))
  }
  if (!inherits(fit, "lm") || inherits(fit, c("glm", "mlm", "rlm"))) {
    bad_argument("fit", "a trimreg fit, or an lm() fit of one response", fit)
  }
}

# Our fits and lm's in one form, on the `used` rows: those of positive weight, or NULL for all.
# `residuals` are weighted by precision, and `counts` are case weights or NULL.
fitted_rows <- function(fit) {
  check_diagnosable(fit)
  used <- used_rows(fit)
  weights <- if (!is.null(fit[["weights"]])) as.double(take_rows(fit$weights, used))
  residuals <- as.double(take_rows(unname(fit$residuals), used))
  rows <- list(used = used, weights = weights, counts = if (has_case_weights(fit)) weights)
  rows$root_precision <- if (is.null(weights) || has_case_weights(fit)) 1 else sqrt(weights)
  rows$residuals <- residuals * rows$root_precision
  if (inherits(fit, "trimreg")) {
    c(rows, list(kept = take_rows(!unname(fit$outlier), used), scale = fit$scale))
  } else {
    c(rows, list(kept = rep(TRUE, length(residuals)), scale = lm_scale(fit, rows)))
  }
}

# 0 where the residuals are only rounding, which grows with the root of the number of rows.
lm_scale <- function(fit, rows) {
  length_of <- function(values) norm(as.matrix(values), "F") # does not overflow
  size <- length_of(rows$residuals)
  fitted <- take_rows(unname(fit$fitted.values), rows$used) * rows$root_precision
  rounding <- 2 * .Machine$double.eps * sqrt(length(fitted)) * length_of(fitted)
  if (fit$df.residual > 0 && size > rounding) size / sqrt(fit$df.residual) else 0
}

# A matrix that spans the model on the used rows.
model_span <- function(fit, rows) {
  if (inherits(fit, "lm") && is.null(fit[["model"]]) && !is.null(fit[["qr"]])) {
    # The data may have changed since the fit.
    return(qr.Q(fit$qr)[, seq_len(fit$rank), drop = FALSE] / rows$root_precision)
  }
  x <- take_rows(model.matrix(fit), rows$used)
  if (all(estimated(fit))) x else take_block(x, columns = estimated(fit))
}

# The `leverage`, `cook` and `pena` of each used row.
row_influence <- function(fit, rows) {
  kept <- rows$kept
  none <- numeric(length(kept))
  if (fit$rank == 0L) {
    return(list(leverage = none, cook = none, pena = none))
  }
  scaled <- if (rows$scale > 0) rows$residuals / rows$scale else replace(none, !kept, Inf)
  y <- replace(scaled / rows$root_precision, !kept, 0)
  measure <- function(x) {
    with_engine(trim_control(), function(settings) {
      data <- list(x = x, y = y, weights = rows$weights)
      cpp_influence(data, kept, !is.null(rows$counts), settings)
    })
  }
  x <- model_span(fit, rows)
  core <- measure(x)
  if (max(core$leverages) == Inf) {
    drawn <- draw_in(x)
    core <- measure(drawn$x)
    alone <- kept & core$leverages > full_leverage
    core$deleted[alone] <- core$deleted[alone] * 2^drawn$halvings[alone]
  }
  leverage <- core$leverages
  cook <- core$deleted^2 * leverage / fit$rank
  if (rows$scale == 0 && inherits(fit, "trimreg")) {
    cook <- none
  }
  cook[!kept] <- scaled[!kept]^2 / (1 + 1 / leverage[!kept]) / fit$rank
  list(leverage = leverage, cook = cook, pena = core$pena)
}

# Halves the values whose squares would overflow, all alike as far as that leaves them very far out.
# The measures have long since reached their limits there. Also gives each row's most `halvings`.
draw_in <- function(x) {
  sizes <- apply(x, 2L, function(values) {
    gaps <- log2(abs(values / 2 - stats::median(values) / 2))
    gaps - if (any(gaps > -Inf)) stats::quantile(gaps[gaps > -Inf], 0.25, type = 1L) else 0
  })
  halvings <- ceiling(pmax(pmin(sizes - 100, max(sizes) - 260), 0))
  list(x = x / 2^(halvings %/% 2) / 2^((halvings + 1) %/% 2), halvings = apply(halvings, 1L, max))
}
