contaminated_rows <- function(n = 60000) {
  set.seed(1)
  data <- linear_rows(n)
  bad <- seq_len(0.3 * n)
  data$X1[bad] <- rnorm(length(bad), 10)
  data$y[bad] <- rnorm(length(bad), -20, 3)
  data
}

test_that("the fit is that of lts(), whatever the partitioning", {
  data <- contaminated_rows()
  whole <- lts(y ~ ., data)
  partitionings <- list(
    one = list(data), first_all_outliers = in_pieces(data, 4), many = in_pieces(data, 150),
    sorted = in_pieces(data[order(data$y), ], 7),
    uneven = list(data[0, ], data[1, ], data.frame(), data[2:59990, ], data[59991:60000, 4:1])
  )
  for (pieces in partitionings) {
    expect_same_fit(fit_pieces(y ~ ., pieces), whole)
  }
  expect_same_fit(fit_pieces(y ~ ., partitionings$sorted, sample_size = 50000), whole)
})

test_that("the raw fit is a fixed point of the C-step on all the rows", {
  data <- contaminated_rows()
  fit <- fit_pieces(y ~ ., in_pieces(data, 5))
  squares <- (data$y - predict(fit, data, raw = TRUE))^2
  covered <- order(squares)[seq_len(fit$h)]
  expect_equal(fit$objective, sum(squares[covered]), tolerance = 1e-10)
  expect_equal(coef(fit, raw = TRUE), coef(lm(y ~ ., data[covered, ])), tolerance = 1e-7)
})

test_that("the final fit is least squares on the rows that is_outlier() keeps", {
  set.seed(2)
  data <- linear_rows(60000, errors = rt(60000, 2))
  pieces <- in_pieces(data, 5)
  for (reweight in c("iterated", "classic")) {
    fit <- fit_pieces(y ~ ., pieces, reweight = reweight)
    outlier <- unlist(lapply(pieces, is_outlier, fit = fit))
    plain <- lm(y ~ ., data[!outlier, ])
    expect_equal(coef(fit), coef(plain), tolerance = 1e-9)
    expect_equal(c(deviance(fit), df.residual(fit)), c(deviance(plain), df.residual(plain)))
    expect_equal(fit$counts, list(rows = 60000, outliers = sum(outlier)))
    expect_same_fit(fit, lts(y ~ ., data, reweight = reweight))
  }
})

test_that("a fit that is not reweighted describes the rows that it keeps", {
  data <- contaminated_rows(20000)
  for (sample_size in c(2000, 20000)) {
    fit <- fit_pieces(y ~ ., in_pieces(data, 3), reweight = "none", sample_size = sample_size)
    kept <- data[!is_outlier(fit, data), ]
    squares <- sum((kept$y - predict(fit, kept))^2)
    expect_identical(coef(fit), coef(fit, raw = TRUE))
    expect_equal(c(deviance(fit), df.residual(fit)), c(squares, nrow(kept) - 4))
    expect_equal(summary(fit)$r.squared, 1 - squares / sum((kept$y - mean(kept$y))^2))
    expect_error(vcov(fit), "no standard errors")
  }
})

test_that("coverage, weights, offsets, subsets and missing values mean what they do in lts()", {
  data <- contaminated_rows()
  data$w <- sample(0:4, nrow(data), TRUE)
  data$o <- rnorm(nrow(data))
  data$X2[sample(nrow(data), 9000)] <- NA
  data$X3[1:15000] <- NA
  pieces <- in_pieces(data, 4)
  pieces[[1]]$X3 <- NA
  model <- y ~ X1 + X2 + X3
  options <- list(
    alist(alpha = 0.75), alist(alpha = 1), alist(h = 25000), alist(weights = w), alist(offset = o),
    alist(weights = w / 2, weight_type = "case"), alist(subset = o > -1)
  )
  for (option in options) {
    expect_same_fit(
      do.call(fit_pieces, c(list(model, quote(pieces)), option)),
      do.call(lts, c(list(model, quote(data)), option))
    )
  }
  expect_error(fit_pieces(model, pieces, na.action = na.fail), "In partition 1: missing values")
})

