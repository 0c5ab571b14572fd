# Installs trimreg, and fits Brownlee's stack loss data.

source("tools/install.R")
install_trimreg()

library(trimreg)
print(summary(lts(stack.loss ~ ., stackloss)))
