# scale(), poly(), ns() and bs() take constants from the data. A pilot sample gives first values,
# and one round of sums and counts moves them to those of all the rows.

refine_bases <- function(pool, model, pilot, frame) {
  terms <- model$terms
  given <- as.list(attr(terms, "variables"))[-1L]
  fixed <- as.list(attr(terms, "predvars"))[-1L]
  values <- .subset(frame, seq_along(given))
  bases <- Map(new_basis, given, fixed, values, list(pilot), list(environment(terms)))
  at <- which(lengths(bases) > 0L)
  if (length(at) == 0L) {
    return(terms)
  }
  news <- list(model = model)
  found <- run_round(pool, "fixing terms", "bases", list(bases = bases[at]), news = news)
  for (k in seq_along(at)) {
    parts <- lapply(found, `[[`, k)
    total <- Reduce(`+`, lapply(parts, `[[`, "sums"))
    if (all(is.finite(total))) {
      basis <- bases[[at[k]]]
      refine <- switch(basis$kind,
        scale = refine_scale,
        poly = refine_poly,
        spline = refine_spline
      )
      ends <- unlist(lapply(parts, `[[`, "range"))
      attr(terms, "predvars")[[at[k] + 1L]] <- refine(basis, total, ends)
    }
  }
  terms
}

# NULL unless the variable is one of these. `fixed` is the `given` call with the pilot's constants.
new_basis <- function(given, fixed, value, pilot, env) {
  if (identical(given, fixed)) {
    return(NULL)
  }
  fun <- eval(given[[1L]], env)
  given <- match.call(fun, given)
  if (identical(fun, scale)) {
    is_free <- function(name) isTRUE(eval(given[[name]] %or% TRUE, pilot, env))
    return(list(kind = "scale", call = fixed, free = c(is_free("center"), is_free("scale"))))
  }
  if (identical(fun, stats::poly) && !is.null(fixed$coefs[["alpha"]])) {
    return(list(kind = "poly", call = fixed))
  }
  if (inherits(value, c("ns", "bs")) && is.null(given$Boundary.knots)) {
    count <- if (is.null(given$knots)) length(fixed$knots) else 0L
    shares <- seq_len(count) / (count + 1)
    near <- outer(shares, seq(-3, 3, length.out = 400L) / sqrt(nrow(pilot)), `+`)
    x <- as.double(eval(given$x, pilot, env))
    marks <- stats::quantile(x, pmin(pmax(near, 0), 1), na.rm = TRUE, names = FALSE, type = 1L)
    list(kind = "spline", call = fixed, x = given$x, shares = shares, marks = sort(unique(marks)))
  }
}

# One partition's part of what refines a basis.
basis_sums <- function(basis, rows, env) {
  if (basis$kind == "spline") {
    x <- as.double(eval(basis$x, rows, env))
    x <- x[!is.na(x)]
    count_to <- function(open) {
      cumsum(tabulate(findInterval(x, basis$marks, left.open = open) + 1L, length(basis$marks)))
    }
    counts <- c(length(x), rbind(count_to(FALSE), count_to(TRUE)))
    return(list(sums = as.double(counts), range = if (length(x) > 0L) range(x)))
  }
  values <- unclass(eval(basis$call, rows, env))
  sums <- if (basis$kind == "scale") {
    rbind(colSums(!is.na(values)), colSums(values, na.rm = TRUE), colSums(values^2, na.rm = TRUE))
  } else {
    crossprod(cbind(1, values)[!is.na(values[, 1L]), , drop = FALSE])
  }
  list(sums = unname(sums))
}

refine_scale <- function(basis, sums, ends) {
  call <- basis$call
  unit <- if (is.numeric(call$scale)) call$scale else 1
  shift <- basis$free[1L] * sums[2L, ] / sums[1L, ]
  if (basis$free[1L]) {
    call$center <- call$center + unit * shift
  }
  if (basis$free[2L]) {
    call$scale <- unit * sqrt((sums[3L, ] - sums[1L, ] * shift^2) / (sums[1L, ] - 1))
  }
  call
}

# Cholesky's factor expresses the pilot's monic polynomials in those that are orthogonal on all the
# rows. Their second coefficients are the running sums of the recurrence's `alpha`.
refine_poly <- function(basis, sums, ends) {
  call <- basis$call
  factor <- suppressWarnings(chol(sums, pivot = TRUE, tol = -1))
  if (min(diag(factor)) < 1e-6 * max(diag(factor)) || attr(factor, "rank") < nrow(sums)) {
    return(call)
  }
  factor <- chol(sums) * rep(sqrt(c(1, call$coefs$norm2[-(1:2)])), each = nrow(sums))
  k <- seq_along(call$coefs$alpha)
  shifts <- factor[cbind(k, k + 1L)] / diag(factor)[k]
  call$coefs <- list(alpha = call$coefs$alpha + diff(c(0, shifts)), norm2 = c(1, diag(factor)^2))
  call
}

# The counts below and up to each mark give the ranks of its first and last row. A knot is
# interpolated between them.
refine_spline <- function(basis, counts, ends) {
  call <- basis$call
  call$Boundary.knots <- range(ends)
  if (length(basis$shares) > 0L) {
    ranks <- c(1, counts[-1L] + c(1, 0), counts[1L])
    values <- c(min(ends), rep(basis$marks, each = 2L), max(ends))
    call$knots <- stats::approx(ranks, values, 1 + (counts[1L] - 1) * basis$shares, ties = mean)$y
  }
  call
}