test_that("nearly half the rows may be wrong, by any amount", {
  set.seed(3)
  clean <- linear_rows(50000)
  for (shift in c(10, 1e60, 1e300)) {
    data <- clean
    bad <- sample(50000, 24950)
    data$y[bad] <- data$y[bad] + shift
    whole <- lts(y ~ ., data)
    expect_equal(unname(c(coef(whole), sigma(whole))), rep(1, 5), tolerance = 0.02)
    for (order in list(seq_len(50000), sample(50000), sample(50000))) {
      expect_same_fit(fit_pieces(y ~ ., in_pieces(data[order, ], 3)), whole)
    }
  }
  expect_error(fit_pieces(y ~ ., in_pieces(data, 3), alpha = 0.9), "too extreme.* partition 1")
})

test_that("an exact fit is found, and ties do not swell the band", {
  set.seed(4)
  off <- runif(50000) < 0.4
  data <- linear_rows(50000, errors = off * rnorm(50000))
  for (reweight in c("iterated", "none")) {
    fit <- fit_pieces(y ~ ., in_pieces(data, 3), reweight = reweight)
    expect_equal(unname(coef(fit)), rep(1, 4))
    expect_identical(c(fit$objective, sigma(fit), fit$counts$outliers), c(0, 0, sum(off)))
    expect_identical(unname(is_outlier(fit, data)), off)
    expect_lt(max(fit$rounds$bytes), object.size(data) / 10)
  }
  ties <- round(3 * linear_rows(50000, 2))
  fit <- fit_pieces(y ~ ., in_pieces(ties, 3))
  squares <- sort((ties$y - predict(fit, ties, raw = TRUE))^2)
  expect_equal(fit$objective, sum(squares[seq_len(fit$h)]))
  expect_equal(coef(fit), coef(lts(y ~ ., ties)))
})

test_that("rare levels and rare indicators get their effects", {
  set.seed(5)
  n <- 200000
  data <- linear_rows(n, 2, rnorm(n) + 20 * (runif(n) < 0.2))
  data$g <- sample(c("m", "c", "x"), n, TRUE, c(1, 1, 0.002))
  data$g[n - 0:8] <- "a"
  data$z <- replace(numeric(n), 101:107, 1)
  data$y <- data$y + 30 * match(data$g, letters) - 40 * data$z
  data$aliased <- 2 * data$X1
  data$time <- 1.7e9 + runif(n, 0, 1000)
  for (model in c(y ~ ., y ~ 0 + g + X1 + z)) {
    expect_same_fit(fit_pieces(model, in_pieces(data, 6)), lts(model, data))
  }
})

test_that("factors get the levels, order and contrasts that they would have in one data frame", {
  set.seed(6)
  data <- linear_rows(30000, 2)
  data$k <- rep(c(10, 9, 100), each = 10000)
  data$flag <- data$k > 9 & data$X1 > 0
  data$rank <- ordered(sample(c("low", "high"), 30000, TRUE), c("low", "unused", "high"))
  pieces <- lapply(in_pieces(data, 3), function(piece) transform(piece, f = factor(paste0("k", k))))
  data <- do.call(rbind, pieces)
  models <- c(y ~ X1 + f + flag + rank, y ~ X1 * factor(k), y ~ X1 + relevel(factor(k), "100"))
  for (model in models) {
    fit <- fit_pieces(model, pieces)
    whole <- lts(model, data)
    expect_identical(fit$xlevels, whole$xlevels)
    expect_equal(coef(fit), coef(whole), tolerance = 1e-3)
  }
  contrasts <- list(f = "contr.sum")
  expect_equal(
    coef(fit_pieces(y ~ X1 + f, pieces, contrasts = contrasts)),
    coef(lts(y ~ X1 + f, data, contrasts = contrasts)),
    tolerance = 1e-3
  )
})

test_that("terms that depend on the data take their constants from all the rows", {
  skip_if_not_installed("splines")
  set.seed(7)
  data <- linear_rows(100000, 5)
  data <- data[order(data$X1), ]
  data$X4 <- round(data$X4, 1)
  degree <- 3
  model <- y ~ poly(X1, degree) + scale(X2) + splines::ns(X3, 3) + splines::bs(X4, 5)
  fit <- fit_pieces(model, in_pieces(data, 5), sample_size = 5000)
  whole <- lts(model, data)
  expect_same_fit(fit, whole)
  constants <- function(fit, k) as.list(attr(terms(fit), "predvars")[[k]])
  for (k in c(3, 4, 6)) expect_equal(constants(fit, k), constants(whole, k), ignore_attr = TRUE)
  expect_equal(constants(fit, 5), constants(whole, 5), ignore_attr = TRUE, tolerance = 1e-3)
  expect_equal(predict(fit, data[1:3, ]), predict(whole, data[1:3, ]), tolerance = 1e-4)

  for (term in c("I(X1 - mean(X1))", "cut(X1, 3)", "rank(X2)", "I(scale(X2)^2)")) {
    expect_error(fit_pieces(reformulate(term, "y"), in_pieces(data, 5)), "depend on the other rows")
  }
})

