problem_kinds <- c(
  "smooth", "grid", "repeats", "factor", "no intercept", "exact", "steep", "far y", "far x",
  "cluster"
)

# A small problem of full rank that is hard in the way named.
hard_problem <- function(kind, n, p) {
  repeat {
    x <- cbind(1, matrix(rnorm(n * (p - 1)), n))
    y <- rowSums(x) + rnorm(n) + 8 * (runif(n) < 0.2)
    most <- seq_len(ceiling(0.7 * n))
    switch(kind,
      grid = {
        x[, -1] <- sample(0:2, n * (p - 1), TRUE)
        y <- sample(0:4, n, TRUE)
      },
      repeats = {
        rows <- sample(n - 3, n, TRUE)
        x <- x[rows, , drop = FALSE]
        y <- y[rows]
      },
      factor = x[, -1] <- outer(sample(p, n, TRUE, prob = (p:1)^2), seq_len(p)[-1], "=="),
      `no intercept` = x[, 1] <- rnorm(n) * (runif(n) < 0.8),
      exact = y[most] <- rowSums(x)[most] / 3,
      steep = x[most, p] <- 1e-9 * (y[most] + 0.01 * rnorm(length(most))),
      `far y` = y[1:2] <- c(1e300, -1e36),
      `far x` = x[1, p] <- 1e9,
      cluster = x[1:3, ] <- x[1:3, ] + 30 * (col(x)[1:3, ] == p)
    )
    if (qr(x / pmax(1, abs(x[, p])))$rank == p) {
      return(list(x = x, y = y))
    }
  }
}

# The first fit is one elemental fit, so the proof has to find the optimum by itself.
poor_start <- function(algorithm = "auto", ...) {
  trim_control(starts = 1, steps = 0, algorithm = algorithm, ...)
}

# The optimum by brute force. The far responses of hard_problem() are never covered.
known_optimum <- function(problem, h, criterion, weights = NULL) {
  near <- abs(problem$y) < 1e30
  x <- problem$x[near, , drop = FALSE]
  if (is.null(weights) && criterion == "lts") {
    return(brute_force_lts(x, problem$y[near], h))
  }
  least_cost(x, problem$y[near], h, criterion, (weights %or% rep(1, length(near)))[near])
}

exact_fit <- function(problem, criterion, h, control, ...) {
  trim_fit(problem$x, problem$y, criterion,
    h = h, method = "exact", reweight = "none", control = control, ...
  )
}

# NULL if the fit is the proved optimum, else what went wrong.
fault_in <- function(fit, optimum, label) {
  slack <- 1e-6 * optimum + 1e-12
  if (!fit$optimal || abs(fit$objective - optimum) > slack || fit$lower_bound > optimum + slack) {
    paste(label, "gave", fit$objective, "with the bound", fit$lower_bound, "for", optimum)
  }
}

# One random small problem, by default with each branch and bound from a poor first fit, and with
# "auto" from the fast one.
faults_on_problem <- function(seed, criterion, weigh = function(n) NULL,
                              controls = list(
                                poor_start("branch"), poor_start("subsets"), trim_control()
                              ),
                              kinds = problem_kinds, p = if (criterion == "lts") 1:4 else 1:3) {
  set.seed(seed)
  kind <- kinds[seed %% length(kinds) + 1]
  p <- p[sample(length(p), 1)]
  n <- p + 3 + sample(if (criterion == "lts" && is.null(weigh(1))) 7 - p else 5 - p, 1)
  problem <- hard_problem(kind, n, p)
  near <- abs(problem$y) < 1e30
  weights <- weigh(n)
  if (!is.null(weights)) {
    weights[!near] <- 1
  }
  h <- p + sample(sum(near) - p, 1)
  if (!is.null(weights) && !all(near)) {
    h <- max(h, 3 * p - 2) # else one far row and p - 1 heavy ones could make an exact fit
  }
  h <- if (is.null(weights)) h else min(h + runif(1, 1, 3), sum(weights[near]))
  optimum <- known_optimum(problem, h, criterion, weights)
  unlist(lapply(controls, function(control) {
    fit <- exact_fit(problem, criterion, h, control, weights = weights, weight_type = "case")
    fault_in(fit, optimum, paste("seed", seed, kind, control$algorithm))
  }))
}

trials <- function(count) seq_len(if (Sys.getenv("NOT_CRAN") == "true") count else count / 20)

# A small problem in which some rows hold `far` in their predictors. The same seed gives the same
# problem at any distance, and its optimum moves by about 1 / far.
far_problem <- function(seed, kind, far, n = 11, slope = seed %% 3) {
  set.seed(seed)
  x <- cbind(1, matrix(rnorm(2 * n), n))
  y <- slope * rowSums(x) + rnorm(n)
  rows <- seq_len(0.3 * n)
  switch(kind,
    code = x[rows, 2] <- far,
    varied = x[rows, 2] <- far * rnorm(length(rows)),
    `two codes` = x[cbind(c(rows, 1), c(rows %% 2 + 2, 2))] <- far,
    oblique = x[rows, 2:3] <- far,
    scattered = x[rows, 2:3] <- far * rnorm(2 * length(rows)),
    record = x[rows, 2:3] <- y[rows] <- far
  )
  list(x = x, y = y)
}
