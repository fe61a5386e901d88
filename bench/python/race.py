"""Races the Python package against NumPy, PyTorch, torchvision and its own C++ call.

`./run bench-python` builds what this needs. Every route's result is checked before it is timed.
"""

import argparse
import csv
import ctypes
import random
import statistics
import sys
import timeit
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torchvision.transforms import v2

import restride as rs

Timer = Callable[[int], float]  # Makes so many calls, and returns the seconds for one.

DTYPES = {"u8": np.uint8, "f16": np.float16, "f32": np.float32}
SAMPLE_SECONDS = 2e-3
LARGE_BYTES = 1_000_000  # From here up, the time of a call should not show.


class Case(NamedTuple):
    name: str
    dtype: str
    source: str
    target: str
    shape: tuple[int, ...]

    @property
    def axes(self) -> tuple[int, ...]:
        return tuple(map(self.source.index, self.target))

    def reversed(self) -> "Case":
        shape = tuple(self.shape[axis] for axis in self.axes)
        return Case(self.name, self.dtype, self.target, self.source, shape)


def core_cases() -> Iterator[Case]:
    lines = (Path(__file__).parents[1] / "workloads.tsv").read_text().splitlines()
    for row in csv.DictReader((line for line in lines if line[0] != "#"), delimiter="\t"):
        if row["group"] == "core":
            shape = tuple(map(int, row["shape"].split(",")))
            case = Case(row["name"], row["dtype"], row["from"], row["to"], shape)
            yield from (case, case.reversed()) if row["also_reversed"] == "yes" else (case,)


def timer_of(call: Callable[[], object]) -> Timer:
    return lambda calls: timeit.timeit(call, number=calls) / calls


def take_turns(timers: dict[str, Timer], rounds: int) -> dict[str, float]:
    """The median seconds of each. Their order changes, since each feels the one before it."""
    calls = {name: 1 + int(SAMPLE_SECONDS / min(t(1), t(2))) for name, t in timers.items()}
    samples: dict[str, list[float]] = {name: [] for name in timers}
    for turn in range(rounds):
        for name in random.Random(turn).sample(list(timers), len(timers)):
            timers[name](2)  # Leaves the caches as this route leaves them.
            samples[name].append(timers[name](calls[name]))
    return {name: statistics.median(seconds) for name, seconds in samples.items()}


def cpp_timer(library: ctypes.CDLL, x: Any, out: Any, axes: tuple[int, ...]) -> Timer:
    library.seconds_to_permute.restype = ctypes.c_double
    integers = ctypes.c_int64 * x.ndim
    arrays = (ctypes.c_void_p(x.ctypes.data), ctypes.c_void_p(out.ctypes.data))
    layout = (x.itemsize, x.ndim, integers(*x.shape), integers(*axes))
    return lambda calls: library.seconds_to_permute(*arrays, *layout, ctypes.c_int64(calls))


def conversion_timers(case: Case, library: ctypes.CDLL) -> dict[str, Timer]:
    x = np.random.default_rng(0).integers(1, 200, case.shape, np.uint8).astype(DTYPES[case.dtype])
    axes, source, target = case.axes, case.source, case.target
    out = np.empty(x.transpose(axes).shape, x.dtype)
    tensor, out_tensor = torch.from_numpy(x), torch.from_numpy(out)
    routes: dict[str, Callable[[], Any]] = {
        "out": lambda: rs.convert(x, source, target, out=out),
        "numpy out": lambda: np.copyto(out, x.transpose(axes)),
        "tensor out": lambda: rs.convert(tensor, source, target, out=out_tensor),
        "torch out": lambda: out_tensor.copy_(tensor.permute(axes)),
        "fresh": lambda: rs.convert(x, source, target),
        "numpy fresh": lambda: np.ascontiguousarray(x.transpose(axes)),
        "tensor fresh": lambda: rs.convert(tensor, source, target),
        "torch fresh": lambda: tensor.permute(axes).contiguous(),
    }
    cpp = cpp_timer(library, x, out, axes)
    for name, route in (routes | {"c++ out": lambda: cpp(1)}).items():
        out[...] = 0
        returned = route()
        if not np.array_equal(out if name.endswith("out") else returned, x.transpose(axes)):
            sys.exit(f"The result of '{name}' is wrong for {case}")
    return {name: timer_of(route) for name, route in routes.items()} | {"c++ out": cpp}


