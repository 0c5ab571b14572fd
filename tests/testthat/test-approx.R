test_that("each approximation keeps its promise against brute force", {
  for (seed in 1:150) {
    set.seed(seed)
    criterion <- sample(criteria, 1)
    problem <- hard_problem(sample(problem_kinds, 1), 10, 2)
    eps <- sample(c(0, 0.05, 1), 1)
    eps_quantile <- sample(c(0, 0.2, 0.7), 1)
    fit <- trim_fit(problem$x, problem$y, criterion,
      h = 7, method = "approx", eps = eps, eps_quantile = eps_quantile, reweight = "none",
      control = poor_start(sample(c("branch", "subsets"), 1))
    )
    judged <- ceiling(7 / (1 + eps_quantile))
    cost <- trimmed_cost(problem$x, problem$y, coef(fit), judged, criterion)
    optimum <- known_optimum(problem, 7, criterion) * (1 + 1e-6) + 1e-12
    expect_lte(cost * if (criterion == "lms") 1 else 7 / judged, (1 + eps) * optimum)
    expect_lte(fit$lower_bound, optimum)
    expect_true(!fit$optimal || fit$objective <= optimum)
    expect_equal(fit$relaxed, if (eps_quantile > 0) list(h = judged, objective = cost),
      tolerance = 1e-6
    )
  }
})

test_that("on larger data the bound is within eps of the objective, and below the optimum", {
  set.seed(1)
  data <- planted_data(3000, 3, 0.3, "leverage")
  for (fitter in c(lts, lta, lms)) {
    fit <- fitter(y ~ ., data, method = "approx", eps = 0.1, control = poor_start())
    expect_lte(fit$objective, 1.1 * fit$lower_bound)
    expect_lte(fit$lower_bound, fitter(y ~ ., data, method = "exact")$objective)
    expect_false(fit$optimal)
  }
})

test_that("the reduced count is not spoilt by rounding, and is printed", {
  set.seed(2)
  fit <- lts(y ~ ., planted_data(200, 2), h = 110, method = "approx", eps_quantile = 0.1)
  expect_identical(fit$relaxed$h, 100L)
  expect_output(print(fit), "Relaxed objective: .* at h = 100")
})
