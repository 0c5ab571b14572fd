#' Least trimmed squares on partitioned data
#'
#' Fits the model of [lts()] to rows that are spread over files or queries, and
#' need not fit on one machine. The rows stay on the workers. A random sample of
#' them is searched in this process. The concentration steps and the reweighting
#' then run on all the rows, in rounds that exchange coefficients, counts,
#' cross-products and a thin band of rows near the threshold.
#'
#' @section Workers:
#' Partitions are dealt to the workers in turn, and each stays with its worker.
#' Every worker needs the same version of trimreg. As with
#' [parallel::clusterApply()], `read` takes its environment along, unless that is
#' the global one: send what it needs from there by [parallel::clusterExport()].
#' A worker uses one thread, unless its own `options(trimreg.threads)` is set.
#'
#' If `read` fails, a worker dies or columns do not match, the error names the
#' partition, and no fit is returned. However the call ends, the workers that
#' live are left with none of its data, and ready for the next call.
#'
#' @section The model:
#' Every partition that has rows must have the columns that the model uses, each
#' of one kind: numbers, text or factors, and so on. Factors get the levels of
#' all the partitions together.
#'
#' The constants of [scale()], [poly()], [splines::ns()] and [splines::bs()] are
#' computed once, from all the rows; inner knots are close to the exact
#' quantiles. Those of other terms that [predict()] can repeat, such as `poly()`
#' of several variables, come from the sample. Any other term must depend on its
#' own row alone, so `I(x - mean(x))` and `cut(x, 3)` are errors.
#'
#' @inheritParams lts
#' @param partitions A vector or list with one element for each partition, such
#'   as file names or keys. Errors quote its names, if it has any.
#' @param read A function that takes one element of `partitions`, and returns its
#'   rows as a data frame, which may have none. It runs on a worker, and must
#'   return the same rows whenever it is called.
#' @param cluster A cluster of the parallel package, or `NULL` to do all the work
#'   in this process.
#' @param ... Nothing: any further argument is an error.
#' @param subset,weights,offset Expressions in a partition's columns, as for
#'   [lts()]. `subset` must be logical.
#' @param na.action A function that deals with a partition's `NA`s, such as
#'   [na.omit()] or [na.fail()].
#' @param reread `TRUE` or `FALSE`. If `TRUE`, each partition is read again in
#'   every round, and a process holds only one at a time. If `FALSE`, it is read
#'   once and held, at 8 bytes for each row and coefficient.
#' @param sample_size Whole number, at least 1000: the rows in the sample, and
#'   the usual number in a round's band. It is raised to 50 for each coefficient.
#'   Data with no more rows than this are simply gathered and fitted.
#' @return A list of class `"trimreg"`, as from [lts()], without the parts that
#'   have a value for each row. [coef()][coef.trimreg], `vcov()`, `confint()`,
#'   `summary()`, `predict()` and `tidy()` work as usual, and
#'   [`is_outlier(fit, newdata)`][is_outlier] flags any partition's rows. It adds:
#'   \describe{
#'     \item{`counts`}{a list of the numbers of `rows` and of `outliers`.}
#'     \item{`sample`}{the same fit with up to 5000 random rows, named
#'       `"partition:row"`. Plots use it, and say so.}
#'     \item{`lone_rows`}{the rows on which an effect rests, for `summary()`.}
#'     \item{`rounds`}{a data frame of each round's `stage`, and the `bytes` that
#'       the workers sent.}
#'   }
#' @references
#' Rousseeuw, P. J. and Van Driessen, K. (2006) Computing LTS regression for
#' large data sets. *Data Mining and Knowledge Discovery* 12, 29--45.
#' @examples
#' # Four files, the last of them wholly wrong.
#' files <- replicate(4, tempfile(fileext = ".rds"))
#' for (k in 1:4) {
#'   x <- runif(20000)
#'   saveRDS(data.frame(x, y = 1 + 2 * x + rnorm(20000) + 50 * (k == 4)), files[k])
#' }
#' fit <- lts_partitioned(y ~ x, files, readRDS, cluster = NULL)
#' summary(fit)
#' mean(is_outlier(fit, readRDS(files[4])))
#'
#' cluster <- parallel::makeCluster(2)
#' coef(lts_partitioned(y ~ x, files, readRDS, cluster))
#' parallel::stopCluster(cluster)
#' unlink(files)
#' @export
lts_partitioned <- function(formula, partitions, read, cluster = NULL, ..., subset, weights,
                            na.action = getOption("na.action"), offset, contrasts = NULL,
                            alpha = 0.5, h = NULL, weight_type = c("precision", "case"),
                            reweight = c("iterated", "classic", "none"),
                            reread = is.null(cluster), sample_size = 50000,
                            control = trim_control()) {
  check_no_dots(...)
  call <- match.call()
  formula <- check_formula(formula, parent.frame())
  request <- trim_request("lts", alpha, h, "fast", 0, 0, weight_type, reweight, control)
  check_partitions(partitions, read, cluster)
  request$control$seed <- draw_seed(control)
  options <- list(
    na.action = missing_value_action(na.action), contrasts = contrasts, seed = request$control$seed,
    weight_type = request$weight_type,
    sample_size = check_whole(sample_size, "sample_size", 1000L, 1e7)
  )
  extras <- list(weights = call[["weights"]], offset = call[["offset"]], chosen = call[["subset"]])

  pool <- new_pool(as.list(partitions), cluster, control)
  on.exit(close_pool(pool))
  open_pool(pool, read, check_flag(reread, "reread"), control$threads)
  model <- agree_on_model(pool, formula, Filter(Negate(is.null), extras), options)
  sample_size <- max(options$sample_size, 50 * length(model$names))
  design <- draw_sample(pool, model, sample_size, options$seed)
  design$source <- list(
    call = call, terms = model$terms, model = design$frame, na.action = NULL,
    xlevels = model$levels, contrasts = model$contrasts, assign = model$assign
  )
  environment(design$source$terms) <- environment(formula)
  # The pool's bar is the only one.
  request$control$progress <- FALSE
  fit <- if (model$rows <= sample_size) {
    fit_gathered(design, request)
  } else {
    fit_in_rounds(pool, model, design, request, sample_size)
  }
  without_rows(fit, design$places, model$weight, list2DF(pool$log))
}

