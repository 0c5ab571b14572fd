test_that("exact LTS equals brute force on every kind of hard problem", {
  expect_null(unlist(lapply(trials(2000), faults_on_problem, "lts")))
})

test_that("exact LTA and LMS equal brute force on every kind of hard problem", {
  expect_null(unlist(lapply(trials(1000), faults_on_problem, "lta")))
  expect_null(unlist(lapply(trials(1000), faults_on_problem, "lms")))
})

test_that("exact fits with case weights equal brute force", {
  for (criterion in criteria) {
    expect_null(unlist(lapply(trials(100), faults_on_problem, criterion, \(n) sample(3, n, TRUE))))
    expect_null(unlist(lapply(trials(100), faults_on_problem, criterion, \(n) runif(n, 1, 3))))
  }
})

test_that("the two algorithms agree beyond the reach of brute force, in every kernel width", {
  set.seed(1)
  for (kind in problem_kinds) {
    for (criterion in criteria) {
      withr::local_options(trimreg.kernel_width = sample(rep(cpp_kernel_widths(), 2), 1))
      problem <- hard_problem(kind, 28, 3)
      by_rows <- exact_fit(problem, criterion, NULL, poor_start("subsets"))
      by_boxes <- exact_fit(problem, criterion, NULL, poor_start("branch"))
      expect_true(by_rows$optimal)
      expect_null(fault_in(by_boxes, by_rows$objective, paste(kind, criterion)))
    }
  }
})

# For each box on a random path: its bound, over the least cost at some points in it.
bound_ratios <- function(seed, n, p) {
  set.seed(seed)
  criterion <- sample(criteria, 1)
  n <- n[sample(length(n), 1)]
  problem <- hard_problem(sample(problem_kinds, 1), n, p[sample(length(p), 1)])
  weights <- if (seed %% 3 == 0) runif(n, 1, 2)
  plan <- list(
    criterion = criterion, h = round(n * runif(1, 0.5, 0.8)), scale_factor = 1, starts = 20,
    steps = 2, seed = seed, reweight = "none", proof = NULL
  )
  data <- list(x = problem$x, y = as.double(problem$y), weights = NULL, case_weights = weights)
  boxes <- with_engine(trim_control(), function(settings) {
    cpp_audit_boxes(data, plan, sample(c(1, 2, 100), 1), settings)
  })
  vapply(boxes, function(box) {
    box$bound / min(vapply(box$fits, weighted_cost, 0,
      x = problem$x, y = problem$y, h = plan$h, criterion = criterion,
      weights = weights %or% rep(1, n)
    ))
  }, 0)
}

test_that("no box's bound exceeds the cost at a point in it", {
  small <- unlist(lapply(trials(300), bound_ratios, n = c(12, 40, 150), p = 2:5))
  gathered <- unlist(lapply(trials(20), bound_ratios, n = 12000, p = 2))
  expect_lt(max(small, gathered), 1 + 1e-6)
  expect_gt(mean(small > 0.9), 0.1)
})

test_that("on many rows, a poor first fit and a good one end at the same optimum", {
  set.seed(7)
  data <- planted_data(30000, 2, 0.45, "leverage")
  for (fitter in c(lts, lta, lms)) {
    fit <- fitter(y ~ ., data, method = "exact", control = poor_start("branch"))
    expect_null(fault_in(fit, fitter(y ~ ., data, method = "exact")$objective, fit$criterion))
  }
})

test_that("the known optima of real data are reproduced and proved", {
  expect_optimum <- function(formula, data, optimum) {
    fit <- lts(formula, data, method = "exact")
    expect_equal(c(fit$objective, fit$lower_bound), rep(optimum, 2), tolerance = 2e-9)
    expect_output(print(fit), "\\(proved optimal\\)")
  }
  expect_optimum(stack.loss ~ ., stackloss, 2.932391246)
  expect_optimum(Y ~ ., textbook_data("hbk"), 2.947302396)
  expect_optimum(log.light ~ ., textbook_data("starsCYG"), 0.8368928504)
  expect_optimum(Y ~ ., textbook_data("salinity"), 0.6980104021)
  expect_optimum(Y ~ ., textbook_data("aircraft"), 36.03357315)
  expect_optimum(y ~ ., textbook_data("wood"), 0.0001167912423)
  expect_optimum(LNOx ~ LNOxEm + sqrtWS, textbook_data("NOxEmissions"), 138.7073064)
  expect_optimum(octane ~ ., outside_data("wood_octane.csv"), 0.8962051119)
})

