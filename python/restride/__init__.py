"""Converts arrays between memory layouts at close to the speed of a copy.

    y = restride.convert(x, "NCHW", "NHWC")
    batch = restride.pack(images, preset="imagenet")

An array may be NumPy's, PyTorch's, JAX's or TensorFlow's, a PIL image, or anything else with DLPack
or the buffer protocol. It is read where it lies, and the result is of the same kind, on the same
device. Every function that converts also takes these two:

out
    An array to write to, of the result's shape and dtype, with any strides. It is returned. That
    is faster than a fresh result, whose pages the system must first clear.
threads
    The most threads to use. Without it, `default_threads()`.

A call that raises ValueError, TypeError or BufferError has written nothing.
"""

from . import _native
from ._conversions import Plan, contiguous, convert, permute, rearrange
from ._frames import Frame, Mapping
from ._images import pack, unpack
from ._threads import default_threads
from ._transforms import Transform, affine, cast, denormalise, dequantise, normalise, quantise

__version__: str = _native.version

has_cuda: bool = _native.has_cuda
"""Whether the package was built with the CUDA toolkit, and so takes arrays on a GPU."""

normalize, denormalize, quantize, dequantize = normalise, denormalise, quantise, dequantise

__all__ = [
    "Frame",
    "Mapping",
    "Plan",
    "Transform",
    "affine",
    "cast",
    "contiguous",
    "convert",
    "default_threads",
    "denormalise",
    "denormalize",
    "dequantise",
    "dequantize",
    "has_cuda",
    "normalise",
    "normalize",
    "pack",
    "permute",
    "quantise",
    "quantize",
    "rearrange",
    "unpack",
]
