#' Olive and Hawkins' high-breakdown regression
#'
#' Each method computes a few cheap fits, least squares among them, and keeps
#' the one that does best by a trimmed criterion. `"hbreg"` and `"simple"` are
#' least squares on nearly all large clean samples, and stay bounded when up to
#' half the rows are wrong.
#'
#' @section Methods:
#' There are n rows and p coefficients, and `h` is as for [lts()].
#'
#' * `"simple"` is least squares, unless the flat fit at `median(y)` has a
#'   smaller median squared residual. It needs an intercept. It shows how little
#'   high breakdown means: its fit is bounded, but need not be near the truth.
#' * `"mba"`, the median ball algorithm, draws 7 rows as centres. Around each it
#'   fits least squares to the `p + 2 + n %/% d` nearest rows (and any that tie
#'   with them), for d = 100, 40, 20, 10, 5, 3 and 2. Of these fits and plain
#'   least squares, it keeps the one with the smallest median squared residual.
#'   It resists leverage outliers, but is *not* high-breakdown: outliers in y can
#'   lie in every ball.
#' * `"clts"` keeps the smallest sum of the `h` smallest squared residuals among
#'   least squares, the best attractor of the search in [lts()], and the median
#'   attractor times 0.9999. That factor applies to the data centred at their
#'   medians, so that the origin does not matter. The search nearly always wins.
#' * `"hbreg"` uses Q, the sum of the `h` smallest absolute residuals. It starts
#'   from least squares, and takes the `"mba"` fit or the median attractor only
#'   if 1.4 times its Q is smaller; if both qualify, the one with the smaller Q.
#'
#' The *median attractor* is least squares on the `h` rows with y nearest
#' `median(y)` and then 10 concentration steps. Each takes all rows that tie with
#' its last. Ties between candidates go to the one with the most zero residuals,
#' and then to least squares.
#'
#' A bounded fit can still be a poor one. `"hbreg"` keeps least squares until
#' outliers raise its Q by 40%, so it does not resist a few mild ones. Look at
#' [response_plot()], and use [lts()] to fit the majority efficiently.
#'
#' @section Units, factors and wild values:
#' The definitions above do not cover these, so they are completed as follows.
#'
#' * A ball's distance is Euclidean in the formula's variables, each divided by
#'   its median absolute deviation, and any two levels of a factor are 1 apart.
#'   So units, origins and contrasts do not matter, in interactions too. But the
#'   balls are not affine equivariant: `I(x^2)` is a variable of its own, and
#'   changes with the origin of `x`, where `poly(x, 2)` does not.
#' * A robust candidate's factor level whose rows are mostly far off is refitted
#'   on its own majority, as in [lts()], before the candidates are compared.
#' * A row more than 1000 median absolute deviations out in any variable is in no
#'   ball, nor in the start of the median attractor. Least squares has all rows,
#'   and drops out if one is too large to be squared.
#'
#' The flat fit and the median attractor use `median(y)`, so they do not follow a
#' plane that is added to the response.
#'
#' @section Inference and outliers:
#' Where least squares wins, the scale, standard errors and intervals are those
#' of [lm()], on all rows. Otherwise there are no standard errors, as no formula
#' for them is known to hold.
#'
#' Rows are flagged by the iterated reweighting of [lts()], started from the
#' winner, and that gives the scale where least squares loses. It does not change
#' the coefficients: a flagged row may be part of a least-squares fit. Where the
#' flat fit wins, only its level is reweighted.
#'
#' @inheritParams lts
#' @param weights A numeric vector of precision weights, evaluated in `data`.
#'   Each residual is multiplied by the root of its weight. A weight of 0 is the
#'   same as leaving the row out.
#' @param method String: `"hbreg"`, `"simple"`, `"clts"` or `"mba"`; see below.
#' @param h Whole number from p + 1 to n: the rows to cover. It overrides `alpha`.
#' @param control A list from [trim_control()]. Only `"clts"` uses `starts` and
#'   `steps`, and `"simple"` draws no random numbers.
#' @return A list of class `c("hbreg", "trimreg")`, with the methods of an [lts()]
#'   fit. There is no raw fit. It also holds:
#'   \describe{
#'     \item{`winner`}{`"least squares"`, `"median"`, `"median ball"`,
#'       `"median attractor"` or `"LTS attractor"`.}
#'     \item{`candidates`}{each candidate's criterion, by those names.}
#'   }
#' @seealso `vignette("breakdown", "trimreg")`, which runs the paper's examples.
#' @references
#' Olive, D. J. and Hawkins, D. M. (2008) The breakdown of breakdown. Preprint.
#' Section 3 defines `"simple"`; the others are of the kind that its conclusion
#' points to, as defined above.
#' @examples
#' hbreg(dist ~ speed, cars)$winner
#'
#' spoilt <- cars
#' spoilt$dist[seq(1, 50, by = 3)] <- 1e12
#' hbreg(dist ~ speed, spoilt)
#' @export
hbreg <- function(formula, data, subset, weights, na.action, offset, contrasts = NULL,
                  method = c("hbreg", "simple", "clts", "mba"), alpha = 0.5, h = NULL,
                  control = trim_control()) {
  method <- check_choice(method, "method", c("hbreg", "simple", "clts", "mba"))
  alpha <- check_number(alpha, "alpha", 0.5, 1)
  check_control(control)
  design <- formula_design(match.call(), formula, data, contrasts, parent.frame())
  if (method == "simple" && attr(design$source$terms, "intercept") == 0L) {
    fail("`method = \"simple\"` needs a `formula` with an intercept.")
  }
  used <- used_rows(design)
  rows <- if (is.null(used)) seq_len(nrow(design$x)) else used
  make_plan <- function(rank, remote) {
    n <- length(rows)
    h <- covered_rows(n, rank, alpha, h)
    check_remote_rows(design, rows[remote], length(remote), n - h)
    list(
      method = method, h = h, scale_factor = raw_scale_factor(n, rank, h), starts = control$starts,
      steps = control$steps, seed = if (method == "simple") 0L else draw_seed(control)
    )
  }
  data <- core_data(design, used)
  data <- c(data, ball_variables(design$source, data$x, used))
  core <- with_engine(control, function(settings) cpp_fit_resistant(data, make_plan, settings))
  warn_if_cut_short(core, control)
  new_hbreg(design, used, core, method, control)
}

