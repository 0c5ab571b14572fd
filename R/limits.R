#' Data that the fits accept, and their limits
#'
#' What holds for every fitting function. Each one's page adds its own limits.
#'
#' @section Columns:
#' Data may be a data frame, a tibble or a data table, with any names. Logical,
#' integer, `integer64`, labelled, date and time columns count as their numbers,
#' and a matrix column as its columns. A 64-bit integer above 2^53 is rounded.
#' An infinite value is an error that names its variable and row.
#'
#' In a formula, text and factors give levels, unless they look like numbers that
#' were misread. That is an error, which names the variable and a value. It takes
#' three or more distinct numbers, and one of these:
#'
#' * decimal commas, or marks such as `"n/a"`, `"-"` or `""`, and no other text;
#' * a different number in over half the rows;
#' * over 12 numbers, some with fractions, or over 50 beside other text.
#'
#' A factor whose levels are all plain numbers is always taken as it is, and so
#' is anything inside `factor()` in the formula.
#'
#' @section Units and origin:
#' No tolerance is absolute, so rescaling or shifting a variable only rescales or
#' shifts the fit, as far as the data keep their digits. A column is aliased if
#' what it adds to the earlier ones is below 1e-7 of its spread, or is rounding.
#' So timestamps keep their slopes, also in interactions, where [lm()] gives `NA`.
#' One of the fast search's starts does depend on the origin of a variable in an
#' interaction. Moving that can lead to another local minimum, as another seed can.
#'
#' A fit whose coefficients pass 1e305, or fall below 1e-305, is an error, and so
#' is a variance in [robust_cov()] that no double can hold. Sums of squares, such
#' as the `objective`, overflow to `Inf` for a response beyond 1e154.
#'
#' @section Far outliers:
#' An outlier may lie at any finite distance, in the response or a predictor. A
#' fit that trims never keeps a row more than 1e100 times a variable's spread from
#' its median, except as the optimum of a proof. If there are more such rows than
#' it may trim, that is an error.
#'
#' A factor level follows the majority of its rows, even if those hold a code for
#' missing values; but a value over 1e12 spreads away counts only if the level has
#' no other. If that befalls the reference level, no coefficients can describe
#' both it and the others. A trimmed fit then warns and flags its rows, and one
#' effect is `NA`, as if the level were empty. In [hbreg()] and
#' [lts_partitioned()] it is an error.
#'
#' @section Ties:
#' Of raw fits with the same objective, the one with the most zero residuals is
#' preferred. That is searched for, not proved:
#'
#' * if `h` rows lie on several planes, in data of any size;
#' * by moving one factor level at a time, in LTS only for levels of up to 32 rows;
#' * among 256 drawn fits, if responses repeat. For LTA and LMS that covers 2000
#'   distinct rows and 8 coefficients, or 50 rows and any number. For LTS it covers
#'   12 rows, or 50 distinct ones among 2000 if most responses repeat.
#'
#' Of a level's two rows that disagree, the final fit keeps the one nearer the
#' centre of the data, and [summary()][summary.trimreg] says so.
#'
#' With factors or rounded data, the raw LTA and LMS optima are seldom unique.
#' Their search reads the scaled data to seven digits, so that units do not choose
#' among them, up to two million matrix entries. Another seed or order of the rows
#' may pick another, and on rare occasions rounding still does.
#'
#' @section Size:
#' A regression needs one more row than its rank, and takes up to 2^31 - 1 rows
#' and 1000 coefficients. The matrix may have more than 2^31 entries. A fit holds
#' a scaled copy of it. If memory runs out, in any thread, the call ends with an
#' error.
#'
#' @section Saved fits:
#' Fits are plain lists, which work after [saveRDS()] and [readRDS()] in any R
#' process that has loaded trimreg.
#'
#' @name trimreg-limits
#' @examples
#' coded <- transform(cars, dist = replace(dist, 1:5, -999999999))
#' coef(lts(dist ~ speed, coded))
#' coef(lts(I(dist * 1e20) ~ speed, coded))
#'
#' misread <- transform(cars, speed = replace(speed, 7, "n/a"))
#' try(lts(dist ~ speed, misread))
NULL
