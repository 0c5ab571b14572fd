# What `method = "exact"` and `"approx"` ask of the core, and what they tell the user.

method_algorithms <- list(
  fast = "auto",
  exact = c("auto", "branch", "subsets", "sweep"),
  approx = c("auto", "branch", "subsets", "slabs")
)

check_algorithm <- function(request) {
  allowed <- method_algorithms[[request$method]]
  if (!request$control$algorithm %in% allowed) {
    fail(
      "`algorithm = \"", request$control$algorithm, "\"` does not serve `method = \"",
      request$method, "\"`, which takes ", toString(dQuote(allowed, FALSE)), "."
    )
  }
}

# NULL where no proof is wanted.
proof_plan <- function(request, rank, h) {
  most_coefficients <- 64L
  if (request$method == "fast") {
    return(NULL)
  }
  if (rank > most_coefficients) {
    fail(
      "`method = \"", request$method, "\"` takes at most ", most_coefficients, " coefficients, ",
      "and this model has ", rank, ". Use `method = \"fast\"`."
    )
  }
  list(
    algorithm = request$control$algorithm, eps = if (request$method == "approx") request$eps else 0,
    relaxed_h = relaxed_count(request, h) %or% 0, failure = request$control$failure
  )
}

# The reduced coverage of a quantile approximation, or NULL.
relaxed_count <- function(request, h) {
  if (request$method == "approx" && request$eps_quantile > 0) {
    # 110 / 1.1 must not round up to 101.
    min(h, ceiling(h / (1 + request$eps_quantile) * (1 - 1e-14)))
  }
}

relaxed_part <- function(core, request) {
  h <- relaxed_count(request, core$h)
  if (!is.null(h)) list(h = as_count(h), objective = core$relaxed_objective)
}

probable_part <- function(core, request) {
  if (!is.na(core$probable_bound)) {
    list(value = core$probable_bound, failure = request$control$failure)
  }
}

warn_if_unproved <- function(core, request) {
  if (core$ending == "proved") {
    return(invisible())
  }
  cause <- switch(core$ending,
    stopped = paste("`time_limit` ended the proof after", request$control$time_limit, "seconds."),
    blurred = paste(
      "The proof is incomplete: a better fit may need more digits than a double holds, as one",
      "through fill values does. Set such values to NA."
    )
  )
  warning(
    cause, " The best fit found has the objective ", format(core$objective),
    if (!is.na(core$lower_bound)) c(", and none has less than ", format(core$lower_bound)), ".",
    call. = FALSE
  )
}
