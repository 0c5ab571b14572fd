# The cases on which a fit differs from brute force, after `move` has changed points and width.
grid_failures <- function(seeds, d, move = identity) {
  Filter(x = seeds, function(seed) {
    set.seed(seed)
    case <- random_grid_case(d)
    best <- do.call(brute_force_slab, case)
    case <- move(case)
    # One start leaves the work to the search.
    fit <- do.call(fit_hyperplane, c(case, list(control = trim_control(starts = 1))))
    rounding <- 1e-14 * (d + 2) * (case$width + d * max(abs(case$points)))
    !(fit$count == best && fit$optimal && recount(fit, case$points) == best &&
        fit$width <= case$width + rounding)
  })
}

test_that("the count matches brute force on small grids", {
  expect_length(grid_failures(1:2000, 2), 0)
  expect_length(grid_failures(1:1500, 3), 0)
})

test_that("ties survive a change of units and origin", {
  move <- function(case) {
    unit <- sample(c(0.1, pi, 1 / 3, 1e-7, 1e-200, 1e200), 1)
    case$points <- (case$points + sample(c(0, 0.37, 5e6), 1)) * unit
    case$width <- case$width * unit
    case
  }
  expect_length(grid_failures(1:600, 2, move), 0)
  expect_length(grid_failures(1:600, 3, move), 0)
})

test_that("the count matches brute force on real points, in every kernel", {
  for (lanes in trimreg:::cpp_kernel_widths()) {
    withr::local_options(trimreg.kernel_width = lanes)
    set.seed(lanes)
    for (d in rep(2:3, 10)) {
      points <- matrix(rnorm(if (d == 2) 160 else 54), ncol = d)
      distance <- sample(c("axis", "orthogonal"), 1)
      fit <- fit_hyperplane(points, 0.2, distance = distance)
      expect_equal(fit$count, brute_force_slab(points, 0.2, distance))
      expect_equal(recount(fit, points, 0.2), fit$count)
    }
  }
})

test_that("the count matches brute force on crowded images", {
  set.seed(1)
  for (trial in 1:40) {
    image <- matrix(runif(100) < runif(1, 0.3, 0.9), 10)
    case <- c(list(points = which(image, arr.ind = TRUE)), random_grid_case(2)[-1])
    expect_equal(do.call(fit_hyperplane, case)$count, do.call(brute_force_slab, case))
  }
})

test_that("points on both faces count in a closed strip", {
  along <- 1:24
  points <- cbind(along, along + along %/% 2 %% 2)
  points[c(4, 17), 2] <- c(40, -15)
  closed <- fit_hyperplane(points, 1, closed = TRUE)
  expect_equal(closed$count, 22)
  expect_identical(closed$width, 1)
  expect_equal(recount(closed, points), 22)
  expect_equal(fit_hyperplane(points, 1)$count, brute_force_slab(points, 1))
})

test_that("width 0 finds collinear points whose slope is no binary fraction", {
  for (run in c(3, 7, 49)) {
    points <- cbind(run * (1:13), 5 + 1:13)
    points[c(1, 6, 11), 2] <- c(20, -4, 33)
    fit <- fit_hyperplane(points, 0, closed = TRUE)
    expect_equal(which(is_outlier(fit)), c(1, 6, 11))
    expect_equal(unname(coef(fit)), c(-1 / run, 1, -5))
    expect_equal(recount(fit, points), 10)
    expect_lt(fit$width, 1e-12)
  }
})

test_that("whole-numbered points that are nearly collinear are told apart", {
  # The third point is 2^-23 off the line through the others.
  points <- rbind(c(0, 0), c(2^23, 2^23 - 1), c(2^23 - 1, 2^23 - 2))
  expect_equal(fit_hyperplane(points, 0, closed = TRUE)$count, 2)
})

test_that("every axis is tried, and coefficients are scaled as documented", {
  set.seed(2)
  for (axis in 1:3) {
    points <- matrix(runif(600), ncol = 3)
    points[1:80, axis] <- 0.5
    along <- fit_hyperplane(points, 1e-6)
    expect_equal(unname(coef(along)[1:3]), diag(3)[axis, ], tolerance = 1e-5)
    expect_identical(max(abs(coef(along)[1:3])), 1)
    expect_false(any(is_outlier(along)[1:80]))
  }
  expect_equal(sum(coef(fit_hyperplane(points, 0.1, distance = "orthogonal"))[1:3]^2), 1)
})

