sweep_faults <- function(count, criterion, ...) {
  controls <- list(poor_start("sweep"))
  unlist(lapply(trials(count), faults_on_problem, criterion, ..., controls = controls))
}

# The sweep from a poor first fit, against branch and bound.
fault_against_branch <- function(problem, criterion, label, h = NULL, ...) {
  branched <- exact_fit(problem, criterion, h, trim_control(algorithm = "branch"), ...)
  testthat::expect_true(branched$optimal, label = label)
  fault_in(exact_fit(problem, criterion, h, poor_start("sweep"), ...), branched$objective, label)
}

line_problem <- function(x, y) list(x = cbind(1, x), y = y)
line_kinds <- setdiff(problem_kinds, "no intercept")

test_that("the sweep equals brute force in the plane", {
  expect_null(sweep_faults(600, "lts", p = 2))
  expect_null(sweep_faults(300, "lms", p = 2, kinds = line_kinds))
})

test_that("the sweep equals brute force in other dimensions", {
  expect_null(sweep_faults(400, "lts", p = c(1, 3, 4)))
})

test_that("the sweep equals brute force with case weights", {
  expect_null(sweep_faults(100, "lts", weigh = \(n) sample(3, n, TRUE), p = 1:3))
  expect_null(sweep_faults(100, "lts", weigh = \(n) runif(n, 1, 3), p = 1:3))
  set.seed(1)
  for (kind in rep(c("smooth", "grid"), 5)) {
    problem <- small_problem(7, 2, kind)
    weights <- sample(3, 7, TRUE)
    for (criterion in c("lts", "lms")) {
      fit <- exact_fit(problem, criterion, NULL, poor_start("sweep"),
        weights = weights, weight_type = "case"
      )
      expect_least_cost(fit, problem, weights)
    }
  }
})

test_that("the sweep equals branch and bound on larger problems of every kind", {
  set.seed(2)
  for (kind in line_kinds) {
    for (criterion in c("lts", "lms")) {
      problem <- hard_problem(kind, 520, 2)
      expect_null(fault_against_branch(problem, criterion, paste(kind, criterion)))
      small <- hard_problem(kind, 40, 2)
      expect_null(fault_against_branch(small, criterion, paste(kind, criterion), sample(5:19, 1)))
    }
  }
  for (kind in problem_kinds) {
    expect_null(fault_against_branch(hard_problem(kind, 22, 3), "lts", kind))
    problem <- hard_problem(kind, 30, 2)
    expect_null(fault_against_branch(problem, "lts", kind, weights = exp(rnorm(30))))
  }
})

test_that("the sweep is not misled by ties, near ties, or the size of the numbers", {
  set.seed(3)
  n <- 200
  x <- rnorm(n)
  y <- x + rnorm(n)
  bad <- 1:60
  problems <- list(
    decimals = line_problem(round(x, 1), round(y, 1)),
    `two values of x` = line_problem(x > 0, y),
    `collinear runs` = line_problem(seq_len(n) / 10, seq_len(n) / 10 * (seq_len(n) %% 3 - 1)),
    `one y at 1e300` = line_problem(x, replace(y, bad, 1e300)),
    `y of every size` = line_problem(x, replace(y, bad, (-1e5)^bad)),
    `the largest doubles` = line_problem(x, replace(y, 1:2, c(-1, 1) * .Machine$double.xmax)),
    timestamps = line_problem(1.7e9 + round(100 * x), 1e9 + y),
    `tiny noise` = line_problem(x, x + 1e-7 * y^3),
    tiny = line_problem(1e-140 * x, 1e-4 * y),
    huge = line_problem(1e200 * x, 1e140 * y)
  )
  for (name in names(problems)) {
    for (criterion in c("lts", "lms")) {
      expect_null(fault_against_branch(problems[[name]], criterion, paste(name, criterion)))
    }
  }
})

