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
  cat("", scale, search_lines(x, nobs(x), digits), sep = "\n")
  writeLines(c(outlier_lines(flagged_labels(x), count_outliers(x)), note_lines(x[["notes"]])))
  invisible(x)
}

# These helpers take a fit or its summary, which name their shared parts alike.

fit_heading <- function(fit) {
  c(fit_title(fit), "", "Call:", deparse(fit$call, nlines = 10L), "")
}

fit_title <- function(fit) {
  criteria <- c(
    lts = "Least trimmed squares", lta = "Least trimmed absolute values",
    lms = "Least median of squares"
  )
  stages <- c(iterated = "reweighted", classic = "reweighted once", none = "not reweighted")
  fit[["title"]] %or% paste(criteria[[fit$criterion]], stages[[fit$reweight]], sep = ", ")
}

search_lines <- function(fit, rows, digits) {
  if (is.null(fit[["objective"]]) || is.null(fit[["h"]])) {
    return(character())
  }
  cost <- function(value) format(value, digits = digits + 3L)
  bound <- function(value) {
    gap <- if (fit$objective > value) 1 - value / fit$objective else 0
    sprintf("%s (gap %s%%)", cost(value), format(100 * gap, digits = 2L))
  }
  optimal <- isTRUE(fit[["optimal"]])
  relaxed <- fit[["relaxed"]]
  probable <- fit[["probable_bound"]]
  c(
    sprintf(
      "Objective: %s at h = %s of %s rows (%s)", cost(fit$objective), format_count(fit$h),
      format_count(rows), if (optimal) "proved optimal" else "not proved optimal"
    ),
    if (!is.null(relaxed)) {
      sprintf("Relaxed objective: %s at h = %s", cost(relaxed$objective), format_count(relaxed$h))
    },
    if (!optimal && !is.na(fit[["lower_bound"]] %or% NA)) {
      paste("Proved lower bound:", bound(fit$lower_bound))
    },
    if (!optimal && !is.null(probable)) {
      sprintf(
        "Probable lower bound: %s, wrong with probability at most %s",
        bound(probable$value), format(probable$failure, digits = 2L)
      )
    }
  )
}

format_count <- function(count) format(count, scientific = FALSE)

# NULL for a fit that keeps no rows.
flagged_labels <- function(fit) if (has_rows(fit)) row_names(fit)[which(unname(outlier_flags(fit)))]

count_outliers <- function(fit) {
  if (!has_rows(fit)) {
    return(fit$counts$outliers)
  }
  flags <- outlier_flags(fit)
  as.double(sum(if (has_case_weights(fit)) flags * case_weights(fit) else flags))
}

outlier_lines <- function(labels, count, most = 10L) {
  if (length(labels) == 0L) {
    return(paste("Outliers:", if (count == 0) "none" else format_count(count)))
  }
  note_lines(sprintf("Outliers (%s): %s", format_count(count), enumerate(labels, most)))
}

note_lines <- function(notes) if (length(notes) > 0L) strwrap(notes, exdent = 2L)
