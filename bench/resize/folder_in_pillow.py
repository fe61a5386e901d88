"""What `restride-images pack --preset imagenet` does, in Pillow and NumPy, to time beside it.

usage: folder_in_pillow.py FOLDER BATCH.npy
"""

import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

MEAN = np.array([0.485, 0.456, 0.406], "f4").reshape(3, 1, 1)
DEVIATION = np.array([0.229, 0.224, 0.225], "f4").reshape(3, 1, 1)


def main() -> None:
    paths = sorted(Path(sys.argv[1]).iterdir())
    batch = np.lib.format.open_memmap(sys.argv[2], "w+", "f4", (len(paths), 3, 224, 224))
    for row, path in zip(batch, paths, strict=True):
        with Image.open(path) as stored:
            ImageOps.exif_transpose(stored, in_place=True)
            image = stored if stored.mode == "RGB" else stored.convert("RGB")
            width, height = (side * 256 // min(image.size) for side in image.size)
            scaled = image.resize((width, height), Image.Resampling.BILINEAR)
        left, top = round((width - 224) / 2), round((height - 224) / 2)
        row[:] = np.asarray(scaled.crop((left, top, left + 224, top + 224))).transpose(2, 0, 1)
        row /= 255
        row -= MEAN
        row /= DEVIATION
    batch.flush()


if __name__ == "__main__":
    main()