test_that("orthogonal counts do not change under rotation", {
  set.seed(3)
  for (d in 2:5) {
    points <- noisy_plane(120, d)
    turned <- points %*% qr.Q(qr(matrix(rnorm(d^2), d)))
    fit <- fit_hyperplane(points, 0.01, distance = "orthogonal")
    expect_true(fit$optimal)
    expect_gte(fit$count, 60)
    expect_equal(fit_hyperplane(turned, 0.01, distance = "orthogonal")$count, fit$count)
  }
})

test_that("integer and real arithmetic agree on grids in 4 dimensions", {
  for (seed in 1:100) {
    set.seed(seed)
    case <- random_grid_case(4)
    whole <- do.call(fit_hyperplane, case)
    case[c("points", "width")] <- list(case$points * pi, case$width * pi)
    expect_equal(do.call(fit_hyperplane, case)$count, whole$count)
  }
})

test_that("the paper's experiment finds the digital plane", {
  set.seed(4)
  points <- digital_plane()
  fit <- fit_hyperplane(points, 1)
  expect_true(fit$optimal)
  expect_gte(fit$count, 400)
  expect_equal(unname(coef(fit)[1:3]), c(-47 / 81, -43 / 81, 1), tolerance = 0.02)
})

test_that("degenerate sets are held whole", {
  along <- seq(0.1, 30, by = 0.1)
  sets <- list(
    one = cbind(1.5, 2.5, 3.5), two = rbind(1:3, c(0.1, 7, -2)), repeated = matrix(0.3, 50, 2),
    line = cbind(along, 3 - along / 7), line_in_space = cbind(along, 2 * along, 1 - along),
    few = matrix(sqrt(1:24), 4)
  )
  for (points in sets) {
    for (width in c(0, 0.01)) {
      fit <- fit_hyperplane(points, width, closed = width == 0)
      expect_equal(c(fit$count, recount(fit, points)), rep(nrow(points), 2))
      expect_true(fit$optimal)
    }
  }
})

test_that("repeats count as often as they occur", {
  points <- rbind(cbind(1:10, 0), cbind(rep(c(2, 7), 6), rep(c(5, 9), 6)))
  expect_equal(which(!is_outlier(fit_hyperplane(points, 0.01))), 11:22)
})

test_that("solid shapes do not stall the search", {
  cube <- array(TRUE, c(12, 12, 12))
  expect_equal(fit_hyperplane(cube, 1)$count, 144)
  expect_equal(fit_hyperplane(cube, 1, closed = TRUE)$count, 288)
  expect_equal(fit_hyperplane(which(cube, arr.ind = TRUE) * 0.3, 0.6)$count, 288)
})

test_that("map coordinates give the same count as local ones", {
  set.seed(5)
  points <- noisy_plane(3000, 3)
  mapped <- sweep(points, 2, c(5e5, 5e6, 300), "+")
  for (distance in c("axis", "orthogonal")) {
    fit <- fit_hyperplane(mapped, 0.01, distance = distance)
    expect_equal(fit$count, fit_hyperplane(points, 0.01, distance = distance)$count)
    expect_equal(recount(fit, mapped, 0.01), fit$count)
  }
})

test_that("points at 1e300 do not disturb the rest", {
  set.seed(6)
  for (d in 2:3) {
    points <- noisy_plane(200, d)
    best <- fit_hyperplane(points, 0.01)$count
    for (far in c(1, 50, 200, 300)) {
      mixed <- rbind(matrix(runif(far * d, -1, 1) * 1e300, far), points)
      for (method in c("exact", "width")) {
        fit <- fit_hyperplane(mixed, 0.01, method, eps = 1e-9)
        expect_equal(c(fit$count, recount(fit, mixed)), c(best, best))
      }
    }
  }
})

