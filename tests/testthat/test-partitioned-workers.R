# Partition 3 is all outliers, 4 is empty, and only 5 has the level "rare".
generated_rows <- function(k) {
  set.seed(k)
  n <- if (k == 4) 0 else 20000
  x <- rnorm(n, k)
  g <- replace(sample(c("a", "b"), n, TRUE), seq_len(12 * (k == 5)), "rare")
  data.frame(x, g, y = x + x^2 + 5 * (g == "rare") + rnorm(n) + 50 * (k == 3))
}
environment(generated_rows) <- globalenv()

# A `read` that calls `trouble()` when a worker comes to this partition for the given time.
troubled_read <- function(partition, time, trouble) {
  make <- function(rows, partition, time, trouble) {
    count <- 0
    function(k) {
      if (k == partition && (count <<- count + 1) == time) trouble()
      rows(k)
    }
  }
  environment(make) <- globalenv()
  do.call(make, list(generated_rows, partition, time, trouble), envir = globalenv())
}

fit_generated <- function(cluster, read = generated_rows, degree = 2, ...) {
  lts_partitioned(
    y ~ poly(x, degree) + g, 1:6, read, cluster, ...,
    sample_size = 5000, control = trim_control(seed = 1)
  )
}

test_that("workers give the fit of lts(), and are left clean", {
  cluster <- local_workers()
  fit <- fit_generated(cluster)
  expect_clean_workers(cluster)
  degree <- 2
  expect_same_fit(fit, lts(y ~ poly(x, degree) + g, do.call(rbind, lapply(1:6, generated_rows))))
  expect_identical(vcov(fit_generated(cluster, reread = TRUE)), vcov(fit))
  expect_identical(vcov(fit_generated(cluster[2])), vcov(fit))
  expect_identical(vcov(fit_generated(NULL)), vcov(fit))
  expect_equal(
    coef(lts_partitioned(dist ~ speed, list(cars), identity, cluster)),
    coef(lts(dist ~ speed, cars))
  )
  expect_clean_workers(cluster)
})

test_that("a failed read or a mismatch names its partition, and the cluster stays in step", {
  cluster <- local_workers()
  for (time in c(1, 9)) {
    read <- troubled_read(3, time, function() stop("disk on fire"))
    expect_error(fit_generated(cluster, read, reread = TRUE), "partition 3: .*disk on fire")
    expect_clean_workers(cluster)
  }
  pieces <- list(cars, cars, cars["dist"])
  expect_error(lts_partitioned(dist ~ speed, pieces, identity, cluster), "partition 3: .*`speed`")
  expect_clean_workers(cluster)
})

test_that("a worker that is killed in mid-fit gives an error that names its partitions", {
  for (time in c(1, 9)) {
    cluster <- local_workers()
    victim <- parallel::clusterCall(cluster, Sys.getpid)[[1]]
    kill <- local(envir = list2env(list(victim = victim), parent = globalenv()), function() {
      tools::pskill(victim, if (.Platform$OS.type == "unix") tools::SIGKILL else tools::SIGTERM)
    })
    expect_error(
      fit_generated(cluster, troubled_read(3, time, kill), reread = TRUE),
      paste("Lost worker 1 .* with it", if (time == 1) "partition 3:" else "partitions .*3, 5")
    )
    expect_clean_workers(cluster[2])
    expect_error(fit_generated(cluster), "Lost worker 1")
    expect_clean_workers(cluster[2])
  }
})

test_that("an interrupt leaves the workers clean", {
  skip_on_os("windows")
  cluster <- local_workers()
  scope <- list2env(list(caller = Sys.getpid()), parent = globalenv())
  interrupt <- local(envir = scope, function() {
    Sys.sleep(0.2)
    tools::pskill(caller, tools::SIGINT)
    Sys.sleep(0.5)
  })
  outcome <- tryCatch(
    fit_generated(cluster, troubled_read(1, 9, interrupt), reread = TRUE),
    interrupt = function(condition) "interrupted"
  )
  expect_identical(outcome, "interrupted")
  expect_clean_workers(cluster)
})
