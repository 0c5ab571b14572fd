#!/usr/bin/env bash
# Builds the C++ under GCC's sanitizers, in a temporary library, and runs tools/sanitize.R on it.
# It needs Linux. The arguments pick the builds: `address` (with undefined behaviour), `thread`.
set -euo pipefail
cd "$(dirname "$0")/.."
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
[ $# -gt 0 ] || set -- address thread

# R frees little before it exits, so its leaks would bury ours.
export ASAN_OPTIONS=detect_leaks=0 UBSAN_OPTIONS=print_stacktrace=1 TSAN_OPTIONS=halt_on_error=1
export MAKEFLAGS=${MAKEFLAGS:--j2} OPENBLAS_NUM_THREADS=1

for kind in "$@"; do
  case $kind in
    address) checks=address,undefined,float-cast-overflow runtime=libasan.so ;;
    thread) checks=thread runtime=libtsan.so ;;
    *) echo "Unknown build: $kind" >&2 && exit 2 ;;
  esac
  build=$folder/$kind
  mkdir -p "$build/trimreg" "$build/library"
  tar -c --exclude='*.o' --exclude='*.so' DESCRIPTION NAMESPACE R src | tar -x -C "$build/trimreg"
  cat >"$build/Makevars" <<END
CXX17 = g++ -fsanitize=$checks -fno-sanitize-recover=all
CXX17FLAGS = -Og -g1 -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS
END
  R_MAKEVARS_USER=$build/Makevars R CMD INSTALL --no-docs --no-byte-compile --no-test-load \
    --library="$build/library" "$build/trimreg" >"$build/log" 2>&1 || { cat "$build/log" && exit 1; }
  echo "$kind: built after $SECONDS s"

  # The runtime must load first, into R itself and not its shell script, and must see libstdc++.
  preload="$(g++ -print-file-name=$runtime) $(g++ -print-file-name=libstdc++.so)"
  R_LIBS=$build/library${R_LIBS:+:$R_LIBS} R CMD env LD_PRELOAD="$preload" \
    "$(R RHOME)/bin/exec/R" --no-echo --no-restore --file=tools/sanitize.R --args "$kind"
  echo "$kind: clean after $SECONDS s"
done
