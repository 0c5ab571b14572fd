#' Wald tests of terms and of nested models
#'
#' Every test is made on the rows that the *larger* model keeps. Two trimmed fits
#' keep different rows, so their own sums of squares cannot be compared: leaving
#' out a term that matters can simply turn its rows into outliers.
#'
#' `anova()` of one fit adds the terms in order. `anova()` of several compares
#' each with the one before, and uses the rows and the scale of the largest.
#' `drop1()` tests each term after all the others.
#'
#' The sums of squares are those of least squares on the kept rows. The F values
#' allow for the trimming as [vcov.trimreg()] does, so they are about 5% below
#' the ratio of the mean squares. For a single coefficient, F is the square of
#' the t value in [summary()][summary.trimreg].
#'
#' @param object A fit of class `"trimreg"`.
#' @param ... For `anova()`, further fits to the same rows and response, each
#'   nested in the next or the reverse. Any other argument is an error.
#' @param test String: `"F"`, or `"Chisq"` for the large-sample p-value.
#' @param scope A formula or a character vector: the terms to test. The default
#'   is every term that is not part of an interaction.
#' @return A table of class `"anova"`, with the columns that [lm()] gives, but
#'   for AIC.
#' @examples
#' fit <- lts(stack.loss ~ ., stackloss)
#' anova(fit)
#' drop1(fit)
#' anova(update(fit, . ~ Air.Flow), fit)
#' @export
anova.trimreg <- function(object, ..., test = c("F", "Chisq")) {
  test <- check_choice(test, "test", c("F", "Chisq"))
  others <- list(...)
  for (k in which(!vapply(others, inherits, NA, "trimreg"))) {
    do.call(check_no_dots, others[k][nzchar(names(others)[k])], quote = TRUE)
    bad_argument("...", "fits made by trimreg", others[[k]])
  }
  if (length(others) > 0L) compare_fits(c(list(object), others), test) else test_terms(object, test)
}

test_terms <- function(fit, test) {
  check_has_errors(fit)
  columns <- term_columns(fit)
  added <- sequential_squares(fit, unlist(columns))
  squares <- c(as.vector(rowsum(added, rep(seq_along(columns), lengths(columns)))), deviance(fit))
  df <- c(unname(lengths(columns)), fit$df.residual)
  table <- data.frame(Df = df, `Sum Sq` = squares, `Mean Sq` = squares / df, check.names = FALSE)
  row.names(table) <- make.unique(c(names(columns), "Residuals"))
  heading <- c(
    "Sequential Wald tests on the kept rows\n",
    if (!is.null(fit[["terms"]])) paste("Response:", deparse1(fit$terms[[2L]]))
  )
  with_tests(table, fit, replace(squares, length(df), NA), df, test, heading)
}

#' @rdname anova.trimreg
#' @export
drop1.trimreg <- function(object, scope, test = c("F", "Chisq"), ...) {
  check_no_dots(...)
  test <- check_choice(test, "test", c("F", "Chisq"))
  check_has_errors(object)
  bare <- is.null(object[["terms"]])
  labels <- if (bare) names(object$coefficients) else attr(object$terms, "term.labels")
  if (missing(scope)) {
    scope <- if (bare) labels(object) else stats::drop.scope(object)
  } else if (inherits(scope, "formula")) {
    scope <- attr(terms(stats::update.formula(formula(object), scope)), "term.labels")
  }
  if (!all(scope %in% labels)) {
    bad_argument("scope", "a term of the model", scope[!scope %in% labels][1L])
  }
  # An aliased column can stand in for a dropped one, and only a refit shows that.
  x <- if (!all(estimated(object))) model.matrix(object)
  losses <- vapply(match(scope, labels), function(term) {
    dropped <- (if (bare) seq_along(labels) else object$assign) == term
    if (is.null(x)) {
      return(c(sum(sequential_squares(object, which(dropped))), sum(dropped)))
    }
    smaller <- refit_kept(object, x[, !dropped, drop = FALSE], linear_part(object))
    c(smaller$objective, object$rank - smaller$rank)
  }, numeric(2L))
  squares <- c(NA, losses[1L, ])
  table <- data.frame(
    Df = c(NA, losses[2L, ]), `Sum of Sq` = squares, RSS = deviance(object) + c(0, losses[1L, ]),
    row.names = make.unique(c("<none>", scope)), check.names = FALSE
  )
  heading <- c("Single term deletions: Wald tests on the kept rows", "\nModel:", model_label(object))
  with_tests(table, object, squares, table$Df, test, heading)
}

