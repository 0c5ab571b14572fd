# The most points in a slab, for whole-numbered points in 2 or 3 dimensions. It tries every normal
# that is orthogonal to d - 1 of these vectors: differences of points, axes and face diagonals. The
# arithmetic is exact for small grids and widths that are binary fractions.
brute_force_slab <- function(points, width, distance = "axis", closed = FALSE) {
  d <- ncol(points)
  differences <- function(rows) {
    pairs <- which(upper.tri(diag(nrow(rows))), arr.ind = TRUE)
    rows[pairs[, 1], , drop = FALSE] - rows[pairs[, 2], , drop = FALSE]
  }
  vectors <- rbind(differences(points), differences(rbind(diag(d), -diag(d))))
  if (d == 2) {
    normals <- cbind(-vectors[, 2], vectors[, 1])
  } else {
    pairs <- which(upper.tri(diag(nrow(vectors))), arr.ind = TRUE)
    u <- vectors[pairs[, 1], ]
    v <- vectors[pairs[, 2], ]
    normals <- u[, c(2, 3, 1)] * v[, c(3, 1, 2)] - u[, c(3, 1, 2)] * v[, c(2, 3, 1)]
  }
  normals <- normals[rowSums(abs(normals)) > 0, ]
  squares <- normals^2
  norms <- if (distance == "axis") do.call(pmax, asplit(squares, 2)) else rowSums(squares)
  room <- width^2 * as.vector(norms)
  levels <- normals %*% t(points)
  max(vapply(seq_len(nrow(points)), function(lowest) {
    rise <- levels - levels[, lowest]
    max(rowSums(rise >= 0 & if (closed) rise^2 <= room else rise^2 < room))
  }, 0))
}

# The number of points in a fitted slab, counted as its help page says.
recount <- function(fit, points, width = fit$width) {
  heights <- drop(cbind(as.matrix(points), 1) %*% coef(fit))
  sum(heights >= 0 & (heights < width | fit$closed & heights == width))
}

# A small problem that is full of ties and repeats.
random_grid_case <- function(d) {
  n <- sample(if (d == 2) 16 else 9, 1)
  closed <- runif(1) < 0.5
  list(
    points = matrix(sample(0:sample(c(1:6, 12, 40), 1), n * d, TRUE), n),
    width = sample(c(if (closed) 0, 0.25, 0.5, 1, 1, 1, 1.5, 2), 1),
    distance = sample(c("axis", "orthogonal"), 1),
    closed = closed
  )
}

# `on_plane` points of a naive digital plane, then `stray` at random, in a cube of this side.
digital_plane <- function(on_plane = 400, stray = 100, side = 20) {
  base <- as.matrix(expand.grid(x = seq_len(side), y = seq_len(side)))[seq_len(on_plane), ]
  plane <- cbind(base, z = ceiling((47 * base[, 1] + 43 * base[, 2]) / 81 + 2.5))
  rbind(plane, matrix(sample(side, 3 * stray, TRUE), stray))
}

# Points in the unit cube, the first half within an axis width of 0.01 of a plane.
noisy_plane <- function(n, d) {
  points <- matrix(runif(n * d), n)
  near <- seq_len(n / 2)
  slopes <- runif(d - 1, 0.1, 0.3)
  points[near, d] <- points[near, -d, drop = FALSE] %*% slopes + runif(n / 2, 0.2, 0.21)
  points
}
