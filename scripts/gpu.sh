#!/usr/bin/env bash
# ./run gpu [BUILD_DIR]: tests and times the CUDA back end on this machine's GPU. It needs nvcc, CMake
# and a compiler, and neither installs nor fetches anything. Without a GPU it only builds.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
build=${1:-$root/build-gpu}
report=$build/gpu-report.md
failed=()

command -v nvcc >/dev/null || [[ -n ${CUDACXX:-} ]] || { echo "./run gpu needs nvcc on the PATH." >&2 && exit 1; }
mkdir -p "$build"

# cuDNN and cuTENSOR are often there only as Python packages.
prefixes=$(python3 -c 'import site; print(";".join(p + "/" + d for p in site.getsitepackages() for d in ("nvidia/cudnn", "cutensor")))' 2>/dev/null || true)
settings=(-DRESTRIDE_BUILD_GPU_CHECKS=ON -DRESTRIDE_WARNINGS_AS_ERRORS="${CI:-OFF}")
if [[ ! -e $build/CMakeCache.txt ]]; then
  settings+=(-DRESTRIDE_BUILD_TOOLS=OFF -DRESTRIDE_BUILD_TESTS=OFF -DRESTRIDE_USE_XSIMD=OFF -DCMAKE_PREFIX_PATH="$prefixes")
  capability=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | tr -d . | sort -u | paste -sd';' || true)
  [[ ! $capability =~ ^[0-9\;]+$ ]] || settings+=(-DCMAKE_CUDA_ARCHITECTURES="$capability")
fi
echo "Building in $build ..."
{
  cmake -S "$root" -B "$build" "${settings[@]}" &&
    cmake --build "$build" --parallel "$(getconf _NPROCESSORS_ONLN)" --target restride-gpu-check restride-gpu-bench
} >"$build/build.log" 2>&1 || { cat "$build/build.log" >&2 && exit 1; }

status=0
timeout 20 "$build/bin/restride-gpu-check" 0 >"$build/probe.log" || status=$?
if [[ $status == 77 ]]; then
  echo "Everything was built. $(cat "$build/probe.log")"
  exit 0
fi

# section TITLE SECONDS COMMAND...: with the limits, all that follows the build takes at most 400 s.
section() {
  echo "$1 ..."
  printf '\n## %s\n\n```text\n' "$1" >>"$report"
  local started=$SECONDS result=passed
  timeout "$2" "${@:3}" >>"$report" 2>&1 || { result="FAILED with status $?" && failed+=("$1"); }
  printf '```\n\n%s, in %s s.\n' "$result" $((SECONDS - started)) >>"$report"
  echo "  $result"
}

echo "# restride on a GPU" >"$report"
section "Machine" 10 sh -c 'nvidia-smi -L; nvcc --version | tail -n 2'
section "Tests" 80 "$build/bin/restride-gpu-check"
for tool in memcheck:5 racecheck:2; do
  if command -v compute-sanitizer >/dev/null; then
    section "compute-sanitizer's ${tool%:*}" 50 compute-sanitizer --tool "${tool%:*}" --error-exitcode 1 \
      "$build/bin/restride-gpu-check" "${tool#*:}"
  else
    printf '\nSkipped %s: compute-sanitizer is not on the PATH.\n' "${tool%:*}" | tee -a "$report"
  fi
done

: >"$build/torch.tsv"
if timeout 30 python3 -c 'import sys, torch; sys.exit(not torch.cuda.is_available())' 2>/dev/null; then
  "$build/bin/restride-gpu-bench" --list | timeout 40 python3 "$root/bench/gpu/torch_peer.py" >"$build/torch.tsv" || failed+=(PyTorch)
fi
section "Benchmark" 120 "$build/bin/restride-gpu-bench" --torch "$build/torch.tsv"

echo
sed -n '/^| tensors of/,/^```/p' "$report" | grep '^|' || true
echo "The report is $report"
[[ ${#failed[@]} == 0 ]] || { echo "FAILED: ${failed[*]}" >&2 && exit 1; }
