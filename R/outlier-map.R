# The outlier map's robust distances, cutoffs and regions.

map_regions <- c("regular", "vertical outlier", "good leverage", "bad leverage")

outlier_map <- function(fit, rows) {
  x <- take_rows(numeric_predictors(fit), rows$used)
  x <- x[, vapply(seq_len(ncol(x)), function(j) is_continuous(x[, j]), NA), drop = FALSE]
  repeated <- repeated_rows(seq_len(nrow(x)), rows$counts)
  map <- robust_distances(if (is.null(rows$counts)) x else x[repeated, , drop = FALSE])
  if (!is.null(rows$counts)) {
    map$distances <- map$distances[!duplicated(repeated)]
  }
  map$residual_cutoff <- residual_cutoff(fit)
  map
}

# The variables, not the design matrix, whose products with factors would be mostly zeros.
numeric_predictors <- function(fit) {
  if (is.null(fit[["terms"]])) {
    return(model.matrix(fit))
  }
  variable_matrix(Filter(is_measured, predictor_variables(model.frame(fit))), length(fit$residuals))
}

is_continuous <- function(values) {
  length(unique(utils::head(values, 100L))) > 3L || length(unique(values)) > 3L
}

# Columns that make the scatter singular, or are too many for the rows, are left out, last first.
robust_distances <- function(x) {
  left_out <- character()
  while (ncol(x) > 0L) {
    scatter <- if (nrow(x) > 2L * ncol(x)) {
      tryCatch(robust_cov(x), trimreg_singular_scatter = identity)
    } else {
      list(columns = ncol(x))
    }
    if (inherits(scatter, "robust_cov")) {
      break
    }
    left_out <- c(left_out, colnames(x)[max(scatter$columns)])
    x <- x[, -max(scatter$columns), drop = FALSE]
  }
  list(
    distances = if (ncol(x) > 0L) unname(scatter$distances) else numeric(nrow(x)),
    distance_cutoff = sqrt(stats::qchisq(0.975, max(ncol(x), 1L))),
    note = if (length(left_out) > 0L) {
      paste0("Distances leave out ", enumerate(short_text(unique(left_out)), 2L), ".")
    } else if (ncol(x) == 0L) {
      "No continuous predictors."
    }
  )
}

map_region <- function(standardised, map) {
  far <- map$distances > map$distance_cutoff
  code <- 1L + (abs(standardised) > map$residual_cutoff) + 2L * far
  structure(code, levels = map_regions, class = "factor")
}
