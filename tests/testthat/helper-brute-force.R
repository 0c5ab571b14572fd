# Slow references, straight from the definitions.

trimmed_cost <- function(x, y, coefficients, h, criterion = "lts") {
  coefficients[is.na(coefficients)] <- 0
  sizes <- sort(abs(drop(y - x %*% coefficients)))[seq_len(h)]
  switch(criterion, lts = sum(sizes^2), lta = sum(sizes), lms = sizes[h]^2)
}

# The least residual sum of squares of any h rows, whatever their rank.
brute_force_lts <- function(x, y, h) {
  min(utils::combn(nrow(x), h, function(rows) {
    sum(.lm.fit(x[rows, , drop = FALSE], y[rows])$residuals^2)
  }))
}
