#!/usr/bin/env bash
# Rewrites the generated files: the Rcpp glue, NAMESPACE, man/, src/units/ and the lists in src/Makevars.
set -euo pipefail
cd "$(dirname "$0")/.."
Rscript -e 'invisible(Rcpp::compileAttributes())' \
  -e 'roxygen2::roxygenise(load_code = "source")'

cd src
# The glue passes no Eigen types, and that header is slow to compile.
sed -i.bak '/<RcppEigen.h>/d' RcppExports.cpp && rm RcppExports.cpp.bak

# Compiling a folder as one unit parses its headers and builds its templates once, which halves the
# time of an install. An unchanged unit keeps its date, so that make passes over it.
export LC_ALL=C
write_unit() {
  local unit=units/$1.cpp text
  shift
  text=$(echo "// Written by tools/regenerate.sh." && printf '#include "%s"\n' "$@")
  [[ -f $unit && $(<"$unit") == "$text" ]] || echo "$text" >"$unit"
}
mkdir -p units
write_unit bind bind_*.cpp RcppExports.cpp
for folder in $(dirname -- */*.cpp | uniq); do
  # The kernels stay apart, as each is compiled for its own instruction set.
  [[ $folder == kernels || $folder == units ]] || write_unit "$folder" "$folder"/*.cpp
done

sources=$(echo units/*.cpp kernels/*.cpp)
{
  sed '/^# tools\/regenerate.sh writes/q' Makevars
  printf 'OBJECTS ='
  for source in $sources; do printf ' \\\n  %s' "${source%.cpp}.o"; done
  printf '\n\nall: $(SHLIB)\n\n'
  for source in $sources; do
    included=$(g++ -std=c++17 -MM -MG -I. "$source" | tr -s ' \\' '\n\n' |
      while read -r word; do if [[ $word != "$source" && -f $word ]]; then echo "$word"; fi; done |
      sort -u | xargs)
    echo "${source%.cpp}.o: $included"
  done
} > Makevars.new
mv Makevars.new Makevars
