# Turns what the user gave into a matrix of finite doubles with named columns. Missing values are
# let through only for prediction.
as_points <- function(points, name = "points", allow_missing = FALSE) {
  check_not_text_matrix(points, name)
  coordinates <- if (is.data.frame(points)) {
    frame_matrix(points, name)
  } else if (is.logical(points) && length(dim(points)) >= 2L) {
    image_points(points, name)
  } else if (is.numeric(points) && is.matrix(points)) {
    plain <- is.double(points) && all(names(attributes(points)) %in% c("dim", "dimnames"))
    if (plain) points else array(as.double(widen_integer64(points)), dim(points), dimnames(points))
  } else {
    bad_argument(name, "a numeric matrix, a data frame or a logical array", points)
  }
  labels <- coordinate_names(coordinates)
  if (!identical(colnames(coordinates), labels)) {
    colnames(coordinates) <- labels
  }
  if (!allow_missing) {
    check_finite_points(coordinates, name)
  }
  coordinates
}

image_points <- function(image, name) {
  if (anyNA(image)) {
    at <- arrayInd(which(is.na(image))[1L], dim(image))
    fail("The image `", name, "` has NA at [", toString(at), "].")
  }
  indices <- arrayInd(which(image), dim(image))
  labels <- if (is.matrix(image)) c("row", "col") else paste0("dim", seq_along(dim(image)))
  array(as.double(indices), dim(indices), list(NULL, labels))
}

coordinate_names <- function(coordinates) {
  labels <- sprintf("x%d", seq_len(ncol(coordinates)))
  given <- colnames(coordinates)
  named <- !is.na(given) & nzchar(given)
  labels[named] <- given[named]
  labels
}

check_finite_points <- function(coordinates, name) {
  if (is.finite(sum(coordinates))) {
    return()
  }
  bad <- which(!is.finite(coordinates))
  if (length(bad) > 0L) {
    at <- arrayInd(bad[1L], dim(coordinates))
    row <- if (is.null(rownames(coordinates))) at[1L] else rownames(coordinates)[at[1L]]
    fail(
      "Column `", colnames(coordinates)[at[2L]], "` of `", name, "` has ", coordinates[bad[1L]],
      " in row ", row, ". Coordinates must be finite."
    )
  }
}

points_to_fit <- function(points) {
  coordinates <- as_points(points)
  if (ncol(coordinates) < 2L || ncol(coordinates) > cpp_most_dimensions()) {
    fail(
      "`points` must have from 2 to ", cpp_most_dimensions(), " dimensions, not ",
      ncol(coordinates), "."
    )
  }
  if (nrow(coordinates) == 0L) {
    fail("`points` holds no points.")
  }
  coordinates
}

# New points, with the columns of a fit. They are matched by name where both sides have names.
points_like <- function(newdata, fitted_points) {
  if (is.null(newdata)) {
    return(fitted_points)
  }
  wanted <- colnames(fitted_points)
  given <- if (!is.logical(newdata)) colnames(newdata)
  if (!anyDuplicated(wanted) && all(wanted %in% given)) {
    newdata <- newdata[, match(wanted, given), drop = FALSE]
  } else if (!is.null(given) && !identical(given, wanted) &&
               !identical(wanted, coordinate_names(unname(fitted_points)))) {
    fail("`newdata` must have the columns ", enumerate(paste0("`", wanted, "`"), 12L), ".")
  }
  coordinates <- as_points(newdata, "newdata", allow_missing = TRUE)
  if (ncol(coordinates) != length(wanted)) {
    fail("`newdata` must have ", length(wanted), " dimensions, not ", ncol(coordinates), ".")
  }
  coordinates
}
