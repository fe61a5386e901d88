"""Times PyTorch and NumPy on the benchmark's permutations, into buffers that exist already.

    restride-suite --list | python3 bench/python_peers.py 1 2 > python.tsv
    restride-suite --python=python.tsv

The arguments are thread counts. NumPy always uses one.
"""

import statistics
import sys
import timeit
from collections.abc import Callable

import numpy as np
import torch

DTYPES = {1: np.uint8, 2: np.float16, 4: np.float32, 8: np.float64}


def seconds_per_call(call: Callable[[], object]) -> float:
    estimate = timeit.timeit(call, number=1)
    calls = 1 + int(2e-3 / estimate)
    rounds = 1 if estimate > 0.1 else 5
    return statistics.median(timeit.repeat(call, number=calls, repeat=rounds)) / calls


def time_case(line: str, thread_counts: list[int]) -> None:
    name, element_bytes, shape, axes = line.split("\t")
    values = np.random.default_rng(0).integers(0, 200, [int(n) for n in shape.split()], np.uint8)
    permuted = values.astype(DTYPES[int(element_bytes)]).transpose([int(n) for n in axes.split()])
    result = np.ones(permuted.shape, permuted.dtype)
    numpy_seconds = seconds_per_call(lambda: np.copyto(result, permuted))

    source = torch.from_numpy(permuted)
    destination = torch.ones(permuted.shape, dtype=source.dtype)
    for threads in thread_counts:
        torch.set_num_threads(threads)
        print(name, threads, "PyTorch", seconds_per_call(lambda: destination.copy_(source)))
        print(name, threads, "NumPy", numpy_seconds)
    if not np.array_equal(destination.numpy(), result):
        sys.exit(f"PyTorch and NumPy disagree on {name}")


if __name__ == "__main__":
    print(f"PyTorch {torch.__version__}, NumPy {np.__version__}", file=sys.stderr)
    for case in sys.stdin:
        time_case(case, [int(count) for count in sys.argv[1:]] or [1])