compare_fits <- function(fits, test) {
  ranks <- vapply(fits, `[[`, 0, "rank")
  largest <- fits[[which.max(ranks)]]
  check_has_errors(largest)
  for (k in seq_along(fits)[-1L]) {
    pair <- c(k - 1L, k)[order(ranks[c(k - 1L, k)])]
    check_nested(fits[pair], pair, largest)
  }
  refits <- lapply(fits, function(fit) {
    refit_kept(largest, model.matrix(fit), largest$fitted.values - (fit$offset %or% 0))
  })
  lost <- vapply(refits, `[[`, 0, "objective")
  df <- largest$df.residual + largest$rank - vapply(refits, `[[`, 0, "rank")
  table <- data.frame(
    Res.Df = df, RSS = deviance(largest) + lost, Df = c(NA, -diff(df)),
    `Sum of Sq` = c(NA, -diff(lost)), check.names = FALSE
  )
  heading <- c(
    sprintf("Wald tests on the rows that model %d keeps\n", which.max(ranks)),
    paste0("Model ", seq_along(fits), ": ", vapply(fits, model_label, ""), collapse = "\n")
  )
  table <- with_tests(table, largest, abs(table$`Sum of Sq`), abs(table$Df), test, heading)
  names(table)[names(table) == "F value"] <- "F"
  table
}

# `pair` holds the smaller fit and then the larger; `numbers` are their places in the call.
check_nested <- function(pair, numbers, largest) {
  data <- lapply(pair, function(fit) {
    list(row_roles(fit)[c("weight", "count")], response_values(fit))
  })
  if (!identical(data[[1L]], data[[2L]])) {
    fail(
      "Models ", min(numbers), " and ", max(numbers),
      " must be fitted to the same rows, with the same response and weights."
    )
  }
  larger <- model.matrix(pair[[2L]])
  shift <- (pair[[1L]]$offset %or% 0) - (pair[[2L]]$offset %or% 0)
  smaller <- model.matrix(pair[[1L]])
  shared <- match(colnames(smaller), colnames(larger))
  is_new <- vapply(seq_along(shared), function(j) !identical(smaller[, j], larger[, shared[j]]), NA)
  extra <- cbind(smaller[, is_new, drop = FALSE], if (any(shift != 0)) shift)
  for (j in seq_len(ncol(extra))) {
    left <- refit_kept(largest, larger, extra[, j])
    y <- left$y * sqrt(left$weights)
    if (left$objective > 1e-14 * sum((y - mean(y))^2) && left$scale > 0) {
      fail("Model ", numbers[1L], " is not nested in model ", numbers[2L], ".")
    }
  }
}

response_values <- function(fit) as.double(if (is.null(fit[["terms"]])) fit$y else fit$model[[1L]])

# Least squares on the rows that `fit` keeps. Unlike qr(), the core judges rank whatever the origin.
refit_kept <- function(fit, x, y) {
  rows <- row_roles(fit)
  trim_fit(
    x[rows$kept, , drop = FALSE], y[rows$kept],
    weights = rows$weight[rows$kept], h = sum(rows$kept), reweight = "none",
    control = trim_control(seed = 1L, progress = FALSE)
  )
}

with_tests <- function(table, fit, squares, df, test, heading) {
  result <- f_test(fit, squares, df)
  if (test == "F") {
    table[c("F value", "Pr(>F)")] <- result
  } else {
    table[["Pr(>Chi)"]] <- stats::pchisq(result$f * df, df, lower.tail = FALSE)
  }
  structure(table, heading = heading, class = c("anova", "data.frame"))
}

model_label <- function(fit) deparse1(if (is.null(fit[["terms"]])) fit$call else formula(fit))
