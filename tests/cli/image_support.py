"""Makes image files, with Pillow as the independent encoder and decoder."""

import json

import numpy as np
from PIL import Image
from support import CommandTest, random_array


def gradient(height=40, width=56):
    """Smooth enough for JPEG, and different under every flip and channel order."""
    y, x = np.mgrid[:height, :width]
    planes = [x * 255 // width, y * 255 // height, (x + 2 * y) * 100 // (width + height)]
    return np.stack(planes, axis=-1).astype("u1")


class ImageTest(CommandTest):
    program = "restride-images"

    def setUp(self):
        super().setUp()
        (self.folder / "in").mkdir()

    def save(self, name, pixels, **options):
        image = pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)
        image.save(self.folder / "in" / name, **options)
        return self.folder / "in" / name

    def save_noise(self, count, shape=(9, 37, 3)):
        images = [random_array(shape, "u1", seed) for seed in range(count)]
        for index, pixels in enumerate(images):
            self.save(f"{index:02}.png", pixels)
        return np.stack(images)

    def pack(self, *arguments, inputs=("in",)):
        self.output = self.run_command("pack", *inputs, "-o", "batch.npy", *arguments)
        return np.load(self.folder / "batch.npy")

    def pixels_of(self, path, *arguments):
        return self.pack("--to", "HWC", "--dtype", "u8", *arguments, inputs=[path])

    def manifest(self):
        lines = (self.folder / "batch.jsonl").read_text("utf-8").split("\n")[:-1]
        return [json.loads(line) for line in lines]

    def load(self, name):
        with Image.open(self.folder / name) as image:
            return np.asarray(image)

    def assert_close(self, actual, expected, tolerance):
        self.assertEqual(actual.shape, np.shape(expected))
        self.assertLessEqual(np.abs(actual - np.asarray(expected, float)).max(), tolerance)
