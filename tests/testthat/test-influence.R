seeded <- trim_control(seed = 1)

test_that("Pena's statistic matches n refits of lm", {
  set.seed(1)
  for (p in c(2, 4, 11)) {
    data <- planted_data(40, p, 0.1, "leverage")
    x <- model.matrix(y ~ ., data)
    plain <- lm(y ~ ., data)
    expect_equal(pena_distance(plain), reference_pena(x, data$y, sigma(plain)))
    expect_equal(pena_distance(update(plain, model = FALSE)), pena_distance(plain))
    w <- rexp(40)
    weighted <- lm(y ~ ., data, weights = w)
    expect_equal(pena_distance(weighted), reference_pena(x, data$y, sigma(weighted), weights = w))
    expect_equal(pena_distance(update(weighted, model = FALSE)), pena_distance(weighted))
  }
})

test_that("a robust fit's distances are those of deleting kept rows and restoring outliers", {
  set.seed(2)
  data <- planted_data(50, 3, 0.2, "leverage")
  x <- model.matrix(y ~ ., data)
  for (w in list(rep(1, 50), runif(50, 0.5, 2))) {
    fit <- lts(y ~ ., data, weights = w)
    kept <- unname(which(!is_outlier(fit)))
    expect_equal(pena_distance(fit), reference_pena(x, data$y, sigma(fit), kept, w))
    cook <- sapply(1:50, function(row) {
      with <- lm.wfit(x[union(kept, row), ], data$y[union(kept, row)], w[union(kept, row)])
      others <- setdiff(kept, row)
      change <- with$coefficients - lm.wfit(x[others, ], data$y[others], w[others])$coefficients
      sum((qr.R(with$qr) %*% change)^2) / 3 / sigma(fit)^2
    })
    expect_equal(unname(cooks.distance(fit)), cook)
  }
})

test_that("where least squares wins, the distances are lm's", {
  fit <- hbreg(mpg ~ wt + factor(cyl), mtcars, method = "simple", weights = gear)
  plain <- lm(mpg ~ wt + factor(cyl), mtcars, weights = gear)
  expect_identical(fit$winner, "least squares")
  expect_equal(cooks.distance(fit), cooks.distance(plain))
  expect_equal(pena_distance(fit), pena_distance(plain))
})

test_that("no row of the octane data is marked", {
  rows <- plot_data(lm(octane ~ ., outside_data("wood_octane.csv")))
  expect_equal(round(max(rows$cook), 4), 0.0999)
  expect_equal(round(2 * 5 / nrow(rows), 3), 0.122)
  scores <- abs(rows$pena - median(rows$pena)) / mad(rows$pena, constant = 1)
  expect_equal(round(max(scores), 2), 3.12)
  expect_false(any(rows$high_cook | rows$high_pena))
})

test_that("units and origins do not matter", {
  set.seed(3)
  data <- planted_data(80, 3, 0.2, "leverage")
  distances <- function(data) {
    robust <- lts(y ~ ., data, control = seeded)
    resistant <- hbreg(y ~ ., data, control = seeded)
    fits <- list(robust, resistant, lm(y ~ ., data))
    cbind(sapply(fits, pena_distance), sapply(fits, function(fit) plot_data(fit)$cook))
  }
  before <- distances(data)
  for (unit in c(1e-200, 1e-12, 1e20, 1e200)) {
    expect_equal(distances(transform(data, y = unit * y)), before)
    expect_equal(distances(transform(data, x1 = unit * x1)), before)
  }
  moved <- transform(data, x2 = 1.7e9 + 3600 * x2, y = y + 1e8)
  expect_equal(distances(moved), before, tolerance = 1e-5)
})

test_that("how far outliers lie does not matter to the other rows", {
  set.seed(4)
  data <- transform(planted_data(60, 3), y = y + 20 * x1)
  with_outliers <- function(size) {
    data$y[1:5] <- size
    data$x1[6:10] <- size
    fit <- lts(y ~ ., data, control = seeded)
    cbind(cooks.distance(fit), pena_distance(fit))
  }
  near <- with_outliers(1e9)
  for (size in c(1e50, 1e120, 1e300)) {
    far <- with_outliers(size)
    expect_equal(far[-(1:10), ], near[-(1:10), ])
    expect_equal(far[, 2], near[, 2], tolerance = 1e-6)
    expect_true(all(far[1:10, 1] > 1e15))
  }
})

