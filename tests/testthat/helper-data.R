# Normal predictors and errors with every coefficient 1; p counts the intercept. The first `share`
# of the rows are outliers: "vertical" by 10 standard deviations, or a "leverage" cluster.
planted_data <- function(n, p, share = 0, kind = "vertical") {
  x <- matrix(rnorm(n * (p - 1)), n, dimnames = list(NULL, sprintf("x%d", seq_len(p - 1))))
  y <- 1 + rowSums(x) + rnorm(n)
  bad <- seq_len(floor(share * n))
  if (kind == "vertical") {
    y[bad] <- y[bad] + 10
  } else {
    x[bad, 1] <- rnorm(length(bad), 10)
    y[bad] <- rnorm(length(bad), -20, 3)
  }
  data.frame(x, y)
}

# A data set from robustbase.
textbook_data <- function(name) {
  testthat::skip_if_not_installed("robustbase")
  get(utils::data(list = name, package = "robustbase", envir = environment()))
}

# A file from the folder that TRIMREG_DATA names: real data that is not ours to ship.
outside_data <- function(file) {
  folder <- Sys.getenv("TRIMREG_DATA")
  testthat::skip_if(folder == "", "TRIMREG_DATA is not set")
  utils::read.csv(file.path(folder, file))
}

flagged_rows <- function(fit) unname(which(is_outlier(fit)))
