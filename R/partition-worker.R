# The workers' side of lts_partitioned(). A partition goes from rows, to a model frame, to a table
# for the kernels. A job holds the latest of these, unless it is to reread.

this_worker <- new.env(parent = emptyenv())

new_job <- function(partitions, read, reread, threads) {
  job <- new.env(parent = emptyenv())
  job$partitions <- partitions
  job$read <- read
  job$reread <- reread
  job$control <- trim_control(threads = threads, progress = FALSE)
  job$held <- vector("list", length(partitions))
  job$sizes <- matrix(NA_real_, length(partitions), 2L, dimnames = list(NULL, c("rows", "frame")))
  job
}

release_job <- function(job) {
  for (held in job$held) {
    if (!is.null(held[["table"]])) cpp_release_table(held[["table"]]$table)
  }
}

begin_job <- function(partitions, read, reread) {
  this_worker$job <- new_job(partitions, read, reread, getOption("trimreg.threads", 1L))
  NULL
}

end_job <- function() {
  large <- sum(this_worker$job$sizes[, "rows"], na.rm = TRUE) > 1e6
  release_job(this_worker$job)
  rm(list = ls(this_worker), envir = this_worker)
  if (large) {
    gc()
  }
  NULL
}

# A worker that is interrupted must still reply, or the caller would wait for it for ever.
serve_on_worker <- function(...) {
  tryCatch(serve(this_worker$job, ...), interrupt = function(condition) {
    list(error = "its worker was interrupted.")
  })
}

# See run_round(). An `error` belongs to the first partition that has no result.
serve <- function(job, task, indices, shared, own, news, seconds) {
  list2env(as.list(news), job)
  deadline <- proc.time()[["elapsed"]] + seconds
  reply <- list(results = list(), warnings = list())
  note_warning <- function(warning) {
    noted <- list(index = index, message = conditionMessage(warning))
    reply$warnings <<- c(reply$warnings, list(noted))
    tryInvokeRestart("muffleWarning")
  }
  for (k in seq_along(indices)) {
    index <- indices[k]
    result <- tryCatch(
      withCallingHandlers(
        partition_tasks[[task]](job, index, c(shared, list(own = own[[k]]))),
        warning = note_warning
      ),
      error = identity
    )
    if (inherits(result, "error")) {
      return(c(reply, list(error = conditionMessage(result))))
    }
    reply$results[k] <- list(result)
    if (proc.time()[["elapsed"]] >= deadline) break
  }
  reply
}

hold <- function(job, index, stage, value) {
  if (!job$reread) {
    job$held[[index]] <- stats::setNames(list(value), stage)
  }
  value
}

check_same_size <- function(job, index, stage, size) {
  before <- job$sizes[index, stage]
  if (!is.na(before) && before != size) {
    fail(
      "`read` gave ", format_count(before), if (stage == "frame") " usable", " rows at first, and ",
      format_count(size), " later. It must give the same rows each time."
    )
  }
  job$sizes[index, stage] <- size
}

read_rows <- function(job, index) {
  rows <- tryCatch(job$read(job$partitions[[index]]), error = function(error) {
    fail("`read` failed: ", conditionMessage(error))
  })
  if (!is.data.frame(rows)) {
    fail("`read` must return a data frame, not ", describe(rows), ".")
  }
  check_same_size(job, index, "rows", nrow(rows))
  wanted <- "." %in% job$variables | names(rows) %in% job$variables
  hold(job, index, "rows", as_rows(.subset(rows, wanted), nrow(rows)))
}

partition_rows <- function(job, index) {
  conform_rows(job$held[[index]][["rows"]] %or% read_rows(job, index), job$columns)
}

# The frame's rows that are fitted, named by their positions in the partition.
hold_frame <- function(job, index, frame) {
  weights <- frame[["(weights)"]]
  if (!is.null(weights)) {
    weights <- check_column(weights, "`weights`", list(x = frame, rows = attr(frame, "row.names")))
    frame <- if (any(weights == 0)) rows_at(frame, which(weights != 0)) else frame
  }
  check_same_size(job, index, "frame", nrow(frame))
  hold(job, index, "frame", frame)
}

partition_frame <- function(job, index) {
  job$held[[index]][["frame"]] %or%
    hold_frame(job, index, usable_frame(job$model, partition_rows(job, index)))
}

partition_data <- function(job, frame) {
  weighted_data(frame_design(job$model, with_levels(frame, job$model)), job$model)
}

partition_table <- function(job, index) {
  frame <- partition_frame(job, index)
  data <- partition_data(job, frame)
  held <- with_engine(job$control, function(settings) cpp_hold_table(data, job$scaling, settings))
  held$remote_weight <- sum(data$case_weights[held$remote] %or% length(held$remote))
  held$remote <- attr(frame, "row.names")[utils::head(held$remote, 10L)]
  hold(job, index, "table", held)
}

# Tasks are sent by name, which keeps requests small.
partition_tasks <- list(
  survey = function(job, index, input) {
    rows <- read_rows(job, index)
    kinds <- vapply(rows, column_kind, "")
    list(rows = nrow(rows), columns = rows_at(rows, integer()), kinds = kinds)
  },
  quote = function(job, index, input) quote_offender(read_rows(job, index)[[input$name]], NULL),
  pilot = function(job, index, input) rows_at(partition_rows(job, index), input$own),
  bases = function(job, index, input) {
    lapply(input$bases, basis_sums, partition_rows(job, index), environment(job$model$terms))
  },
  levels = function(job, index, input) {
    rows <- partition_rows(job, index)
    frame <- usable_frame(job$model, rows)
    found <- frame_levels(frame)
    complete <- nrow(frame)
    carriers <- rows_at(rows, attr(frame, "row.names")[found$at])
    frame <- hold_frame(job, index, frame)
    list(
      rows = nrow(frame), weight = sum(as.double(frame[["(weights)"]])), complete = complete,
      levels = found$levels, carriers = carriers
    )
  },
  sample = function(job, index, input) {
    frame <- rows_at(partition_frame(job, index), input$own)
    # Checked here, so that an error names the partition.
    partition_data(job, frame)
    with_levels(frame, job$model)
  },
  sides = function(job, index, input) {
    side_weights(partition_data(job, partition_frame(job, index)), input)
  },
  spread = function(job, index, input) {
    data <- with_constant(partition_data(job, partition_frame(job, index)), job$model)
    with_engine(job$control, function(settings) cpp_spread_sums(data, input$scaling, settings))
  },
  rare = function(job, index, input) {
    frame <- partition_frame(job, index)
    data <- partition_data(job, frame)
    rare <- rare_rows(data, job$model, input, index, job$control)
    at <- rare$rows[rare$drawn]
    chance <- rare$chance[rare$drawn]
    labels <- ifelse(chance == 1, place_names(index, attr(frame, "row.names")[at]), NA)
    list(rows = expanded_rows(data, at, chance), labels = labels)
  },
  slices = function(job, index, input) {
    held <- job$held[[index]][["table"]] %or% partition_table(job, index)
    if (job$reread) {
      on.exit(cpp_release_table(held$table))
    }
    slices <- with_engine(job$control, function(settings) {
      lapply(input$requests, function(request) cpp_cut_slice(held$table, request, index, settings))
    })
    c(list(slices = slices), held[c("remote", "remote_weight")])
  }
)
