# The reductions of Mount et al.'s section 4: an exact solver decides affine degeneracy.

grid_points <- function(count, dimensions, size) {
  repeat {
    points <- matrix(sample(-size:size, count * dimensions, TRUE), count)
    x <- cbind(1, points[, -dimensions])
    if (!anyDuplicated(x) && qr(x)$rank == dimensions) {
      return(list(x = x, y = points[, dimensions]))
    }
  }
}

# Whether d + 1 of the points lie on a plane that is not vertical.
is_degenerate <- function(points) {
  any(utils::combn(nrow(points$x), ncol(points$x) + 1, function(rows) {
    max(abs(.lm.fit(points$x[rows, ], points$y[rows])$residuals)) < 1e-9
  }))
}

# The proved optimum of copies of the points, each shifted up by one of `shifts`.
stacked_optimum <- function(points, shifts, criterion, h) {
  copies <- rep(seq_along(points$y), length(shifts))
  y <- points$y[copies] + rep(shifts, each = length(points$y))
  fit <- trim_fit(points$x[copies, ], y, criterion, h = h, method = "exact", reweight = "none")
  expect_true(fit$optimal)
  fit$objective
}

test_that("LTA on three copies meets Lemma 8's threshold just for degenerate points", {
  set.seed(1)
  degenerate <- vapply(1:60, function(trial) {
    d <- 2 + (trial > 40)
    count <- 11 - d
    points <- grid_points(count, d, if (d == 2) 7 else 4)
    gap <- 1e4
    threshold <- (count + d + 1) * gap
    optimum <- stacked_optimum(points, c(-gap, 0, gap), "lta", 2 * count + d + 1)
    expect_identical(optimum < threshold + 1e-3, is_degenerate(points))
    expect_gt(optimum, threshold - 1e-3)
    is_degenerate(points)
  }, NA)
  expect_gt(min(table(degenerate)[c("TRUE", "FALSE")]), 10)
})

test_that("LTS on close copies meets Theorem 5's threshold just for degenerate points", {
  set.seed(2)
  degenerate <- vapply(1:60, function(trial) {
    d <- 2 + (trial > 40)
    points <- grid_points(11 - d, d, if (d == 2) 7 else 4)
    shifts <- 1e-5 * 0:3
    optimum <- stacked_optimum(points, shifts, "lts", (d + 1) * length(shifts))
    expect_identical(optimum <= (d + 1) * sum(shifts^2), is_degenerate(points))
    is_degenerate(points)
  }, NA)
  expect_gt(min(table(degenerate)[c("TRUE", "FALSE")]), 10)
})
