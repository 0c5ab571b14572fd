test_that("results are identical on 1, 2 and 8 threads", {
  skip_on_cran()
  set.seed(1)
  for (size in list(c(60, 3), c(900, 15), c(60000, 6))) {
    data <- planted_data(size[1], size[2], 0.25)
    fits <- lapply(c(1, 2, 8), function(threads) {
      fit_values(lts(y ~ ., data, control = trim_control(seed = 2, threads = threads)))
    })
    expect_identical(fits[[2]], fits[[1]])
    expect_identical(fits[[3]], fits[[1]])
  }
})

test_that("every kernel width gives a converged fit", {
  set.seed(2)
  data <- planted_data(9001, 7, 0.3, "leverage")
  x <- model.matrix(y ~ ., data)
  for (width in cpp_kernel_widths()) {
    withr::local_options(trimreg.kernel_width = width)
    expect_equal(lts(stack.loss ~ ., stackloss)$objective, 2.932391246)
    fit <- lts(y ~ ., data)
    nearest <- order(abs(data$y - x %*% coef(fit, raw = TRUE)))[seq_len(fit$h)]
    expect_equal(coef(fit, raw = TRUE), lm.fit(x[nearest, ], data$y[nearest])$coefficients)
    expect_equal(coef(fit), coef(lm(y ~ ., data[!is_outlier(fit), ])))
    expect_true(all(is_outlier(fit)[1:2700]))
  }
})

test_that("set.seed() repeats a fit, and a seed leaves R's stream alone", {
  set.seed(3)
  data <- planted_data(200, 8)
  fit_with <- function(...) {
    coef(lts(y ~ ., data, control = trim_control(starts = 3, ...)), raw = TRUE)
  }
  expect_identical(withr::with_seed(4, fit_with()), withr::with_seed(4, fit_with()))
  stream <- .Random.seed
  expect_identical(fit_with(seed = 5), fit_with(seed = 5))
  expect_identical(.Random.seed, stream)
  expect_gt(length(unique(lapply(1:8, function(seed) fit_with(seed = seed)))), 1)
})

test_that("forked children fit after the parent has used threads", {
  skip_on_cran()
  skip_on_os("windows")
  set.seed(6)
  data <- planted_data(30000, 8, 0.2)
  fit_with <- function(seed) coef(lts(y ~ ., data, control = trim_control(seed = seed)))
  in_parent <- lapply(1:2, fit_with)
  expect_identical(parallel::mclapply(1:2, fit_with, mc.cores = 2), in_parent)
})

test_that("Ctrl-C stops a search, ends its threads, and leaves R working", {
  expect_interruptible(function() {
    control <- trim_control(starts = 2e9, time_limit = Inf)
    trim_fit(matrix(rnorm(2e5), 1e4), rnorm(1e4), control = control)
  })
})

test_that("the time limit ends a search with a warning and a fit", {
  expect_warning(
    fit <- lts(stack.loss ~ ., stackloss, control = trim_control(starts = 2e9, time_limit = 0.05)),
    "`time_limit` ended the search"
  )
  expect_equal(fit$objective, 2.932391246)
})

test_that("long work shows progress", {
  withr::local_options(cli.progress_show_after = 0)
  control <- trim_control(starts = 2e9, time_limit = 0.3, progress = TRUE)
  shown <- capture_messages(suppressWarnings(lts(stack.loss ~ ., stackloss, control = control)))
  expect_match(shown, "%", all = FALSE)
})
