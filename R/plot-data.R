#' The data behind the plots
#'
#' The numbers that [plot()][plot.trimreg] and `autoplot()` draw, for plots of
#' your own or for looking rows up.
#'
#' @inheritParams plot.trimreg
#' @param which The plots whose columns are wanted; see [plot.trimreg()].
#' @return A data frame with a row for each row that was fitted: none for those
#'   with `NA`s or weight 0. For a partitioned fit, these are its sample.
#'   \describe{
#'     \item{`row`}{the row's name in the data.}
#'     \item{`fitted`, `observed`}{the fitted value and the response.}
#'     \item{`residual`}{their difference, times the root of any precision
#'       weight.}
#'     \item{`outlier`}{as from [is_outlier()]; `FALSE` for an `lm` fit.}
#'     \item{`cook`, `pena`}{see [pena_distance()].}
#'     \item{`high_cook`, `high_pena`}{whether the row is marked for each.}
#'     \item{`standardised`}{for `"qq"` and `"map"`: as from [rstandard()].}
#'     \item{`quantile`}{for `"qq"`: the normal quantile for its rank.}
#'     \item{`distance`, `region`}{for `"map"`: the robust distance, and a factor
#'       that names the region.}
#'   }
#' @inherit plot.trimreg references
#' @examples
#' rows <- plot_data(lts(stack.loss ~ ., stackloss), which = "map")
#' rows[rows$outlier, c("row", "residual", "distance", "region")]
#' @export
plot_data <- function(fit, which = c("response", "residual", "qq")) {
  diagnose(fit, check_which(which))$rows
}

plot_kinds <- c("response", "residual", "qq", "map")

check_which <- function(which) {
  at <- if (is.character(which)) pmatch(which, plot_kinds, duplicates.ok = TRUE) else which
  if (!is.numeric(at) || length(at) == 0L || !all(at %in% seq_along(plot_kinds))) {
    expected <- paste("some of", toString(dQuote(plot_kinds, FALSE)), "or of the numbers 1 to 4")
    bad_argument("which", expected, which)
  }
  plot_kinds[unique(at)]
}

# The plot data as `rows`, with what else the panels need to know.
diagnose <- function(fit, which) {
  sampled <- inherits(fit, "trimreg") && !is.null(fit[["sample"]])
  if (sampled) {
    fit <- fit$sample
  }
  rows <- fitted_rows(fit)
  robust <- inherits(fit, "trimreg")
  own <- function(values) take_rows(unname(values), rows$used)
  influence <- row_influence(fit, rows)
  n <- length(rows$kept)
  table <- list(
    row = own(as.character(row_names(fit))), fitted = as.double(own(fit$fitted.values)),
    observed = own(observed_response(fit)), residual = rows$residuals,
    outlier = if (robust) own(outlier_flags(fit)) else logical(n),
    cook = influence$cook, pena = influence$pena
  )
  observations <- if (is.null(rows$counts)) n else sum(rows$counts)
  table$high_cook <- !is.na(table$cook) & table$cook > min(0.5, 2 * fit$rank / observations)
  table$high_pena <- is_unusual(table$pena, repeated_rows(which(rows$kept), rows$counts))
  result <- list(
    robust = robust, exact = rows$scale == 0, weighted = !identical(rows$root_precision, 1),
    response = if (is.null(fit[["terms"]])) "y" else deparse1(fit$terms[[2L]]),
    note = if (sampled) paste("A sample of", format(n, big.mark = ","), "rows.")
  )
  if (any(c("qq", "map") %in% which)) {
    table$standardised <-
      if (robust) own(standardised_residuals(fit)) else lm_standardised(rows, influence$leverage)
  }
  if ("qq" %in% which) {
    table$quantile <- normal_quantiles(table$standardised, rows$counts)
  }
  if ("map" %in% which) {
    result$map <- outlier_map(fit, rows)
    table$distance <- result$map$distances
    table$region <- map_region(table$standardised, result$map)
  }
  c(list(rows = list2DF(table)), result)
}

# Fitted plus residual loses the response where a leverage point's fitted value is huge.
observed_response <- function(fit) {
  stored <- fit[["y"]] %or% fit[["model"]][[1L]]
  as.double(stored %or% (fit$fitted.values + fit$residuals))
}

# Row numbers, each as often as its case weight, or in proportion where those would be too many.
repeated_rows <- function(at, counts) {
  if (is.null(counts)) {
    return(at)
  }
  counts <- counts[at] / min(counts[at], 1)
  rep(at, pmax(1, round(counts * min(1, max(1e6, 4 * length(at)) / sum(counts)))))
}

# The paper's rule, with an unscaled MAD. Values that differ only by rounding are not unusual.
is_unusual <- function(values, reference) {
  centre <- stats::median(values[reference], na.rm = TRUE)
  gaps <- abs(values - centre)
  !is.na(gaps) & gaps > max(4.5 * stats::median(gaps[reference], na.rm = TRUE), 1e-8 * centre)
}

lm_standardised <- function(rows, leverage) {
  values <- rows$residuals / rows$scale / sqrt(pmax(1 - leverage, 0))
  replace(values, rows$scale == 0 | leverage > full_leverage, 0)
}

normal_quantiles <- function(values, counts) {
  ranked <- order(values)
  counts <- counts[ranked]
  shares <- if (is.null(counts)) {
    stats::ppoints(length(values))
  } else {
    (cumsum(counts) - counts / 2) / sum(counts)
  }
  replace(values, ranked, stats::qnorm(shares))
}
