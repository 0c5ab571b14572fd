#' Robust location and scatter
#'
#' Olive and Hawkins' estimators of a multivariate centre and covariance matrix.
#' They take a few concentration steps from one or two fixed starts, so they
#' draw no random numbers, and their time is proportional to the number of rows.
#'
#' @section Methods:
#' There are n rows and p columns, and D is a row's Mahalanobis distance. A
#' *step* takes the mean and covariance of the rows with `D^2 <= median(D^2)`.
#'
#' * `"dgk"` starts from all rows and takes 10 steps. It is affine equivariant,
#'   but not high-breakdown.
#' * `"mb"` starts from the *median ball*, the half of the rows nearest the
#'   coordinatewise median, and takes 5 steps. Distance here is Euclidean, with
#'   each column divided by its median absolute deviation, so that units do not
#'   matter. It is high-breakdown, but understates strong correlations. It is
#'   not affine equivariant, so rotating the columns can change it and the
#'   methods below.
#' * `"mba"` takes 5 steps from both starts, and keeps the result with the
#'   smaller determinant.
#' * `"fch"` does the same, but keeps that of `"mb"` whenever the other's centre
#'   lies outside the median ball, as it does when a tight cluster of outliers
#'   has attracted it.
#'
#' Each covariance is then multiplied by `median(D^2) / qchisq(0.5, p)`, which
#' makes it right for normal data.
#'
#' * `"rfch"` starts from `"fch"`. Twice, it takes the mean and covariance of
#'   the k rows with `D^2 <= qchisq(0.975, p)`, and rescales as above.
#' * `"rmvn"` does the same with `min(0.4875 * n / k, 0.995)` in place of 0.5,
#'   so that distant outliers do not inflate the covariance.
#'
#' @section Limits:
#' `x` may have up to 1000 columns, and needs more than twice as many rows. If
#' the rows that a step takes lie on one hyperplane, as they often do with a 0/1
#' column, the scatter is singular. That is an error of class
#' `"trimreg_singular_scatter"`, which names the columns and holds their
#' positions in `$columns`.
#'
#' @param x A numeric matrix, data frame or vector. Rows with an `NA` are left
#'   out, and get `NA` distances. Infinite values are an error.
#' @param method String: `"rmvn"`, `"rfch"`, `"fch"`, `"mba"`, `"dgk"` or `"mb"`;
#'   see below.
#' @param control A list from [trim_control()], for `threads` and `progress`.
#' @return A list of class `"robust_cov"`:
#'   \describe{
#'     \item{`center`, `cov`}{the centre and the covariance matrix.}
#'     \item{`distances`}{each row's D, not squared. Rows beyond
#'       `sqrt(qchisq(0.975, p))` are commonly called outlying.}
#'     \item{`method`, `attractor`}{the method, and the start that it chose:
#'       `"dgk"` or `"mb"`.}
#'     \item{`n.obs`}{the number of complete rows. With it, the result serves as
#'       the `covmat` of [princomp()] and [factanal()].}
#'   }
#' @references
#' Olive, D. J. and Hawkins, D. M. (2008) The breakdown of breakdown. Preprint.
#' Its conclusion points to estimators of this kind; the definitions used are
#' those above.
#' @examples
#' scatter <- robust_cov(trees)
#' scatter
#' which(scatter$distances > sqrt(qchisq(0.975, 3)))
#' @export
robust_cov <- function(x, method = c("rmvn", "rfch", "fch", "mba", "dgk", "mb"),
                       control = trim_control()) {
  method <- check_choice(method, "method", c("rmvn", "rfch", "fch", "mba", "dgk", "mb"))
  check_control(control)
  x <- scatter_matrix(x)
  labels <- sprintf("`%s`", colnames(x))
  unnamed <- if (is.null(colnames(x))) seq_len(ncol(x)) else which(labels %in% c("``", "`NA`"))
  labels[unnamed] <- unnamed
  complete <- complete_scatter_rows(x, labels)
  rows <- if (is.null(complete)) x else x[complete, , drop = FALSE]
  if (nrow(rows) <= 2L * ncol(x)) {
    fail(
      "`x` has too few complete rows: ", nrow(rows), ", where its columns need at least ",
      2L * ncol(x) + 1L, "."
    )
  }
  core <- with_engine(control, function(settings) cpp_robust_scatter(rows, method, settings))
  if (length(core$dependent) > 0L) {
    fail_singular(core, labels, nrow(rows))
  }
  unheld <- which(!is.finite(diag(core$cov)) | diag(core$cov) == 0)
  if (length(unheld) > 0L) {
    fail("No double can hold the variance of column ", labels[unheld[1L]], " of `x`.", rescale_hint)
  }
  if (!is.null(complete)) {
    core$distances <- replace(rep(NA_real_, nrow(x)), complete, core$distances)
  }
  names(core$distances) <- rownames(x)
  names(core$center) <- colnames(x)
  dimnames(core$cov) <- if (!is.null(colnames(x))) list(colnames(x), colnames(x))
  parts <- core[c("center", "cov", "distances", "attractor")]
  structure(c(parts, list(method = method, n.obs = nrow(rows))), class = "robust_cov")
}

scatter_matrix <- function(x) {
  check_not_text_matrix(x, "x")
  if (!is.data.frame(x) && (!holds_numbers(x) || length(dim(x)) > 2L)) {
    bad_argument("x", "a numeric matrix, data frame or vector", x)
  }
  x <- if (is.data.frame(x)) frame_matrix(x, "x") else as.matrix(unclass(widen_integer64(x)))
  if (ncol(x) < 1L || ncol(x) > most_columns) {
    fail("`x` must have from 1 to ", most_columns, " columns, not ", ncol(x), ".")
  }
  if (!is.double(x)) {
    storage.mode(x) <- "double"
  }
  x
}

# The rows without NAs, or NULL if that is all of them.
complete_scatter_rows <- function(x, labels) {
  if (cpp_first_non_finite(x) == 0) {
    return(NULL)
  }
  at <- which(is.infinite(x), arr.ind = TRUE)
  if (nrow(at) > 0L) {
    fail(
      "Column ", labels[at[1L, 2L]], " of `x` must be finite, but is ", x[at][1L],
      in_row(list(rows = rownames(x)), at[1L, 1L]), "."
    )
  }
  which(stats::complete.cases(x))
}

fail_singular <- function(core, labels, n) {
  one <- length(core$dependent) == 1L
  message <- paste0(
    "The scatter matrix is singular: ", if (one) "column " else "columns ",
    enumerate(labels[core$dependent], 50L),
    if (one) " is constant" else " are constant or linearly dependent",
    " on at least ", core$rows, " of the ", n, " rows."
  )
  stop(errorCondition(message, columns = core$dependent, class = "trimreg_singular_scatter"))
}

#' @rdname robust_cov
#' @param digits Whole number: the significant digits to show.
#' @param ... Ignored.
#' @export
print.robust_cov <- function(x, digits = max(3L, getOption("digits") - 3L), ...) {
  digits <- check_whole(digits, "digits", 1L, 22L)
  cat("Robust location and scatter of ", x$n.obs, " rows, method \"", x$method, "\"\n", sep = "")
  cat("\nCentre:\n")
  print(x$center, digits = digits)
  cat("\nCovariance:\n")
  print(x$cov, digits = digits)
  invisible(x)
}
