# Normal predictors and errors, with every coefficient 1.
linear_rows <- function(n, p = 4, errors = stats::rnorm(n)) {
  x <- matrix(stats::rnorm(n * (p - 1)), n, dimnames = list(NULL, paste0("X", seq_len(p - 1))))
  data.frame(x, y = 1 + rowSums(x) + errors)
}

in_pieces <- function(data, count) {
  unname(split(data, ceiling(seq_len(nrow(data)) * count / nrow(data))))
}

# A small sample makes the rounds do the work, and thins their bands.
fit_pieces <- function(formula, pieces, cluster = NULL, ..., sample_size = 2000) {
  call <- match.call()
  call[[1L]] <- lts_partitioned
  names(call)[names(call) == "pieces"] <- "partitions"
  call[c("read", "sample_size", "control")] <- list(identity, sample_size, trim_control(seed = 1))
  eval(call, parent.frame())
}

expect_same_fit <- function(fit, whole) {
  testthat::expect_identical(names(coef(fit)), names(coef(whole)))
  testthat::expect_identical(is.na(coef(fit)), is.na(coef(whole)))
  testthat::expect_equal(c(fit$h, nobs(fit)), c(whole$h, nobs(whole)))
  testthat::expect_equal(fit$objective, whole$objective, tolerance = 1e-4)
  errors <- sqrt(diag(vcov(whole)))
  testthat::expect_lt(max(abs(coef(fit) - coef(whole)) / errors, na.rm = TRUE), 0.1)
  testthat::expect_equal(sqrt(diag(vcov(fit))), errors, tolerance = 2e-3)
  testthat::expect_lte(nrow(fit$rounds), 30)
}

# Workers on this machine's loopback, which stop when the calling test ends.
local_workers <- function(count = 2L, env = parent.frame()) {
  testthat::skip_on_cran()
  testthat::skip_if_not_installed("withr")
  cluster <- parallel::makePSOCKcluster(count, master = "localhost")
  withr::defer(envir = env, for (k in seq_len(count)) {
    tryCatch(parallel::stopCluster(cluster[k]), error = function(error) close(cluster[[k]]$con))
  })
  cluster
}

# Each worker answers the question that it is asked, and holds nothing.
expect_clean_workers <- function(cluster) {
  state <- function() list(ls(globalenv()), ls(asNamespace("trimreg")$this_worker), "answer")
  environment(state) <- globalenv()
  clean <- list(character(), character(), "answer")
  found <- parallel::clusterCall(cluster, state)
  testthat::expect_identical(found, rep(list(clean), length(cluster)))
}
