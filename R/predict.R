#' Predictions and their intervals
#'
#' Takes the arguments of [predict.lm()], and shapes its result in the same way.
#' Offsets, [poly()] and splines are honoured. A factor level that the fit has
#' not seen is an error.
#'
#' A prediction interval is for a new *good* row: it makes no allowance for the
#' chance that the row is an outlier. See [vcov.trimreg()] for the assumptions.
#'
#' @param object A fit of class `"trimreg"`.
#' @param newdata A data frame, or `NULL` for the fit's own rows. For a fit from
#'   [trim_fit()], a matrix with the columns of `x`; if that fit had an offset,
#'   a list with `x` and `offset`.
#' @param se.fit `TRUE` to give standard errors too.
#' @param interval String: `"none"`, `"confidence"` or `"prediction"`.
#' @param level Number between 0 and 1: the intervals' coverage.
#' @param type String: `"response"`, or `"terms"` for each term's part of the
#'   fit, centred on the kept rows.
#' @param terms The names or positions of the terms to give. `NULL` is all.
#' @param na.action A function that deals with `NA`s in `newdata`. By default
#'   they are predicted as `NA`.
#' @param weights The precision weights of the rows to predict, for prediction
#'   intervals: numeric, or a one-sided formula to evaluate in `newdata`. The
#'   default is the fit's own for its own rows, and 1 for new rows.
#' @param pred.var Numeric: the variance of a new row, if not
#'   `sigma(object)^2 / weights`.
#' @param raw `TRUE` predicts from the raw fit, which has no standard errors.
#' @param ... Nothing: any further argument is an error.
#' @return A named vector or, with an interval, a matrix with columns `fit`,
#'   `lwr` and `upr`. With `se.fit`, a list of that as `fit`, with `se.fit`, `df`
#'   and `residual.scale`. For `type = "terms"`, see [predict.lm()].
#' @examples
#' fit <- lts(dist ~ poly(speed, 2), cars)
#' predict(fit, data.frame(speed = c(10, 20)), interval = "prediction")
#' @export
predict.trimreg <- function(object, newdata = NULL, se.fit = FALSE,
                            interval = c("none", "confidence", "prediction"), level = 0.95,
                            type = c("response", "terms"), terms = NULL, na.action = stats::na.pass,
                            weights = NULL, pred.var = NULL, raw = FALSE, ...) {
  check_no_dots(...)
  interval <- check_choice(interval, "interval", c("none", "confidence", "prediction"))
  by_term <- check_choice(type, "type", c("response", "terms")) == "terms"
  with_errors <- check_flag(se.fit, "se.fit") || interval != "none"
  stage <- fit_stage(object, raw)
  if (with_errors) {
    check_has_errors(object)
    if (raw) fail("The raw fit has no standard errors or intervals: use `raw = FALSE`.")
  }
  rows <- prediction_rows(object, newdata, na.action)
  result <- if (by_term) {
    predict_terms(object, stage, rows, terms, with_errors)
  } else {
    predict_response(object, stage, rows, with_errors)
  }
  if (interval != "none") {
    noise <- if (interval == "prediction") {
      new_row_variance(object, rows, newdata, weights, pred.var)
    }
    margin <- t_multiplier(level, object$df.residual) * sqrt(result$se.fit^2 + (noise %or% 0))
    result[c("lwr", "upr")] <- list(result$fit - margin, result$fit + margin)
  }
  result <- lapply(result, pad_rows, if (is.null(newdata)) object$na.action else rows$na.action)
  if (interval != "none" && !by_term) {
    result <- list(fit = do.call(cbind, result[c("fit", "lwr", "upr")]), se.fit = result$se.fit)
  }
  if (se.fit || (by_term && with_errors)) {
    c(result, list(df = object$df.residual, residual.scale = object$scale))
  } else {
    result$fit
  }
}

