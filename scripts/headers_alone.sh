#!/usr/bin/env bash
# Compiles each of the library's headers as the only line of a file, with and without the compiled
# library. A tier's own SIMD headers are compiled for that tier.
set -euo pipefail
cd "$(dirname "$0")/.."

compile_alone() {
  local command=(c++) peers mode modes=(-DRESTRIDE_COMPILED)
  read -r -a peers <<<"$(pkg-config --cflags eigen3) -I/usr/include/opencv4"
  case $1 in
    */simd/neon*) command=(aarch64-linux-gnu-g++) ;;
    */simd/wasm*) return 0 ;; # They need Emscripten, which only the wasm stage has.
    */simd/x86*) [[ $(uname -m) == x86_64 ]] || return 0 ;;
    */simd/avx512*)
      [[ $(uname -m) == x86_64 ]] || return 0
      command+=(-march=icelake-server)
      ;;
    */simd/portable*) command+=(-DRESTRIDE_TIER=portable) ;;
    */interop/*) command+=(-fopenmp "${peers[@]}") ;;
  esac
  # Only where a header can reach an entry point does the header-only library differ.
  case $1 in
    */detail/base/* | */detail/element/* | */detail/layout/* | */move/* | */simd/* | */staged/* | cuda/*) ;;
    *) modes+=(-URESTRIDE_COMPILED) ;;
  esac
  for mode in "${modes[@]}"; do
    echo "#include \"$1\"" | "${command[@]}" -std=c++17 "$mode" -Iinclude -I. -fsyntax-only -x c++ - ||
      { echo "$1 does not compile on its own, with $mode" >&2 && return 1; }
  done
}
export -f compile_alone

# The primitives are the two halves of kernel.hpp, and errors.hpp needs the CUDA toolkit.
# shellcheck disable=SC2016 # The argument is for the inner shell.
find include cuda \( -name '*.hpp' -o -name '*.h' \) ! -name 'primitives_*' ! -path cuda/runtime/errors.hpp -print0 |
  xargs -0 -n 1 -P "$(getconf _NPROCESSORS_ONLN)" bash -c 'compile_alone "$0"'
echo "Every header compiles on its own."
