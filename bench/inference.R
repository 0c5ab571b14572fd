# Are the intervals, the scale and the flags right? Beside ltsReg and lmrob.
#   Rscript bench/inference.R [--alone] [--leverage] [--remote]
# --alone leaves out the peers, which are slow: they see only the first tenth of the samples with
# normal errors. --leverage runs the last table alone, and --remote its closest settings at length.

source("bench/common.R")

new_rows <- 50L

# Each fitter gives the coefficients, their covariance, the scale, the degrees of freedom and flags.
fitters <- list(
  lts = function(x, y) {
    fit <- trim_fit(x, y)
    list(coef(fit), vcov(fit), sigma(fit), df.residual(fit), is_outlier(fit))
  },
  ltsReg = function(x, y) {
    fit <- ltsReg(x[, -1L, drop = FALSE], y, mcd = FALSE)
    table <- summary(fit)
    list(coef(fit), table$sigma^2 * table$cov.unscaled, fit$scale, table$df[2L], fit$lts.wt == 0)
  },
  lmrob = function(x, y) {
    fit <- suppressWarnings(lmrob(y ~ x[, -1L]))
    list(coef(fit), fit$cov, fit$scale, fit$df.residual, abs(fit$residuals) > 3 * fit$scale)
  }
)
if (has_flag("--alone")) {
  fitters <- fitters["lts"]
}

random_design <- function(n, p) cbind(1, matrix(rnorm(n * (p - 1)), n))

# Every true coefficient is 0, as all the fits are equivariant. NULL where a peer gives no errors.
judge_sample <- function(fitter, n, p, share) {
  x <- random_design(n, p)
  bad <- seq_len(n) <= share * n
  y <- rnorm(n) + 10 * bad
  fit <- setNames(fitter(x, y), c("coef", "vcov", "scale", "df", "flags"))
  if (!is.matrix(fit$vcov) || anyNA(fit$vcov)) {
    return(NULL)
  }
  t <- qt(0.975, fit$df)
  new <- random_design(new_rows, p)
  margin <- t * sqrt(fit$scale^2 + rowSums(new %*% fit$vcov * new))
  centre <- drop(new %*% fit$coef)
  c(
    confidence = mean(abs(fit$coef) <= t * sqrt(diag(fit$vcov))),
    prediction = mean(pnorm(centre + margin) - pnorm(centre - margin)),
    error = sum(fit$coef^2), oracle_error = sum(.lm.fit(x[!bad, ], y[!bad])$coefficients^2),
    scale = fit$scale, false_flags = mean(fit$flags[!bad]), true_flags = mean(fit$flags[bad])
  )
}

percent <- function(share, digits = 1L) {
  if (is.nan(share)) "" else formatC(100 * share, digits = digits, format = "f")
}

judge_setting <- function(name, n, p, share) {
  samples <- (if (p > 3) 500 else if (n > 30) 2000 else 4000) / (if (name == "lts") 1 else 10)
  results <- do.call(rbind, lapply(seq_len(samples), function(seed) {
    set.seed(seed)
    judge_sample(fitters[[name]], n, p, share)
  }))
  means <- as.list(colMeans(results))
  data.frame(
    n = n, p = p, `outliers %` = 100 * share, fit = name, samples = nrow(results),
    `confidence %` = percent(means$confidence), `prediction %` = percent(means$prediction),
    `efficiency %` = percent(means$oracle_error / means$error),
    `median scale` = sprintf("%.3f", median(results[, "scale"])),
    `clean flagged %` = percent(means$false_flags, 2L),
    `outliers flagged %` = percent(means$true_flags, 2L), check.names = FALSE
  )
}

for_each_row <- function(grid, judge) do.call(rbind, do.call(Map, c(judge, grid)))

