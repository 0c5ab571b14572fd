# The variance of a standard normal within `cutoff`, by quadrature.
truncated_variance <- function(cutoff = 3) {
  integrate(function(z) z^2 * dnorm(z), -cutoff, cutoff)$value / (2 * pnorm(cutoff) - 1)
}

# Two predictors, a factor, an offset, precision weights and clusters. Rows 1 to 8 are outliers.
survey_data <- function(n = 80L) {
  withr::local_seed(11)
  data <- data.frame(
    x = rnorm(n), z = runif(n, 1, 5), g = factor(rep_len(c("a", "b", "c"), n)), o = rnorm(n),
    w = rep_len(c(1, 2, 1, 3), n), site = rep_len(1:10, n), row.names = paste0("r", seq_len(n))
  )
  data$y <- 1 + 2 * data$x + 0.3 * data$z + as.integer(data$g) + rnorm(n) + 25 * (seq_len(n) <= 8)
  data
}

# 15 of 21 rows lie on a line, in which `z` and `g` play no part.
exact_data <- function() {
  data <- data.frame(x = 1:21, z = sin(1:21), g = gl(3, 1, 21), site = gl(7, 3))
  data$y <- 0.1 + 0.3 * data$x
  off <- c(2, 5, 9, 13, 16, 21)
  data$y[off] <- data$y[off] + c(4, -3, 7, -6, 5, 9)
  data
}

# lm() with the fit's own arguments, on the rows that it keeps.
lm_on_kept <- function(fit, formula = stats::formula(fit), env = parent.frame()) {
  call <- fit$call[c(1L, match(c("data", "weights", "offset"), names(fit$call), 0L))]
  call[[1L]] <- quote(lm)
  call$formula <- formula
  call$subset <- row.names(eval(call$data, env)) %in% names(which(!is_outlier(fit)))
  eval(call, env)
}

# Calls `check(fit, lm on its kept rows, v)` for each kind of model. vcov(fit) is lm's over v^2.
for_each_model <- function(check) {
  withr::local_seed(1)
  data <- survey_data()
  data$twice <- 2 * data$x
  data$some <- replace(data$w, c(3, 20, 21), 0)
  fits <- list(
    plain = lts(y ~ x + z, data),
    interaction = lts(y ~ x * g + z, data),
    curved = lts(y ~ poly(x, 2) + splines::ns(z, 3) + g, data),
    weighted = lts(y ~ x + g, data, weights = data$w),
    zero_weights = lts(y ~ x + g, data, weights = data$some),
    offsets = lts(y ~ x + g + offset(z), data, offset = o / 10), # nolint: object_usage_linter.
    aliased = lts(y ~ x + twice + g, data),
    no_intercept = lts(y ~ 0 + x + z, data),
    cell_means = lts(y ~ 0 + g + x, data),
    classic = lts(y ~ x + g, data, reweight = "classic"),
    lta = lta(y ~ x + g, data),
    lms = lms(y ~ x + g, data)
  )
  for (name in names(fits)) {
    v <- truncated_variance(if (name == "classic") qnorm(0.9875) else 3)
    withCallingHandlers(
      check(fits[[name]], lm_on_kept(fits[[name]]), v),
      expectation_failure = function(failure) message("Model: ", name)
    )
  }
}

# A fit with whole case weights, and the fit to its repeated `rows`.
repeated_fits <- function() {
  withr::local_seed(1)
  data <- survey_data()
  data$w[c(2, 30)] <- 0
  rows <- rep(seq_len(nrow(data)), data$w)
  list(
    weighted = lts(y ~ x + z + g, data, weights = data$w, weight_type = "case"),
    repeated = lts(y ~ x + z + g, data[rows, ]), rows = rows
  )
}
