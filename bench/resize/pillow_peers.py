"""Times Pillow, or Pillow-SIMD in its place, and torchvision on one resize of u8 RGB pixels.

usage: pillow_peers.py FILTER HEIGHT WIDTH NEW_HEIGHT NEW_WIDTH

For each of them that is installed, it prints a name and the median seconds. Each gets its input in
the form that suits it best, and leaves its result in that form, at no cost.
"""

import statistics
import sys
import timeit
from collections.abc import Callable, Iterator
from importlib.util import find_spec

import numpy as np


def routes(name: str, size: list[int], to: list[int]) -> Iterator[tuple[str, Callable[[], object]]]:
    pixels = np.random.default_rng(1).integers(0, 256, (*size, 3), "u1")
    if find_spec("PIL"):
        import PIL.Image

        image = PIL.Image.fromarray(pixels)
        kind = getattr(PIL.Image.Resampling, name.upper())
        flavour = "Pillow-SIMD" if "post" in PIL.__version__ else "Pillow"
        yield flavour, lambda: image.resize((to[1], to[0]), kind)
    if find_spec("torchvision") and name != "lanczos":
        import torch
        from torchvision.transforms.v2 import InterpolationMode, functional

        torch.set_num_threads(1)
        channels_last = torch.from_numpy(pixels).permute(2, 0, 1)
        yield "torchvision", lambda: functional.resize(channels_last, to, InterpolationMode(name))


def main() -> None:
    sides = [int(side) for side in sys.argv[2:]]
    for peer, route in routes(sys.argv[1], sides[:2], sides[2:]):
        calls = 1 + int(2e-3 / min(timeit.repeat(route, number=1, repeat=3)))
        print(peer, statistics.median(timeit.repeat(route, number=calls, repeat=21)) / calls)


if __name__ == "__main__":
    main()
