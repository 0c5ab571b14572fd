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
  as.integer(floor(covered_share(n, rank, alpha)))
}

# robustbase's rule, before it is rounded down to whole rows.
covered_share <- function(n, rank, alpha) {
  half <- floor((n + rank + 1) / 2)
  2 * half - n + 2 * (n - half) * alpha
}

# Turns the typical covered residual into a standard deviation: their root mean square for LTS,
# mean size for LTA and largest size for LMS. With case weights, `n` is their total.
raw_scale_factor <- function(n, rank, h, criterion = "lts") {
  small_sample_factor(n, rank, h, criterion) / typical_normal_residual(n, h, criterion)
}

# For n standard normal errors and the true coefficients.
typical_normal_residual <- function(n, h, criterion) {
  switch(criterion,
    lts = sqrt(stats::pchisq(stats::qchisq(h / n, 1), 3) * n / h),
    lta = sqrt(2 / pi) * stats::pchisq(stats::qchisq(h / n, 1), 2) * n / h,
    # Blom's approximation to the mean of an order statistic, which stays finite at h = n.
    lms = sqrt(stats::qchisq((n - h + 0.625) / (n + 0.25), 1, lower.tail = FALSE))
  )
}

# A fit on h rows uses up `rank` degrees of freedom, and choosing the rows that fit best shrinks
# the scale further. tools/small-sample-factor.R fits the constants of that second part.
small_sample_factor <- function(n, rank, h, criterion) {
  if (rank == 0 || (h >= n && criterion == "lts")) {
    return(sqrt(h / (h - rank)))
  }
  terms <- selection_terms(n, rank, h, criterion)
  sqrt(h / (h - rank)) * exp(exp(sum(selection_constants[[criterion]] * terms)))
}

selection_constants <- list(
  lts = c(1.558, 0.987, 1.327, -2.157, -5.684, 0.44),
  lta = c(1.684, 0.986, 1.033, -4.319, -4.452, 0.444),
  lms = c(0.782, 0.764, 0.232, -6.809, 0.839, 1.201)
)

# The two logarithms set the limits: selection does nothing as h nears n, or as n outgrows the rank.
# L1 and minimax fits shrink their own scale even at h = n.
selection_terms <- function(n, rank, h, criterion) {
  spare <- if (criterion == "lts") 0 else 0.5
  trimmed <- (n - h + spare) / (n - rank + spare)
  c(1, log(rank / h), log(trimmed), 1 / n, 1 / (n * rank), 1 / max(h - rank, 1)^2)
}
