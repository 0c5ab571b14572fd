# Case weights count observations, so their total takes the place of the number of rows.

total_weight <- function(weights) {
  total <- sum(weights)
  if (total > 1e100) {
    fail("Case `weights` add up to ", describe(total), ", and the limit is 1e100.")
  }
  # Thirds and tenths that are meant to make a whole number must not fall just short of it.
  if (abs(total - round(total)) <= 1e-14 * total) round(total) else total
}

covered_weight <- function(total, rank, alpha, h) {
  if (total < rank + 1) {
    fail(
      "Case `weights` count observations, and a fit needs at least one more than it has ",
      "coefficients: they add up to ", describe(total), ", not ", rank + 1, " or more. ",
      "If they are shares, multiply them by the sample size."
    )
  }
  if (!is.null(h)) {
    return(check_number(h, "h", rank + 1, total))
  }
  covered <- covered_share(total, rank, alpha)
  min(total, if (total == round(total)) floor(covered) else covered)
}

# An integer, where the number is one that R can hold as such.
as_count <- function(x) if (x == round(x) && x <= .Machine$integer.max) as.integer(x) else x
