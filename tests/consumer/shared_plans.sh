#!/usr/bin/env bash
# Runs shared_plans.cpp under ThreadSanitizer. Usage: shared_plans.sh SCRATCH_DIR
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
mkdir -p "$1"
cd "$1"

# The portable tier, since the sanitizer sees neither 32-byte nor streaming stores. Every tier shares
# its work in the same way.
clang++ -std=c++17 -fsanitize=thread -gline-tables-only -DRESTRIDE_COMPILED -DRESTRIDE_TIER=portable -I"$root/include" \
  "$root"/tests/consumer/{single_file,shared_plans}.cpp -o shared-plans
export TSAN_OPTIONS=halt_on_error=1
# Older runtimes cannot start under recent kernels' address randomisation.
run=(./shared-plans)
if setarch -R true 2>/dev/null; then run=(setarch -R ./shared-plans); fi
"${run[@]}"
# The check can fail.
if "${run[@]}" race 2>race.log || ! grep -q 'data race' race.log; then
  echo "two threads ran one part and no race was reported, so this test shows nothing" >&2
  exit 1
fi
