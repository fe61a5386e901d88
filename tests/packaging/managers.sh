#!/usr/bin/env bash
# Makes the Conan and the vcpkg package from a copy of the working tree, and runs a program against each.
# Usage: managers.sh CONAN [VCPKG_PREFIX], where the second is a conda environment with vcpkg.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"$here/snapshot.sh" "$scratch/restride"
packaging=$scratch/restride/packaging
unset CXXFLAGS CMAKE_BUILD_TYPE
cd "$scratch"

fail() { echo "FAILED: $*" >&2 && exit 1; }

# converts_with_simd LABEL COMMAND...
converts_with_simd() {
  "${@:2}" >log 2>&1 || { cat log >&2 && fail "$1"; }
  grep -E '^rgbrgbrgbrgb, on the (sse|avx|neon)' log || fail "$1 has no SIMD tier"
  echo "ok: $1"
}

with_conan() {
  export CONAN_HOME=$scratch/conan
  "$1" profile detect &&
    "$1" export "$here/system_xsimd" &&
    "$1" create "$packaging/conan" --no-remote --build=missing "${@:2}"
}

with_vcpkg() {
  export VCPKG_ROOT=$1/share/vcpkg VCPKG_FORCE_SYSTEM_BINARIES=1 VCPKG_DISABLE_METRICS=1
  "$1/bin/vcpkg" install restride --overlay-ports="$packaging/vcpkg" --overlay-ports="$here/system_xsimd" \
    --binarysource=clear --x-install-root=installed --x-buildtrees-root=trees --x-packages-root=packages --enforce-port-checks &&
    cmake -S "$packaging/conan/test_package" -B engine -DCMAKE_BUILD_TYPE=Release \
      --toolchain "$VCPKG_ROOT/scripts/buildsystems/vcpkg.cmake" -DVCPKG_INSTALLED_DIR="$scratch/installed" &&
    cmake --build engine && engine/planes-to-pixels
}

converts_with_simd "conan create" with_conan "$1"
version=$("$1" inspect "$packaging/conan" | sed -n 's/^version: //p')
grep -qF "\"version\": \"$version\"" "$packaging/vcpkg/restride/vcpkg.json" || fail "the vcpkg port is not for $version"

if [[ $# == 2 ]]; then
  converts_with_simd "the vcpkg overlay port" with_vcpkg "$2"
else
  echo "skipped: the vcpkg port, since vcpkg comes from micromamba, which is missing"
fi
