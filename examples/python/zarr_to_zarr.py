"""Video from one Zarr store as NHWC to another as NCHW, on workers that could not hold it.

It makes the first store, converts it with restride and with Dask's own transpose, and checks and
times both. The cluster is on this machine, and listens only on its loopback.
"""

import argparse
import resource
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import dask.array as da
import numpy as np
import zarr
from distributed import Client

import restride.dask

FRAME = (1080, 1920, 3)
FRAMES_IN_CHUNK = 2
WORKERS = 2
WORKER_LIMIT_BYTES = 500_000_000


def save(array: Any, path: Path) -> float:
    """Returns the seconds that it took. Noise does not compress, so the stores do not try."""
    shutil.rmtree(path, ignore_errors=True)
    store = zarr.create_array(
        path, shape=array.shape, chunks=array.chunksize, dtype=array.dtype, compressors=None
    )
    started = time.perf_counter()
    da.store(array, store, lock=False)
    return time.perf_counter() - started


def equals_numpy(source: Path, result: Path) -> bool:
    nhwc, nchw = zarr.open_array(source), zarr.open_array(result)
    pieces = (slice(i, i + FRAMES_IN_CHUNK) for i in range(0, nhwc.shape[0], FRAMES_IN_CHUNK))
    return all(np.array_equal(nchw[i], np.transpose(nhwc[i], (0, 3, 1, 2))) for i in pieces)


def peak_bytes() -> int:
    unit_bytes = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit_bytes


def compare(client: Client, frames: int, rounds: int, folder: Path) -> None:
    source, result = folder / "nhwc.zarr", folder / "nchw.zarr"
    noise = da.random.default_rng(0).integers(
        256, size=(frames, *FRAME), dtype=np.uint8, chunks=(FRAMES_IN_CHUNK, *FRAME)
    )
    save(noise, source)
    workers = set(client.run(peak_bytes))

    nhwc = da.from_zarr(source)
    nchw = restride.dask.convert(nhwc, "NHWC", "NCHW")
    seconds = [
        (save(nhwc.transpose(0, 3, 1, 2), result), save(nchw, result)) for _ in range(rounds)
    ]

    peaks = client.run(peak_bytes)
    peak = max(peaks.values())
    if not equals_numpy(source, result):
        sys.exit("The result is wrong.")
    if set(peaks) != workers or peak > WORKER_LIMIT_BYTES:
        sys.exit("A worker passed its memory limit.")
    theirs, ours = map(statistics.median, zip(*seconds, strict=True))
    print(f"The result, of {nchw.nbytes / 1e6:.0f} MB, equals NumPy's.")
    print(f"A worker used at most {peak / 1e6:.0f} MB of {WORKER_LIMIT_BYTES / 1e6:.0f}.")
    print(f"It took {ours:.1f} s with restride, and {theirs:.1f} s with Dask's transpose.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=640, help="of 6 MB each, in each store")
    parser.add_argument("--rounds", type=int, default=1, help="to take the median time of")
    parser.add_argument("--folder", help="where to keep the stores while it runs")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory(dir=options.folder) as scratch,
        Client(
            n_workers=WORKERS,
            threads_per_worker=1,
            memory_limit=WORKER_LIMIT_BYTES,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            local_directory=scratch,
        ) as cluster,
    ):
        compare(cluster, options.frames, options.rounds, Path(scratch))
