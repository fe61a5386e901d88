"""Runs the programs in the folder that RESTRIDE_BIN names, inside a scratch folder."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

BIN = Path(os.environ.get("RESTRIDE_BIN", Path(__file__).parents[2] / "build/bin")).resolve()


def random_array(shape, dtype, seed=0):
    """Random bytes, so floats include NaNs with payloads."""
    dtype = np.dtype(dtype)
    data = np.random.default_rng(seed).bytes(int(np.prod(shape)) * dtype.itemsize)
    return np.frombuffer(data, dtype).reshape(shape)


class CommandTest(unittest.TestCase):
    program = "restride"

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def run_command(self, *arguments, status=0, launcher=(), **options):
        done = subprocess.run(
            [*launcher, BIN / self.program, *map(str, arguments)],
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
            **options,
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stdout + done.stderr

    def through(self, array, command, *arguments):
        np.save(self.folder / "in.npy", array)
        self.run_command(command, "in.npy", "out.npy", *arguments)
        return np.load(self.folder / "out.npy")

    def assert_same_bits(self, actual, expected):
        self.assertEqual((actual.dtype, actual.shape), (expected.dtype, expected.shape))
        self.assertTrue(actual.tobytes() == expected.tobytes())

    def files(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def assert_refused(self, words, *arguments, status=1, **options):
        """Fails with a message, and leaves every file as it was."""
        before = self.files()
        self.assertIn(words, self.run_command(*arguments, status=status, **options))
        self.assertEqual(self.files(), before)
