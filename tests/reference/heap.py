"""Packing ten times the images must not take more heap. It needs heaptrack, NumPy and Pillow:

./run test && python3 tests/reference/heap.py
"""

import os
import re
import subprocess
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "cli"))
from image_support import ImageTest, gradient  # noqa: E402
from support import BIN  # noqa: E402


class Heap(ImageTest):
    def peak_bytes(self, count):
        folder = self.folder / str(count)
        folder.mkdir()
        for index in range(count):
            os.link(self.folder / "in/photo.jpg", folder / f"a photograph, number {index}.jpg")
        pack = [BIN / self.program, "pack", folder, "-o", "batch.npy", "--resize", "32"]
        options = {"cwd": self.folder, "capture_output": True, "text": True, "check": True}
        subprocess.run(["heaptrack", "-o", f"heap{count}", *pack], **options)
        report = subprocess.run(["heaptrack_print", *self.folder.glob(f"heap{count}.*")], **options)
        number, unit = re.search(
            r"peak heap memory consumption: ([\d.]+)(\w)", report.stdout
        ).groups()
        self.assertEqual(len(self.manifest()), count)
        return float(number) * 1000 ** "BKMG".index(unit)

    def test_ten_thousand_images_take_no_more_than_one_thousand(self):
        self.save("photo.jpg", gradient())
        few, many = self.peak_bytes(1_000), self.peak_bytes(10_000)
        print(f"peak heap: {few:.0f} bytes for 1,000 images and {many:.0f} for 10,000")
        self.assertLess(many, 1.2 * few)


if __name__ == "__main__":
    unittest.main()