def race_conversions(library: ctypes.CDLL, rounds: int) -> None:
    # Each of restride's routes, and a peer that takes and gives the same kind of array.
    pairs = [("out", "numpy out"), ("tensor out", "torch out"), ("out", "c++ out")]
    pairs += [("fresh", "numpy fresh"), ("tensor fresh", "torch fresh")]
    print("Microseconds with out=, and each peer's time over restride's.")
    print(f"{'':40}{'us':>9}", *(f"{peer:>12}" for _, peer in pairs))
    rows, large_rows = [], []
    for case in core_cases():
        seconds = take_turns(conversion_timers(case, library), rounds)
        rows.append([seconds[peer] / seconds[ours] for ours, peer in pairs])
        if np.prod(case.shape) * np.dtype(DTYPES[case.dtype]).itemsize >= LARGE_BYTES:
            large_rows.append(rows[-1])
        name = f"{case.name} {case.dtype} {case.source}>{case.target}"
        print(f"{name:40}{seconds['out'] * 1e6:9.1f}", *(f"{ratio:12.2f}" for ratio in rows[-1]))
    for title, chosen in (("", rows), (" from 1 MB up", large_rows)):
        for name, summary in (("geomean", statistics.geometric_mean), ("least", min)):
            print(f"{name + title:49}", *(f"{summary(c):12.2f}" for c in zip(*chosen, strict=True)))

    tiny = Case("tiny", "f32", "NCHW", "NHWC", (1, 3, 4, 4))
    seconds = take_turns(conversion_timers(tiny, library), rounds)
    print(
        "\nMicroseconds for 192 bytes:", ", ".join(f"{n} {s * 1e6:.2f}" for n, s in seconds.items())
    )


def race_packing(height: int, width: int, rounds: int) -> None:
    """torchvision resizes uint8 fastest with the channels last, so it gets its images that way."""
    count = 16
    pixels = np.random.default_rng(0).integers(0, 256, (count, height, width, 3), np.uint8)
    images = list(torch.from_numpy(pixels))
    channels_last = [image.permute(2, 0, 1) for image in images]
    normalise = v2.Normalize((0.485, 0.456, 0.406), (0.229, 0.224, 0.225), inplace=True)
    pipeline = v2.Compose(
        [v2.Resize(256), v2.CenterCrop(224), v2.ToDtype(torch.float32, scale=True), normalise]
    )
    routes = {
        "restride": lambda: rs.pack(images, preset="imagenet"),
        "torchvision": lambda: torch.stack([pipeline(image) for image in channels_last]),
    }
    two_levels = 2 / 255 / 0.224  # torchvision's uint8 path only comes near Pillow's pixels.
    if not torch.allclose(routes["restride"](), routes["torchvision"](), atol=two_levels + 1e-4):
        sys.exit("pack() and torchvision disagree")
    ours, theirs = take_turns({n: timer_of(r) for n, r in routes.items()}, rounds).values()
    print(
        f"pack, {count} images of {height} x {width}: {ours / count * 1e6:.0f} us each, "
        f"and torchvision takes {theirs / ours:.2f} times that"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cpp_library", type=ctypes.CDLL, help="built from from_cpp.cpp")
    parser.add_argument("--rounds", type=int, default=9)
    options = parser.parse_args()
    torch.set_num_threads(rs.default_threads())
    print(
        f"NumPy {np.__version__} and PyTorch {torch.__version__}. restride and PyTorch have "
        f"{rs.default_threads()} threads (RESTRIDE_NUM_THREADS), and the C++ call has one.\n"
    )
    race_conversions(options.cpp_library, options.rounds)
    for size in ((375, 500), (1080, 1920)):
        race_packing(*size, options.rounds)
