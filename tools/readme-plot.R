# Draws the README's plot. Run from the root, with trimreg and robustbase installed.

library(trimreg)
stars <- robustbase::starsCYG
fit <- lts(log.light ~ log.Te, stars, method = "exact")
flagged <- is_outlier(fit)

png("man/figures/stars.png", width = 1120, height = 560, res = 160, pointsize = 10)
par(mar = c(4, 4, 1, 1), las = 1, bty = "l")
plot(
  log.light ~ log.Te, stars,
  pch = ifelse(flagged, 18, 16), cex = ifelse(flagged, 1.5, 0.9),
  col = ifelse(flagged, "#D55E00", "grey30"),
  xlab = "Log surface temperature", ylab = "Log light intensity"
)
abline(lm(log.light ~ log.Te, stars), lty = 2, lwd = 1.5, col = "grey45")
abline(coef(fit), lwd = 2, col = "#0072B2")
text(3.52, 6.05, "four giants, flagged by lts()", adj = 0, col = "#D55E00")
text(3.75, 5.42, "lm()", col = "grey45")
text(4.1, 4.55, "lts()", col = "#0072B2")
invisible(dev.off())
