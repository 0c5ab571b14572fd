# The seeds for which `holds(case, best)` is false. Every other case has real coordinates.
broken_guarantees <- function(seeds, holds) {
  Filter(x = seeds, function(seed) {
    set.seed(seed)
    d <- sample(2:3, 1)
    case <- random_grid_case(d)
    case$points <- matrix(sample(0:12, 40 * d, TRUE) + (seed %% 2) * runif(40 * d), 40)
    !holds(case, do.call(fit_hyperplane, case)$count)
  })
}

fit_case <- function(case, method, eps, algorithm = "auto") {
  control <- trim_control(starts = 1, algorithm = algorithm)
  do.call(fit_hyperplane, c(case, list(method = method, eps = eps, control = control)))
}

test_that("\"count\" holds its share of the best count", {
  expect_length(n = 0, broken_guarantees(1:300, function(case, best) {
    eps <- runif(1, 0.01, 0.6)
    fit <- fit_case(case, "count", eps)
    all(
      fit$count >= (1 - eps) * fit$upper_bound, fit$count <= best, fit$upper_bound >= best,
      recount(fit, case$points) == fit$count, fit$width <= case$width + 1e-12
    )
  }))
})

test_that("\"width\" holds the best count in a slab at most 5 eps wider", {
  for (algorithm in c("auto", "branch", "range_count")) {
    expect_length(n = 0, broken_guarantees(1:150, function(case, best) {
      eps <- runif(1, if (ncol(case$points) == 2) 0.01 else 0.5, ncol(case$points) - 1.5)
      fit <- fit_case(case, "width", eps, algorithm)
      all(
        fit$count >= best, fit$upper_bound >= best, fit$width <= case$width + 5 * eps,
        recount(fit, case$points) == fit$count, algorithm %in% c("auto", fit$algorithm),
        !fit$optimal || fit$count == best
      )
    }))
  }
})

test_that("the guarantees hold on large sets", {
  set.seed(1)
  points <- noisy_plane(3e4, 3)
  best <- fit_hyperplane(points, 0.008)$count
  expect_gte(fit_hyperplane(points, 0.008, "count")$count, 0.99 * best)
  wide <- fit_hyperplane(points, 0.008, "width", 1e-4)
  expect_gte(wide$count, best)
  expect_lte(wide$width, 0.008 + 5e-4)
})

test_that("halfspace counts work in 4 dimensions", {
  set.seed(2)
  points <- noisy_plane(100, 4)
  fit <- fit_hyperplane(points, 0.01, "width", 0.3, control = trim_control(algorithm = "range"))
  expect_gte(fit$count, fit_hyperplane(points, 0.01)$count)
})

test_that("a table that is too large is refused, with its size", {
  control <- trim_control(algorithm = "range_count")
  points <- cbind(1:5, c(1, 900, 3, 40, 500), c(700, 2, 30, 4, 5))
  expect_error(fit_hyperplane(points, 1, "width", 1e-3, control = control), "[0-9] GB of it")
  expect_error(fit_hyperplane(points, 1, "width", 1e-300, control = control), "Raise `eps`")
  expect_true(fit_hyperplane(points, 1, "width", 1e-3)$finished)
})

test_that("the time limit leaves a true bound and a warning", {
  set.seed(3)
  points <- matrix(runif(900), ncol = 3)
  best <- fit_hyperplane(points, 0.05)$count
  for (algorithm in c("branch", "range_count")) {
    control <- trim_control(time_limit = 0, algorithm = algorithm)
    expect_warning(fit <- fit_hyperplane(points, 0.05, "width", 0.02, control = control), "limit")
    expect_false(fit$optimal || fit$finished)
    expect_gte(fit$upper_bound, best)
    expect_equal(recount(fit, points), fit$count)
    expect_output(print(fit), "Stopped by the time limit")
  }
  expect_warning(fit_hyperplanes(points, 0.05, 2, control = trim_control(time_limit = 0)), "1, 2")
})

test_that("a long search shows progress", {
  set.seed(4)
  points <- matrix(runif(3e4), ncol = 3)
  withr::local_options(cli.progress_show_after = 0)
  control <- trim_control(time_limit = 0.5, progress = TRUE)
  shown <- capture_messages(suppressWarnings(fit_hyperplane(points, 0.01, control = control)))
  expect_match(shown, "%", all = FALSE)
})

test_that("Ctrl-C stops either algorithm", {
  expect_interruptible(function() fit_hyperplane(matrix(runif(4e5), ncol = 4), 0.01))
  expect_interruptible(function() {
    control <- trim_control(algorithm = "range_count")
    fit_hyperplane(matrix(runif(3e4), ncol = 3), 0.01, "width", 0.007, control = control)
  })
})

test_that("\"auto\" takes the table only where the search would be slower", {
  set.seed(5)
  noise <- matrix(runif(2e4, 0, 20), ncol = 2)
  fit <- fit_hyperplane(noise, 1, "width", 1)
  expect_identical(fit$algorithm, "range_count")
  expect_gte(fit$count, fit_hyperplane(noise, 1)$count)
  expect_identical(fit_hyperplane(digital_plane(), 1, "width", 0.25)$algorithm, "branch")
})
