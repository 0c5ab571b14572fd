test_that("a saved fit works with every method in a new R process", {
  skip_on_cran()
  skip_if_not_installed("callr")
  fits <- fits_to_save()
  file <- withr::local_tempfile()
  saveRDS(fits, file)
  results <- `environment<-`(method_results, globalenv())
  elsewhere <- callr::r(function(file, results, data) {
    library(trimreg)
    results(readRDS(file), data)
  }, list(file, results, saved_data()))
  expect_equal(elsewhere, method_results(fits, saved_data()))
})

test_that("fits saved in format 1 still work", {
  fits <- readRDS(test_path("fixtures", "fits-format-1.rds"))
  data <- saved_data()
  expect_identical(fits$lts$format_version, 1L)
  expect_silent(method_results(fits, data))

  reference <- lm(y ~ x + g, data[-spoilt_rows, ], weights = w)
  expect_flags(fits$lts, spoilt_rows)
  expect_equal(predict(fits$lts, data), predict(reference, data))
  expect_equal(cov2cor(vcov(fits$lts)), cov2cor(vcov(reference)))
  expect_equal(vcov(fits$hbreg), vcov(lm(y ~ x + g, data[-spoilt_rows, ])))
  expect_flags(fits$slab, spoilt_rows)
})