# NULL stands for the fit's own rows.
prediction_rows <- function(fit, newdata, na.action) {
  if (is.null(newdata)) {
    check_has_rows(fit)
    return(NULL)
  }
  if (!all(estimated(fit))) {
    warning(
      "The fit has aliased columns, so it predicts only rows in which they are aliased alike.",
      call. = FALSE
    )
  }
  new_rows(fit, newdata, na.action)
}

predict_response <- function(fit, stage, rows, with_errors) {
  result <- list(fit = if (is.null(rows)) stage$fitted.values else fitted_at(stage, rows))
  if (with_errors) {
    result$se.fit <- error_scale(fit) * sqrt(squared_lengths(fit, rows$x %or% design_matrix(fit)))
    names(result$se.fit) <- names(result$fit)
  }
  result
}

# Without the rows, X'WX gives their means, which are then weighted by precision.
kept_means <- function(fit, x) {
  if (!has_rows(fit)) {
    root <- solve(inverse_factor(fit), tol = 0)
    return(drop(crossprod(root[, 1L], root)) / sum(root[, 1L]^2))
  }
  roles <- row_roles(fit)
  count <- roles$count * roles$kept
  drop(crossprod(count / sum(count), x))[estimated(fit)]
}

predict_terms <- function(fit, stage, rows, terms, with_errors) {
  x <- rows$x %or% design_matrix(fit)
  centres <- numeric(ncol(x))
  if (length(intercept_column(fit)) > 0L) {
    centres[estimated(fit)] <- kept_means(fit, if (is.null(rows)) x else design_matrix(fit))
  }
  columns <- term_columns(fit, aliased = TRUE)
  columns <- columns[terms %or% seq_along(columns)]
  if (anyNA(names(columns))) {
    bad_argument("terms", "the name or position of a term", terms[is.na(names(columns))][1L])
  }
  for_each_term <- function(value) {
    values <- vapply(columns, value, numeric(nrow(x)), USE.NAMES = FALSE)
    `attributes<-`(values, list(
      dim = c(nrow(x), length(columns)), dimnames = list(rownames(x), names(columns))
    ))
  }
  # Each term is a fit of its own, which is 0 at the centres.
  result <- list(fit = for_each_term(function(j) {
    slopes <- replace(rep(NA_real_, ncol(x)), j, stage$coefficients[j])
    fitted_at(list(coefficients = slopes, anchor = list(x = centres, y = 0)), list(x = x))
  }))
  attr(result$fit, "constant") <- sum(centres * stage$coefficients, na.rm = TRUE)
  if (with_errors) {
    result$se.fit <- error_scale(fit) * for_each_term(function(j) {
      part <- x[, j, drop = FALSE] - rep(centres[j], each = nrow(x))
      sqrt(squared_products(part, compact_factor(fit$inverse_factor[j, , drop = FALSE])))
    })
  }
  result
}

new_row_variance <- function(fit, rows, newdata, weights, pred.var) {
  count <- if (is.null(rows)) length(fit$residuals) else nrow(rows$x)
  if (!is.null(pred.var)) {
    return(check_row_values(pred.var, "pred.var", count))
  }
  if (inherits(weights, "formula")) {
    weights <- eval(weights[[length(weights)]], newdata %or% fit$model, environment(weights))
  }
  if (is.null(weights) && !has_case_weights(fit) && any(fit$weights != 1)) {
    if (is.null(rows)) {
      weights <- fit$weights
    } else {
      warning("The fit is weighted, but the new rows have no `weights`: using 1.", call. = FALSE)
    }
  }
  if (length(rows$na.action) > 0L && length(weights) == count + length(rows$na.action)) {
    weights <- weights[-rows$na.action]
  }
  weights <- check_row_values(weights %or% 1, "weights", count)
  replace(fit$scale^2 / weights, weights == 0, Inf)
}

pad_rows <- function(values, na.action) {
  if (length(na.action) == 0L) {
    return(values)
  }
  structure(stats::napredict(na.action, values), constant = attr(values, "constant"))
}