test_that("the thread count changes nothing", {
  set.seed(7)
  points <- matrix(runif(2e4), ncol = 2)
  fits <- lapply(1:2, function(threads) {
    fit_hyperplane(points, 0.01, control = trim_control(threads = threads))
  })
  expect_identical(fits[[1]], fits[[2]])
})

test_that("counting cells of a large cloud loses no slab", {
  # Copies that are a hair apart multiply the best count, and are many enough to be put in cells.
  set.seed(8)
  for (d in rep(2:3, 6)) {
    points <- matrix(rnorm(if (d == 2) 120 else 48), ncol = d)
    copies <- points[rep(seq_len(nrow(points)), 600), ]
    distance <- sample(c("axis", "orthogonal"), 1)
    copies <- copies + runif(length(copies), 0, 1e-9)
    fit <- fit_hyperplane(copies, 0.2, distance = distance, control = trim_control(starts = 1))
    expect_equal(fit$count, 600 * brute_force_slab(points, 0.2, distance))
  }
  # A turn moves every point to another cell.
  for (d in rep(2:3, 3)) {
    points <- noisy_plane(2e4, d)
    turned <- points %*% qr.Q(qr(matrix(rnorm(d^2), d)))
    fits <- lapply(list(points, turned), fit_hyperplane, width = 0.01, distance = "orthogonal")
    expect_equal(fits[[1]]$count, fits[[2]]$count)
  }
})

test_that("a real scan holds more than RANSAC finds, however its axes are ordered", {
  scan <- outside_data("pcl_table_mug_stereo.csv.gz")
  fit <- fit_hyperplane(scan, 0.02, distance = "orthogonal")
  expect_gte(fit$count, 124197) # the best of six runs of Open3D 0.16
  expect_equal(recount(fit, scan, 0.02), fit$count)
  expect_equal(fit_hyperplane(-scan[3:1], 0.02, distance = "orthogonal")$count, fit$count)
})

test_that("a tiny width keeps points at the origin and at the end of the exact range", {
  points <- rbind(cbind(c(0:3, 2^31), c(0:3, 2^31)), cbind(-(1:4), 9))
  for (width in c(0, 1e-15)) {
    expect_equal(which(!is_outlier(fit_hyperplane(points, width, closed = TRUE))), 1:5)
  }
})

test_that("a code in one coordinate of many points changes nothing, however far off it is", {
  set.seed(11)
  points <- noisy_plane(400, 3) + rnorm(1200, sd = 0.003)
  coded <- matrix(runif(180), 60)
  control <- trim_control(time_limit = 20)
  for (distance in c("axis", "orthogonal")) {
    best <- fit_hyperplane(points, 0.01, distance = distance)$count
    for (code in c(-9999, 1e7, 999999999, 1e300)) {
      for (columns in list(1, 3, 1:3)) {
        far <- replace(coded, cbind(1:60, columns), code)
        fit <- fit_hyperplane(rbind(points, far), 0.01, distance = distance, control = control)
        expect_identical(c(fit$count, fit$upper_bound), c(best, best))
      }
    }
  }
})

test_that("a slab only hundreds of roundings wide is proved, to the stated tolerance", {
  set.seed(12)
  points <- noisy_plane(400, 3) + rnorm(1200, sd = 0.003) + 1e11
  fit <- fit_hyperplane(points, 0.01, control = trim_control(time_limit = 20))
  tolerance <- 5e-14 * sum(abs(coef(fit)[1:3]) * 1e11)
  expect_true(fit$finished)
  expect_gte(fit$count, fit_hyperplane(points - 1e11, 0.01 - tolerance)$count)
  expect_lte(fit$count, fit_hyperplane(points - 1e11, 0.0101)$count)
})

test_that("stray points far from a large cloud change nothing", {
  set.seed(13)
  points <- noisy_plane(40000, 3) + rnorm(120000, sd = 0.003)
  best <- fit_hyperplane(points, 0.02)$count
  for (far in c(1e5, 999999999)) {
    strays <- cbind(far, matrix(runif(4), 2))
    fit <- fit_hyperplane(rbind(points, strays), 0.02, control = trim_control(time_limit = 20))
    expect_identical(c(fit$count, fit$upper_bound), c(best, best))
  }
})
