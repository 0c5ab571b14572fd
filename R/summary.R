#' Summarise a fit
#'
#' The coefficient table, the scale, a robust R-squared, what the search proved,
#' and the rows that were flagged.
#'
#' The R-squared is that of the kept rows: one less the ratio of their weighted
#' squared residuals to their squares about their mean, or about 0 if the model
#' has no intercept. See [vcov.trimreg()] for the standard errors.
#'
#' In an exact fit the standard errors are 0. The t value is then infinite, or 0
#' for a coefficient that is 0 to rounding.
#'
#' An effect *rests on one row* if no other kept row bears on it, as when a
#' factor level has two rows that disagree. Nothing can show whether that row is
#' good, so the summary names it.
#'
#' @param object A fit of class `"trimreg"`.
#' @param correlation `TRUE` to add the correlations of the coefficients.
#' @param x A summary.
#' @param digits Whole number: the significant digits to show.
#' @param ... For `print()`, passed to [printCoefmat()]. For `summary()`, any
#'   further argument is an error.
#' @return A list of class `"summary.trimreg"`. As in [summary.lm()], it has
#'   `call`, `terms`, `residuals`, `coefficients`, `aliased`, `sigma`, `df`,
#'   `r.squared`, `adj.r.squared` and, where there is a test, `fstatistic`.
#'   `cov.unscaled` is `vcov()` over `sigma^2`. A fit with no standard errors
#'   lacks it, and fills only the first column of `coefficients`. The list also
#'   has the fit's `h`, `objective`, `lower_bound` and `optimal`, and:
#'   \describe{
#'     \item{`outliers`}{the names of the flagged rows.}
#'     \item{`lone_rows`}{for each row on which an effect rests, the names of the
#'       coefficients that depend on it.}
#'   }
#' @examples
#' summary(lts(stack.loss ~ ., stackloss))
#' @export
summary.trimreg <- function(object, correlation = FALSE, ...) {
  check_no_dots(...)
  shared <- c(
    "call", "terms", "na.action", "h", "objective", "lower_bound", "optimal", "relaxed",
    "probable_bound", "criterion", "method", "reweight", "notes"
  )
  summary <- c(
    unclass(object)[intersect(shared, names(object))],
    list(
      title = fit_title(object),
      coefficients = coefficient_table(object)[estimated(object), , drop = FALSE],
      aliased = !estimated(object), sigma = object$scale, nobs = nobs(object),
      df = c(object$rank, object$df.residual, length(object$coefficients)),
      outliers = flagged_labels(object), outlier_count = count_outliers(object),
      no_errors = if (!has_errors(object)) why_no_errors(object)
    ),
    goodness_of_fit(object)
  )
  if (check_flag(correlation, "correlation")) {
    check_has_errors(object)
    summary$correlation <- stats::cov2cor(covariance_at(object, test_scale(object)))
  }
  if (has_errors(object)) {
    summary$cov.unscaled <- covariance_at(object, 1 / sqrt(object$truncation))
  }
  if (has_rows(object)) {
    summary$residuals <- times_precision(object, object$residuals, power = 0.5)
  }
  summary$lone_rows <- if (has_rows(object)) lone_rows(object) else object$lone_rows %or% list()
  structure(summary, class = "summary.trimreg")
}

# The same fit with the response in a unit that keeps its squares within a double's range.
in_own_unit <- function(fit) {
  unit <- if (fit$scale > 0) fit$scale else rounding_scale(fit)
  if (unit == 0 || abs(log10(unit)) < 50) {
    return(fit)
  }
  parts <- c("coefficients", "scale", "residuals", "fitted.values", "offset")
  parts <- parts[lengths(unclass(fit)[parts]) > 0L]
  fit[parts] <- lapply(unclass(fit)[parts], `/`, unit)
  fit
}

