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
#'   `drop1()` also takes `"none"`.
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
  heading <- c("Sequential Wald tests on the kept rows\n", response_line(fit))
  with_tests(table, fit, replace(squares, length(df), NA), df, test, heading)
}

#' @rdname anova.trimreg
#' @export
drop1.trimreg <- function(object, scope, test = c("F", "Chisq", "none"), ...) {
  check_no_dots(...)
  test <- check_choice(test, "test", c("F", "Chisq", "none"))
  check_has_errors(object)
  terms <- column_terms(object)
  if (missing(scope)) {
    scope <- if (is.null(object[["terms"]])) labels(object) else stats::drop.scope(object)
  } else if (inherits(scope, "formula")) {
    scope <- attr(terms(stats::update.formula(formula(object), scope)), "term.labels")
  }
  if (!all(scope %in% terms)) {
    bad_argument("scope", "a term of the model", scope[!scope %in% terms][1L])
  }
  losses <- vapply(scope, function(term) loss_without(object, terms == term), numeric(2L))
  squares <- c(NA, losses[1L, ])
  table <- data.frame(
    Df = c(NA, losses[2L, ]), `Sum of Sq` = squares, RSS = deviance(object) + c(0, losses[1L, ]),
    row.names = c("<none>", scope), check.names = FALSE
  )
  heading <- c(
    "Single term deletions: Wald tests on the kept rows", "\nModel:", model_label(object)
  )
  with_tests(table, object, squares, table$Df, test, heading)
}

# Type 2 tests each term after all that do not contain it; type 3, after all others.
test_marginal_terms <- function(fit, type, test) {
  terms <- column_terms(fit)
  tested <- if (type == 2L) names(term_columns(fit, aliased = TRUE)) else unique(terms)
  variables <- attr(fit[["terms"]], "factors") > 0
  losses <- vapply(tested, function(term) {
    containing <- if (type == 2L && length(variables) > 0L) {
      within <- variables[, term]
      colnames(variables)[colSums(variables & within) == sum(within)]
    }
    loss_without(fit, terms == term, absent = terms %in% setdiff(containing, term))
  }, numeric(2L))
  table <- data.frame(
    `Sum Sq` = c(losses[1L, ], deviance(fit)), Df = c(losses[2L, ], fit$df.residual),
    row.names = make.unique(c(tested, "Residuals")), check.names = FALSE
  )
  heading <- sprintf("Type %s Wald tests on the kept rows\n", strrep("I", type))
  with_tests(table, fit, c(losses[1L, ], NA), table$Df, test, c(heading, response_line(fit)))
}

# The sum of squares and the rank that the `dropped` columns add to all others but the `absent`.
loss_without <- function(fit, dropped, absent = FALSE) {
  if (all(estimated(fit))) {
    added <- sequential_squares(fit, c(which(dropped), which(absent)))
    return(c(sum(added[seq_len(sum(dropped))]), sum(dropped)))
  }
  # An aliased column can stand in for a dropped one, and only a refit shows that.
  x <- take_block(design_matrix(fit))
  refit <- function(columns) refit_kept(fit, x[, columns, drop = FALSE], linear_part(fit))
  smaller <- refit(!dropped & !absent)
  larger <- if (any(absent)) refit(!absent) else list(objective = 0, rank = fit$rank)
  df <- larger$rank - smaller$rank
  c(if (df > 0) max(smaller$objective - larger$objective, 0) else 0, df)
}

compare_fits <- function(fits, test) {
  ranks <- vapply(fits, `[[`, 0, "rank")
  largest <- fits[[which.max(ranks)]]
  check_has_errors(largest)
  for (k in seq_along(fits)[-1L]) {
    pair <- c(k - 1L, k)[order(ranks[c(k - 1L, k)])]
    check_nested(fits[pair], pair, largest)
  }
  losses <- vapply(fits, loss_beside, numeric(2L), largest)
  lost <- losses[1L, ]
  df <- largest$df.residual + losses[2L, ]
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

# The sum of squares and the rank that `fit` lacks, on the rows that `largest` keeps.
loss_beside <- function(fit, largest) {
  if (only_drops_terms(fit, largest)) {
    return(loss_without(largest, !column_terms(largest) %in% column_terms(fit)))
  }
  target <- largest$fitted.values - (fit$offset %or% 0)
  refit <- refit_kept(largest, design_matrix(fit), target)
  c(refit$objective, largest$rank - refit$rank)
}

# Whether the smaller fit's columns are plainly those of some terms of the larger, so that no row
# need be read again.
only_drops_terms <- function(smaller, larger) {
  if (is.null(smaller[["terms"]]) || is.null(larger[["terms"]])) {
    return(FALSE)
  }
  variables <- predictor_variables(smaller$model)
  shared <- column_terms(larger) %in% column_terms(smaller)
  coded <- names(smaller$contrasts)
  identical(names(smaller$coefficients), names(larger$coefficients)[shared]) &&
    identical(variables, unclass(larger$model)[names(variables)]) &&
    (is.null(coded) || identical(smaller$contrasts, larger$contrasts[coded])) &&
    identical(smaller$offset, larger$offset)
}

# `pair` holds the smaller fit and then the larger; `numbers` are their places in the call.
check_nested <- function(pair, numbers, largest) {
  data <- lapply(pair, function(fit) {
    check_has_rows(fit)
    roles <- if (any(fit$weights != 1)) row_roles(fit)[c("weight", "count")]
    list(roles, observed_response(fit))
  })
  if (!identical(data[[1L]], data[[2L]])) {
    fail(
      "Models ", min(numbers), " and ", max(numbers),
      " must be fitted to the same rows, with the same response and weights."
    )
  }
  if (!only_drops_terms(pair[[1L]], pair[[2L]])) {
    check_spanned(pair, numbers, largest)
  }
}

check_spanned <- function(pair, numbers, largest) {
  larger <- `rownames<-`(model.matrix(pair[[2L]]), NULL)
  shift <- (pair[[1L]]$offset %or% 0) - (pair[[2L]]$offset %or% 0)
  smaller <- `rownames<-`(model.matrix(pair[[1L]]), NULL)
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

# Least squares on the rows that `fit` keeps. Unlike qr(), the core judges rank whatever the origin.
refit_kept <- function(fit, x, y) {
  rows <- row_roles(fit)
  trim_fit(
    take_block(x, rows$kept), unname(y)[rows$kept],
    weights = rows$weight[rows$kept], h = sum(rows$kept), reweight = "none",
    control = trim_control(seed = 1L, progress = FALSE)
  )
}

with_tests <- function(table, fit, squares, df, test, heading) {
  result <- f_test(fit, squares, df)
  if (test == "F") {
    table[c("F value", "Pr(>F)")] <- result
  } else if (test == "Chisq") {
    table[["Pr(>Chi)"]] <- stats::pchisq(result$f * df, df, lower.tail = FALSE)
  }
  structure(table, heading = heading, class = c("anova", "data.frame"))
}

model_label <- function(fit) deparse1(if (is.null(fit[["terms"]])) fit$call else formula(fit))

response_line <- function(fit) {
  if (!is.null(fit[["terms"]])) paste("Response:", deparse1(fit$terms[[2L]]))
}