check_partitions <- function(partitions, read, cluster) {
  if (missing(partitions) || missing(read)) {
    fail("`", if (missing(partitions)) "partitions" else "read", "` is missing.")
  }
  is_series <- (is.atomic(partitions) | is.list(partitions)) & !is.data.frame(partitions)
  if (!is_series || length(partitions) == 0L) {
    bad_argument("partitions", "a vector or list with an element for each partition", partitions)
  }
  if (!is.function(read)) {
    bad_argument("read", "a function", read)
  }
  if (!is.null(cluster) && !(inherits(cluster, "cluster") && length(cluster) > 0L)) {
    bad_argument("cluster", "a cluster from parallel::makeCluster() or the like, or NULL", cluster)
  }
}

# Both ways of fitting give a fit that has the sample's rows. Where it has no standard errors, its
# `kept_summary` holds what the methods would otherwise work out from the kept rows.
fit_gathered <- function(design, request) {
  fit <- fit_trimmed(design, request)
  fit$lone_rows <- lone_rows(fit)
  at <- match(names(fit$lone_rows), row_names(fit))
  names(fit$lone_rows) <- place_names(design$places$partition[at], design$places$row[at])
  if (!has_errors(fit)) {
    fit$kept_summary <- list(
      inverse_factor = inverse_factor(fit), deviance = deviance(fit),
      r.squared = goodness_of_fit(fit)$r.squared
    )
  }
  fit
}

