seeded <- trim_control(seed = 1)

local_device <- function(env = parent.frame()) {
  withr::local_pdf(withr::local_tempfile(.local_envir = env), .local_envir = env)
}

panel_of <- function(fit, kind, labels = 8L, ems = c(40, 30)) {
  trimreg:::build_panel(trimreg:::diagnose(fit, kind), kind, labels, ems)
}

marked <- function(panel, mark) panel$points[panel$points$mark == mark, ]

# Draws every plot, and checks that each row has a place inside it.
expect_drawn <- function(fit) {
  local_device()
  rows <- testthat::expect_silent(getS3method("plot", "trimreg")(fit, which = 1:4))
  for (kind in c("response", "residual", "qq", "map")) {
    panel <- panel_of(fit, kind)
    dots <- rbind(marked(panel, "Row"), marked(panel, "Flagged"))
    inside <- function(at, limits) at > limits[1] & at < limits[2]
    visible <- inside(dots$x, panel$xlim) & inside(dots$y, panel$ylim)
    testthat::expect_identical(sum(visible), nrow(rows))
  }
}

test_that("the plot data follow the paper's rules", {
  plain <- lm(Y ~ ., textbook_data("hbk"))
  rows <- plot_data(plain)
  expect_equal(rows$observed, plain$model$Y)
  expect_equal(rows$fitted, unname(fitted(plain)))
  expect_equal(rows$standardised, unname(rstandard(plain)))
  expect_equal(rows$quantile, qqnorm(rows$standardised, plot.it = FALSE)$x)
  expect_identical(rows$high_cook, unname(cooks.distance(plain) > 2 * 4 / 75))
  pena <- unname(reference_pena(model.matrix(plain), rows$observed, sigma(plain)))
  expect_identical(rows$high_pena, abs(pena - median(pena)) > 4.5 * mad(pena, constant = 1))
  expect_true(any(rows$high_cook) && any(rows$high_pena))
  panel <- panel_of(plain, "response")
  expect_equal(marked(panel, "Cook")$x, rows$fitted[rows$high_cook])
  expect_equal(marked(panel, "Pena")$y, rows$observed[rows$high_pena])
  expect_equal(panel$lines[c("x0", "x1")], panel$lines[c("y0", "y1")], ignore_attr = TRUE)
  small <- lm(stack.loss ~ ., stackloss[c(1:8, 21), ])
  expect_identical(plot_data(small)$high_cook, unname(cooks.distance(small) > 0.5))
})

test_that("flagged rows are marked and labelled", {
  fit <- lts(stack.loss ~ ., stackloss, control = seeded)
  panel <- panel_of(fit, "residual")
  expect_equal(marked(panel, "Flagged")$y, unname(residuals(fit)[c(1, 3, 4, 21)]))
  expect_setequal(panel$labels$text, c("1", "3", "4", "21"))
  expect_identical(panel_of(fit, "residual", labels = 1L)$labels$text, "21")
  expect_length(panel_of(fit, "residual", labels = 0L)$labels$text, 0)
})

test_that("a narrow panel gets fewer labels", {
  fit <- lts(replace(dist, seq(1, 50, by = 3), 1e12) ~ speed, cars, control = seeded)
  expect_identical(nrow(panel_of(fit, "response", ems = c(100, 30))$labels), 8L)
  narrow <- panel_of(fit, "response", ems = c(10, 30))
  expect_true(nrow(narrow$labels) %in% 1:6)
})

test_that("the map puts hbk's rows in their known regions", {
  fit <- lts(Y ~ ., textbook_data("hbk"), control = seeded)
  regions <- as.character(plot_data(fit, "map")$region)
  expect_identical(regions, rep(c("bad leverage", "good leverage", "regular"), c(10, 4, 61)))
  expect_setequal(
    panel_of(fit, "map")$captions$text,
    c("regular", "vertical outlier", "good leverage", "bad leverage")
  )
  expect_null(plot_data(fit)$distance)
})

test_that("the map uses the continuous predictors alone", {
  fit <- lts(mpg ~ wt * factor(gear) + qsec + am + offset(drat), mtcars, control = seeded)
  expected <- unname(robust_cov(mtcars[c("wt", "qsec")])$distances)
  expect_equal(plot_data(fit, "map")$distance, expected)
  aliased <- lts(mpg ~ wt + qsec + I(wt + qsec), mtcars, control = seeded)
  expect_equal(plot_data(aliased, "map")$distance, expected)
  expect_match(panel_of(aliased, "map")$notes, "leave out I(wt + qsec)", fixed = TRUE)
  bare <- trim_fit(model.matrix(~ wt + am + qsec, mtcars), mtcars$mpg, control = seeded)
  expect_equal(plot_data(bare, "map")$distance, expected)
})

