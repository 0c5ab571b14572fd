# Installs trimreg from this checkout, with the packages that are missing. Run from the root.

described_packages <- function(fields) {
  entries <- unlist(strsplit(read.dcf("DESCRIPTION", fields), ","))
  unique(trimws(sub("\\(.*", "", entries)))
}

missing_packages <- function(packages) {
  packages[!nzchar(vapply(packages, function(name) system.file(package = name), ""))]
}

# Outside an interactive session, install.packages() picks neither a library nor a mirror.
prepare_to_install <- function() {
  if (file.access(.libPaths()[1L], 2L) != 0L) {
    personal <- strsplit(Sys.getenv("R_LIBS_USER"), .Platform$path.sep)[[1L]][1L]
    dir.create(personal, recursive = TRUE, showWarnings = FALSE)
    .libPaths(c(personal, .libPaths()))
  }
  if ("@CRAN@" %in% getOption("repos")) {
    utils::chooseCRANmirror(ind = 1L, local.only = TRUE)
  }
}

install_trimreg <- function(also = character()) {
  prepare_to_install()
  wanted <- missing_packages(c(described_packages(c("Imports", "LinkingTo")), also))
  if (length(wanted) > 0L) {
    utils::install.packages(wanted, Ncpus = 2L)
  }
  failed <- missing_packages(wanted)
  if (length(failed) > 0L) {
    stop("Could not install ", toString(failed), ".", call. = FALSE)
  }
  Sys.setenv(MAKEFLAGS = Sys.getenv("MAKEFLAGS", "-j2"))
  tryCatch(
    utils::install.packages(".", repos = NULL, type = "source"),
    warning = function(problem) stop(conditionMessage(problem), call. = FALSE)
  )
}
