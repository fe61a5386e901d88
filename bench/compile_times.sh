#!/usr/bin/env bash
# What restride adds to the time that a user's file takes to compile: the least of three runs.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
printf '#include <%s>\n' vector string algorithm >"$scratch/baseline.cpp"

# milliseconds FLAGS_AND_FILE...
milliseconds() {
  for _ in 1 2 3; do
    local start=${EPOCHREALTIME/[.,]/}
    "${CXX:-c++}" -std=c++17 -I"$root/include" -c "$@" -o "$scratch/file.o"
    echo $(((${EPOCHREALTIME/[.,]/} - start) / 1000))
  done | sort -n | sed -n 1p
}

for level in -O0 -O2; do
  baseline=$(milliseconds "$level" "$scratch/baseline.cpp")
  # report LABEL FLAGS_AND_FILE...
  report() {
    local taken
    taken=$(milliseconds "$level" "${@:2}")
    printf '%s  %-22s %6d ms  %3d.%d times the baseline of %d ms\n' "$level" "$1" "$taken" \
      $((taken / baseline)) $((taken * 10 / baseline % 10)) "$baseline"
  }
  report "compiled convert" -DRESTRIDE_COMPILED "$root/tests/packaging/main.cpp"
  report "header-only permute" "$root/tests/packaging/permute.cpp"
  report "header-only convert" "$root/tests/packaging/main.cpp"
done
