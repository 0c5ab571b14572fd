# Columns as files and other packages deliver them.

# Numbers, logicals, dates, times and durations.
holds_numbers <- function(values) {
  is.double(values) || is.logical(values) || (is.integer(values) && !is.factor(values))
}

# Base R would read the bits of a 64-bit integer as a double, also in bit64's absence.
widen_integer64 <- function(values) {
  if (!inherits(values, "integer64")) {
    return(values)
  }
  loadNamespace("bit64")
  shape <- attributes(values)[intersect(c("dim", "dimnames", "names"), names(attributes(values)))]
  `attributes<-`(as.double(values), shape)
}

widen_columns <- function(frame) {
  for (j in cpp_integer64_columns(frame)) {
    frame[[j]] <- widen_integer64(frame[[j]])
  }
  frame
}

# A data frame of such columns, or of matrices of them, as a matrix of doubles.
frame_matrix <- function(frame, name) {
  rows <- if (.row_names_info(frame) > 0L) row.names(frame)
  values <- lapply(seq_along(frame), function(j) {
    if (!holds_numbers(frame[[j]])) {
      fail_not_numeric(paste0("Column `", names(frame)[j], "` of `", name, "`"), frame[[j]], rows)
    }
    as.double(widen_integer64(frame[[j]]))
  })
  columns <- as.character(unlist(Map(column_labels, frame, names(frame))))
  array(as.double(unlist(values)), c(nrow(frame), length(columns)), list(rows, columns))
}

column_labels <- function(values, name) {
  if (NCOL(values) == 1L) {
    return(name)
  }
  paste(name, colnames(values) %or% seq_len(ncol(values)), sep = ".")
}

is_text <- function(values) is.character(values) || is.factor(values)

# Patterns are matched on bytes, as a file read in the wrong encoding has invalid strings.
matches <- function(text, pattern) {
  grepl(paste0("^\\s*(", pattern, ")\\s*$"), text, ignore.case = TRUE, perl = TRUE, useBytes = TRUE)
}

plain_number <- "[-+]?(\\d+\\.?\\d*|\\.\\d+)(e[-+]?\\d+)?"
comma_number <- "[-+]?[\\d.]*,[\\d,.]*\\d(e[-+]?\\d+)?"
# With separators, or with a short sign or unit on either side: "1 200", "<0.5", "12 kg".
dressed_number <- "[^[:alnum:]]{0,4}\\d[\\d,.' \\xa0\\xc2]*(e[-+]?\\d+)?\\D{0,3}"
no_value <- "|[-.?*]+|#?n[./]?[ad]\\.?|nan|null|missing|#.*[!?]"

# A value that keeps text from being read as numbers, or else the first one; and its row, unless
# `rows` is NA.
quote_offender <- function(values, rows) {
  text <- as.character(values)
  at <- c(which(!is.na(text) & !matches(text, plain_number)), which(!is.na(text)), 1L)[1L]
  row <- (at - 1L) %% NROW(values) + 1L
  paste0(encodeString(text[at], quote = "\""), if (!anyNA(rows)) in_row(list(rows = rows), row))
}

fail_not_numeric <- function(label, values, rows) {
  found <- if (is_text(values) && length(values) > 0L) {
    paste0(": it has ", quote_offender(values, rows))
  }
  kind <- if (is.character(values)) "text" else class(values)[1L]
  fail(label, " must be numeric, not ", kind, found, ".")
}

# One text column turns all of as.matrix() into text.
check_not_text_matrix <- function(x, name) {
  if (is.matrix(x) && is.character(x) && length(x) > 0L) {
    j <- which.max(colSums(array(!is.na(x) & !matches(x, plain_number), dim(x))) > 0L)
    label <- paste0("Column `", c(colnames(x)[j], j)[1L], "` of `", name, "`")
    fail_not_numeric(label, x[, j], rownames(x))
  }
}

# A quick test that clears most factors.
has_digits <- function(values) {
  distinct <- attr(values, "levels") %or% unique(values)
  length(distinct) >= 3L && sum(grepl("[0-9]", distinct, useBytes = TRUE)) >= 3L
}

# Whether text or a factor is measurements that were misread. Codes such as "1", "2", "3+", or "101"
# to "125" with several rows each, are levels.
is_misread_number <- function(values, total) {
  distinct <- as.character(unique(values))
  distinct <- distinct[!is.na(distinct)]
  absent <- matches(distinct, no_value)
  plain <- matches(distinct, plain_number)
  comma <- matches(distinct, comma_number)
  count <- sum(plain | comma | matches(distinct, dressed_number))
  if (count < 3L || 2L * count <= sum(!absent) || (is.factor(values) && all(plain))) {
    return(FALSE)
  }
  if (all(plain | comma | absent) && !all(plain)) {
    return(TRUE)
  }
  whole <- matches(distinct, "[-+]?\\d+")
  most_levels <- if (all(whole)) Inf else if (any(plain & !whole | comma)) 12L else 50L
  count > min(most_levels, total / 2)
}

# With a larger `total`, the values stand for that many rows, which are elsewhere.
check_not_misread <- function(values, name, rows, total = length(values)) {
  if (is_text(values) && has_digits(values) && is_misread_number(values, total)) {
    fail(
      "The variable `", name, "` looks like numbers that were read as text: it has ",
      quote_offender(values, rows), ". Convert it, or read the file again with the right `dec` ",
      "and `na.strings`. If its values are levels, wrap it in factor() in the formula."
    )
  }
}
