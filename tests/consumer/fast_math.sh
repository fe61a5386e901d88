#!/usr/bin/env bash
# Every tier must give the bits of the compiled library, also when built header-only with -ffast-math.
# Usage: fast_math.sh BUILD_DIR
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
cd "$1"
expected=$(RESTRIDE_MAX_TIER=portable bin/restride-fast-math)
echo "$expected"

# same LABEL COMMAND...
same() {
  local actual
  actual=$("${@:2}")
  [[ $actual == "$expected" ]] || { echo "$1 gives: $actual" >&2 && exit 1; }
  echo "the same on $1"
}

# header_only NAME COMPILER FLAGS...
header_only() { "${@:2}" -std=c++17 -ffast-math -I"$here/../../include" "$here/fast_math.cpp" -o "fast-math-$1"; }

for tier in sse2 sse4 avx2 avx512; do same "the library, up to $tier" env RESTRIDE_MAX_TIER=$tier bin/restride-fast-math; done
header_only gcc g++ -O3 -march=native &
header_only clang clang++ -O2 -msse4.1
wait $!
header_only portable g++ -O2 -march=native -DRESTRIDE_TIER=portable &
header_only neon aarch64-linux-gnu-g++ -O2 -static
wait $!
for build in gcc clang portable; do same "header-only $build" "./fast-math-$build"; done
same "header-only neon" qemu-aarch64 ./fast-math-neon
