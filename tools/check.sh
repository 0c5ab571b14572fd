#!/usr/bin/env bash
# Builds the tarball and checks it as CRAN does, less the checks of URLs.
# Arguments go to R CMD check.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

export MAKEFLAGS=${MAKEFLAGS:--j2} _R_CHECK_CRAN_INCOMING_REMOTE_=false _R_CHECK_SYSTEM_CLOCK_=false
R CMD build "$root"
R CMD check --as-cran --no-manual "$@" trimreg_*.tar.gz

# These notes depend on the machine: its speed, and the flags that its R was built with.
Rscript -e '
  found <- tools::check_packages_in_dir_details(".")
  found <- found[!found$Status %in% c("OK", "SKIPPED", "INFO", "Note_to_CRAN_maintainers"), ]
  expected <- c("installed package size", "compilation flags used", "examples")
  found <- found[!(found$Status == "NOTE" & found$Check %in% expected), ]
  print(found)
  quit(status = nrow(found) > 0)'
