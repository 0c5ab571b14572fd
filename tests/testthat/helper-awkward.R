# Random small problems of the kinds that break fitting code, and what any answer must satisfy.

one_of <- function(...) list(...)[[sample.int(...length(), 1L)]]

sometimes <- function(chance) runif(1L) < chance

awkward_numbers <- function(n) {
  switch(sample.int(9L, 1L, prob = c(6, 3, 2, 0.5, 1, 1, 1, 1, 0.5)),
    rnorm(n),
    as.double(sample(0:3, n, TRUE)),
    replace(rep(5, n), runif(n) < 0.3, rnorm(1L)),
    rep(one_of(0, 1, -2.5), n),
    1.7e9 + 60 * seq_len(n),
    rcauchy(n)^3,
    rnorm(n) * 10^runif(1L, -12, 20),
    round(runif(n), 1L),
    exp(-rnorm(n, sd = 10)^2)
  )
}

awkward_predictor <- function(n) {
  switch(sample.int(4L, 1L, prob = c(10, 2, 1, 0.5)),
    awkward_numbers(n),
    factor(sample(letters[1:4], n, TRUE, c(8, 4, 2, 1)), letters[1:5]),
    runif(n) < 0.2,
    sample(-5:5, n, TRUE)
  )
}

awkward_response <- function(predictors, n) {
  signal <- rep(1, n)
  for (column in lapply(predictors, as.double)) {
    signal <- signal + sample(-2:3, 1L) * column / max(abs(column), 1e-300)
  }
  switch(sample.int(5L, 1L, prob = c(4, 2, 1, 1, 2)),
    signal + rnorm(n, sd = 0.1),
    signal,
    signal + rnorm(n, sd = 1e-11),
    round(signal + rnorm(n)),
    awkward_numbers(n)
  )
}

# Outliers, codes for missing values, NAs and the odd infinity, in the columns that are doubles.
spoil_cells <- function(data) {
  for (j in which(vapply(data, is.double, NA))) {
    if (sometimes(if (names(data)[j] == "y") 0.6 else 0.15)) {
      rows <- runif(nrow(data)) < one_of(0.05, 0.2, 0.4)
      wild <- one_of(30, 30, -999999999, 1e20, 9.96921e36, 1e99, 1e160, 1e300, .Machine$double.xmax)
      data[rows, j] <- wild * one_of(1, runif(sum(rows), -1, 1))
    }
    if (sometimes(0.05)) {
      data[sample.int(nrow(data), 1L), j] <- one_of(NA, NA, NaN, Inf)
    }
  }
  data
}

awkward_data <- function() {
  n <- one_of(sample.int(6L, 1L), sample(5:14, 1L), sample(8:30, 1L), sample(15:70, 1L))
  count <- sample(0:4, 1L, prob = c(1, 5, 4, 2, 1))
  columns <- replicate(count, awkward_predictor(n), simplify = FALSE)
  if (count > 1L && sometimes(0.1)) {
    columns[[count]] <- 2 * as.double(columns[[1L]]) + 1
  }
  names(columns) <- letters[seq_len(count)]
  data <- spoil_cells(data.frame(c(columns, list(y = awkward_response(columns, n)))))
  if (sometimes(0.15)) data[sample.int(n, n, TRUE), , drop = FALSE] else data
}

awkward_formula <- function(data) {
  labels <- setdiff(names(data), "y")
  if (length(labels) > 1L && sometimes(0.15)) {
    labels <- c(labels, "a:b")
  }
  reformulate(c("1", labels), "y", intercept = sometimes(0.85))
}

awkward_weights <- function(n) {
  one_of(sample(0:3, n, TRUE), runif(n, 0.2, 3), 10^runif(n, -8, 8), rep(10^runif(1L, -20, 20), n))
}

