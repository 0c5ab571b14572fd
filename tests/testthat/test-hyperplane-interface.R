cross <- data.frame(
  x = c(1:12, rep(20, 8), 3, 15), y = c(2 * (1:12), 1:8, 17, -4), row.names = letters[1:22]
)

test_that("the methods agree with the coefficients", {
  fit <- fit_hyperplane(cross, 0.1)
  expect_named(coef(fit), c("x", "y", "(Intercept)"))
  expect_identical(is_outlier(fit), setNames(1:22 > 12, letters[1:22]))
  expect_equal(residuals(fit), setNames(cross$x - cross$y / 2, letters[1:22]))
  expect_identical(predict(fit), !is_outlier(fit))
  expect_identical(predict(fit, type = "distance"), residuals(fit))
  expect_identical(predict(fit, data.frame(y = c(60, 0, NA), z = "a", x = 30)), c(TRUE, FALSE, NA))
  expect_error(predict(fit, data.frame(x = 1, z = 1)), "`y`")
  expect_error(predict(fit, cbind(1, 2, 3)), "2 dimensions")
  expect_output(print(fit), "12 of 22 points.*Proved optimal")
  expect_output(print(summary(fit)), "Median")
  expect_identical(unserialize(serialize(fit, NULL)), fit)
})

test_that("slabs are peeled off in turn", {
  fits <- fit_hyperplanes(cross, 0.1, 2)
  expect_identical(unname(fits$labels), rep(c(1L, 2L, 0L), c(12, 8, 2)))
  expect_identical(fits$count, c(12L, 8L))
  expect_equal(unname(coef(fits)[2, ]), c(1, 0, -19.95))
  expect_identical(predict(fits), fits$labels)
  expect_identical(predict(fits, cbind(c(20, 20, 0, NA), c(40, 0, 9, 1))), c(1L, 2L, 0L, NA))
  expect_equal(unname(residuals(fits)), c(rep(0, 20), -5.5, -5))
  expect_identical(names(which(is_outlier(fits))), c("u", "v"))
  expect_output(print(summary(fits)), "In no slab: 2 of 22")
  expect_length(fit_hyperplanes(cross, 0.1, 10)$fits, 3)
})

test_that("a logical array is a binary image", {
  set.seed(1)
  for (sides in list(c(12, 9), c(6, 5, 4))) {
    image <- array(runif(prod(sides)) < 0.3, sides)
    expect_identical(
      coef(fit_hyperplane(image, 1)), coef(fit_hyperplane(which(image, arr.ind = TRUE), 1))
    )
  }
})

test_that("a fit leaves R's random stream alone", {
  set.seed(1)
  before <- .Random.seed
  fit_hyperplane(cross, 1)
  expect_identical(.Random.seed, before)
})

test_that("bad points are named", {
  expect_error(fit_hyperplane(within(cross, y[3] <- NA), 1), "`y`.*NA in row c")
  expect_error(fit_hyperplane(cbind(1:3, c(1, -Inf, 2)), 1), "`x2`.*-Inf in row 2")
  expect_error(fit_hyperplane(iris, 1), "`Species`.*factor")
  expect_error(fit_hyperplane(matrix(c(TRUE, NA, TRUE, TRUE), 2), 1), "NA at \\[2, 1\\]")
  expect_error(fit_hyperplane(matrix(FALSE, 2, 2), 1), "no points")
  expect_error(fit_hyperplane(cross[0, ], 1), "no points")
  expect_error(fit_hyperplane(cross["x"], 1), "from 2 to 12 dimensions")
  expect_error(fit_hyperplane(1:5, 1), "`points`")
})

test_that("bad arguments are named", {
  expect_error(fit_hyperplane(cross), "`width`")
  expect_error(fit_hyperplane(cross, -1), "`width`")
  expect_error(fit_hyperplane(cross, 0), "closed = TRUE")
  expect_error(fit_hyperplane(cross, 1, "ransac"), "`method`")
  expect_error(fit_hyperplane(cross, 1, "count", 1), "`eps`")
  expect_error(fit_hyperplane(cross, 1, "width", 0), "`eps`")
  expect_error(fit_hyperplane(cross, 1, closed = NA), "`closed`")
  expect_error(fit_hyperplane(cross, 1, control = trim_control(algorithm = "range")), "`algorithm`")
  expect_error(fit_hyperplanes(cross, 1), "`n`")
  expect_error(fit_hyperplanes(cross, 1, 2, colsed = TRUE), "`colsed`")
})

test_that("plots draw in any dimension and restore the layout", {
  withr::local_pdf(NULL)
  set.seed(2)
  sets <- list(
    cross, noisy_plane(60, 3), noisy_plane(40, 4), cbind(1, 2), cbind(1, 2, 3),
    rbind(noisy_plane(60, 3), 1e300)
  )
  for (points in sets) {
    fit <- fit_hyperplane(points, 0.01)
    expect_identical(expect_silent(plot(fit, main = "A slab")), fit)
    expect_identical(par("mfrow"), c(1L, 1L))
    if (ncol(points) <= 3) expect_silent(plot(fit_hyperplanes(points, 0.01, 2)))
  }
  expect_error(plot(fit, view = "top"), "`view`")
})

test_that("the drawn faces lie on the slab", {
  set.seed(3)
  fit <- fit_hyperplane(noisy_plane(60, 3), 0.01)
  face <- trimreg:::face_outline(fit, fit$width, matrix(0:1, 2, 3))
  expect_equal(unname(predict(fit, unname(face), "distance")), rep(0.005, 4))
})
