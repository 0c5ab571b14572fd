#' Tests from lmtest and car
#'
#' `lmtest::coeftest()` and `waldtest()`, and `car::linearHypothesis()` and
#' `Anova()`, give Wald tests on the rows that the larger model keeps. As for
#' [lm()], they default to t and F tests, and take another covariance such as
#' [sandwich::vcovHC()][vcovHC.trimreg].
#'
#' They work from the covariance matrix, which has too few digits for a joint test
#' of a timestamp and its interactions, or its intercept. Centre such a predictor,
#' or use [anova()][anova.trimreg], `drop1()`, or `Anova()` with its default covariance.
#'
#' The covariance of an exact fit is 0 and cannot be inverted, so these tests use
#' the size of rounding error as its scale.
#'
#' Functions that refit by least squares themselves, such as `lmtest::bptest()`
#' and `dwtest()`, cannot be given a method: they ignore the trimming. Use them on
#' `lm()` with `subset = !is_outlier(fit)`.
#'
#' @param x,object,model,mod A fit of class `"trimreg"`.
#' @param vcov.,vcov A covariance matrix, a function that gives one from the fit,
#'   or `NULL` for [vcov.trimreg()].
#' @param df Number: the degrees of freedom, or `NULL` for [df.residual()].
#' @param test,test.statistic String: `"F"` or `"Chisq"`.
#' @param white.adjust `FALSE`, or a sandwich covariance to use: `"hc0"` to
#'   `"hc4"`, or `TRUE` for `"hc3"`.
#' @param type The type of test: 2 or 3, or `"II"` or `"III"`.
#' @param ... Passed to the package's default method.
#' @return What the package returns for [lm()].
#' @examplesIf requireNamespace("lmtest", quietly = TRUE) && requireNamespace("car", quietly = TRUE)
#' fit <- lts(stack.loss ~ ., stackloss)
#' lmtest::waldtest(fit, . ~ Air.Flow)
#' car::linearHypothesis(fit, "Air.Flow = Water.Temp")
#' @exportS3Method lmtest::coeftest
coeftest.trimreg <- function(x, vcov. = NULL, df = NULL, ...) {
  lmtest::coeftest.default(x, vcov. = testable_covariance(x, vcov.), df = df, ...)
}

#' @rdname coeftest.trimreg
#' @exportS3Method lmtest::waldtest
waldtest.trimreg <- function(object, ..., vcov = NULL, test = c("F", "Chisq")) {
  test <- check_choice(test, "test", c("F", "Chisq"))
  # The default method asks for the covariance of the larger model of each pair, in order.
  larger_df <- numeric()
  covariance <- function(fit) {
    larger_df <<- c(larger_df, fit$df.residual)
    chosen_covariance(fit, testable_covariance(fit, vcov) %or% stats::vcov)
  }
  # It refits in its caller's caller, so it must be called from here.
  table <- if (...length() > sum(...names() == "name")) {
    lmtest::waldtest.default(object, ..., vcov = covariance, test = test)
  } else {
    empty <- if (attr(terms(object), "intercept") == 1L) . ~ 1 else . ~ 0
    lmtest::waldtest.default(object, empty, ..., vcov = covariance, test = test)
  }
  if (nrow(table) > 2L && !is.null(vcov) && !is.function(vcov)) {
    fail("To compare more than two models, `vcov` must be a function.")
  }
  # The smaller of two models keeps other rows, which play no part in the test.
  if (nrow(table) == 2L) {
    table$Res.Df <- larger_df + pmax(c(1, -1) * table$Df[2L], 0)
  }
  table
}

#' @rdname coeftest.trimreg
#' @exportS3Method car::linearHypothesis
linearHypothesis.trimreg <- function(model, ..., test = c("F", "Chisq"), vcov. = NULL,
                                     white.adjust = FALSE) {
  car::linearHypothesis.default(
    model, ...,
    test = check_choice(test, "test", c("F", "Chisq")),
    vcov. = testable_covariance(model, white_covariance(model, white.adjust) %or% vcov.)
  )
}

#' @rdname coeftest.trimreg
#' @exportS3Method car::Anova
Anova.trimreg <- function(mod, type = "II", test.statistic = c("F", "Chisq"), vcov. = NULL,
                          white.adjust = FALSE, ...) {
  check_has_errors(mod)
  test <- check_choice(test.statistic, "test.statistic", c("F", "Chisq"))
  type <- check_choice(as.character(type), "type", c("II", "III", "2", "3"))
  vcov. <- white_covariance(mod, white.adjust) %or% vcov.
  if (is.null(vcov.) || mod$scale == 0) {
    return(test_marginal_terms(mod, if (type %in% c("II", "2")) 2L else 3L, test))
  }
  if (length(labels(mod)) < length(attr(terms(mod), "term.labels"))) {
    fail("With another covariance, car cannot test a model in which a whole term is aliased.")
  }
  utils::getS3method("Anova", "default", envir = asNamespace("car"))(
    mod,
    type = type, test.statistic = test, vcov. = chosen_covariance(mod, vcov.), ...
  )
}

white_covariance <- function(fit, type) {
  if (!isFALSE(type)) {
    type <- if (isTRUE(type)) "hc3" else check_choice(type, "white.adjust", paste0("hc", 0:4))
    vcovHC.trimreg(fit, toupper(type))
  }
}

# The user's choice, unless the fit is exact.
testable_covariance <- function(fit, chosen) {
  check_has_errors(fit)
  if (fit$scale > 0) chosen else covariance_at(fit, test_scale(fit))
}
