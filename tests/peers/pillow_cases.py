"""Writes seeded images, and what Pillow makes of them, for peer_cases.cpp to read.

Each case is a line of numbers, then the source's bytes, and then the result's.
"""

import sys

import numpy as np
from PIL import Image

# In the order of restride::Filter.
FILTERS = [Image.BILINEAR, Image.BICUBIC, Image.LANCZOS, Image.BOX, Image.NEAREST]


def resized(image, height, width, kind, is_vertical_first):
    """One pass at a time, since the order that a single call takes depends on Pillow's version."""
    mode = image.mode
    if mode == "RGBA" and kind != Image.NEAREST and image.size != (width, height):
        image = image.convert("RGBa")
    between = (image.width, height) if is_vertical_first else (width, image.height)
    return image.resize(between, kind).resize((width, height), kind).convert(mode)


def write_case(random, index):
    height, width, new_height, new_width = (
        int(random.integers(1, random.choice([5, 60, 60, 150]))) for _ in range(4)
    )
    kind = FILTERS[index % len(FILTERS)]
    channels = int(random.choice([1, 3, 3, 4]))
    is_float = channels == 1 and random.random() < 0.5
    to_grey = channels == 3 and random.random() < 0.2
    has_order_13 = random.random() < 0.4
    shape = (height, width, channels) if channels > 1 else (height, width)
    pixels = random.integers(0, 256, shape, "u1")
    if is_float:
        pixels = pixels.astype("f4") / 255
    image = Image.fromarray(pixels).convert("L") if to_grey else Image.fromarray(pixels)
    rows_lost = height - new_height
    is_vertical_first = has_order_13 and rows_lost > max(0, 2 * (width - new_width))
    result = resized(image, new_height, new_width, kind, is_vertical_first)
    numbers = (index % len(FILTERS), has_order_13, is_float, channels, len(result.getbands()))
    numbers += (height, width, new_height, new_width)
    line = " ".join(str(int(number)) for number in numbers) + "\n"
    sys.stdout.buffer.write(line.encode() + pixels.tobytes() + np.asarray(result).tobytes())


if __name__ == "__main__":
    generator = np.random.default_rng(1)
    for case in range(int(sys.argv[1])):
        write_case(generator, case)
