# Lines and planes. With no flag: the real scans, beside Open3D's RANSAC, which needs python3-open3d
# (set PYTHON if that is not /usr/bin/python3). --growth: time and memory at ten times the points,
# on Linux. --paper: Table 1 of Aiger et al. --hard: inputs with no clear answer.

source("bench/common.R")
source("tests/testthat/helper-slabs.R")
set.seed(1)
print_setting()

read_scans <- function() {
  folder <- Sys.getenv("TRIMREG_DATA")
  if (folder == "") {
    cat("The scans are skipped: TRIMREG_DATA is not set.\n")
    return(list())
  }
  files <- c(table = "pcl_table_mug_stereo.csv.gz", room = "pcl_room_scan1.csv.gz")
  lapply(files, function(file) as.matrix(read.csv(file.path(folder, file))))
}

fit_scan <- function(points, method) {
  trimreg::fit_hyperplane(points, 0.02, method, distance = "orthogonal")
}

whole <- function(x) format(x, big.mark = ",")

open3d <- function(points, probability, runs = 5L) {
  file <- tempfile()
  on.exit(unlink(file))
  writeBin(as.vector(t(points)), file)
  lines <- system2(
    Sys.getenv("PYTHON", "/usr/bin/python3"),
    c("bench/open3d_planes.py", shQuote(file), 0.01, probability, runs),
    stdout = TRUE, env = paste0("OMP_NUM_THREADS=", trim_control()$threads)
  )
  result <- read.table(text = lines, col.names = c("seconds", "count"))
  counts <- paste(whole(range(result$count)), collapse = " to ")
  list(seconds = median(result$seconds), count = counts)
}

scan_rows <- function(points, name) {
  ours <- lapply(c(exact = "exact", count = "count", width = "width"), function(method) {
    seconds <- time_calls(list(function() fit_scan(points, method)))
    list(seconds = seconds, count = whole(fit_scan(points, method)$count))
  })
  runs <- c(list(Open3D = open3d(points, 1), `Open3D, early stop` = open3d(points, 1 - 1e-8)), ours)
  seconds <- vapply(runs, `[[`, 0, "seconds")
  data.frame(
    scan = name, method = names(runs), points = vapply(runs, `[[`, "", "count"),
    ms = figure(1000 * seconds), `times faster` = figure(seconds[1L] / seconds, 2L),
    check.names = FALSE
  )
}

# The peak megabytes of one fit, in a new process whose malloc keeps no freed blocks to hide it in.
peak_memory <- function(points, method) {
  measure <- function(points, method, fit_scan) {
    megabytes <- function(field) {
      as.numeric(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE))) / 1024
    }
    fit_scan(points[1:10, ], method)
    gc()
    writeLines("5", "/proc/self/clear_refs") # resets the peak
    before <- megabytes("VmRSS")
    fit_scan(points, method)
    megabytes("VmHWM") - before
  }
  callr::r(measure, list(points, method, fit_scan), env = c(MALLOC_MMAP_THRESHOLD_ = "16384"))
}

growth_rows <- function(large, name) {
  small <- large[sort(sample.int(nrow(large), nrow(large) / 10)), ]
  do.call(rbind, lapply(c("exact", "count"), function(method) {
    sets <- list(small, large)
    calls <- lapply(sets, function(points) function() fit_scan(points, method))
    seconds <- time_calls(calls, rounds = 3L)
    memory <- vapply(sets, peak_memory, 0, method)
    data.frame(
      points = name, n = whole(nrow(large)), method = method, ms = figure(1000 * seconds[2L]),
      MB = figure(memory[2L]), `time grew` = figure(seconds[2L] / seconds[1L], 2L),
      `memory grew` = figure(memory[2L] / memory[1L], 2L), check.names = FALSE
    )
  }))
}

tenfold <- function(points) {
  points[rep(seq_len(nrow(points)), 10L), ] + rnorm(10 * length(points), sd = 0.001)
}

timed_row <- function(name, points, width, ..., control = trim_control(time_limit = 5)) {
  run <- function() suppressWarnings(fit_hyperplane(points, width, ..., control = control))
  seconds <- system.time(fit <- run())[["elapsed"]]
  if (seconds < 0.1) seconds <- time_calls(list(run))
  data.frame(
    case = name, ms = figure(1000 * seconds), width = fit$width, count = whole(fit$count),
    bound = whole(fit$upper_bound)
  )
}

if (has_flag("--growth")) {
  scans <- read_scans()
  sets <- c(scans, setNames(lapply(scans, tenfold), sprintf("%s, tenfold", names(scans))))
  sets$simulated <- noisy_plane(1e6, 3)[sample.int(1e6), ]
  print_table("From a tenth of the points", do.call(rbind, Map(growth_rows, sets, names(sets))))
} else if (has_flag("--paper")) {
  points <- digital_plane()
  by_table <- trim_control(algorithm = "range_count")
  print_table("Table 1", do.call(rbind, c(
    list(timed_row("exact", points, 1)),
    lapply(c(2, 1, 0.5, 0.25), function(eps) {
      rbind(
        timed_row(paste("range_count, eps =", eps), points, 1, "width", eps, control = by_table),
        timed_row(paste("auto, eps =", eps), points, 1, "width", eps)
      )
    })
  )))
} else if (has_flag("--hard")) {
  print_table("Exact fits, stopped after 5 s", rbind(
    timed_row("a 500 x 500 image, 10% set at random", matrix(runif(500^2) < 0.1, 500), 1),
    timed_row("1,000 uniform points in a cube", matrix(runif(3e3), ncol = 3), 0.02),
    timed_row("10,000 uniform points in a cube", matrix(runif(3e4), ncol = 3), 0.02),
    timed_row("500 points in 6 dimensions, half on a plane", noisy_plane(500, 6), 0.01),
    timed_row("500 points in 8 dimensions, half on a plane", noisy_plane(500, 8), 0.01)
  ))
} else if (length(scans <- read_scans()) > 0L) {
  print_table("Orthogonal width 0.02", do.call(rbind, Map(scan_rows, scans, names(scans))))
}
