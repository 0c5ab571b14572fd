# How many rows a trimmed fit covers, and what that does to its scale.

covered_rows <- function(n, rank, alpha, h) {
  if (n <= rank) {
    fail(
      "Too few rows: there ", if (n == 1L) "is 1" else paste("are", n),
      ", and a fit needs more rows than it has coefficients."
    )
  }
  if (!is.null(h)) {
    return(check_whole(h, "h", rank + 1L, n))
  }
  half <- (n + rank + 1) %/% 2
  as.integer(floor(2 * half - n + 2 * (n - half) * alpha))
}

# Turns the root mean of the h smallest squared residuals into a standard deviation.
raw_scale_factor <- function(n, rank, h) {
  normal_consistency(h / n) * small_sample_factor(n, rank, h)
}

normal_consistency <- function(share) {
  sqrt(share / stats::pchisq(stats::qchisq(share, 1), 3))
}

# Least squares on h rows uses up `rank` degrees of freedom, and choosing the rows that fit best
# shrinks the scale further. tools/small-sample-factor.R fits the constants of that second part.
small_sample_factor <- function(n, rank, h) {
  if (rank == 0 || h >= n) {
    return(sqrt(h / (h - rank)))
  }
  sqrt(h / (h - rank)) * exp(exp(sum(selection_constants * selection_terms(n, rank, h))))
}

selection_constants <- c(1.558, 0.987, 1.327, -2.157, -5.684, 0.44)

# The two logarithms set the limits: selection does nothing as h nears n, or as n outgrows the rank.
selection_terms <- function(n, rank, h) {
  c(1, log(rank / h), log((n - h) / (n - rank)), 1 / n, 1 / (n * rank), 1 / max(h - rank, 1)^2)
}
