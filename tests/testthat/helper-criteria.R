# Slow references for all three criteria, with case weights.

criteria <- c("lts", "lta", "lms")

# The part of each row's weight that is covered, when rows are taken in this order.
covered_parts <- function(weights, h) pmin(weights, pmax(h - (cumsum(weights) - weights), 0))

weighted_cost <- function(x, y, coefficients, h, criterion, weights = rep(1, length(y))) {
  coefficients[is.na(coefficients)] <- 0
  sizes <- abs(drop(y - x %*% coefficients))
  nearest <- order(sizes)
  parts <- covered_parts(weights[nearest], h)
  sizes <- sizes[nearest][parts > 1e-12 * h]
  parts <- parts[parts > 1e-12 * h]
  switch(criterion, lts = sum(parts * sizes^2), lta = sum(parts * sizes), lms = max(sizes)^2)
}

# Every vertex of "residual = sign * t" on `size` rows. With p rows t is 0.
vertex_fits <- function(x, y, size) {
  p <- ncol(x)
  signs <- if (size > p) t(expand.grid(c(1, rep(list(c(-1, 1)), p)))) else matrix(0, p)
  fits <- utils::combn(nrow(x), size, simplify = FALSE, function(rows) {
    lapply(seq_len(ncol(signs)), function(k) {
      fit <- .lm.fit(cbind(x[rows, , drop = FALSE], if (size > p) signs[, k]), y[rows])
      if (fit$rank == size) fit$coefficients[seq_len(p)]
    })
  })
  Filter(Negate(is.null), unlist(fits, recursive = FALSE))
}

# Weighted least squares on every set of whole rows and one part row that weighs h.
subset_costs <- function(x, y, h, weights) {
  sets <- as.matrix(expand.grid(rep(list(0:1), nrow(x))))
  missing <- h - drop(sets %*% weights)
  unlist(lapply(seq_len(nrow(x)), function(last) {
    vapply(which(sets[, last] == 0 & missing > 0 & missing <= weights[last] + 1e-9), function(k) {
      root <- sqrt(replace(sets[k, ] * weights, last, missing[k]))
      sum(.lm.fit(x * root, y * root)$residuals^2)
    }, 0)
  }))
}

# The optimum for a design of full column rank. The rows need not be in general position.
least_cost <- function(x, y, h, criterion, weights = rep(1, length(y))) {
  if (criterion == "lts") {
    return(min(subset_costs(x, y, h, weights)))
  }
  fits <- c(vertex_fits(x, y, ncol(x)), if (criterion == "lms") vertex_fits(x, y, ncol(x) + 1))
  min(vapply(fits, weighted_cost, 0, x = x, y = y, h = h, criterion = criterion, weights = weights))
}

# A small problem of full rank: "smooth" with outliers, or on a "grid" with ties and repeats.
small_problem <- function(n, p, kind) {
  draw <- if (kind == "grid") function(k) sample(0:3, k, TRUE) else rnorm
  repeat {
    x <- cbind(1, matrix(draw(n * (p - 1)), n))
    if (qr(x)$rank == p) break
  }
  list(x = x, y = rowSums(x) + 2 * draw(n) + 10 * (runif(n) < 0.2))
}

# The objective is the optimum, and the raw coefficients attain it.
expect_least_cost <- function(fit, problem, weights = rep(1, length(problem$y))) {
  least <- least_cost(problem$x, problem$y, fit$h, fit$criterion, weights)
  attained <- weighted_cost(
    problem$x, problem$y, coef(fit, raw = TRUE), fit$h, fit$criterion, weights
  )
  testthat::expect_equal(c(fit$objective, attained), c(least, least))
}
