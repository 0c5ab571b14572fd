# Argument checks. Each returns the value, so that it can be used in place.

fail <- function(...) stop(..., call. = FALSE)

rescale_hint <- " Rescale the data, or remove its most extreme values."

# A short description of a value, for an error message.
describe <- function(value) {
  if (is.atomic(value) && length(value) == 1L && !is.object(value)) {
    return(if (is.character(value)) dQuote(value, FALSE) else format(value, digits = 15L))
  }
  if (is.null(value)) "NULL" else sprintf("%s of length %d", class(value)[1L], length(value))
}

bad_argument <- function(name, expected, value) {
  fail("`", name, "` must be ", expected, ", not ", describe(value), ".")
}

is_number <- function(value) is.numeric(value) && length(value) == 1L && !is.na(value)

check_number <- function(value, name, lower, upper) {
  if (!is_number(value) || value < lower || value > upper) {
    bad_argument(name, paste("a number from", lower, "to", upper), value)
  }
  as.double(value)
}

check_whole <- function(value, name, lower, upper = .Machine$integer.max) {
  if (!is_number(value) || value < lower || value > upper || value != round(value)) {
    bad_argument(name, paste("a whole number from", lower, "to", upper), value)
  }
  as.integer(value)
}

check_flag <- function(value, name) {
  if (!isTRUE(value) && !isFALSE(value)) {
    bad_argument(name, "TRUE or FALSE", value)
  }
  value
}

# Like match.arg(), but the error names the argument.
check_choice <- function(value, name, choices) {
  if (identical(value, choices)) {
    return(choices[1L])
  }
  at <- if (is.character(value) && length(value) == 1L) pmatch(value, choices) else NA
  if (is.na(at)) {
    bad_argument(name, paste("one of", toString(dQuote(choices, FALSE))), value)
  }
  choices[at]
}

# Methods must take `...`, which would otherwise swallow a misspelt argument.
check_no_dots <- function(...) {
  if (...length() > 0L) {
    name <- c(...names(), "")[1L]
    fail(if (nzchar(name)) paste0("Unknown argument `", name, "`.") else "Too many arguments.")
  }
}

# "a, b, c and 7 more"
enumerate <- function(items, most = 10L) {
  shown <- toString(items[seq_len(min(most, length(items)))])
  if (length(items) > most) paste(shown, "and", length(items) - most, "more") else shown
}
