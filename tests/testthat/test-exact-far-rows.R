far_kinds <- c("code", "varied", "two codes", "oblique", "scattered", "record")

test_that("rows far out in x are proved to the optimum of brute force", {
  faults <- lapply(trials(120), function(seed) {
    kind <- far_kinds[seed %% 6 + 1]
    criterion <- criteria[seed %/% 6 %% 3 + 1]
    problem <- far_problem(seed, kind, c(99, -9999, 1e5)[seed %/% 18 %% 3 + 1], 10, seed %% 5 / 2)
    h <- sample(6:8, 1)
    optimum <- known_optimum(problem, h, criterion)
    lapply(c("branch", "subsets"), function(algorithm) {
      fit <- exact_fit(problem, criterion, h, poor_start(algorithm))
      fault_in(fit, optimum, paste(seed, kind, criterion, algorithm))
    })
  })
  expect_null(unlist(faults))
})

test_that("how far off a code lies changes neither the optimum nor its proof", {
  for (kind in c("code", "varied")) {
    for (seed in 1:6) {
      criterion <- criteria[seed %/% 2 %% 3 + 1]
      fits <- lapply(c(999999999, 9.96921e36, 1e300), function(far) {
        problem <- far_problem(seed, kind, far, 200)
        fit <- exact_fit(problem, criterion, NULL, trim_control(time_limit = 20))
        attained <- trimmed_cost(problem$x, problem$y, coef(fit, raw = TRUE), fit$h, criterion)
        expect_equal(fit$objective, attained)
        fit
      })
      expect_null(unlist(lapply(fits, fault_in, fits[[1]]$objective, paste(kind, seed))))
    }
  }
})

test_that("far rows that no good fit covers leave the optimum of the other rows", {
  for (kind in far_kinds) {
    for (far in c(9999, 9.96921e36, -1e300, .Machine$double.xmax / 4)) {
      problem <- far_problem(1, kind, far, 200, slope = 30)
      near <- list(x = problem$x[-(1:60), ], y = problem$y[-(1:60)])
      optimum <- exact_fit(near, "lts", 102, trim_control())$objective
      fit <- exact_fit(problem, "lts", 102, trim_control(time_limit = 20))
      expect_null(fault_in(fit, optimum, paste(kind, far)))
    }
  }
})

test_that("a better fit that doubles cannot hold ends the proof at once, with its true cost", {
  optimum <- exact_fit(far_problem(3, "record", 1e8, 200), "lts", NULL, trim_control())
  expect_true(optimum$optimal)
  for (far in c(9.96921e36, 1e300)) {
    problem <- far_problem(3, "record", far, 200)
    expect_warning(fit <- exact_fit(problem, "lts", NULL, trim_control()), "fill values")
    expect_false(fit$optimal)
    expect_equal(fit$lower_bound, optimum$objective, tolerance = 1e-6)
    near <- list(x = problem$x[-(1:60), ], y = problem$y[-(1:60)])
    expect_equal(fit$objective, exact_fit(near, "lts", fit$h, trim_control())$objective)
  }
})
