# From one partition's rows to its model frame and design, by a `model` that all partitions share.

# Plain data frames, without the cost of their methods. Row names are whole numbers.
as_rows <- function(columns, count) {
  structure(columns, row.names = .set_row_names(count), class = "data.frame")
}

rows_at <- function(rows, at) {
  structure(
    lapply(rows, take_rows, at),
    row.names = attr(rows, "row.names")[at], class = "data.frame", terms = attr(rows, "terms")
  )
}

# The pieces have the same columns, and their factors the same levels.
stack_rows <- function(pieces) {
  stack <- function(name) {
    columns <- unname(lapply(pieces, .subset2, name))
    whole <- do.call(if (is.matrix(columns[[1L]])) rbind else c, columns)
    if (is.factor(whole)) structure(whole, contrasts = attr(columns[[1L]], "contrasts")) else whole
  }
  as_rows(sapply(names(pieces[[1L]]), stack, simplify = FALSE), sum(vapply(pieces, nrow, 0L)))
}

text_kind <- "text or a factor"

# Columns of one kind can be stacked. A reader cannot tell the kind of one that is all missing.
column_kind <- function(column) {
  if (is.logical(column) && !is.matrix(column) && all(is.na(column))) {
    return("missing")
  }
  if (is_text(column)) {
    return(text_kind)
  }
  kind <- if (is.numeric(column)) "numeric" else setdiff(class(column), "AsIs")[1L]
  if (NCOL(column) > 1L) paste(kind, "with", ncol(column), "columns") else kind
}

# What is wrong with a partition whose columns are of these kinds, or NULL. A message about one
# column's kind has its name.
column_mismatch <- function(kinds, expected) {
  absent <- setdiff(names(expected), names(kinds))
  if (length(absent) > 0L) {
    return(paste0("the column `", absent[1L], "` is missing, though other partitions have it."))
  }
  kinds <- kinds[names(expected)]
  at <- which(kinds != expected & kinds != "missing")[1L]
  if (!is.na(at)) {
    found <- paste0("the column `", names(at), "` is ", kinds[at], ", but elsewhere ", expected[at])
    stats::setNames(paste0(found, "."), names(at))
  }
}

# `columns` has the `kinds` of the columns, and `empty` ones with every level.
conform_rows <- function(rows, columns) {
  kinds <- vapply(rows, column_kind, "")
  mismatch <- column_mismatch(kinds, columns$kinds)
  if (!is.null(mismatch)) {
    fail(mismatch)
  }
  conform <- function(name) {
    column <- .subset2(rows, name)
    like <- .subset2(columns$empty, name)
    if (kinds[[name]] == "missing") {
      take_rows(like, as.integer(column))
    } else if (is.factor(like)) {
      as_factor_with(column, levels(like), name, is.ordered(like))
    } else if (is.factor(column)) {
      as.character(column)
    } else if (inherits(column, "integer64")) {
      as.double(column)
    } else {
      column
    }
  }
  as_rows(sapply(names(columns$kinds), conform, simplify = FALSE), nrow(rows))
}

as_factor_with <- function(values, levels, name, ordered = is.ordered(values)) {
  if (identical(levels(values), levels) && is.ordered(values) == ordered) {
    return(values)
  }
  codes <- if (is.factor(values)) match(levels(values), levels)[values] else match(values, levels)
  if (anyNA(codes) && !all(is.na(values[is.na(codes)]))) {
    fail("`", name, "` has a level that it lacked when `read` was first called.")
  }
  structure(codes, levels = levels, class = c(if (ordered) "ordered", "factor"))
}

# The model frame of all these rows. `subset` is a column of it, and is not yet applied.
whole_frame <- function(model, rows) {
  force(rows)
  build <- quote(stats::model.frame(terms, rows, na.action = stats::na.pass))
  build <- as.call(c(as.list(build), model$extras))
  withCallingHandlers(
    eval(build, list(terms = model$terms, rows = rows), baseenv()),
    error = function(error) Map(check_not_misread, rows, names(rows), NA)
  )
}

# Where the model computes anything, a few `witness` rows are added. They bring the levels that a
# call such as relevel() needs, and they show up a term whose values depend on the other rows.
witnessed_frame <- function(model, rows) {
  if (is.null(model$witness)) {
    return(whole_frame(model, rows))
  }
  frame <- whole_frame(model, stack_rows(list(rows, model$witness$rows)))
  seen <- rows_at(frame, nrow(rows) + seq_len(nrow(model$witness$rows)))
  for (j in seq_along(frame)) {
    expected <- as.vector(model$witness$frame[[j]])
    if (!isTRUE(all.equal(as.vector(seen[[j]]), expected, tolerance = 1e-10))) {
      fail(
        "the values of `", sub("^[(]chosen[)]$", "subset", names(frame)[j]), "` depend on the ",
        "other rows, so they would differ between partitions. Put fixed numbers in it, or use ",
        "scale(), poly(), ns() or bs() as a whole term."
      )
    }
  }
  rows_at(frame, seq_len(nrow(rows)))
}

# The rows that `subset` and `na.action` leave.
usable_frame <- function(model, rows) {
  frame <- witnessed_frame(model, rows)
  chosen <- frame[["(chosen)"]]
  if (!is.null(chosen)) {
    if (!is.logical(chosen)) {
      bad_argument("subset", "logical, as rows have no common numbering", chosen)
    }
    frame[["(chosen)"]] <- NULL
    frame <- rows_at(frame, which(chosen))
  }
  if (!anyNA(unclass(frame), recursive = TRUE) || is.null(model$na.action)) {
    return(frame)
  }
  if (identical(model$na.action, stats::na.omit) || identical(model$na.action, stats::na.exclude)) {
    return(rows_at(frame, which(stats::complete.cases(frame))))
  }
  model$na.action(frame)
}

# The `levels` that each factor takes in a frame, and the rows `at` which they first occur. Where
# there are far too many, as in numbers that were read as text, some do for the error.
frame_levels <- function(frame) {
  variables <- seq_len(length(attr(attr(frame, "terms"), "variables")) - 1L)
  factors <- Filter(is_text, .subset(frame, variables))
  at <- lapply(factors, function(column) {
    at <- which(!duplicated(unclass(column)) & !is.na(column))
    if (length(at) > most_levels()) {
      offender <- at[which.min(matches(as.character(column[at]), plain_number))]
      at <- union(offender, at[seq_len(most_levels() + 1L)])
    }
    at
  })
  list(
    levels = Map(function(column, at) as.character(column[at]), factors, at),
    at = sort(unique(unlist(c(list(integer()), at), use.names = FALSE)))
  )
}

most_levels <- function() most_columns + 1L

with_levels <- function(frame, model) {
  for (name in names(model$levels)) {
    frame[[name]] <- as_factor_with(frame[[name]], model$levels[[name]], name)
  }
  frame
}

# The frame's factors have the model's levels.
frame_design <- function(model, frame) {
  attr(frame, "terms") <- model$terms
  x <- frame_model_matrix(frame, model$contrasts)
  offset <- stats::model.offset(frame)
  new_design(x, .subset2(frame, 1L), .subset2(frame, "(weights)"), offset, names(frame)[1L])
}

weighted_data <- function(design, model) {
  data <- core_data(design)
  if (model$weight_type == "case") {
    names(data)[names(data) == "weights"] <- "case_weights"
  }
  data
}
