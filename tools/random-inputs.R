# Fits random awkward problems with the installed package. Each must give a valid fit or a clear
# error. To see a problem, source the helper below and print awkward_call(seed).
#
#   Rscript tools/random-inputs.R [count] [first seed]

library(trimreg)
source("tests/testthat/helper-awkward.R")
given <- as.integer(commandArgs(trailingOnly = TRUE))
settings <- replace(c(count = 10000L, first = 1L), seq_along(given), given)
seeds <- seq(settings[["first"]], length.out = settings[["count"]])

outcomes <- vapply(seeds, function(seed) {
  setTimeLimit(elapsed = 20) # a hang becomes an unclear error
  awkward_outcome(seed)
}, "")
setTimeLimit()

by_outcome <- split(seeds, outcomes)
faults <- setdiff(names(by_outcome), c("fit", "refused"))
cat(sum(outcomes == "fit"), "valid fits and", sum(outcomes == "refused"), "clear errors\n")
for (fault in faults) {
  found <- by_outcome[[fault]]
  cat(length(found), " x ", fault, "; seeds ", toString(utils::head(found, 8L)), "\n", sep = "")
}
quit(status = length(faults) > 0L)
