#!/usr/bin/env bash
# Each half of a universal library for macOS must have its own SIMD tiers, and link into a program.
# Usage: universal.sh BUILD_DIR
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
PATH=$PATH:$(llvm-config --bindir)
cd "$1"

# check_half APPLES_NAME ZIGS_NAME TIERS
check_half() {
  local tiers
  llvm-lipo src/librestride.a -thin "$1" -output "librestride-$1.a"
  zig c++ -target "$2-macos" -std=c++17 -O2 -g0 -DRESTRIDE_COMPILED -I"$root/include" \
    "$root/examples/camera_frame.cpp" "librestride-$1.a" -o "camera-frame-$1" 2>link.log || { cat link.log >&2 && exit 1; }
  tiers=$(llvm-nm --demangle --defined-only "librestride-$1.a" | sed -n 's/.* restride::detail::\([a-z0-9]*\)_casts$/\1/p' | sort | xargs)
  [[ $tiers == "$3" ]] || { echo "the half for $1 has the tiers \"$tiers\", and not \"$3\"" >&2 && exit 1; }
  echo "ok: the half for $1 has $tiers, and links"
}

check_half x86_64 x86_64 "avx2 portable sse2 sse4"
check_half arm64 aarch64 "neon portable"
