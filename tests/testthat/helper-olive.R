# Olive and Hawkins' estimators in plain R, straight from their definitions.

reference_attractor <- function(x, y, h) {
  residuals <- y - median(y)
  for (step in 0:10) {
    rows <- order(abs(residuals))[seq_len(h)]
    coefficients <- lm.fit(x[rows, , drop = FALSE], y[rows])$coefficients
    residuals <- drop(y - x %*% coefficients)
  }
  coefficients
}

# The fits of the median ball algorithm around one row, as columns. `x` starts with the intercept.
reference_ball_fits <- function(x, y, centre) {
  z <- x[, -1, drop = FALSE]
  nearest <- order(rowSums(scale(z, z[centre, ], apply(z, 2, mad))^2))
  sizes <- pmin(nrow(x), ncol(x) + 2 + nrow(x) %/% c(100, 40, 20, 10, 5, 3, 2))
  sapply(sizes, function(size) lm.fit(x[nearest[1:size], ], y[nearest[1:size]])$coefficients)
}

reference_scatter <- function(x, method) {
  classical <- function(rows) {
    part <- x[rows, , drop = FALSE]
    list(center = colMeans(part), cov = cov(part))
  }
  squares <- function(fit) mahalanobis(x, fit$center, fit$cov)
  concentrated <- function(fit, steps) {
    for (step in seq_len(steps)) fit <- classical(squares(fit) <= median(squares(fit)))
    fit
  }
  rescaled <- function(fit, share) {
    fit$cov <- fit$cov * median(squares(fit)) / qchisq(share, ncol(x))
    fit
  }
  medians <- apply(x, 2, median)
  from_median <- function(rows) sqrt(rowSums(scale(rows, medians, apply(x, 2, mad))^2))
  radius <- median(from_median(x))
  mb <- concentrated(classical(from_median(x) <= radius), 5)
  dgk <- concentrated(classical(TRUE), if (method == "dgk") 10 else 5)
  smaller <- det(dgk$cov) <= det(mb$cov)
  take_dgk <- switch(method,
    dgk = TRUE,
    mb = FALSE,
    mba = smaller,
    smaller && from_median(t(dgk$center)) <= radius
  )
  fit <- rescaled(if (take_dgk) dgk else mb, 0.5)
  for (round in seq_len(if (method %in% c("rfch", "rmvn")) 2 else 0)) {
    kept <- squares(fit) <= qchisq(0.975, ncol(x))
    fit <- rescaled(classical(kept), if (method == "rmvn") min(0.4875 / mean(kept), 0.995) else 0.5)
  }
  c(fit, list(distances = sqrt(squares(fit))))
}

# Pena's statistic by deleting each of the `kept` rows in turn.
reference_pena <- function(x, y, scale, kept = seq_along(y), weights = rep(1, length(y))) {
  fitted_from <- function(rows) drop(x %*% lm.wfit(x[rows, ], y[rows], weights[rows])$coefficients)
  changes <- sapply(kept, function(row) fitted_from(kept) - fitted_from(setdiff(kept, row)))
  triangle <- qr.R(qr(x[kept, ] * sqrt(weights[kept])))
  variances <- colSums(backsolve(triangle, t(x), transpose = TRUE)^2)
  rowSums(changes^2) / (ncol(x) * scale^2 * variances)
}

# Section 3 of the paper: x and y are unrelated, but 40% of the rows huddle around one point.
planet_and_moon <- function(n, moon) {
  size <- 0.4 * n
  data.frame(
    x = c(rnorm(size, moon[1], 0.05), rnorm(n - size)),
    y = c(rnorm(size, moon[2], 0.05), rnorm(n - size))
  )
}