test_that("plots survive awkward fits", {
  set.seed(1)
  line <- data.frame(x = 1:20, y = replace(0.1 + 0.3 * (1:20), 5, 40))
  odd <- data.frame(rnorm(30), c(NA, rnorm(29)), gl(3, 10), c(rnorm(27), 50, 60, 70))
  names(odd) <- c("a b", "stop('x')", "%d\n", "y`$")
  rownames(odd) <- c(1:27, "a\nb", strrep("long", 50), "\u00e9 %s")
  far <- planted_data(50, 3)
  far$y[1:3] <- c(1e300, -1e300, 1e12)
  far$x1[4] <- 1e300
  fits <- list(
    lts(y ~ x, line), lm(y ~ x, line[-5, ]), lts(I(0 * y) ~ x, line), lts(y ~ 1, line),
    lts(y ~ 0, line), lts(y ~ x, line[1:4, ]), lm(y ~ x, line[1:2, ]), lm(y ~ 1, line[1, ]),
    lts(breaks ~ wool * tension, warpbreaks), lts(`y\`$` ~ ., odd, na.action = na.exclude),
    lts(y ~ ., far), lm(y ~ x2, far), hbreg(y ~ ., far), hbreg(y ~ ., far, method = "simple"),
    lts(I(1e-200 * dist) ~ speed, cars), lts(I(dist + 1e15) ~ speed, cars),
    lts(dist ~ poly(speed, 2), cars, weights = rep(0:4, 10), reweight = "none"),
    lts(mpg ~ wt + hp + qsec + drat, mtcars[1:8, ]), trim_fit(cbind(1, cars$speed), cars$dist),
    lta(y ~ ., far), lms(y ~ ., far), lms(y ~ x, line), lta(y ~ x, line, reweight = "none"),
    lts(dist ~ speed, cars, weights = rep(c(0, 0.5, 1, 3, 1e7), 10), weight_type = "case")
  )
  for (fit in fits) expect_drawn(fit)
})

test_that("a wild row does not squash the rest", {
  data <- cars
  data$dist[7] <- 1e300
  panel <- panel_of(lts(dist ~ speed, data, control = seeded), "response")
  expect_lt(panel$ylim[2], 200)
  expect_true("7" %in% panel$labels$text)
  expect_match(panel$notes, "^1 off scale")
})

test_that("many rows are binned, and every outlier stays visible", {
  set.seed(2)
  data <- planted_data(5e4, 3, 0.01)
  fit <- lts(y ~ ., data)
  flagged <- is_outlier(fit)
  panel <- panel_of(fit, "residual")
  expect_identical(sum(panel$bins$count), sum(!flagged))
  expect_lt(nrow(panel$points), 1000)
  expect_lte(nrow(panel$labels), 8)
  dots <- marked(panel, "Flagged")
  gaps <- pmax(
    abs(outer(fitted(fit)[flagged], dots$x, "-")) / diff(panel$xlim),
    abs(outer(residuals(fit)[flagged], dots$y, "-")) / diff(panel$ylim)
  )
  expect_lt(max(apply(gaps, 1, min)), 0.01)
})

test_that("par() is restored, and a single plot follows the layout", {
  local_device()
  fit <- lts(dist ~ speed, cars, control = seeded)
  par(mfrow = c(2, 2), cex = 0.9, mar = c(3, 3, 2, 1))
  before <- par(no.readonly = TRUE)
  expect_identical(expect_invisible(plot(fit)), plot_data(fit, 1:2))
  expect_equal(par(no.readonly = TRUE), before)
  response_plot(fit)
  residual_plot(lm(dist ~ speed, cars), xlim = c(0, 50), main = quote(hat(y)))
  expect_identical(par("mfg"), c(1L, 2L, 2L, 2L))
  expect_equal(par("usr")[1:2], c(0, 50), tolerance = 0.3)
})

test_that("autoplot draws the same rows from the same data", {
  skip_if_not_installed("ggplot2")
  local_device()
  fit <- lts(stack.loss ~ ., stackloss, control = seeded)
  all_four <- ggplot2::autoplot(fit, which = 1:4)
  expect_identical(all_four$data, plot_data(fit, 1:4))
  expect_silent(print(all_four))
  layers <- ggplot2::ggplot_build(ggplot2::autoplot(fit, "response"))$data
  dots <- Filter(function(layer) "shape" %in% names(layer), layers)[[1]]
  expect_equal(dots[c("x", "y")], panel_of(fit, "response")$points[c("x", "y")])
  expect_setequal(dots$shape, c(16, 0, 2, 18))
  expect_silent(print(ggplot2::autoplot(lts(y ~ x, data.frame(x = 1:9, y = 1:9)), 1:4)))
  set.seed(3)
  expect_silent(print(ggplot2::autoplot(lts(y ~ ., planted_data(2e4, 2, 0.1)))))
})

test_that("bad arguments are named", {
  fit <- lts(dist ~ speed, cars, control = seeded)
  expect_error(plot(fit, which = 5), "`which` must be some of")
  expect_error(plot(fit, which = "res"), "`which` must be some of")
  expect_error(plot(fit, labels = -1), "`labels` must be a whole number")
  expect_error(plot(fit, xlim = c(2, 1)), "`xlim` must be two rising numbers")
  expect_error(response_plot(fit, colour = 2), "Unknown argument `colour`")
  expect_error(residual_plot(cars), "`fit` must be a trimreg fit")
})
