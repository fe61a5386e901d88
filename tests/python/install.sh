#!/usr/bin/env bash
# install.sh TOOLS_VENV: installs the package as users do, in fresh environments outside the checkout, and runs
# the README's example in each. TOOLS_VENV has the wheel group of pyproject.toml.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
tools=$(cd "$1/bin" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"$root/tests/packaging/snapshot.sh" "$scratch/repository"
cd "$scratch"
unset PYTHONPATH
quietly() { "$@" >log 2>&1 || { cat log >&2 && exit 1; }; }
# shellcheck disable=SC2016 # The backquotes are Markdown's.
sed -n '/^```python$/,/^```$/{/^```/!p}' "$root/README.md" >example.py
[[ -s example.py ]]

# installs LABEL PIP_ARGS
installs() {
  python3 -m venv --clear fresh
  quietly fresh/bin/pip install --no-cache-dir "${@:2}"
  fresh/bin/python example.py
  echo "ok: $1 installs, and runs the README's example"
}

# The wheel is built from the sdist, as if the system had neither xsimd nor CUDA.
quietly "$tools/python" -m build --outdir dist repository \
  -Ccmake.define.RESTRIDE_BUILD_CUDA=OFF -Ccmake.define.CMAKE_DISABLE_FIND_PACKAGE_xsimd=ON
PATH=$tools:$PATH quietly auditwheel repair --wheel-dir repaired dist/*.whl
installs "$(basename repaired/*manylinux*.whl)" repaired/*.whl

# One unoptimised SIMD tier and one GPU keep this build short.
CUDAARCHS=90 CMAKE_ARGS="-DRESTRIDE_TIERS=sse2 -DRESTRIDE_TIER_OPTIMISATION=-O0" installs "the git URL" "git+file://$PWD/repository"
! command -v nvcc >/dev/null || fresh/bin/python -c 'import restride; assert restride.has_cuda'
