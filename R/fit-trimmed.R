# The checked arguments that all trimmed fits share.
trim_request <- function(criterion, alpha, h, method, eps, eps_quantile, weight_type, reweight,
                         control) {
  request <- list(
    criterion = check_choice(criterion, "criterion", c("lts", "lta", "lms")),
    alpha = check_number(alpha, "alpha", 0.5, 1),
    h = h,
    method = check_choice(method, "method", c("fast", "exact", "approx")),
    eps = check_number(eps, "eps", 0, 1e6),
    eps_quantile = check_number(eps_quantile, "eps_quantile", 0, 1e6),
    weight_type = check_choice(weight_type, "weight_type", c("precision", "case")),
    reweight = check_choice(reweight, "reweight", c("iterated", "classic", "none")),
    control = check_control(control)
  )
  check_algorithm(request)
  request
}

fit_trimmed <- function(design, request, used = used_rows(design)) {
  control <- request$control
  data <- core_data(design, used)
  # Case weights that are all 1 are no weights, and need none of their extra work.
  if (request$weight_type == "case") {
    data$case_weights <- if (any(data$weights != 1)) data$weights
    data$weights <- NULL
  }
  counts <- data$case_weights
  n <- if (is.null(counts)) nrow(data$x) else total_weight(counts)
  make_plan <- function(rank, remote) {
    cover <- if (is.null(counts)) covered_rows else covered_weight
    h <- cover(n, rank, request$alpha, request$h)
    weight <- if (is.null(counts)) length(remote) else sum(counts[remote])
    check_remote_rows(design, if (is.null(used)) remote else used[remote], weight, n - h)
    fit_plan(request, n, rank, h)
  }
  core <- with_engine(control, function(settings) cpp_fit_trimmed(data, make_plan, settings))
  warn_if_unproved(core, request)
  if (request$method == "fast") {
    warn_if_cut_short(core, control)
  }
  fit <- trimmed_object(design, used, core, request)
  extreme <- if (core$scale == 0) overwhelming_rows(design, core, core$reweighted, fit)
  if (length(extreme) > 0L) {
    return(fit_without(design, request, used %or% seq_along(design$y), extreme))
  }
  fit
}

# What the C++ core is to do, once the rank is known.
fit_plan <- function(request, n, rank, h) {
  control <- request$control
  list(
    criterion = request$criterion, h = h, reweight = request$reweight,
    scale_factor = raw_scale_factor(n, rank, h, request$criterion),
    starts = control$starts, steps = control$steps, seed = draw_seed(control),
    proof = proof_plan(request, rank, h)
  )
}

trimmed_object <- function(design, used, core, request) {
  control <- request$control
  raw <- c(linear_fit(design, core, core$raw, control), list(scale = core$raw_scale))
  reweighted <- request$reweight != "none"
  final <- if (reweighted) linear_fit(design, core, core$reweighted, control) else raw
  new_trimreg(design, used, core, final, list(
    raw = raw, h = as_count(core$h), objective = core$objective, lower_bound = core$lower_bound,
    optimal = core$optimal, relaxed = relaxed_part(core, request),
    probable_bound = probable_part(core, request),
    criterion = request$criterion, method = request$method,
    reweight = request$reweight, weight_type = request$weight_type
  ))
}

# No coefficients can fit both the `extreme` rows and the rest, so they count as outliers.
fit_without <- function(design, request, used, extreme) {
  out <- used %in% extreme
  if (!any(out) || all(out)) {
    fail(rests_on_extreme(design, extreme), rescale_hint)
  }
  if (!is.null(request$h)) {
    counted <- request$weight_type == "case" && !is.null(design$weights)
    request$h <- request$h - if (counted) sum(design$weights[used[out]]) else sum(out)
  }
  fit <- fit_trimmed(design, request, used[!out])
  fit$outlier[used[out]] <- TRUE
  warning(
    rests_on_extreme(design, used[out]), " Such rows are flagged, and their level has no effect ",
    "of its own. To give it one, make another level the reference.",
    call. = FALSE
  )
  fit
}

check_remote_rows <- function(design, remote, weight, trimmed) {
  if (weight > trimmed) {
    fail(
      "The fit may trim ", trimmed, " rows, but ", weight, " hold values too extreme to ",
      "fit (over 1e100 times a variable's spread): ", enumerate(row_labels(design, remote)),
      ". Remove them, or lower `h` or `alpha`."
    )
  }
}
