"""Times PyTorch and NumPy for restride-suite, which starts this and asks for one sample at a time.

A request is a line of six fields: the peer, threads, calls, element size, shape and axes. The
answer is a line with the seconds for one call. The first line written gives the peers' versions.
"""

import functools
import mmap
import sys
import timeit
from collections.abc import Callable

import numpy as np
import torch

DTYPES = {1: np.uint8, 2: np.float16, 4: np.float32, 8: np.float64}


def array_at(page_offset: int, like: np.ndarray) -> np.ndarray:
    """Lies as the other contenders' buffers do. NumPy's own would ask for huge pages."""
    pages = mmap.mmap(-1, page_offset + like.nbytes, mmap.MAP_PRIVATE)
    return np.frombuffer(pages, like.dtype, like.size, page_offset).reshape(like.shape)


@functools.lru_cache(maxsize=1)
def checked_calls(element_bytes: str, shape: str, axes: str) -> dict[str, Callable[[], object]]:
    values = np.random.default_rng(0).integers(1, 200, [int(n) for n in shape.split()], np.uint8)
    source = array_at(0, values.astype(DTYPES[int(element_bytes)]))
    source[...] = values
    order = [int(n) for n in axes.split()]
    permuted = source.transpose(order)
    result = array_at(mmap.PAGESIZE // 2, permuted)
    calls: dict[str, Callable[[], object]] = {
        "NumPy": functools.partial(np.copyto, result, permuted),
        "PyTorch": functools.partial(torch.from_numpy(result).copy_, torch.from_numpy(permuted)),
    }
    for peer, call in calls.items():
        result[...] = 0
        call()
        if not np.array_equal(result, values.transpose(order)):
            sys.exit(f"{peer}'s result is wrong for the shape {shape}")
    return calls


if __name__ == "__main__":
    print(torch.__version__, np.__version__, flush=True)
    for request in sys.stdin:
        name, threads, count, *case = request.split("\t")
        torch.set_num_threads(int(threads))
        seconds = timeit.timeit(checked_calls(*case)[name], number=int(count))
        print(seconds / int(count), flush=True)
