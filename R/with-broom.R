#' Tidy tables of a fit
#'
#' Methods for the generics of broom, which modelsummary also uses.
#'
#' @param x A fit of class `"trimreg"`.
#' @param conf.int `TRUE` to add confidence limits.
#' @param conf.level Number between 0 and 1: the coverage of the intervals.
#' @param exponentiate `TRUE` to exponentiate the estimates and their limits.
#' @param data A data frame: the fit's own rows, to which columns are added.
#' @param newdata A data frame of other rows, or `NULL`.
#' @param se_fit `TRUE` to add the standard errors of the fitted values.
#' @param interval String: `"none"`, `"confidence"` or `"prediction"`.
#' @param ... Ignored, as these generics require.
#' @return A tibble.
#'
#'   `tidy()` has a row for each coefficient. For a fit with no standard errors,
#'   all but the estimates are `NA`.
#'
#'   `glance()` has one row: the figures of [summary()][summary.trimreg], and the
#'   number of `outliers`.
#'
#'   `augment()` adds `.fitted` and, where the response is known, `.resid` and
#'   `.outlier`. For the fit's own rows it also adds `.hat` and `.std.resid`.
#' @examplesIf requireNamespace("broom", quietly = TRUE)
#' fit <- lts(stack.loss ~ ., stackloss)
#' broom::tidy(fit, conf.int = TRUE)
#' broom::glance(fit)
#' broom::augment(fit)
#' @exportS3Method generics::tidy
tidy.trimreg <- function(x, conf.int = FALSE, conf.level = 0.95, exponentiate = FALSE, ...) {
  table <- unname(coefficient_table(x))
  tidied <- tibble::tibble(
    term = as.character(names(x$coefficients)), estimate = table[, 1L], std.error = table[, 2L],
    statistic = table[, 3L], p.value = table[, 4L]
  )
  if (check_flag(conf.int, "conf.int")) {
    margin <- t_multiplier(conf.level, x$df.residual, "conf.level") * tidied$std.error
    tidied$conf.low <- tidied$estimate - margin
    tidied$conf.high <- tidied$estimate + margin
  }
  if (check_flag(exponentiate, "exponentiate")) {
    values <- intersect(c("estimate", "conf.low", "conf.high"), names(tidied))
    tidied[values] <- lapply(tidied[values], exp)
  }
  tidied
}

#' @rdname tidy.trimreg
#' @exportS3Method generics::glance
glance.trimreg <- function(x, ...) {
  goodness <- goodness_of_fit(x)
  f <- goodness$fstatistic %or% rep(NA_real_, 3L)
  tibble::tibble(
    r.squared = goodness$r.squared, adj.r.squared = goodness$adj.r.squared, sigma = x$scale,
    statistic = f[[1L]], p.value = f_p_value(f), df = f[[2L]], df.residual = x$df.residual,
    nobs = nobs(x), outliers = count_outliers(x), h = x[["h"]] %or% NA_integer_,
    objective = x[["objective"]] %or% NA_real_, optimal = x[["optimal"]] %or% NA
  )
}

#' @rdname tidy.trimreg
#' @exportS3Method generics::augment
augment.trimreg <- function(x, data = NULL, newdata = NULL, se_fit = FALSE,
                            interval = c("none", "confidence", "prediction"), conf.level = 0.95,
                            ...) {
  interval <- check_choice(interval, "interval", c("none", "confidence", "prediction"))
  if (is.null(newdata)) {
    check_has_rows(x)
    data <- data %or% if (is.null(x[["terms"]])) model.matrix(x) else x$model
    x$na.action <- padding_for(x, data)
  }
  predicted <- predict(x, newdata, check_flag(se_fit, "se_fit"), interval, conf.level)
  fitted <- as.matrix(if (se_fit) predicted$fit else predicted)
  added <- lapply(seq_len(ncol(fitted)), function(j) fitted[, j])
  names(added) <- c(".fitted", ".lower", ".upper")[seq_along(added)]
  added$.se.fit <- if (se_fit) predicted$se.fit
  if (is.null(newdata)) {
    added[c(".resid", ".hat", ".std.resid", ".outlier")] <-
      list(residuals(x), hatvalues(x), rstandard(x), is_outlier(x))
  } else if (!is.null(x[["terms"]]) && all(all.vars(x$terms[[2L]]) %in% names(newdata))) {
    added$.resid <- new_rows(x, newdata, response = TRUE)$y - added$.fitted
    added$.outlier <- is_outlier(x, newdata)
  }
  rows <- as.data.frame(newdata %or% data)
  attr(rows, "terms") <- NULL
  named <- !identical(row.names(rows), as.character(seq_len(nrow(rows))))
  augmented <- tibble::as_tibble(rows, rownames = if (named) ".rownames", .name_repair = "minimal")
  augmented[names(added)] <- lapply(added, unname)
  augmented
}

# The na.action that lines the fit's rows up with `data`, which may still hold the incomplete ones.
padding_for <- function(fit, data) {
  rows <- length(fit$residuals)
  if (NROW(data) == rows) {
    return(NULL)
  }
  if (NROW(data) != rows + length(fit$na.action)) {
    fail("`data` has ", NROW(data), " rows, but the fit has ", rows, ". Pass others as `newdata`.")
  }
  structure(fit$na.action, class = "exclude")
}
