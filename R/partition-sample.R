# The sample that lts_partitioned() searches.

# The design of a uniform sample, and the `places` of its rows.
draw_sample <- function(pool, model, count, seed) {
  own <- sample_positions(pool, model$sizes, count, seed)
  pieces <- run_round(pool, "sampling", "sample", own = own, news = list(model = model))
  frame <- stack_rows(pieces)
  rows <- lapply(pieces, attr, "row.names")
  attr(frame, "terms") <- model$terms
  design <- frame_design(model, frame)
  design$frame <- frame
  design$places <- list(partition = rep(pool$active, lengths(rows)), row = unlist(rows))
  design
}

place_names <- function(partition, row) sprintf("%d:%d", partition, row)

# The sample's data, with more rows for any direction in which it has few, such as a rare level's.
# Each row is then weighted by the inverse of its chance. Those that were certain to be drawn have
# `labels`.
complete_sample <- function(pool, model, design, seed, control) {
  data <- weighted_data(design, model)
  scaling <- with_engine(control, function(settings) {
    cpp_sample_gaps(with_constant(data, model), settings)
  })
  if (is.null(scaling)) {
    return(data)
  }
  sums <- Reduce(`+`, run_round(pool, "finding rare rows", "spread", list(scaling = scaling)))
  plan <- list(scaling = scaling, sums = sums, floor = length(data$y) / model$rows, seed = seed)
  common <- setdiff(seq_along(data$y), rare_rows(data, model, plan, 0L, control)$rows)
  common <- expanded_rows(data, common, rep(plan$floor, length(common)))
  rare <- run_round(pool, "sampling rare rows", "rare", plan)
  data <- unclass(stack_rows(c(list(common), lapply(rare, `[[`, "rows"))))
  c(data, list(labels = c(rep(NA, nrow(common)), unlist(lapply(rare, `[[`, "labels")))))
}

# The design of the sample's rows that have labels, or NULL. No other can decide an effect alone.
labelled_design <- function(data, columns, weight_type) {
  at <- which(!is.na(data$labels))
  if (length(at) > 0L) {
    x <- structure(data$x[at, , drop = FALSE], dimnames = list(data$labels[at], columns))
    weights <- if (weight_type == "case") data$case_weights else data$weights
    matrix_design(NULL, x, data$y[at], weights[at], NULL)
  }
}

# If about half of a column is off by many orders of magnitude, chance decides on which side the
# sample's median falls, and centring there would wipe out the other side's digits. So the two sides
# are then counted, and the sample is weighted to match.
balance_sample <- function(pool, data) {
  size <- length(data$y)
  at <- ceiling(size * c(0.25, 0.5 + c(-2.5, 2.5) / sqrt(size), 0.75))
  for (j in c(0L, seq_len(ncol(data$x)))) {
    ends <- sort.int(unname(data_column(data, j)), partial = at)[at]
    spreads <- diff(ends)
    if (any(spreads[-2L] > 1e-12 * abs(ends[2:3]) & spreads[2L] > 1e6 * spreads[-2L])) {
      split <- list(column = j, middle = sum(ends[2:3] / 2))
      totals <- Reduce(`+`, run_round(pool, "balancing", "sides", split))
      factors <- totals / side_weights(data, split)
      side <- 1L + (data_column(data, j) > split$middle)
      data$case_weights <- (data$case_weights %or% 1) * factors[side]
      return(data)
    }
  }
  data
}

data_column <- function(data, j) if (j == 0L) data$y else data$x[, j]

side_weights <- function(data, split) {
  above <- data_column(data, split$column) > split$middle
  weights <- data$case_weights %or% 1
  c(sum(weights * !above), sum(weights * above))
}

rare_rows <- function(data, model, plan, index, control) {
  data <- with_constant(data, model)
  with_engine(control, function(settings) cpp_rare_rows(data, plan, index, settings))
}

with_constant <- function(data, model) {
  if (attr(model$terms, "intercept") == 0L) {
    data$x <- cbind(1, data$x)
  }
  data
}

expanded_rows <- function(data, at, chance) {
  rows <- lapply(Filter(Negate(is.null), data), function(values) unname(take_rows(values, at)))
  rows$case_weights <- (rows$case_weights %or% 1) / chance
  as_rows(rows, length(at))
}
