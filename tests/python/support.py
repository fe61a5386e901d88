import math
import os
import runpy
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[2]
IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_STD = (0.229, 0.224, 0.225)


def random_bits(shape, dtype="uint8", seed=0):
    dtype = np.dtype(dtype)
    data = np.random.default_rng(seed).bytes(math.prod(shape) * dtype.itemsize)
    return np.ndarray(shape, dtype, bytearray(data))


def numbers(shape, dtype="float32"):
    return (np.arange(math.prod(shape)) % 251).astype(dtype).reshape(shape)


def assert_same(actual, expected):
    """The same dtype, shape and bits, so that NaNs and the two zeros count too."""
    actual, expected = np.asarray(actual), np.asarray(expected)
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    assert actual.tobytes() == expected.tobytes()


def blocked(nchw, block, padding=0):
    """NCHW to the physical shape of NCHW<block>c, by NumPy alone."""
    n, c, h, w = nchw.shape
    padded = np.full((n, -(-c // block) * block, h, w), padding, nchw.dtype)
    padded[:, :c] = nchw
    return padded.reshape(n, -(-c // block), block, h, w).transpose(0, 1, 3, 4, 2)


def paired(halves):
    """Numbers from 0 to 15, two to a byte along the last axis."""
    return np.ascontiguousarray(halves[..., ::2] | halves[..., 1::2] << 4)


def run_python(script, **environment):
    """For whatever could hang or crash, or depends on how a process starts. Returns its output."""
    inherited = {k: v for k, v in os.environ.items() if not k.endswith("_NUM_THREADS")}
    preamble = "import os, sys, threading, time\nimport numpy as np, restride as rs\n"
    done = subprocess.run(
        [sys.executable, "-c", preamble + textwrap.dedent(script)],
        env=inherited | environment,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def example(name):
    """The functions of a program in examples/python."""
    return runpy.run_path(str(ROOT / "examples/python" / name))


def run_example(name, *arguments):
    command = [sys.executable, ROOT / "examples/python" / name, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=500)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
