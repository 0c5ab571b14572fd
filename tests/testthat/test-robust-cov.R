scatter_methods <- c("rmvn", "rfch", "fch", "mba", "dgk", "mb")
estimate_parts <- c("center", "cov", "distances")

normal_cloud <- function(n, p) {
  x <- matrix(rnorm(n * p), n) %*% chol(0.6^abs(outer(1:p, 1:p, "-")))
  colnames(x) <- letters[1:p]
  x
}

test_that("every method matches its definition", {
  set.seed(1)
  for (shape in list(c(30, 1), c(41, 2), c(100, 4), c(201, 7), c(9000, 3))) {
    for (spread in c(NA, 1, 0.01)) {
      x <- normal_cloud(shape[1], shape[2])
      if (!is.na(spread)) {
        bad <- seq_len(0.35 * nrow(x))
        x[bad, ] <- 8 + spread * x[bad, ]
      }
      for (method in scatter_methods) {
        expect_equal(robust_cov(x, method)[estimate_parts], reference_scatter(x, method))
      }
    }
  }
})

test_that("all but mb are consistent for normal data, and rmvn also with distant outliers", {
  set.seed(2)
  x <- normal_cloud(1e5, 3)
  truth <- 0.6^abs(outer(1:3, 1:3, "-"))
  for (method in setdiff(scatter_methods, "mb")) {
    expect_lt(max(abs(robust_cov(x, method)$cov - truth)), 0.08)
  }
  x[1:4e4, ] <- x[1:4e4, ] + 30
  expect_lt(max(abs(robust_cov(x)$cov - truth)), 0.05)
  expect_gt(robust_cov(x, "rfch")$cov[1, 1], 1.5)
})

test_that("fch escapes a point mass that captures mba", {
  set.seed(3)
  x <- normal_cloud(200, 4)
  x[1:80, ] <- rep(c(15, -15, 15, -15), each = 80) + rnorm(320, sd = 0.001)
  expect_gt(max(abs(robust_cov(x, "mba")$center)), 5)
  fch <- robust_cov(x, "fch")
  expect_identical(fch$attractor, "mb")
  expect_lt(max(abs(fch$center)), 0.5)
})

test_that("hbk's 14 leverage points stand apart", {
  expect_identical(which(robust_cov(textbook_data("hbk")[1:3])$distances > 10), 1:14)
})

test_that("units and origins do not matter, and dgk is affine equivariant", {
  set.seed(4)
  x <- normal_cloud(150, 3)
  x[1:40, ] <- x[1:40, ] + 9
  units <- c(1e-12, 1e20, 60)
  moved <- sweep(sweep(x, 2, units, "*"), 2, c(0, 0, 1.7e9), "+")
  for (method in scatter_methods) {
    before <- robust_cov(x, method)
    after <- robust_cov(moved, method)
    expect_equal(after$distances, before$distances, tolerance = 1e-6)
    expect_equal(after$cov / outer(units, units), before$cov, tolerance = 1e-6)
  }
  mixed <- x %*% rbind(1, c(0, 1e-5, 0), c(0, 0, 1e-4))
  expect_equal(robust_cov(mixed, "dgk")$distances, robust_cov(x, "dgk")$distances)
})

test_that("how far outliers lie does not matter", {
  set.seed(5)
  x <- normal_cloud(200, 3) * 1e-3
  with_outliers <- function(size, columns) {
    x[1:60, columns] <- size * (1 + 1:60 / 60)
    robust_cov(x)
  }
  for (columns in list(1, 1:3)) {
    near <- with_outliers(1e3, columns)
    for (size in c(1e12, 1e50, 1e300)) {
      far <- with_outliers(size, columns)
      expect_equal(far$cov, near$cov)
      expect_equal(far$distances[1:60] / size, near$distances[1:60] / 1e3, tolerance = 1e-4)
    }
  }
})

test_that("wild rows whose mean is ordinary do not make the scatter singular", {
  set.seed(8)
  x <- normal_cloud(100, 3)
  for (size in c(1e9, 1e20, 1e300)) {
    x[1:10, ] <- c(-size, size)
    for (method in scatter_methods) {
      scatter <- robust_cov(x, method)
      expect_lt(max(abs(scatter$center)), 1)
      expect_gt(min(scatter$distances[1:10]), size / 10)
    }
  }
})

test_that("rows of fill values leave the distances of the others alone, whatever their size", {
  set.seed(9)
  for (count in rep(c(1, 3, 12), 4)) {
    x <- normal_cloud(60, 4)
    bad <- seq_len(count)
    distances <- function(size, method, units = 1) {
      x[bad, ] <- size
      robust_cov(t(units * t(x + 100)), method)$distances[-bad]
    }
    for (method in scatter_methods) {
      near <- distances(1e9, method)
      expect_equal(distances(1e20, method, 10^runif(4, -12, 20)), near, tolerance = 1e-5)
      expect_equal(distances(1e300, method), near, tolerance = 1e-5)
    }
  }
})

test_that("a singular scatter is an error that names the columns", {
  set.seed(6)
  x <- as.data.frame(normal_cloud(100, 3))
  for (method in scatter_methods) {
    expect_error(robust_cov(cbind(x, sum = x$a + x$c), method), "columns `a`, `c`, `sum` are")
    expect_error(robust_cov(cbind(x, k = 2), method), "column `k` is constant")
  }
  expect_error(robust_cov(cbind(x, z = rep(0:1, c(85, 15)))), "column `z` is constant")
  expect_error(robust_cov(unname(cbind(x$a, x$b, 3 * x$a))), "columns 1, 3 are")
  expect_error(robust_cov(cbind(x, t = 1.7e9 + x$b / 100)), "columns `b`, `t` are")
})

test_that("rows keep their identity, and NAs are left out", {
  x <- mtcars[c("mpg", "wt", "qsec")]
  x$wt[3] <- NA
  scatter <- robust_cov(x)
  expect_named(scatter$distances, rownames(mtcars))
  expect_identical(scatter$distances[-3], robust_cov(x[-3, ])$distances)
  expect_identical(scatter$distances[[3]], NA_real_)
  expect_equal(sum(princomp(covmat = scatter)$sdev^2), sum(diag(scatter$cov)))
  expect_output(print(scatter), "31 rows, method \"rmvn\"")
  expect_identical(robust_cov(x$mpg)$center, unname(robust_cov(x["mpg"])$center))
})

test_that("threads do not change the result", {
  set.seed(7)
  x <- normal_cloud(5e4, 5)
  expect_identical(robust_cov(x, control = trim_control(threads = 1)), robust_cov(x))
})

test_that("bad input gets a clear error", {
  expect_error(robust_cov(iris), "`Species` of `x` must be numeric")
  expect_error(robust_cov(letters), "`x` must be a numeric matrix")
  expect_error(robust_cov(trees[1:6, ]), "too few complete rows: 6")
  expect_error(robust_cov(trees[0]), "1 to 1000 columns")
  expect_error(robust_cov(cbind(u = c(1:9, Inf))), "`u` .* finite, but is Inf in row 10")
  expect_error(robust_cov(trees, "mcd"), "`method` must be one of")
})
