#' Tidy tables of a fit
#'
#' Methods for the generics of broom, which modelsummary also uses.
#'
#' @param x A fit of class `"trimreg"`.
#' @param conf.int `TRUE` to add confidence limits.
#' @param conf.level Number between 0 and 1: the coverage of the intervals.
#' @param exponentiate `TRUE` to exponentiate the estimates and their limits.
#' @param vcov A covariance matrix, a function that gives one from the fit, or
#'   `NULL` for [vcov.trimreg()].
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
#'   `.outlier`. For the fit's own rows it also adds `.hat`, `.cooksd` and
#'   `.std.resid`.
#' @examplesIf requireNamespace("broom", quietly = TRUE)
#' fit <- lts(stack.loss ~ ., stackloss)
#' broom::tidy(fit, conf.int = TRUE)
#' broom::glance(fit)
#' broom::augment(fit)
#' @exportS3Method generics::tidy
tidy.trimreg <- function(x, conf.int = FALSE, conf.level = 0.95, exponentiate = FALSE, vcov = NULL,
                         ...) {
  table <- unname(coefficient_table(x, vcov))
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
    statistic = f[[1L]], p.value = f_p_value(f), df = f[[2L]], deviance = deviance(x),
    df.residual = x$df.residual, nobs = nobs(x), outliers = count_outliers(x),
    h = x[["h"]] %or% NA_integer_, objective = x[["objective"]] %or% NA_real_,
    optimal = x[["optimal"]] %or% NA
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
  fitted <- unname(if (se_fit) predicted$fit else predicted)
  added <- if (is.matrix(fitted)) {
    list(.fitted = fitted[, 1L], .lower = fitted[, 2L], .upper = fitted[, 3L])
  } else {
    list(.fitted = fitted)
  }
  added$.se.fit <- if (se_fit) predicted$se.fit
  if (is.null(newdata)) {
    added <- c(added, lapply(row_diagnostics(x), stats::naresid, omit = x$na.action))
  } else if (holds_response(x, newdata)) {
    rows <- new_rows(x, newdata, response = TRUE)
    added[c(".resid", ".outlier")] <- list(rows$y - added$.fitted, judge_rows(x, rows))
  }
  augmented <- as_row_tibble(newdata %or% data)
  augmented[names(added)] <- lapply(added, unname)
  augmented
}

row_diagnostics <- function(fit) {
  leverage <- row_leverage(fit)
  list(
    .resid = fit$residuals, .hat = hat_values(fit, leverage),
    .cooksd = stats::cooks.distance(replace(fit, "na.action", list(NULL))),
    .std.resid = standardised_residuals(fit, leverage), .outlier = outlier_flags(fit)
  )
}

holds_response <- function(fit, newdata) {
  if (is.null(fit[["terms"]])) {
    return(is.list(newdata) && !is.data.frame(newdata) && "y" %in% names(newdata))
  }
  all(all.vars(fit$terms[[2L]]) %in% names(newdata))
}

# Row names become a column, unless they only count the rows.
as_row_tibble <- function(data) {
  rows <- as.data.frame(data)
  attr(rows, "terms") <- NULL
  named <- any(attr(rows, "row.names") != seq_len(nrow(rows)))
  tibble::as_tibble(rows, rownames = if (named) ".rownames", .name_repair = "minimal")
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
