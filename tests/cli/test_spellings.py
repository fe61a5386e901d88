"""Options as people type them, in all three programs."""

import numpy as np
from support import BIN, CommandTest

EXPLAIN = ("explain", "--from", "NCHW", "--to", "NHWC")


class Spellings(CommandTest):
    def test_shapes_and_dtypes(self):
        clean = self.run_command(*EXPLAIN, "--shape", "1,3,24,24", "--dtype", "f16")
        for shape in (
            "1x3x24x24",
            "1X3X24X24",
            "1 3 24 24",
            "(1, 3, 24, 24)",
            "1 \N{MULTIPLICATION SIGN} 3 x 24 x 24",
        ):
            self.assertEqual(self.run_command(*EXPLAIN, "--shape", shape, "--dtype", "f16"), clean)
        for dtype in ("float16", "FP16", "half", "torch.float16"):
            self.assertEqual(
                self.run_command(*EXPLAIN, "--shape", "1,3,24,24", "--dtype", dtype), clean
            )
        for shape in ("1,,3,4", "x", "1,3 24,24"):
            self.assert_refused("is not a 64-bit integer", *EXPLAIN, "--shape", shape, status=2)

    def test_axes(self):
        result = self.through(
            np.zeros((1, 2, 3, 4)), "permute", "--axes", "0 2 3 1", "--dtype", "float32"
        )
        self.assertEqual((result.shape, result.dtype), ((1, 3, 4, 2), np.float32))

    def test_the_benchmark(self):
        self.program = "restride-bench"
        self.assertIn(
            "f32", self.run_command("--shape", "1x3x8x8", "--dtype", "float32", "--rounds", "1")
        )

    def test_images(self):
        self.program = "restride-images"
        if not (BIN / self.program).exists():
            self.skipTest("restride-images was not built")
        np.save(self.folder / "a.npy", np.arange(12, dtype="u1").reshape(1, 3, 2, 2))
        self.run_command("unpack", "a.npy", "-o", "pictures")

        def packed(channels, size, mean, dtype):
            options = ("--channels", channels, "--resize", size, "--mean", mean, "--dtype", dtype)
            self.run_command("pack", "pictures", "-o", "batch.npy", *options)
            return np.load(self.folder / "batch.npy")

        typed = packed("RGB", "4X6", "[0.485, 0.456, 0.406]", "FP16")
        self.assert_same_bits(typed, packed("rgb", "4x6", "0.485,0.456,0.406", "f16"))
