"""Times Pillow, or Pillow-SIMD in its place, and torchvision on one resize of u8 RGB pixels.

A line "FILTER HEIGHT WIDTH NEW_HEIGHT NEW_WIDTH" sets the job, and is answered with the peers that
can do it. A line "PEER CALLS" is answered with the seconds for one call. Each peer gets its input
in the form that suits it best, and leaves its result in that form, at no cost.
"""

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
    peers: dict[str, Callable[[], object]] = {}
    for line in sys.stdin:
        name, *words = line.split()
        numbers = [int(word) for word in words]
        if name in peers:
            print(timeit.timeit(peers[name], number=numbers[0]) / numbers[0], flush=True)
        else:
            peers = dict(routes(name, numbers[:2], numbers[2:]))
            print(*peers, flush=True)


if __name__ == "__main__":
    main()
