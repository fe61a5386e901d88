#!/usr/bin/env bash
# other_pythons.sh WORK_DIR: builds and tests each of the other wheels of pyproject.toml, with conda-forge's Pythons.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
command -v micromamba >/dev/null || { echo "skipped: the Pythons come from micromamba, which is missing" && exit; }
mkdir -p "$1"
cd "$1"

# tests_on NAME CONDA_PACKAGE WHEEL [PIP_PACKAGES]: it builds the wheel if that is NAME's own.
tests_on() {
  micromamba create --yes --quiet --prefix "$PWD/$1" --channel conda-forge "$2" pip
  local python=$PWD/$1/bin/python
  [[ $3 != "$1" ]] || "$python" -m pip wheel --quiet --no-deps --wheel-dir "$1/dist" "$root" \
    -Ccmake.define.RESTRIDE_BUILD_CUDA=OFF -Ccmake.define.RESTRIDE_TIERS=sse2
  "$python" -m pip install --quiet --root-user-action=ignore "$3"/dist/*.whl einops hypothesis ml_dtypes pillow pytest "${@:4}"
  echo "$1, with $(basename "$3"/dist/*.whl):"
  "$python" -m pytest -q "$root"/tests/python/test_{arrays,conversions,errors,images,threads,transforms}.py
}

tests_on oldest python=3.10 oldest 'numpy==1.24.*'
tests_on stable-abi python=3.12 stable-abi
tests_on newest 'python=3.14=*_cp314' stable-abi
tests_on free-threaded python-freethreading=3.14 free-threaded
