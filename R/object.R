# The "trimreg" object. docs/architecture.md lists its parts; saved fits depend on them.

format_version <- 1L

# Named coefficients, fitted values and residuals of one of the core's solutions, on every row.
linear_fit <- function(design, core, solution, control) {
  coefficients <- rep(NA_real_, ncol(design$x))
  coefficients[core$kept_columns] <- solution$coefficients[core$kept_columns]
  names(coefficients) <- design$columns
  fit <- with_engine(control, function(settings) {
    cpp_evaluate_fit(core_data(design), core$centres, solution$slopes, design$rows, settings)
  })
  if (!is.null(design$offset)) {
    fit$fitted.values <- fit$fitted.values + design$offset
  }
  c(list(coefficients = coefficients), fit)
}

# `core` describes the `used` rows, `final` is from linear_fit(), and `parts` are the estimator's.
new_trimreg <- function(design, used, core, final, parts) {
  outlier <- core$outlier
  rank <- length(core$kept_columns)
  df_residual <- length(outlier) - sum(outlier) - rank
  if (!is.null(used)) {
    outlier <- replace(logical(nrow(design$x)), used, outlier)
  }
  names(outlier) <- design$rows
  fit <- c(
    final[c("coefficients", "fitted.values", "residuals")],
    list(
      outlier = outlier, scale = core$scale, rank = rank, df.residual = df_residual,
      inverse_factor = if (ncol(core$inverse_factor) == rank) core$inverse_factor,
      truncation = core$truncation, weights = design$weights, offset = design$offset
    ),
    parts,
    design$source,
    list(format_version = format_version)
  )
  class(fit) <- "trimreg"
  fit
}

# The final fit, or the raw one.
fit_stage <- function(object, raw) if (check_flag(raw, "raw")) object$raw else object
