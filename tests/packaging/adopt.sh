#!/usr/bin/env bash
# Adopts restride in each way that a user can, outside the checkout, and converts NCHW to NHWC.
# Usage: adopt.sh BUILD_DIR, a finished static Release build.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
root=$(cd "$here/../.." && pwd)
build=$(cd "$1" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset CXXFLAGS CMAKE_BUILD_TYPE
cp -r "$here" "$scratch/engine"
cd "$scratch"

fail() { echo "FAILED: $*" >&2 && exit 1; }
quietly() { "$@" >log 2>&1 || { cat log >&2 && fail "$@"; }; }
converts() {
  [[ $("$2") == rgbrgbrgbrgb ]] || fail "$1"
  echo "ok: $1"
}

# from_c PREFIX LABEL
from_c() {
  local flags
  export PKG_CONFIG_PATH
  PKG_CONFIG_PATH=$(dirname "$(find "$1" -name restride.pc)")
  read -r -a flags <<<"$(pkg-config --cflags --libs restride)"
  cc -std=c99 -Wall -Wextra -Wpedantic -Werror engine/in_c/main.c "${flags[@]}" -o from-c
  LD_LIBRARY_PATH=$(pkg-config --variable=libdir restride) converts "$2" ./from-c
}

quietly cpack --config "$build/CPackConfig.cmake" -B packages
mkdir unpacked
tar -xzf packages/*.tar.gz -C unpacked --strip-components=1
! grep -rIlF -e "$root" -e "$build" unpacked || fail "the archive names the folder it was built in"
quietly cmake -S engine -B found -DCMAKE_PREFIX_PATH="$PWD/unpacked" -DCMAKE_CXX_STANDARD=20
quietly cmake --build found --target all header-only
converts "the archive, through find_package, in C++20" found/engine
converts "its restride::headers" found/header-only
if grep -q '^CMAKE_CUDA_COMPILER:.*nvcc' "$build/CMakeCache.txt"; then
  [[ $(found/on-gpu) == ok ]] || fail "restride::cuda"
  echo "ok: its restride::cuda plans"
else
  echo "skipped: restride::cuda, since there is no CUDA toolkit"
fi
quietly cmake -S engine/in_c -B found-in-c -DCMAKE_PREFIX_PATH="$PWD/unpacked"
quietly cmake --build found-in-c
converts "the archive, through find_package, from C" found-in-c/in-c
from_c unpacked "the archive, through pkg-config, from C"

for package in packages/*.deb; do dpkg-deb --extract "$package" debian; done
from_c debian "the .deb, through pkg-config, from C"
quietly debian/usr/bin/restride devices

# An archive has to keep its symbols, so all of it is linked first.
c++ -shared -s -Wl,--whole-archive "$(find unpacked -name librestride.a)" -Wl,--no-whole-archive -o whole.so
bytes=$(wc -c <whole.so)
((bytes < 2500000)) || fail "the stripped library has $bytes bytes"
echo "ok: the stripped library has $bytes bytes"
[[ $(nm -DC --defined-only whole.so) != *"restride::Plan::run"* ]] || fail "the static library exports its functions"

# What a program pays for linking the archive, which has every tier.
link_statically() {
  c++ -std=c++17 -O2 -s -DRESTRIDE_COMPILED -I"$root/include" "engine/$1.cpp" "$(find unpacked -name librestride.a)" -o "$1"
  converts "a static link of $1.cpp" "./$1"
  bytes=$(wc -c <"$1")
}
link_statically main
without_casts=$bytes
link_statically transform
((bytes < 1000000)) || fail "a program that converts with a transform has $bytes bytes"
((without_casts < bytes - 200000)) || fail "a program without a transform has the casts all the same"
echo "ok: a program that converts has $without_casts bytes, and with a transform $bytes"

# Its symbols show what a program has linked.
for program in pack resize; do
  c++ -std=c++17 -O2 -DRESTRIDE_COMPILED -I"$root/include" "engine/$program.cpp" "$(find unpacked -name librestride.a)" -o $program
  converts "a static link of $program.cpp" ./$program
  nm -C $program >$program.symbols
done
filters='_resizing|Resampler|pack_request|[yY]uv'
grep -qE "$filters" resize.symbols || fail "the filters' symbols have other names"
! grep -E "$filters" pack.symbols || fail "a program that resizes nothing has the filters"
strip pack resize
echo "ok: a program that packs has $(wc -c <pack) bytes and no filters, and one that resizes $(wc -c <resize)"

c++ -std=c++17 -O2 -I"$root/include" -c engine/permute.cpp
bytes=$(size permute.o | awk 'NR == 2 { print $4 }')
((bytes < 150000)) || fail "a header-only permute() adds $bytes bytes"
echo "ok: a header-only permute() adds $bytes bytes"

cp -r "$root/include" bare
clang++ -std=c++20 -Wall -Wextra -Wpedantic -Werror -Ibare engine/main.cpp -o bare-include
converts "the bare include folder, with clang in C++20" ./bare-include

"$here/snapshot.sh" repository
quietly cmake -S engine -B untouched -DGIT_URL="file://$PWD/repository"
quietly cmake --install untouched --prefix nothing
[[ ! -e nothing ]] || fail "a subproject installs without being asked"
# This build is also the shared one. One unoptimised SIMD tier keeps it short.
quietly cmake -S engine -B fetched -DGIT_URL="file://$PWD/repository" -DBUILD_SHARED_LIBS=ON -DRESTRIDE_INSTALL=ON \
  -DRESTRIDE_TIERS=sse2 -DRESTRIDE_TIER_OPTIMISATION=-O0
quietly cmake --build fetched --parallel "$(getconf _NPROCESSORS_ONLN)"
converts "FetchContent of a git URL" fetched/engine

quietly cmake --install fetched --prefix installed
mv installed moved
from_c moved "the shared library, installed and moved, from C"
library=$(find moved -name librestride.so)
readelf -d "$library" | grep -E 'SONAME.*librestride\.so\.[0-9]+\.[0-9]+\]' >/dev/null || fail "no soname"
# The few internals are what inline code calls.
exported=$(nm -DC --defined-only "$library" | cut -d' ' -f3-)
[[ $exported == *restride_convert* ]] || fail "the shared library lacks the C API"
! grep -vE '^restride(_|::((Plan|PackPlan|Resize|Border|Tuning)::|[a-z_]+\(|detail::(arrange_in_library|pack_frames|uploaded_bytes_of_frames)\())' <<<"$exported" ||
  fail "the shared library exports those internals"
echo "ok: it has a soname, and hides its internals"
