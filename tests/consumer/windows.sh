#!/usr/bin/env bash
# What a project on Windows may do differently from the tests: include <windows.h> first, or use MSVC.
# Usage: windows.sh BUILD_DIR, a finished build of the mingw preset.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
cd "$1"
flags=(-std=c++17 -I"$here/../../include" -isystem xsimd/include)
gcc=x86_64-w64-mingw32-g++-posix

for mode in -DRESTRIDE_COMPILED -URESTRIDE_COMPILED; do
  $gcc "${flags[@]}" $mode -fsyntax-only "$here/after_windows_h.cpp"
done
echo "ok: the headers compile after <windows.h>"

as_msvc=("$gcc" -w -O1 "${flags[@]}" -include "$here/as_msvc.hpp")
"${as_msvc[@]}" -mavx2 -mf16c -mxsave -Wa,-muse-unaligned-vector-move "$here/fast_math.cpp" -o bin/as-msvc.exe
"${as_msvc[@]}" -mxsave -DRESTRIDE_COMPILED -DRESTRIDE_HAS_{SSE2,AVX2} -c "$here/../../src/tiers/choose.cpp" -o choose.o
$gcc "${flags[@]}" -DRESTRIDE_COMPILED "$here/../../packaging/conan/test_package/planes_to_pixels.cpp" choose.o \
  src/librestride.a -o bin/chosen-as-msvc.exe

runtime=$(dirname "$($gcc -print-libgcc-file-name)")
wine() { WINEDEBUG=-all WINEPREFIX=$PWD/wine WINEPATH=$runtime /usr/lib/wine/wine64 "$@"; }
expected=$(wine bin/restride-fast-math.exe)
[[ $(wine bin/as-msvc.exe) == "$expected" ]] || { echo "MSVC's branches give other bits" >&2 && exit 1; }
wine bin/chosen-as-msvc.exe | grep "on the avx2 tier"
echo "ok: MSVC's branches choose AVX2, and give the same bits with it"