goodness_of_fit <- function(fit) {
  fit <- in_own_unit(fit)
  slopes <- setdiff(which(estimated(fit)), intercept_column(fit))
  r_squared <- if (length(slopes) == 0L) 0 else robust_r_squared(fit, slopes)
  df <- fit$df.residual
  result <- list(
    r.squared = r_squared,
    adj.r.squared = if (df > 0) 1 - (1 - r_squared) * (df + length(slopes)) / df else NA_real_
  )
  if (has_errors(fit) && length(slopes) > 0L) {
    test <- f_test(fit, sum(sequential_squares(fit, slopes)), length(slopes))
    result$fstatistic <- c(value = test$f, numdf = length(slopes), dendf = df)
  }
  result
}

robust_r_squared <- function(fit, slopes) {
  if (fit$scale == 0) {
    return(1)
  }
  if (has_errors(fit)) {
    return(1 / (1 + deviance(fit) / sum(sequential_squares(fit, slopes))))
  }
  if (!has_rows(fit)) {
    return(fit$kept_summary$r.squared)
  }
  rows <- row_roles(fit)
  weight <- rows$weight[rows$kept]
  y <- unname(linear_part(fit) + fit$residuals)[rows$kept]
  centred <- length(slopes) < fit$rank
  total <- sum(weight * (y - if (centred) stats::weighted.mean(y, weight) else 0)^2)
  if (total > 0) max(0, 1 - deviance(fit) / total) else 0
}

f_p_value <- function(statistic) {
  stats::pf(statistic[[1L]], statistic[[2L]], statistic[[3L]], lower.tail = FALSE)
}

#' @rdname summary.trimreg
#' @export
print.summary.trimreg <- function(x, digits = max(3L, getOption("digits") - 3L), ...) {
  digits <- check_whole(digits, "digits", 1L, 22L)
  number <- function(value) format(value, digits = digits)
  writeLines(fit_heading(x))
  print_coefficients(x, digits, ...)
  f <- x$fstatistic
  writeLines(c(
    "",
    sprintf(
      "Scale: %s on %s degrees of freedom%s", number(x$sigma), format_count(x$df[2L]),
      if (x$sigma == 0) " (exact fit)" else ""
    ),
    if (length(x$na.action) > 0L) sprintf("  (%s)", stats::naprint(x$na.action)),
    sprintf("Robust R-squared: %s, adjusted: %s", number(x$r.squared), number(x$adj.r.squared)),
    if (!is.null(f)) {
      sprintf(
        "Wald F: %s on %s and %s degrees of freedom, p-value: %s", number(f[[1L]]), f[[2L]],
        format_count(f[[3L]]), format.pval(f_p_value(f), digits = digits)
      )
    },
    search_lines(x, x$nobs, digits),
    outlier_lines(x$outliers, x$outlier_count, most = 50L),
    note_lines(c(lone_row_notes(x$lone_rows), x$no_errors, x[["notes"]]))
  ))
  if (!is.null(x[["correlation"]])) {
    cat("\nCorrelation of coefficients:\n")
    print(round(x$correlation, 2L))
  }
  invisible(x)
}

print_coefficients <- function(summary, digits, ...) {
  aliased <- summary$aliased
  if (length(aliased) == 0L) {
    return(cat("No coefficients\n"))
  }
  cat("Coefficients:", if (any(aliased)) sprintf(" (%d aliased)", sum(aliased)), "\n", sep = "")
  table <- matrix(NA_real_, length(aliased), 4L)
  dimnames(table) <- list(names(aliased), colnames(summary$coefficients))
  table[!aliased, ] <- summary$coefficients
  if (is.null(summary$no_errors)) {
    stats::printCoefmat(table, digits = digits, na.print = "NA", ...)
  } else {
    print(table[, 1L, drop = FALSE], digits = digits)
  }
}

lone_row_notes <- function(lone, most = 5L) {
  shown <- utils::head(lone, most)
  c(
    sprintf(
      "The effect of %s rests on one row (%s), which no other row can check.",
      vapply(shown, enumerate, "", most = 4L), names(shown)
    ),
    if (length(lone) > most) {
      sprintf("More effects rest on one row each: %s.", enumerate(names(lone)[-seq_len(most)]))
    }
  )
}