normal_errors <- function() {
  sizes <- data.frame(n = c(30, 30, 100, 100, 1000, 1000), p = c(2, 3, 2, 10, 2, 20))
  settings <- expand.grid(name = names(fitters), share = c(0, 0.2, 0.4), stringsAsFactors = FALSE)
  for_each_row(merge(settings, sizes), judge_setting)
}

# The error's standard deviation runs from 1 to 2 with a predictor that is uniform on (0, 1).
spreads <- list(
  `rising` = function(u) 1 + u,
  `double in one half` = function(u) 1 + (u > 0.5),
  `double in one fifth` = function(u) 1 + (u > 0.8),
  `double at both ends` = function(u) 1 + 2 * abs(u - 0.5)
)

judge_sandwich <- function(spread, share) {
  n <- 1000L
  set.seed(1)
  covered <- replicate(1000L, {
    u <- runif(n)
    fit <- trim_fit(cbind(1, u), spreads[[spread]](u) * (rnorm(n) + 10 * (seq_len(n) <= share * n)))
    variances <- c(vcov(fit)[2L, 2L], sandwich::vcovHC(fit)[2L, 2L])
    abs(coef(fit)[[2L]]) <= qt(0.975, df.residual(fit)) * sqrt(variances)
  })
  data.frame(
    spread = spread, `outliers %` = 100 * share, `vcov %` = percent(mean(covered[1L, ])),
    `vcovHC %` = percent(mean(covered[2L, ])), check.names = FALSE
  )
}

# Where a cluster lies in the first predictor and the response, and its spread in both.
clusters <- list(
  `steep` = c(x = 10, y = -30, spread = 1), `tight` = c(x = 5, y = 10, spread = 0.1),
  `remote` = c(x = 100, y = 100, spread = 10)
)

# A fit is right if the slope on which the cluster pulls is under half the cluster's own.
judge_leverage <- function(cluster, share, n, p, samples) {
  at <- as.list(clusters[[cluster]])
  bad <- seq_len(share * n)
  set.seed(1)
  right <- replicate(samples, {
    x <- random_design(n, p)
    x[bad, 2L] <- rnorm(length(bad), at$x, at$spread)
    y <- replace(rnorm(n), bad, rnorm(length(bad), at$y, at$spread))
    vapply(fitters, function(fitter) abs(fitter(x, y)[[1L]][[2L]]) < abs(at$y / at$x) / 2, NA)
  })
  right <- matrix(right, length(fitters))
  shares <- setNames(lapply(rowMeans(right), percent), paste(names(fitters), "%"))
  if (length(fitters) > 1L) {
    lead <- right[1L, ] - right[2L, ]
    shares$`only lts, only ltsReg` <- paste(sum(lead > 0), sum(lead < 0), sep = ", ")
  }
  data.frame(n, p, cluster, `outliers %` = 100 * share, shares, check.names = FALSE)
}

unequal_noise <- function() {
  settings <- expand.grid(spread = names(spreads), share = c(0, 0.2), stringsAsFactors = FALSE)
  for_each_row(settings, judge_sandwich)
}

leverage_clusters <- function() {
  settings <- expand.grid(share = c(0.2, 0.35), cluster = names(clusters), stringsAsFactors = FALSE)
  sizes <- data.frame(n = c(30, 100), p = c(3, 5), samples = c(300, 100))
  for_each_row(merge(settings, sizes), judge_leverage)
}

print_setting()
if (has_flag("--remote")) {
  fitters$lmrob <- NULL
  settings <- data.frame(cluster = "remote", share = c(0.2, 0.35), n = 30, p = 3, samples = 1500)
  print_table("Paired with ltsReg", for_each_row(settings, judge_leverage))
  quit()
}
if (!has_flag("--leverage")) {
  print_table("Normal errors, with outliers at 10 standard deviations", normal_errors())
  print_table("Coverage of a slope's 95% interval, with unequal noise", unequal_noise())
}
print_table("Final fits that resist a cluster of leverage points", leverage_clusters())
