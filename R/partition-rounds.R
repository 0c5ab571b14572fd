# Rounds: one task for each partition, run in this process or on the workers of a cluster.

# A pool knows where each partition lives, and which workers owe a reply.
new_pool <- function(partitions, cluster, control) {
  pool <- new.env(parent = emptyenv())
  pool$partitions <- partitions
  pool$cluster <- cluster
  pool$worker_of <- (seq_along(partitions) - 1L) %% max(length(cluster), 1L) + 1L
  pool$active <- seq_along(partitions)
  pool$owing <- pool$joined <- logical(length(cluster))
  pool$bar <- if (control$progress) progress_bar()
  pool$log <- list(stage = character(), bytes = numeric())
  pool
}

open_pool <- function(pool, read, reread, threads) {
  if (is.null(pool$cluster)) {
    pool$job <- new_job(pool$partitions, read, reread, threads)
    return(invisible())
  }
  workers <- unique(pool$worker_of)
  own <- function(worker) which(pool$worker_of == worker)
  for (worker in workers) {
    send(pool, worker, own(worker), find_package, list(.libPaths()))
  }
  version <- unname(getNamespaceVersion("trimreg"))
  for (worker in workers) {
    found <- receive(pool, worker, own(worker))
    if (!identical(found, version)) {
      fail("Worker ", worker, " of `cluster` needs trimreg ", version, ", but has ", found, ".")
    }
  }
  for (worker in workers) {
    share <- replace(unname(pool$partitions), -own(worker), list(NULL))
    pool$joined[worker] <- TRUE
    send(pool, worker, own(worker), begin_job, list(share, read, reread))
  }
  lapply(workers, function(worker) receive(pool, worker, own(worker)))
}

# This runs where the package may be missing, so it must not refer to it.
find_package <- local(envir = new.env(parent = baseenv()), function(libraries) {
  tryCatch(
    unname(getNamespaceVersion(loadNamespace("trimreg", c(.libPaths(), libraries)))),
    error = function(error) "none that loads"
  )
})

# A reply that is left unread would be taken for the answer to the user's next call. Workers that
# have died are passed over, as the error that says so is already on its way.
close_pool <- function(pool) {
  if (!is.null(pool$bar)) {
    pool$bar$close()
  }
  if (is.null(pool$cluster)) {
    return(release_job(pool$job))
  }
  for (worker in which(pool$owing)) {
    try(receive(pool, worker, integer()), silent = TRUE)
  }
  for (worker in which(pool$joined)) {
    try(send(pool, worker, integer(), end_job, list()), silent = TRUE)
  }
  for (worker in which(pool$owing)) {
    try(receive(pool, worker, integer()), silent = TRUE)
  }
}

# clusterApply() is made of these two. Used whole, it would neither say which worker had died nor
# collect the others' replies.
send <- function(pool, worker, indices, fun, arguments) {
  send_call <- utils::getFromNamespace("sendCall", "parallel")
  with_worker(pool, worker, indices, suspendInterrupts({
    send_call(pool$cluster[[worker]], fun, arguments)
    pool$owing[worker] <- TRUE
  }))
}

receive <- function(pool, worker, indices) {
  receive_result <- utils::getFromNamespace("recvResult", "parallel")
  reply <- with_worker(pool, worker, indices, receive_result(pool$cluster[[worker]]))
  pool$owing[worker] <- FALSE
  if (inherits(reply, c("try-error", "errorValue"))) {
    with_worker(pool, worker, indices, fail(format(reply)))
  }
  reply
}

with_worker <- function(pool, worker, indices, work) {
  tryCatch(work, error = function(error) {
    pool$owing[worker] <- pool$joined[worker] <- FALSE
    fail(
      "Lost worker ", worker, " of `cluster`, and with it ", partition_label(pool, indices), ": ",
      conditionMessage(error)
    )
  })
}

# 'partition 3 ("march.csv")'
partition_label <- function(pool, indices) {
  labels <- vapply(indices, function(index) {
    name <- names(pool$partitions)[index]
    value <- if (isTRUE(name != "")) name else pool$partitions[[index]]
    shown <- if (is.atomic(value) && length(value) == 1L) describe(as.vector(format(value)))
    if (is.null(shown) || format(value) == index) paste(index) else paste0(index, " (", shown, ")")
  }, "")
  paste(if (length(indices) == 1L) "partition" else "partitions", enumerate(labels))
}

fail_in_partition <- function(pool, index, ...) fail("In ", partition_label(pool, index), ": ", ...)

# The results of `task(job, index, input)` for the active partitions. `input` is `shared` plus
# `own = own[[index]]`. Anything in `news` becomes part of the job first. A worker reports back once
# it has worked for `seconds`.
run_round <- function(pool, stage, task, shared = list(), own = NULL, news = list(), seconds = 1) {
  round <- length(pool$log$stage) + 1L
  results <- vector("list", length(pool$partitions))
  waiting <- split(pool$active, pool$worker_of[pool$active])
  message_for <- function(indices, first) {
    indices <- if (seconds == 0) indices[1L] else indices
    list(task, indices, shared, own[indices], if (first) news, seconds)
  }
  ask <- function(worker, first = FALSE) {
    message <- message_for(waiting[[worker]], first)
    if (!is.null(pool$cluster)) {
      send(pool, as.integer(worker), message[[2L]], serve_on_worker, message)
    }
    message
  }
  asked <- sapply(names(waiting), ask, first = TRUE, simplify = FALSE)
  while (length(waiting) > 0L) {
    for (worker in names(waiting)) {
      show_round(pool, round, stage, sum(lengths(waiting)))
      reply <- if (is.null(pool$cluster)) {
        do.call(serve, c(list(pool$job), asked[[worker]]), quote = TRUE)
      } else {
        receive(pool, as.integer(worker), asked[[worker]][[2L]])
      }
      done <- seq_along(reply$results)
      pass_on_conditions(pool, reply, waiting[[worker]][length(done) + 1L])
      results[waiting[[worker]][done]] <- reply$results
      waiting[[worker]] <- if (length(done) < length(waiting[[worker]])) waiting[[worker]][-done]
      asked[[worker]] <- if (!is.null(waiting[[worker]])) ask(worker)
    }
  }
  pool$log$stage[round] <- stage
  pool$log$bytes[round] <- as.double(utils::object.size(results))
  results[pool$active]
}

show_round <- function(pool, round, stage, left) {
  if (!is.null(pool$bar)) {
    pool$bar$show(sprintf("Round %d: %s", round, stage), 1 - left / length(pool$active))
  }
}

# Each warning is given once, as partitions that are read in every round would repeat it.
pass_on_conditions <- function(pool, reply, next_index) {
  for (warned in reply$warnings) {
    if (!warned$message %in% pool$warned) {
      pool$warned <- c(pool$warned, warned$message)
      warning("In ", partition_label(pool, warned$index), ": ", warned$message, call. = FALSE)
    }
  }
  if (!is.null(reply$error)) {
    fail_in_partition(pool, next_index, reply$error)
  }
}
