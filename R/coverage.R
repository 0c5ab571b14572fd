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

small_sample_factor <- function(n, rank, h) {
  sqrt(h / (h - rank))
}
