# What turns each criterion's objective into a standard deviation.

# The factor for the typical covered residual: the root mean square for LTS, the mean size for LTA
# and the largest size for LMS. With case weights, `n` is their total.
criterion_scale_factor <- function(criterion, n, rank, h) {
  if (criterion == "lts") {
    return(raw_scale_factor(n, rank, h))
  }
  overfit_factor(criterion, n, rank, h) / typical_normal_residual(criterion, n, h)
}

# For n standard normal errors and the true coefficients.
typical_normal_residual <- function(criterion, n, h) {
  if (criterion == "lms") {
    # Blom's approximation to the mean of an order statistic, which stays finite at h = n.
    return(sqrt(stats::qchisq((n - h + 0.625) / (n + 0.25), 1, lower.tail = FALSE)))
  }
  sqrt(2 / pi) * stats::pchisq(stats::qchisq(h / n, 1), 2) * n / h
}

overfit_factor <- function(criterion, n, rank, h) {
  h / (h - rank)
}