test_that("lm's distances survive wild values that it fits", {
  set.seed(5)
  data <- planted_data(40, 3)
  w <- runif(40, 1, 9)
  with_wild <- function(size, column, rows) {
    data[[column]][rows] <- size * rows
    lm(y ~ ., data, weights = w)
  }
  for (column in c("y", "x1")) {
    for (rows in list(1, 1:3)) {
      near <- with_wild(1e8, column, rows)
      pena <- reference_pena(model.matrix(near), near$model$y, sigma(near), weights = w)
      expect_equal(pena_distance(near), pena, tolerance = 1e-6)
      for (size in c(1e12, 1e50, 1e120, 1e300)) {
        far <- plot_data(with_wild(size, column, rows))
        expect_equal(far[-1, c("cook", "pena")], plot_data(near)[-1, c("cook", "pena")],
          tolerance = 1e-5
        )
        expect_identical(far$high_cook, plot_data(near)$high_cook)
      }
    }
  }
  cook <- function(size) plot_data(with_wild(size, "x1", 1))$cook[1] / size^2
  expect_equal(cook(1e120), cooks.distance(with_wild(1e4, "x1", 1))[[1]] / 1e8, tolerance = 1e-3)
})

test_that("case weights are repeated rows", {
  set.seed(6)
  data <- planted_data(40, 3, 0.15)
  counts <- rep(1:3, length.out = 40)
  repeated <- rep(1:40, counts)
  columns <- c("cook", "pena", "high_cook", "high_pena", "standardised", "distance", "region")
  weighted <- plot_data(lts(y ~ ., data, weights = counts, weight_type = "case"), "map")
  expanded <- plot_data(lts(y ~ ., data[repeated, ]), "map")
  expect_equal(weighted[repeated, columns], expanded[columns], ignore_attr = TRUE)
})

test_that("rows keep their identity under NAs, zero weights and aliased columns", {
  data <- transform(mtcars, twice = 2 * wt, w = rep(1:0, c(30, 2)))
  data$hp[3] <- NA
  for (fitter in list(lm, function(...) lts(..., control = seeded))) {
    arguments <- list(mpg ~ wt + twice + hp, data, weights = data$w, na.action = na.exclude)
    values <- pena_distance(do.call(fitter, arguments))
    expect_named(values, rownames(mtcars))
    expect_identical(unname(which(is.na(values))), c(3L, 31L, 32L))
    expect_equal(values[-c(3, 31, 32)], pena_distance(fitter(mpg ~ wt + hp, data[-c(3, 31, 32), ])))
  }
})

test_that("exact fits, lone levels and models with no freedom have defined distances", {
  line <- data.frame(x = 1:12, y = 0.1 + 0.3 * (1:12))
  expect_equal(unname(pena_distance(lm(y ~ x, line))), numeric(12))
  expect_equal(unname(pena_distance(lm(y ~ x, line[1:2, ]))), numeric(2))
  expect_equal(unname(pena_distance(lm(y ~ 0, line))), numeric(12))
  line$y[4] <- 9
  expect_equal(unname(cooks.distance(lts(y ~ x, line))), replace(numeric(12), 4, Inf))
  lone <- lm(y ~ x + I(x == 7), line)
  expect_equal(plot_data(lone)$cook, unname(cooks.distance(lone)))
  expect_equal(pena_distance(lone)[-7], pena_distance(lm(y ~ x, line[-7, ])) * 2 / 3)
})

test_that("other models are refused", {
  expect_error(pena_distance(cars), "`fit` must be a trimreg fit")
  expect_error(pena_distance(glm(am ~ wt, binomial, mtcars)), "not glm")
  expect_error(pena_distance(lm(cbind(mpg, hp) ~ wt, mtcars)), "one response")
})
