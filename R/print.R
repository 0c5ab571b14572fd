#' Print a fit
#'
#' @param x A fit of class `"trimreg"`.
#' @param digits Whole number: the significant digits to show.
#' @param ... Ignored.
#' @return `x`, invisibly.
#' @examples
#' print(lts(stack.loss ~ ., stackloss), digits = 3)
#' @export
print.trimreg <- function(x, digits = max(3L, getOption("digits") - 3L), ...) {
  digits <- check_whole(digits, "digits", 1L, 22L)
  cat(fit_heading(x), sep = "\n")
  if (length(x$coefficients) > 0L) {
    cat("Coefficients:\n")
    print(format(x$coefficients, digits = digits), print.gap = 2L, quote = FALSE)
  } else {
    cat("No coefficients\n")
  }
  scale <- paste0("Scale: ", format(x$scale, digits = digits), if (x$scale == 0) " (exact fit)")
  cat("", scale, search_lines(x, digits), outlier_lines(x), sep = "\n")
  invisible(x)
}

fit_heading <- function(fit) {
  stage <- switch(fit$reweight,
    iterated = "reweighted",
    classic = "reweighted once",
    none = "not reweighted"
  )
  c(paste0("Least trimmed squares, ", stage), "", "Call:", deparse(fit$call, nlines = 10L), "")
}

search_lines <- function(fit, digits) {
  sprintf(
    "Objective: %s at h = %d of %d rows (%s)",
    format(fit$objective, digits = digits + 3L), fit$h, rows_fitted(fit),
    if (fit$optimal) "proved optimal" else "not proved optimal"
  )
}

outlier_lines <- function(fit) {
  flagged <- which(fit$outlier)
  if (length(flagged) == 0L) {
    return("Outliers: none")
  }
  labels <- if (is.null(names(flagged))) flagged else names(flagged)
  strwrap(sprintf("Outliers (%d): %s", length(flagged), enumerate(labels)), exdent = 2L)
}

rows_fitted <- function(fit) {
  if (is.null(fit$weights)) length(fit$residuals) else sum(fit$weights > 0)
}