# What distances between rows are measured on: the numeric `variables`, and then the level numbers
# of so many `factors`. Unlike the columns `x`, they do not depend on origins or contrasts.
ball_variables <- function(source, x, used) {
  if (is.null(source$contrasts) && all(attr(source$terms, "order") == 1L)) {
    return(list(variables = x, factors = 0L))
  }
  variables <- predictor_variables(source$model)
  coded <- !vapply(variables, is_measured, NA)
  variables[coded] <- lapply(variables[coded], function(values) match(values, unique(values)))
  variables <- variable_matrix(variables[order(coded)], nrow(source$model))
  list(variables = take_rows(variables, used), factors = sum(coded))
}

# `outlier` marks the rows that inference leaves out, which is none where least squares wins.
new_hbreg <- function(design, used, core, method, control) {
  winner <- names(core$costs)[core$winner]
  plain <- winner == "least squares"
  core$outlier <- if (plain) logical(length(core$kept)) else !core$kept
  core$truncation <- 1
  final <- linear_fit(design, core, core$solution, control)
  check_digits_left(design, core, core$solution, final)
  fit <- new_trimreg(design, used, core, final, list(
    method = method, winner = winner, candidates = core$costs,
    title = paste0("Olive and Hawkins' regression, method \"", method, "\""),
    notes = paste0("Winning candidate: ", winner, if (plain) ", on all rows"),
    no_errors = if (!plain) {
      paste0("The fit is the ", winner, ", for which no standard errors are known to hold.")
    }
  ))
  fit$flagged <- fit$outlier
  fit$flagged[if (is.null(used)) TRUE else used] <- !core$kept
  class(fit) <- c("hbreg", class(fit))
  fit
}