test_that("small data are fitted just as by lts()", {
  fit <- fit_pieces(stack.loss ~ ., in_pieces(stackloss, 21))
  expect_equal(fit$objective, 2.932391246)
  expect_equal(vcov(fit), vcov(lts(stack.loss ~ ., stackloss)))
  expect_identical(unname(which(is_outlier(fit, stackloss))), c(1L, 3L, 4L, 21L))
})

test_that("the methods work without rows, and plots use the sample", {
  data <- contaminated_rows()
  data$g <- replace(sample(c("a", "b"), nrow(data), TRUE), 59990:60000, "rare")
  whole <- lts(y ~ ., data)
  file <- tempfile()
  on.exit(unlink(file))
  saveRDS(fit_pieces(y ~ ., in_pieces(data, 4), sample_size = 8000), file)
  fit <- readRDS(file)
  same <- function(method, ...) expect_equal(method(fit, ...), method(whole, ...), tolerance = 1e-3)
  same(confint)
  same(predict, data[59989:59992, ], interval = "prediction")
  same(predict, data[59989:59992, ], type = "terms")
  same(function(fit) summary(fit)[c("coefficients", "r.squared", "fstatistic", "outlier_count")])
  same(function(fit) anova(fit)$`F value`)
  expect_output(print(fit), "of 60000 rows.*Outliers: 18")
  expect_output(print(summary(fit)), "Std. Error")
  for (method in c(residuals, fitted, is_outlier, predict, hatvalues, model.matrix)) {
    expect_error(method(fit), "keeps nothing for single rows")
  }

  rows <- plot_data(fit)
  place <- matrix(as.integer(unlist(strsplit(rows$row, ":"))), 2)
  at <- 15000 * (place[1, ] - 1) + place[2, ]
  expect_identical(nrow(rows), 5000L)
  expect_identical(rows$observed, data$y[at])
  expect_identical(rows$outlier, unname(is_outlier(fit, data[at, ])))
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off(), add = TRUE)
  expect_silent(plot(fit, which = 1:4))

  skip_if_not_installed("broom")
  same(broom::tidy, conf.int = TRUE)
  expect_equal(broom::glance(fit)$nobs, 60000)
  skip_if_not_installed("ggplot2")
  expect_match(ggplot2::autoplot(fit, which = 1)$labels$caption, "A sample of 5,000 rows")
})

test_that("`reread` sets how often partitions are read, and nothing else", {
  pieces <- in_pieces(contaminated_rows(20000), 3)
  reads <- 0
  read <- function(k) {
    reads <<- reads + 1
    pieces[[k]]
  }
  fit_with <- function(...) {
    set.seed(8)
    lts_partitioned(y ~ ., 1:3, read, ..., sample_size = 1000)
  }
  held <- fit_with(reread = FALSE)
  expect_identical(reads, 3)
  reread <- fit_with(control = trim_control(threads = 1))
  expect_identical(reads, 3 + 3 * nrow(reread$rounds))
  expect_identical(held[c("coefficients", "objective")], reread[c("coefficients", "objective")])
})

test_that("rounds show progress", {
  skip_if_not_installed("withr")
  withr::local_options(cli.progress_show_after = 0, cli.progress_handlers_only = "logger")
  pieces <- in_pieces(cars, 2)
  expect_output(
    lts_partitioned(dist ~ speed, pieces, identity, control = trim_control(progress = TRUE)),
    "updated"
  )
})

test_that("a bad partition is named", {
  pieces <- stats::setNames(in_pieces(cars, 5), month.name[1:5])
  with_piece <- function(piece, at = 3) fit_pieces(dist ~ ., replace(pieces, at, list(piece)))
  march <- "In partition 3 \\(\"March\"\\): .*"
  expect_error(with_piece(NULL), paste0(march, "must return a data frame, not NULL"))
  expect_error(with_piece(cars["dist"]), paste0(march, "`speed` is missing"))
  expect_error(with_piece(cars["dist"], 1), "In partition 1 .*`speed` is missing")
  expect_error(with_piece(cbind(cars, extra = 1)), paste0(march, "`extra`"))
  expect_error(with_piece(transform(cars, speed = "x")), paste0(march, "`speed` is text"))
  expect_error(with_piece(transform(cars, speed = 1 / (speed - 7))), paste0(march, "Inf in row 3"))
  failing <- function(k) if (k == "b") stop("no such file") else cars
  expect_error(
    lts_partitioned(dist ~ speed, c("a", "b"), failing),
    "In partition 2 \\(\"b\"\\): `read` failed: no such file"
  )
  size <- 50
  expect_error(
    lts_partitioned(dist ~ speed, 1, function(k) cars[seq_len(size <<- size - 1), ]),
    "In partition 1: `read` gave 49 rows at first, and 48 later"
  )
  noisy <- function(k) {
    warning("odd line")
    cars
  }
  warnings <- capture_warnings(lts_partitioned(dist ~ speed, 1:2, noisy))
  expect_identical(warnings, "In partition 1: odd line")
})

