# The first rounds of lts_partitioned(), which fix one model for all the partitions.

# `extras` are the expressions for `weights`, `offset` and `subset`, the last named "chosen".
agree_on_model <- function(pool, formula, extras, options) {
  expressions <- c(list(formula), extras)
  variables <- unique(unlist(lapply(expressions, all.vars)))
  survey <- run_round(pool, "reading", "survey", news = list(variables = variables), seconds = 0)
  sizes <- keep_occupied(pool, survey)
  columns <- agree_on_columns(pool, survey[sizes > 0])
  terms <- stats::terms.formula(formula, data = columns$empty)
  environment(terms) <- portable_scope(expressions, names(columns$kinds), environment(formula))
  model <- c(list(terms = terms, extras = extras), options[c("na.action", "weight_type")])
  news <- list(columns = columns)
  if (any(vapply(c(as.list(attr(terms, "variables"))[-1L], extras), is.call, NA))) {
    model <- fix_terms(pool, model, sizes[sizes > 0], news, options)
  } else {
    model$terms <- attr(whole_frame(model, columns$empty), "terms")
  }

  counted <- run_round(pool, "counting", "levels", news = c(news, list(model = model)))
  model <- fix_levels(model, counted, options$contrasts)
  model$sizes <- keep_occupied(pool, counted)
  model$sizes <- model$sizes[model$sizes > 0]
  model$rows <- sum(model$sizes)
  case <- model$weight_type == "case" && !is.null(extras$weights)
  model$weight <- if (case) total_weight(vapply(counted, `[[`, 0, "weight")) else model$rows
  model
}

# Later rounds pass over the partitions that have no rows. Returns the counts.
keep_occupied <- function(pool, results) {
  sizes <- vapply(results, `[[`, 0, "rows")
  if (all(sizes == 0)) {
    fail("There are no rows to fit in any partition.")
  }
  pool$active <- pool$active[sizes > 0]
  sizes
}

# Where partitions disagree, the error names one that is in the minority.
agree_on_columns <- function(pool, survey) {
  kinds <- unlist(unname(lapply(survey, `[[`, "kinds")))
  holders <- rep(pool$active, vapply(survey, function(found) length(found$kinds), 0L))
  by_name <- split(kinds, factor(names(kinds), unique(names(kinds))))
  if (length(by_name) == 0L) {
    fail_in_partition(pool, pool$active[1L], "none of the columns is a variable of `formula`.")
  }
  rarest <- names(which.min(lengths(by_name)))
  if (2 * length(by_name[[rarest]]) < length(survey)) {
    holder <- holders[match(rarest, names(kinds))]
    fail_in_partition(pool, holder, "there is a column `", rarest, "`, which most partitions lack.")
  }
  expected <- vapply(by_name, function(found) {
    known <- found[found != "missing"]
    if (length(known) == 0L) "missing" else known[[which.max(tabulate(match(known, known)))]]
  }, "")
  for (k in seq_along(survey)) {
    mismatch <- column_mismatch(survey[[k]]$kinds, expected)
    if (!is.null(mismatch)) {
      example <- text_example(pool, kinds, holders, names(mismatch))
      fail_in_partition(pool, pool$active[k], mismatch, example)
    }
  }
  empty <- sapply(names(expected), simplify = FALSE, function(name) {
    typed <- Filter(function(found) found$kinds[[name]] == expected[[name]], survey)
    common_column(lapply(typed, function(found) .subset2(found$columns, name)))
  })
  list(kinds = expected, empty = as_rows(empty, 0L))
}

# One stray value makes a reader take a whole column for text, so the error quotes it.
text_example <- function(pool, kinds, holders, name) {
  index <- holders[names(kinds) %in% name & kinds == text_kind][1L]
  if (is.na(index)) {
    return("")
  }
  active <- pool$active
  on.exit(pool$active <- active)
  pool$active <- index
  paste0(" Partition ", index, " has ", run_round(pool, "reading", "quote", list(name = name)), ".")
}