test_that("the sweep covers a row at 1e300 where that is best, and else leaves it", {
  set.seed(4)
  x <- rnorm(9)
  y <- rnorm(9)
  # A slope of about 1e-300 fits the far row exactly, and leaves the others a location to fit.
  flat <- brute_force_lts(matrix(1, 9), y, 6)
  expect_lt(flat, brute_force_lts(cbind(1, x), y, 7))
  fit <- exact_fit(line_problem(c(x, 1e300), c(y, 5)), "lts", 7, poor_start("sweep"))
  expect_null(fault_in(fit, flat, "far x"))

  y <- x + y / 100
  fit <- exact_fit(line_problem(c(x, 1e300), c(y, -1e300)), "lts", 7, poor_start("sweep"))
  expect_null(fault_in(fit, brute_force_lts(cbind(1, x), y, 7), "far x and y"))
})

test_that("the objective is what the coefficients attain, with many predictors at 1e300", {
  set.seed(6)
  for (far in list(rep(1e300, 3), 1e300 * runif(3))) {
    problem <- line_problem(c(far, rnorm(8)), rnorm(11))
    # Far rows fix the slope at about 1e-300, so the others then count as having x = 0.
    optimum <- min(
      brute_force_lts(cbind(1, c(far / 1e300, numeric(8))), problem$y, 7),
      brute_force_lts(problem$x[-(1:3), ], problem$y[-(1:3)], 7)
    )
    for (algorithm in c("sweep", "auto")) {
      fit <- exact_fit(problem, "lts", 7, poor_start(algorithm))
      expect_null(fault_in(fit, optimum, algorithm))
      expect_equal(trimmed_cost(problem$x, problem$y, coef(fit, raw = TRUE), 7), optimum)
    }
  }
})

test_that("auto turns to the sweep where boxes are slow or blurred", {
  set.seed(7)
  for (criterion in c("lts", "lms")) {
    problem <- line_problem(c(1e300 * runif(50), rnorm(250)), rnorm(300))
    for (h in c(6, 151)) {
      fit <- exact_fit(problem, criterion, h, trim_control())
      attained <- trimmed_cost(problem$x, problem$y, coef(fit, raw = TRUE), h, criterion)
      expect_null(fault_in(fit, attained, criterion))
    }
  }
})

test_that("the sweep finds the known optima of real data", {
  control <- poor_start("sweep")
  stack <- lts(stack.loss ~ ., stackloss, method = "exact", control = control)
  expect_equal(stack$objective, 2.932391246)
  skip_if_not_installed("robustbase")
  stars <- lts(log.light ~ log.Te, robustbase::starsCYG, method = "exact", control = control)
  expect_equal(c(stars$objective, stars$lower_bound), rep(0.8368928504, 2))
})

test_that("the sweep does not depend on the number of threads", {
  set.seed(5)
  for (problem in list(hard_problem("smooth", 600, 2), hard_problem("grid", 25, 3))) {
    fits <- lapply(1:2, function(threads) {
      fit_values(exact_fit(problem, "lts", NULL, poor_start("sweep", seed = 1, threads = threads)))
    })
    expect_identical(fits[[1]], fits[[2]])
  }
})

test_that("the sweep refuses other models and hopeless work", {
  control <- trim_control(algorithm = "sweep")
  expect_error(lta(dist ~ speed, cars, method = "exact", control = control), "not LTA")
  expect_error(lms(mpg ~ wt + hp, mtcars, method = "exact", control = control), "one predictor")
  expect_error(lms(mpg ~ wt, mtcars, weights = hp, method = "exact", control = control), "weights")
  expect_error(lts(dist ~ speed, cars, method = "approx", control = control), "does not serve")
  expect_error(
    lts(mpg ~ ., mtcars, method = "exact", control = control),
    "would take about .* seconds, and `time_limit` is 60. Use \"branch\""
  )
})

test_that("a sweep stops on an interrupt", {
  expect_interruptible(function() {
    control <- trim_control(algorithm = "sweep", time_limit = Inf)
    trim_fit(cbind(1, rnorm(5e4)), rnorm(5e4), method = "exact", control = control)
  })
})