# A call to one of the fitting functions, with its data inside it.
awkward_call <- function(seed) {
  set.seed(seed)
  data <- awkward_data()
  name <- sample(
    c("lts", "lta", "lms", "trim_fit", "hbreg", "robust_cov", "fit_hyperplane"), 1L,
    prob = c(4, 2, 2, 1, 2, 1, 1)
  )
  weights <- if (sometimes(0.25)) awkward_weights(nrow(data))
  trimming <- list(
    weights = weights, alpha = one_of(0.5, 0.5, 0.5, 0.75, 1),
    method = one_of("fast", "fast", "fast", "exact", "approx"),
    weight_type = one_of("precision", "case"),
    reweight = one_of("iterated", "iterated", "iterated", "classic", "none")
  )
  model <- list(awkward_formula(data), data, na.action = one_of("na.omit", "na.exclude"))
  numbers <- data.matrix(data)
  arguments <- switch(name,
    trim_fit = c(
      list(cbind(numbers[, -ncol(data), drop = FALSE], one_of(1, 7)), data$y),
      criterion = one_of("lts", "lta", "lms"), trimming
    ),
    hbreg = c(model, list(weights = weights, method = one_of("hbreg", "simple", "clts", "mba"))),
    robust_cov = list(numbers, method = one_of("rmvn", "rfch", "fch", "mba", "dgk", "mb")),
    fit_hyperplane = list(
      numbers, width = one_of(0, 1e-9, 0.1, 1, 1, 1e9), method = one_of("exact", "count", "width"),
      distance = one_of("axis", "orthogonal"), closed = sometimes(0.5)
    ),
    c(model, trimming)
  )
  routes <- list(exact = c("branch", "subsets", "sweep"), approx = c("branch", "slabs"))
  routed <- name != "fit_hyperplane" && arguments$method %in% names(routes) && sometimes(0.4)
  algorithm <- if (routed) sample(routes[[arguments$method]], 1L) else "auto"
  control <- trim_control(seed = seed, time_limit = 0.25, algorithm = algorithm)
  as.call(c(as.name(name), arguments, list(control = control)))
}

has_nan <- function(...) any(is.nan(unlist(list(...))))

# Each of these gives the conditions that a valid result meets, by name.

regression_checks <- function(fit) {
  y <- if (is.null(fit[["model"]])) fit$y else fit$model$y
  size <- pmax(abs(y), abs(fit$fitted.values))
  gap <- abs(fit$fitted.values + fit$residuals - y)
  kept <- !fit$outlier & (if (is.null(fit$weights)) TRUE else fit$weights > 0)
  summary <- summary(fit)
  utils::capture.output(print(fit), print(summary))
  c(
    coefficients = sum(is.finite(coef(fit))) == fit$rank && !has_nan(coef(fit, raw = TRUE)),
    scale = is.finite(sigma(fit)) && sigma(fit) >= 0,
    residuals = !has_nan(residuals(fit), fitted(fit), residuals(fit, raw = TRUE)),
    kept = any(kept) && all(is.finite(fit$residuals[kept])),
    sum = all((gap <= 1e-14 * size)[is.finite(fit$residuals)]),
    flags = identical(is.na(is_outlier(fit)), is.na(residuals(fit))),
    objective = !has_nan(fit$objective) && !isTRUE(fit$lower_bound > fit$objective),
    summary = !has_nan(summary[c("coefficients", "r.squared", "adj.r.squared", "fstatistic")]),
    diagnostics = !has_nan(hatvalues(fit), rstandard(fit), rstudent(fit), predict(fit))
  )
}

scatter_checks <- function(fit) {
  c(
    centre = all(is.finite(fit$center)),
    covariance = all(is.finite(fit$cov)) && all(diag(fit$cov) > 0),
    distances = sum(!is.na(fit$distances)) == fit$n.obs
  )
}

hyperplane_checks <- function(fit) {
  utils::capture.output(print(fit), print(summary(fit)))
  c(
    coefficients = all(is.finite(coef(fit))),
    count = fit$count >= 1L && fit$count == sum(!is_outlier(fit)) && fit$count <= fit$upper_bound,
    residuals = !has_nan(residuals(fit))
  )
}

# "fit" or "refused" if all is well, and otherwise what is wrong. The package's own errors and
# warnings have no call, or begin with the argument at fault.
awkward_outcome <- function(seed) {
  own <- function(condition) {
    startsWith(conditionMessage(condition), "`") ||
      (is.null(conditionCall(condition)) && !inherits(condition, "C++Error"))
  }
  on_warning <- function(warning) {
    if (own(warning)) invokeRestart("muffleWarning") else stop(conditionMessage(warning))
  }
  fit <- tryCatch(
    withCallingHandlers(eval(awkward_call(seed)), warning = on_warning),
    error = identity
  )
  if (inherits(fit, "error")) {
    return(if (own(fit)) "refused" else paste("unclear error:", conditionMessage(fit)))
  }
  checks <- switch(class(fit)[1L],
    robust_cov = scatter_checks, trimreg_hyperplane = hyperplane_checks, regression_checks
  )
  complain <- function(condition) paste("a method failed:", conditionMessage(condition))
  tryCatch(error = complain, warning = complain, {
    met <- checks(fit)
    if (isTRUE(all(met))) "fit" else paste("invalid", toString(names(met)[!met %in% TRUE]))
  })
}
