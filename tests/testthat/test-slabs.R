slab_fit <- function(problem, criterion, eps, control = poor_start("slabs"), ...) {
  trim_fit(problem$x, problem$y, criterion,
    method = "approx", eps = eps, reweight = "none", control = control, ...
  )
}

# NULL if the fit keeps its promise and its bound is true.
broken_promise <- function(fit, optimum, eps, label) {
  bound <- fit$probable_bound$value %or% fit$lower_bound
  slack <- 1e-7 * optimum + 1e-12
  if (fit$objective > (1 + eps) * bound + slack || bound > optimum + slack) {
    paste(label, "gave", fit$objective, "with the bound", bound, "for", optimum, "at eps", eps)
  }
}

slab_faults <- function(seed, n, p, tolerances, kinds = setdiff(problem_kinds, "no intercept"),
                        weigh = function(n) NULL) {
  set.seed(seed)
  kind <- kinds[seed %% length(kinds) + 1]
  problem <- hard_problem(kind, n, p)
  eps <- sample(tolerances, 1)
  weights <- weigh(n)
  unlist(lapply(c("lts", "lta"), function(criterion) {
    fit <- slab_fit(problem, criterion, eps, weights = weights, weight_type = "case")
    optimum <- if (n < 10) {
      known_optimum(problem, fit$h, criterion, weights)
    } else {
      exact_fit(problem, criterion, NULL, trim_control())$objective
    }
    broken_promise(fit, optimum, eps, paste("seed", seed, kind, criterion))
  }))
}

tolerances <- c(0.05, 0.1, 0.2, 0.5, 1)

test_that("slabs are within 1 + eps of brute force, on every kind of hard problem", {
  expect_null(unlist(lapply(trials(300), slab_faults, 9, 2, tolerances)))
  expect_null(unlist(lapply(trials(40), slab_faults, 9, 3, tolerances[-1])))
})

test_that("slabs are within 1 + eps of branch and bound, where rows are sampled", {
  expect_null(unlist(lapply(trials(100), slab_faults, 150, 2, tolerances)))
  expect_null(unlist(lapply(trials(20), slab_faults, 60, 3, c(0.5, 1))))
  expect_null(slab_faults(1, 20, 4, 1, "smooth"))
})

test_that("slabs take case weights", {
  for (weigh in list(\(n) sample(3, n, TRUE), \(n) runif(n, 1, 3))) {
    faults <- lapply(trials(40), slab_faults, 7, 2, tolerances, c("smooth", "grid"), weigh)
    expect_null(unlist(faults))
  }
})

test_that("slabs find a thin line that the first fit misses", {
  set.seed(1)
  x <- runif(2000)
  y <- c(3 * x[1:200] + rnorm(200, sd = 1e-4), runif(1800, -50, 50))
  fit <- slab_fit(list(x = cbind(1, x), y = y), "lts", 0.5, h = 200)
  expect_lte(fit$objective, 1.5 * sum(.lm.fit(cbind(1, x[1:200]), y[1:200])$residuals^2))
})

test_that("slabs keep their promise with many outliers at 1e300", {
  set.seed(3)
  x <- rnorm(200)
  y <- x + rnorm(200)
  far <- function(v, sign) replace(v, 1:50, sign * 1e300 * runif(50))
  for (data in list(list(x, far(y, 1)), list(far(x, 1), y), list(far(x, 1), far(y, -1)))) {
    problem <- list(x = cbind(1, data[[1]]), y = data[[2]])
    optimum <- exact_fit(problem, "lts", NULL, trim_control(algorithm = "sweep"))$objective
    expect_null(broken_promise(slab_fit(problem, "lts", 0.1), optimum, 0.1, "far rows"))
  }
})

test_that("the bound of slabs is stated as probable, never as proved", {
  fit <- lts(dist ~ speed, cars, method = "approx", control = trim_control(algorithm = "slabs"))
  expect_identical(fit$lower_bound, NA_real_)
  expect_false(fit$optimal)
  expect_equal(fit$probable_bound, list(value = fit$objective / 1.01, failure = 1e-6))
  expect_output(print(fit), "Probable lower bound: .* wrong with probability at most 1e-06")
  control <- trim_control(algorithm = "slabs", failure = 1e-12)
  fit <- lta(mpg ~ wt, mtcars, method = "approx", eps = 0.5, eps_quantile = 0.2, control = control)
  expect_equal(fit$probable_bound$failure, 1e-12)
  expect_lte(fit$relaxed$objective / fit$relaxed$h, fit$objective / fit$h)
  expect_null(lts(dist ~ speed, cars, method = "approx")$probable_bound)
  expect_error(trim_control(failure = 0), "`failure`")
})

test_that("slabs do not depend on the number of threads", {
  set.seed(2)
  problem <- hard_problem("cluster", 500, 2)
  fits <- lapply(1:2, function(threads) {
    fit_values(slab_fit(problem, "lts", 0.2, poor_start("slabs", seed = 1, threads = threads)))
  })
  expect_identical(fits[[1]], fits[[2]])
})

test_that("slabs refuse other models and hopeless work", {
  control <- trim_control(algorithm = "slabs")
  approx <- function(fitter, ...) fitter(..., data = mtcars, method = "approx", control = control)
  expect_error(approx(lms, mpg ~ wt), "not LMS")
  expect_error(approx(lts, mpg ~ 0 + wt), "an intercept")
  expect_error(
    lts(mpg ~ wt, mtcars, weights = hp, method = "approx", control = control), "precision weights"
  )
  expect_error(approx(lts, mpg ~ wt, eps = 0), "`eps` of at least 0.001")
  expect_error(approx(lts, mpg ~ .), "would take about .* seconds")
  expect_error(lts(mpg ~ wt, mtcars, method = "exact", control = control), "does not serve")
})

test_that("slabs stop on an interrupt", {
  expect_interruptible(function() {
    control <- trim_control(algorithm = "slabs", time_limit = Inf)
    trim_fit(cbind(1, matrix(rnorm(4e3), 1e3)), rnorm(1e3), method = "approx", control = control)
  })
})
