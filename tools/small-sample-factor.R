# Fits `selection_constants` in R/coverage.R for one criterion, in two minutes. On clean normal
# data it measures how far the raw scale falls short of the truth, beyond what lost degrees of
# freedom explain, and fits a smooth formula to that.
#
#   Rscript tools/small-sample-factor.R [lts | lta | lms]   with the package installed

library(trimreg)

criterion <- c(commandArgs(trailingOnly = TRUE), "lts")[1L]
squares <- criterion == "lts" # the others are slower, so they get fewer and smaller trials

# `place` puts h between p + 1 and n; 0.5 is the default coverage.
simulated_sizes <- function() {
  grid <- expand.grid(
    p = c(1, 2, 3, 5, 8, 13, 20, 40, 100), rows_per_column = c(1.3, 2, 3, 5, 10, 30, 100, 1000),
    place = c(0, 0.1, 0.25, 0.5, 0.625, 0.75, 0.9, 0.97)
  )
  grid$n <- ceiling(grid$rows_per_column * grid$p) + 2
  grid$h <- grid$p + 1 + floor(grid$place * (grid$n - grid$p - 1))
  affordable <- grid$n * grid$p^2 <= (if (squares) 1.1e7 else 2e6) & grid$n <= 1e4 &
    (squares | grid$p <= 40)
  sizes <- unique(grid[grid$h < grid$n & affordable, c("n", "p", "h")])
  sizes <- sizes[order(sizes$p, sizes$n), ]
  untrimmed <- unique(sizes[c("n", "p")])
  rbind(sizes, if (!squares) cbind(untrimmed, h = untrimmed$n))
}

# The mean of -log(scale), less its value for chi-squared on h - p degrees of freedom.
measure_shortfall <- function(n, p, h) {
  effort <- (if (squares) 30000 else 10000) / (h - p + 10)
  repeats <- max(2, min(if (squares) 300 else 150, round(effort / sqrt(p) / (1 + p / 10))))
  control <- trim_control(threads = 1)
  objective <- replicate(repeats, {
    x <- cbind(1, matrix(rnorm(n * (p - 1)), n))
    trim_fit(x, rnorm(n), criterion, h = h, reweight = "none", control = control)$objective
  })
  typical <- switch(criterion, lts = sqrt(objective / h), lta = objective / h, sqrt(objective))
  scale <- typical / trimreg:::typical_normal_residual(n, h, criterion)
  logs <- log(h * scale^2 / 2) - digamma((h - p) / 2)
  c(shortfall = -mean(logs) / 2, error = sd(logs) / 2 / sqrt(repeats))
}

fit_constants <- function(results) {
  results <- results[is.finite(results$shortfall), ]
  usual <- results$h >= (results$n + results$p) %/% 2 & results$n >= 2 * results$p
  tolerance <- 0.01 + ifelse(usual, 0.04, 0.15) * abs(results$shortfall)
  model <- glm.fit(
    t(mapply(trimreg:::selection_terms, results$n, results$p, results$h, criterion)),
    results$shortfall,
    weights = 1 / (results$error^2 + tolerance^2), mustart = pmax(results$shortfall, 0.01),
    family = gaussian("log")
  )
  misses <- abs(results$shortfall - model$fitted.values)
  cat("Error in the log of the scale, for n >= 2 p and at least the default h:\n")
  print(quantile(misses[usual], c(0.5, 0.9, 1)), digits = 2L)
  cat("For the other sizes:\n")
  print(quantile(misses[!usual], c(0.5, 0.9, 1)), digits = 2L)
  round(model$coefficients, 3L)
}

set.seed(1)
sizes <- simulated_sizes()
dput(fit_constants(cbind(sizes, t(mapply(measure_shortfall, sizes$n, sizes$p, sizes$h)))))
