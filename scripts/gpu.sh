#!/usr/bin/env bash
# ./run gpu [BUILD_DIR [REPORT_DIR]]: tests and times the CUDA back end on this machine's GPU. It needs
# nvcc, CMake and a compiler, and neither installs nor fetches anything. Without a GPU it only builds.
# The report and the logs go to REPORT_DIR, which is BUILD_DIR unless it is given.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
build=${1:-$root/build-gpu}
results=${2:-$build}
report=$results/gpu-report.md
failed=()

command -v nvcc >/dev/null || [[ -n ${CUDACXX:-} ]] || { echo "./run gpu needs nvcc on the PATH." >&2 && exit 1; }
mkdir -p "$build" "$results"

# cuDNN and cuTENSOR are often there only as Python packages.
prefixes=$(python3 -c 'import site; print(";".join(p + "/" + d for p in site.getsitepackages() for d in ("nvidia/cudnn", "cutensor")))' 2>/dev/null || true)
settings=(-DRESTRIDE_BUILD_GPU_CHECKS=ON -DRESTRIDE_WARNINGS_AS_ERRORS="${CI:-OFF}")
targets=(restride-gpu-check restride-gpu-bench)
if python3 -c 'import nanobind' 2>/dev/null; then
  settings+=(-DRESTRIDE_BUILD_PYTHON=ON -DPython_EXECUTABLE="$(python3 -c 'import sys; print(sys.executable)')")
  targets+=(restride_python)
fi
if [[ ! -e $build/CMakeCache.txt ]]; then
  settings+=(-DRESTRIDE_BUILD_TOOLS=OFF -DRESTRIDE_BUILD_TESTS=OFF -DRESTRIDE_USE_XSIMD=OFF -DCMAKE_PREFIX_PATH="$prefixes")
  capability=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | tr -d . | sort -u | paste -sd';' || true)
  [[ ! $capability =~ ^[0-9\;]+$ ]] || settings+=(-DCMAKE_CUDA_ARCHITECTURES="$capability")
fi
echo "Building in $build ..."
{
  cmake -S "$root" -B "$build" "${settings[@]}" &&
    cmake --build "$build" --parallel "$(getconf _NPROCESSORS_ONLN)" --target "${targets[@]}"
} >"$results/build.log" 2>&1 || { cat "$results/build.log" >&2 && exit 1; }

status=0
timeout 20 "$build/bin/restride-gpu-check" 0 >"$results/probe.log" || status=$?
if [[ $status == 77 ]]; then
  echo "Everything was built. $(cat "$results/probe.log")"
  exit 0
fi

# section TITLE SECONDS COMMAND...: with the limits, all that follows the build takes at most 520 s.
section() {
  echo "$1 ..."
  local started=$SECONDS result=passed output=$build/section.log
  timeout "$2" "${@:3}" >"$output" 2>&1 || { result="FAILED with status $?" && failed+=("$1") && cat "$output"; }
  {
    printf '\n## %s\n\n' "$1"
    # The benchmark writes Markdown. The others' output is indented, which makes it a block of code.
    if [[ $1 == Benchmark ]]; then cat "$output"; else sed 's/^/    /' "$output"; fi
    printf '\n%s, in %s s.\n' "$result" $((SECONDS - started))
  } >>"$report"
  echo "  $result"
}

echo "# restride on a GPU" >"$report"
section "Machine" 10 sh -c 'nvidia-smi --query-gpu=name,driver_version,memory.total --format=csv; nvcc --version | tail -n 2'
section "Tests" 80 "$build/bin/restride-gpu-check"
for tool in memcheck:5 racecheck:2; do
  if command -v compute-sanitizer >/dev/null; then
    # Some tests make CUDA calls fail on purpose.
    section "compute-sanitizer's ${tool%:*}" 50 compute-sanitizer --tool "${tool%:*}" --error-exitcode 1 \
      --report-api-errors no "$build/bin/restride-gpu-check" "${tool#*:}"
  else
    printf '\nSkipped %s: compute-sanitizer is not on the PATH.\n' "${tool%:*}" | tee -a "$report"
  fi
done

: >"$results/torch.tsv"
if timeout 30 python3 -c 'import sys, torch; sys.exit(not torch.cuda.is_available())' 2>/dev/null; then
  "$build/bin/restride-gpu-bench" --list | timeout 60 python3 "$root/bench/gpu/torch_peer.py" >"$results/torch.tsv" || failed+=(PyTorch)
  [[ ${targets[*]} != *python ]] ||
    section "The Python package" 40 env PYTHONPATH="$build/python" python3 "$root/tests/python/on_a_gpu.py"
fi
grep -q '^## The Python package' "$report" ||
  printf '\nSkipped the Python package: python3 needs nanobind, and a PyTorch that sees the GPU.\n' | tee -a "$report"
section "Benchmark" 180 "$build/bin/restride-gpu-bench" --torch "$results/torch.tsv"

echo
sed -n '/^| tensors of/,$p' "$report" | grep '^|' || true
echo "The report is $report"
[[ ${#failed[@]} == 0 ]] || { echo "FAILED: ${failed[*]}" >&2 && exit 1; }
