saved_data <- function() {
  data <- transform(spoilt_line(), g = gl(2, 1, 13, labels = c("a", "b")), w = rep_len(1:3, 13))
  rbind(data, data.frame(x = NA, y = 0, g = "a", w = 1))
}

# One fit of each kind. fixtures/fits-format-1.rds holds these as the first release made them, and
# must never be made again: a new format gets a new file.
fits_to_save <- function() {
  data <- saved_data()
  w <- data$w
  line <- spoilt_line()
  model <- as.formula("y ~ x + g", globalenv())
  set.seed(1)
  list(
    lts = lts(model, data, weights = w, na.action = na.exclude),
    lta = lta(model, data, weights = w, weight_type = "case", method = "exact"),
    lms = lms(model, data, method = "approx"),
    matrix = trim_fit(cbind(one = 1, x = line$x), line$y),
    hbreg = hbreg(model, data[-spoilt_rows, ], method = "simple"),
    scatter = robust_cov(line), slab = fit_hyperplane(line, 1), slabs = fit_hyperplanes(line, 1, 2)
  )
}

# What every method gives for such fits, with only base R and the package at hand.
method_results <- function(fits, data) {
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  shown <- function(value) gsub("[^ -&(-~]", "", utils::capture.output(print(value))) # no quotes
  regression <- function(fit) {
    plot(fit)
    methods <- c(
      coef, fitted, residuals, sigma, deviance, nobs, weights, vcov, confint, predict, anova,
      hatvalues, rstandard, rstudent, cooks.distance, model.matrix, case.names, variable.names,
      labels, trimreg::is_outlier, trimreg::pena_distance, trimreg::plot_data, shown,
      function(fit) shown(summary(fit))
    )
    if (!is.null(fit$terms)) {
      methods <- c(
        methods, formula, drop1, function(fit) predict(fit, data, interval = "confidence"),
        function(fit) trimreg::is_outlier(fit, data)
      )
    }
    lapply(methods, function(method) method(fit))
  }
  slab <- function(fit) {
    plot(fit)
    list(coef(fit), residuals(fit), predict(fit, data[1:2]), shown(fit), shown(summary(fit)))
  }
  c(
    lapply(fits[c("lts", "lta", "lms", "matrix", "hbreg")], regression),
    lapply(fits[c("slab", "slabs")], slab), list(shown(fits$scatter))
  )
}
