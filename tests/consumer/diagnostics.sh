#!/usr/bin/env bash
# What the compiler and the linter say about mistakes that no Status can report, and which headers
# the DLPack adapters find. Usage: diagnostics.sh SCRATCH_DIR
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
mkdir -p "$1"
cd "$1"
flags=(-std=c++17 -DRESTRIDE_COMPILED -I"$root/include")

fail() { echo "FAILED: $*" >&2 && exit 1; }

# program BODY: a function that has 32 scales in a local vector.
program() {
  cat >program.cpp <<TEXT
#include <restride/restride.hpp>
#include <vector>
using namespace restride;
auto make(const Layout& from, const Layout& to) {
  const std::vector<float> scales(32, 0.5F);
  $1
}
TEXT
}

program 'return make_plan(from, to, Transform::quantise(scales));'
[[ $(clang++ "${flags[@]}" -fsyntax-only program.cpp 2>&1) == *-Wreturn-stack-address* ]] ||
  fail "clang does not warn of a plan that outlives its constants"
program 'return OwningPlan(make_plan(from, to, Transform::quantise(scales)));'
clang++ "${flags[@]}" -fsyntax-only -Wall -Werror program.cpp || fail "clang warns of an OwningPlan"
echo "ok: clang warns of borrowed constants, and not of owned ones"

program 'return make_plan(from, to, Transform::normalise(0.5, 0.5, Units::zero_to_one).quantise(0.1));'
[[ $(clang-tidy --quiet --config='{Checks: "-*,readability-static-accessed-through-instance"}' program.cpp -- "${flags[@]}" 2>&1) == \
  *"static member accessed through instance"* ]] || fail "clang-tidy does not see a factory called on an object"
echo "ok: clang-tidy sees a factory called on an object"

# As in libtorch, whose header comes first. The other one must then be left alone.
mkdir -p torch/ATen torch/dlpack
cp "$(echo '#include <dlpack/dlpack.h>' | cc -M -x c - | grep -o '[^ ]*dlpack/dlpack.h')" torch/ATen/
echo '#error the wrong header' >torch/dlpack/dlpack.h
printf '#include <%s>\n' ATen/dlpack.h restride/interop/dlpack.h restride/interop/dlpack.hpp >torch.cpp
c++ "${flags[@]}" -Itorch -fsyntax-only torch.cpp || fail "the DLPack adapters do not take libtorch's header"
echo "ok: the DLPack adapters take libtorch's header"
