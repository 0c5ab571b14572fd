#!/usr/bin/env bash
# Lints the given files, or all of them. lintr needs the package installed.
set -euo pipefail
cd "$(dirname "$0")/.."
files=$(if [ $# -gt 0 ]; then printf '%s\n' "$@"; else git ls-files; fi | grep -vE 'RcppExports|src/units/')
matching() { grep -E "$1" <<<"$files" || true; }
each() { xargs -r -P 2 -n 1 "$@"; }

read -ra flags <<<"-std=c++17 -Isrc $(sed -n 's/^PKG_CPPFLAGS = //p' src/Makevars) $(Rscript -e '
  folders <- c(R.home("include"), sapply(c("Rcpp", "RcppEigen"), \(p) system.file("include", package = p)))
  cat(paste("-isystem", folders))')"
warnings=(-Wall -Wextra -Werror)
# With the widening checks of .clang-tidy, this guards positions past 2^31.
tidy=("${warnings[@]}" -Wshorten-64-to-32)

status=0
# Two types of one name link without complaint, and then share their inline functions.
if grep -hoE '^(class|struct) \w+ [{:]' src/*/*.h | cut -d' ' -f2 | sort | uniq -d | grep .; then
  echo "More than one header defines each of those types." && status=1
fi
if grep -hoE '^[[:alnum:]_.]+ <-' R/*.R | sort | uniq -d | grep .; then
  echo "R/ defines each of those names more than once." && status=1
fi
# The table of folders in docs/architecture.md is the rule for what may include what.
git ls-files 'src/*/*' | grep -v '^src/units/' | xargs awk '
  FILENAME ~ /\.md$/ {
    if (/^## /) in_table = /Folders in src/
    if (in_table && split($0, cells, "|") > 2)
      for (k = split(cells[2], names, /[`\/]+/); k > 0; k--) layer[names[k]] = FNR
    next
  }
  /^#include ("|<R)/ {
    split(FILENAME, from, "/")
    split($2, to, /["\/]/)
    if (to[2] != from[2] && !(from[2] in layer && layer[to[2]] > layer[from[2]] && to[2] != "")) {
      print FILENAME ": may not include " $2
      failed = 1
    }
  }
  END { exit failed }' docs/architecture.md || status=1
matching '\.(cpp|h)$' | xargs -r clang-format --dry-run --Werror || status=1
matching '\.cpp$' | each g++ "${flags[@]}" "${warnings[@]}" -O2 -c -o /dev/null || status=1
matching '\.cpp$' | xargs -r -P 2 -I{} clang-tidy --quiet {} -- "${flags[@]}" "${tidy[@]}" 2>&1 |
  sed '/warnings\? generated/d' || status=1
matching '\.(R|Rmd)$' | xargs -r Rscript -e '
  # Tests and benchmarks call these.
  library(testthat)
  for (file in c(Sys.glob("tests/testthat/helper-*.R"), "bench/common.R", "tools/install.R")) source(file)
  lints <- unlist(lapply(commandArgs(TRUE), lintr::lint), recursive = FALSE)
  for (lint in lints) print(lint)
  quit(status = length(lints) > 0)' || status=1
exit $status