# As in rbind(), a factor's levels are in the order in which the partitions declare them.
common_column <- function(columns) {
  first <- columns[[1L]]
  if (!is.factor(first)) {
    return(if (inherits(first, "integer64")) numeric() else first)
  }
  if (!all(vapply(columns, is.factor, NA))) {
    return(character())
  }
  levels <- unique(unlist(lapply(columns, levels)))
  as_factor_with(first, levels, "")
}

# Just the constants and functions that the model names, as workers cannot see the user's session.
portable_scope <- function(expressions, columns, env) {
  scope <- new.env(parent = globalenv())
  variables <- unlist(lapply(expressions, all.vars))
  for (name in unique(unlist(lapply(expressions, all.names)))) {
    is_value <- name %in% setdiff(variables, columns)
    value <- get0(name, env, mode = if (is_value) "any" else "function")
    if (!is.null(value) && !identical(value, get0(name, baseenv()))) {
      assign(name, value, scope)
    }
  }
  scope
}

# The positions in each partition of a sample that is spread evenly over all their rows.
sample_positions <- function(pool, sizes, count, seed) {
  positions <- cpp_sample_rows(sum(sizes), count, seed)
  before <- cumsum(sizes) - sizes
  holder <- findInterval(positions - 1, before)
  own <- vector("list", length(pool$partitions))
  within <- as.integer(positions - before[holder])
  own[pool$active] <- split(within, factor(holder, seq_along(sizes)))
  own
}

# A pilot sample fixes the terms that depend on the data, and supplies the witness rows.
fix_terms <- function(pool, model, sizes, news, options) {
  own <- sample_positions(pool, sizes, options$sample_size, options$seed)
  pilot <- stack_rows(run_round(pool, "sampling", "pilot", own = own, news = news))
  frame <- whole_frame(model, pilot)
  model$terms <- attr(frame, "terms")
  if (nrow(pilot) < sum(sizes)) {
    model$terms <- refine_bases(pool, model, pilot, frame)
  }
  frame <- suppressWarnings(whole_frame(model, pilot))
  at <- unique(c(cpp_sample_rows(nrow(pilot), 64, 0L), frame_levels(frame)$at))
  model$witness <- list(rows = rows_at(pilot, at), frame = rows_at(frame, at))
  model
}

# The model frame of rows that carry every level gives the levels their usual order.
fix_levels <- function(model, counted, contrasts) {
  if (all(vapply(counted, `[[`, 0, "complete") == 0)) {
    fail("There are no rows to fit in any partition: `subset` and `na.action` leave none.")
  }
  carriers <- lapply(counted, `[[`, "carriers")
  frame <- suppressWarnings(whole_frame(model, stack_rows(c(carriers, model$witness["rows"]))))
  response <- paste0("The response `", names(frame)[1L], "`")
  if (is_text(frame[[1L]])) {
    fail_not_numeric(response, frame[[1L]], NA)
  }
  check_text_variables(frame, NA, sum(vapply(counted, `[[`, 0, "complete")))
  model$levels <- sapply(names(counted[[1L]]$levels), simplify = FALSE, function(name) {
    taken <- unlist(lapply(counted, function(found) found$levels[[name]]))
    intersect(levels(as.factor(frame[[name]])), taken)
  })
  crowded <- names(which(lengths(model$levels) > most_levels()))
  if (length(crowded) > 0L) {
    fail("`", crowded[1L], "` has over ", most_levels(), " levels, too many.")
  }
  frame <- with_levels(rows_at(frame, integer()), model)
  check_column(frame[[1L]], response, list(x = frame))
  model$levels <- factor_levels(frame, contrasts)
  x <- stats::model.matrix.default(model$terms, frame, contrasts)
  model$contrasts <- attr(x, "contrasts")
  model$assign <- attr(x, "assign")
  model$names <- colnames(x)
  model
}