test_that("an optimum with a slope a billion times the first fit's is found", {
  set.seed(2)
  y <- rnorm(400)
  x <- c(1e-9 * (y[1:210] + 0.01 * rnorm(210)), rnorm(190))
  fit <- lts(y ~ x, method = "exact", control = poor_start("branch", seed = 1))
  expect_equal(coef(fit, raw = TRUE)[["x"]], 1e9, tolerance = 0.01)
  expect_lte(fit$objective, deviance(lm(y ~ x, subset = 1:210)))
  expect_true(fit$optimal)
})

test_that("a row at 1e300 in x is covered where the optimum passes through it", {
  y <- c(0.1, -0.2, 0.15, 0, 5, -7, 9, 3)
  x <- c(1:7, 1e300)
  for (algorithm in c("branch", "subsets")) {
    fit <- lts(y ~ x, method = "exact", control = trim_control(algorithm = algorithm))
    expect_equal(fit$objective, 3 * var(y[1:4]))
    expect_equal(sum(sort(residuals(fit, raw = TRUE)^2)[1:5]), fit$objective)
    expect_true(fit$optimal)
  }
})

test_that("large data with ties and a factor is proved", {
  set.seed(3)
  data <- data.frame(x = sample(0:9, 3000, TRUE), g = sample(c("a", "b"), 3000, TRUE, c(0.8, 0.2)))
  data$y <- round(data$x + 2 * (data$g == "b") + 3 * rnorm(3000))
  for (fitter in c(lts, lta, lms)) {
    fit <- fitter(y ~ x + g, data, method = "exact", control = poor_start())
    expect_true(fit$optimal)
    expect_lte(fit$objective, fitter(y ~ x + g, data)$objective * (1 + 1e-9))
  }
})

test_that("a proof does not depend on the threads", {
  skip_on_cran()
  set.seed(4)
  data <- planted_data(400, 4, 0.2)
  fits <- lapply(c(1, 2, 8), function(threads) {
    control <- poor_start(seed = 1, threads = threads)
    fit_values(lts(y ~ ., data, method = "exact", control = control))
  })
  expect_identical(fits[[2]], fits[[1]])
  expect_identical(fits[[3]], fits[[1]])
})

test_that("at the time limit the best fit comes back with a true bound and a warning", {
  set.seed(5)
  data <- planted_data(2000, 9)
  withr::local_options(cli.progress_show_after = 0)
  control <- trim_control(time_limit = 0.5, progress = TRUE)
  shown <- capture_messages(expect_warning(
    fit <- lts(y ~ ., data, method = "exact", control = control), "`time_limit` ended the proof"
  ))
  expect_match(shown, "gap", all = FALSE)
  expect_false(fit$optimal)
  expect_gte(fit$lower_bound, 0)
  expect_lt(fit$lower_bound, fit$objective)
  expect_output(print(summary(fit)), "Proved lower bound")
})

test_that("Ctrl-C stops a proof", {
  expect_interruptible(function() {
    control <- trim_control(time_limit = Inf)
    trim_fit(matrix(rnorm(2e4), 2e3), rnorm(2e3), method = "exact", control = control)
  })
})

test_that("work past the limits is refused", {
  set.seed(6)
  expect_error(lts(y ~ ., planted_data(200, 65), method = "exact"), "at most 64 coefficients")
  subsets <- trim_control(algorithm = "subsets")
  expect_error(lts(y ~ ., planted_data(2001, 2), method = "exact", control = subsets), "2000")
  expect_error(lts(y ~ ., planted_data(20, 2), control = subsets), "does not serve")
})
