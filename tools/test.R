# Installs trimreg and runs its tests.
#
#   Rscript tools/test.R         skips the tests of methods for packages that are not installed
#   Rscript tools/test.R --all   installs every suggested package first, which can take long

source("tools/install.R")
everything <- "--all" %in% commandArgs(trailingOnly = TRUE)
essentials <- c("callr", "MASS", "robustbase", "testthat", "withr")
install_trimreg(also = if (everything) described_packages("Suggests") else essentials)

Sys.setenv(NOT_CRAN = "true")
results <- as.data.frame(testthat::test_local(
  load_package = "installed", reporter = "summary", stop_on_failure = FALSE
))
failed <- results$failed > 0L | results$error | results$warning > 0L
skipped <- results$skipped & !failed
cat(sum(!failed & !skipped), "passed,", sum(failed), "failed,", sum(skipped), "skipped\n")
quit(status = any(failed))
