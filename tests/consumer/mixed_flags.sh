#!/usr/bin/env bash
# Links files built with and without AVX2, in either order, and runs the baseline one on an emulated
# CPU that has nothing past SSE2. Unoptimised, so that every function is left to the linker.
# Usage: mixed_flags.sh SCRATCH_DIR
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1"
cd "$1"

compile() { "${CXX:-g++}" -std=c++17 -I"$here/../../include" -c "$here/mixed_flags.cpp" "$@"; }
compile -march=haswell -o avx2.o &
compile -o baseline.o
wait $!

old_cpu() { qemu-x86_64 -cpu qemu64 "$@"; }
for order in "avx2.o baseline.o" "baseline.o avx2.o"; do
  # shellcheck disable=SC2086 # Two file names.
  "${CXX:-g++}" $order -o mixed
  old_cpu ./mixed
done
# The check can fail: the other half does die there.
if (ulimit -c 0 && old_cpu ./mixed avx2) >/dev/null 2>&1; then
  echo "the emulated CPU ran AVX2 code, so this test shows nothing" >&2
  exit 1
fi