fit_in_rounds <- function(pool, model, design, request, band_rows) {
  control <- request$control
  n <- model$weight
  counts_rows <- n == model$rows && n <= .Machine$integer.max
  h <- news <- NULL
  make_plan <- function(rank, scaling) {
    h <<- (if (counts_rows) covered_rows else covered_weight)(n, rank, request$alpha, request$h)
    news <<- list(scaling = scaling)
    c(fit_plan(request, n, rank, h), list(rows = model$rows, weight = n, band_rows = band_rows))
  }
  exchange <- function(stage, requests) {
    replies <- run_round(pool, stage, "slices", list(requests = requests), news = news)
    if (!is.null(news)) {
      check_remote_partitions(pool, replies, n - h)
      news <<- NULL
    }
    lapply(replies, `[[`, "slices")
  }
  sample <- complete_sample(pool, model, design, control$seed, control)
  rare <- labelled_design(sample, design$columns, request$weight_type)
  sample <- balance_sample(pool, sample)
  core <- with_engine(control, function(settings) {
    cpp_fit_partitioned(sample, make_plan, exchange, settings)
  })
  warn_if_cut_short(core, control)
  if (!core$settled) {
    warning("The rounds did not settle. A larger `sample_size` widens their bands.", call. = FALSE)
  }

  kept <- if (n == model$rows) round(core$kept_weight) else total_weight(core$kept_weight)
  fit <- rounds_object(design, core, kept, request)
  if (core$scale == 0) {
    check_digits_left(design, core, core$reweighted, fit)
  }
  if (!is.null(rare)) {
    # A raw fit keeps the same rows as one step of reweighting, which has their leverages.
    request$reweight <- sub("none", "classic", request$reweight)
    fit$lone_rows <- lone_rows(rounds_object(rare, core, kept, request))
  }
  fit
}

# The fit that the rounds found, on the rows of `design`. `kept` is the weight that it keeps in all.
rounds_object <- function(design, core, kept, request) {
  core$outlier <- logical(length(design$y))
  with_kind <- function(kind) {
    fit <- trimmed_object(design, NULL, core, replace(request, "reweight", kind))
    fit$df.residual <- as_count(kept - fit$rank)
    fit
  }
  fit <- with_kind(request$reweight)
  if (request$reweight == "none") {
    fit <- as_raw_fit(fit, with_kind("classic"), core$kept_squares)
  }
  rows <- design[intersect(c("x", "y", "offset"), names(design))]
  precision <- (if (!has_case_weights(fit)) design$weights) %or% 1
  fit$outlier[] <- judge_rows(fit[setdiff(names(fit), row_parts)], rows, precision)
  fit
}

check_remote_partitions <- function(pool, replies, trimmed) {
  rows <- lapply(replies, `[[`, "remote")
  labels <- sprintf("%d in partition %d", unlist(rows), rep(pool$active, lengths(rows)))
  weight <- sum(vapply(replies, `[[`, 0, "remote_weight"))
  check_remote_rows(list(rows = labels), seq_len(min(length(labels), 10L)), weight, trimmed)
}

# `refit` is least squares on the rows that the raw fit keeps, and `squares` is what that leaves.
as_raw_fit <- function(fit, refit, squares) {
  columns <- which(estimated(fit))
  total <- squares + sum(sequential_squares(refit, setdiff(columns, intercept_column(fit))))
  refit$coefficients <- refit$coefficients - fit$coefficients
  deviance <- squares + sum(sequential_squares(refit, columns))
  fit$kept_summary <- list(
    inverse_factor = inverse_factor(refit), deviance = deviance,
    r.squared = if (total > 0) max(0, 1 - deviance / total) else 0
  )
  fit[c("scale", "truncation", "inverse_factor")] <- list(fit$raw$scale, 1, NULL)
  fit
}

row_parts <- c("fitted.values", "residuals", "outlier", "weights", "offset", "model")

# Moves the parts that have a value for each row to `sample`, and keeps only enough for a plot.
without_rows <- function(fit, places, total, rounds) {
  most_rows <- 5000
  at <- cpp_sample_rows(length(fit$residuals), most_rows, 0L)
  labels <- place_names(places$partition[at], places$row[at])
  thin <- function(stage) {
    for (name in intersect(c("fitted.values", "residuals", "outlier"), names(stage))) {
      stage[[name]] <- stats::setNames(stage[[name]][at], labels)
    }
    stage
  }
  sample <- thin(fit)
  sample$raw <- thin(fit$raw)
  sample[c("weights", "offset")] <- list(fit$weights[at], fit$offset[at])
  sample$model <- structure(rows_at(fit$model, at), row.names = labels, terms = fit$terms)

  fit[row_parts] <- NULL
  fit$raw[row_parts] <- NULL
  outliers <- max(total - fit$df.residual - fit$rank, 0)
  fit$counts <- list(rows = as_count(total), outliers = as_count(outliers))
  fit$sample <- sample
  fit$rounds <- rounds
  fit
}