test_that("bad arguments are refused", {
  pieces <- in_pieces(cars, 2)
  expect_error(lts_partitioned(~speed, pieces, identity), "`formula`")
  expect_error(lts_partitioned(dist ~ speed, cars, identity), "`partitions`")
  expect_error(lts_partitioned(dist ~ speed, list(), identity), "`partitions`")
  expect_error(lts_partitioned(dist ~ speed, pieces), "`read` is missing")
  expect_error(lts_partitioned(dist ~ speed, pieces, "identity"), "`read`")
  expect_error(lts_partitioned(dist ~ speed, pieces, identity, 2), "`cluster`")
  expect_error(lts_partitioned(dist ~ speed, pieces, identity, reread = NA), "`reread`")
  expect_error(lts_partitioned(dist ~ speed, pieces, identity, sample_size = 10), "`sample_size`")
  expect_error(lts_partitioned(dist ~ speed, pieces, identity, aplha = 1), "Unknown .*`aplha`")
  expect_error(lts_partitioned(dist ~ speed, pieces, identity, subset = speed), "`subset`")
  expect_error(lts_partitioned(dist ~ speed, pieces, identity, subset = speed < 0), "no rows")
  expect_error(lts_partitioned(dist ~ speed, list(cars[0, ]), identity), "no rows")
  expect_error(lts_partitioned(Species ~ ., list(iris), identity), "`Species` must be numeric")
  expect_error(lts_partitioned(dist ~ sped, pieces, identity), "sped")
})

test_that("numbers that were read as text are named, and codes stay levels", {
  set.seed(1)
  data <- transform(planted_data(300, 2), code = as.character(101:125))
  expect_length(coef(fit_pieces(y ~ x1 + code, in_pieces(data, 10))), 26)
  data$x1 <- replace(round(data$x1, 2), 7, "n/a")
  expect_error(fit_pieces(y ~ x1, in_pieces(data, 3)), "`x1` looks like numbers.*\"n/a\"\\.")

  data <- linear_rows(9000, 2)
  text <- transform(data, X1 = replace(X1, 8000, "n/a"), id = paste0("id", 1:9000))
  pieces <- in_pieces(text, 3)
  expect_error(fit_pieces(y ~ X1, pieces), "`X1` looks like numbers.*\"n/a\"")
  expect_error(fit_pieces(y ~ log(X1), pieces), "`X1` looks like numbers")
  expect_error(fit_pieces(X1 ~ y, pieces), "response `X1` must be numeric.*\"n/a\"")
  expect_error(fit_pieces(y ~ id, pieces), "`id` has over 1001 levels")
  # A reader gives text only in the file that has the stray value.
  for (mixed in list(list(data, data, pieces[[3]]), list(data, data.frame(), pieces[[3]]))) {
    expect_error(fit_pieces(y ~ X1, mixed), "`X1`.*Partition 3 has \"n/a\" in row 2000")
  }
})

test_that("a reference level of fill values is an error, not a fit of the sample", {
  set.seed(1)
  data <- transform(linear_rows(6000, 2), g = gl(4, 1, 6000))
  data$y[data$g == "1"] <- 9.97e36
  expect_error(fit_pieces(y ~ ., in_pieces(data, 3)), "make another level the reference")
})

test_that("every search says when time ended it", {
  set.seed(2)
  data <- linear_rows(300)
  control <- trim_control(starts = 5000, time_limit = 0)
  expect_warning(hbreg(y ~ ., data, method = "clts", control = control), "all 5000 starts")
  expect_warning(lts_partitioned(y ~ ., list(data), identity, control = control), "all 5000 starts")
  expect_silent(lts(y ~ ., data, control = trim_control(time_limit = 0)))
})
