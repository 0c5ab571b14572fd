#' Tests from lmtest and car
#'
#' `lmtest::coeftest()` and `waldtest()`, and `car::linearHypothesis()` and
#' `Anova()`, give Wald tests on the rows that the larger model keeps. As for
#' [lm()], they default to t and F tests, and take another covariance such as
#' [sandwich::vcovHC()][vcovHC.trimreg].
#'
#' The covariance of an exact fit is 0 and cannot be inverted, so these tests use
#' the size of rounding error as its scale.
#'
#' @param x,object,model,mod A fit of class `"trimreg"`.
#' @param vcov.,vcov A covariance matrix, a function that gives one from the fit,
#'   or `NULL` for [vcov.trimreg()].
#' @param df Number: the degrees of freedom, or `NULL` for [df.residual()].
#' @param test,test.statistic String: `"F"` or `"Chisq"`.
#' @param type The type of test: 2 or 3, or `"II"` or `"III"`.
#' @param ... Passed to the package's default method.
#' @return What that method returns.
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
  covariance <- function(fit) {
    chosen <- testable_covariance(fit, vcov) %or% stats::vcov(fit, complete = FALSE)
    if (is.function(chosen)) chosen(fit) else chosen
  }
  # The default method refits in its caller's caller, so it must be called from here.
  if (...length() > sum(...names() == "name")) {
    return(lmtest::waldtest.default(object, ..., vcov = covariance, test = test))
  }
  empty <- if (attr(terms(object), "intercept") == 1L) . ~ 1 else . ~ 0
  lmtest::waldtest.default(object, empty, ..., vcov = covariance, test = test)
}

#' @rdname coeftest.trimreg
#' @exportS3Method car::linearHypothesis
linearHypothesis.trimreg <- function(model, ..., test = c("F", "Chisq"), vcov. = NULL) {
  car::linearHypothesis.default(
    model, ...,
    test = check_choice(test, "test", c("F", "Chisq")), vcov. = testable_covariance(model, vcov.)
  )
}

#' @rdname coeftest.trimreg
#' @exportS3Method car::Anova
Anova.trimreg <- function(mod, type = "II", test.statistic = c("F", "Chisq"), vcov. = NULL, ...) {
  utils::getS3method("Anova", "default", envir = asNamespace("car"))(
    mod,
    type = type, test.statistic = check_choice(test.statistic, "test.statistic", c("F", "Chisq")),
    vcov. = testable_covariance(mod, vcov.) %or% vcov(mod, complete = FALSE), ...
  )
}

# The user's choice, unless the fit is exact.
testable_covariance <- function(fit, chosen) {
  check_has_errors(fit)
  if (fit$scale > 0) chosen else covariance_at(fit, test_scale(fit))
}
