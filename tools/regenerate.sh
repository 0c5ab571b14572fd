#!/usr/bin/env bash
# Rewrites the generated files: the Rcpp glue, NAMESPACE, man/ and the lists in src/Makevars.
set -euo pipefail
cd "$(dirname "$0")/.."
Rscript -e 'invisible(Rcpp::compileAttributes())' \
  -e 'roxygen2::roxygenise(load_code = "source")'

cd src
# The glue passes no Eigen types, and that header is slow to compile.
sed -i.bak '/<RcppEigen.h>/d' RcppExports.cpp && rm RcppExports.cpp.bak
sources=$(find . -name '*.cpp' | cut -c3- | LC_ALL=C sort)
{
  sed '/^# tools\/regenerate.sh writes/q' Makevars
  printf 'OBJECTS ='
  for source in $sources; do printf ' \\\n  %s' "${source%.cpp}.o"; done
  printf '\n\nall: $(SHLIB)\n\n'
  for source in $sources; do
    headers=$(g++ -std=c++17 -MM -MG -I. "$source" | tr -s ' \\' '\n\n' |
      while read -r word; do if [[ $word == *.h && -f $word ]]; then echo "$word"; fi; done |
      LC_ALL=C sort -u | xargs)
    if [ -n "$headers" ]; then echo "${source%.cpp}.o: $headers"; fi
  done
} > Makevars.new
mv Makevars.new Makevars
