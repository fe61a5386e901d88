"""`--device`, with the real runtime, and with the same command linked to the simulator."""

import os

import numpy as np
from support import CommandTest, random_array

TO_NHWC = ("--from", "NCHW", "--to", "NHWC")
NO_GPUS = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}


class WithoutAGpu(CommandTest):
    def test_devices_says_why(self):
        self.assertRegex(self.run_command("devices", env=NO_GPUS), r"runtime .*\n  no GPU: \w+")

    def test_converting_is_refused(self):
        np.save(self.folder / "in.npy", random_array((1, 2, 3, 4), "f4"))
        command = ("convert", "in.npy", "out.npy", *TO_NHWC, "--device")
        self.assert_refused("cuda:0 cannot be used: ", *command, "cuda:0", env=NO_GPUS)
        for bad in ("gpu", "cuda:", "cuda:-1", "cuda:1x", "cuda:99999999999"):
            self.assert_refused("use cpu, cuda or cuda:N", *command, bad, status=2)

    def test_explain_still_plans(self):
        command = ("explain", *TO_NHWC, "--device", "cuda", "--shape")
        self.assertIn("strategy  narrow", self.run_command(*command, "1,3,224,224", env=NO_GPUS))
        self.assertIn("strategy  tile", self.run_command(*command, "1,64,56,56", env=NO_GPUS))


class Simulated(CommandTest):
    program = "restride-simulated"

    def test_devices_lists_each_gpu(self):
        text = self.run_command("devices")
        self.assertIn("driver  13.0", text)
        self.assertIn("cuda:1  Simulated GPU, 16384 MiB, compute capability 8.0", text)

    def test_each_command_matches_numpy(self):
        array = random_array((2, 5, 12, 16), "u2")
        moved = np.ascontiguousarray(array.transpose(0, 2, 3, 1))
        for command in (
            ("convert", *TO_NHWC),
            ("permute", "--axes", "0,2,3,1"),
            ("rearrange", "n c h w -> n h w c"),
        ):
            self.assert_same_bits(self.through(array, *command, "--device", "cuda:1"), moved)
            swapped = array.astype(">u2")
            cast = self.through(swapped, *command, "--device", "cuda", "--dtype", "f32")
            self.assert_same_bits(cast, moved.astype("f4"))

    def test_a_missing_gpu_is_named(self):
        np.save(self.folder / "in.npy", random_array((1, 2, 3, 4), "f4"))
        command = ("convert", "in.npy", "out.npy", *TO_NHWC, "--device", "cuda:2")
        self.assert_refused("there is no cuda:2", *command)
