library(testthat)
library(trimreg)

test_check("trimreg")
