"""NumPy's arrays, and all that NumPy can see without a copy: buffers and PIL images."""

import math
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _elements, _native
from .._elements import Element
from .base import Borrowed, Framework, Shape


def as_ndarray(array: Any) -> NDArray[Any]:
    if type(array) is np.ndarray:
        return array
    if isinstance(array, getattr(sys.modules.get("numpy.ma"), "MaskedArray", ())):
        raise TypeError("a masked array would lose its mask; convert its data and its mask apart")
    if isinstance(array, np.ndarray | np.generic) or hasattr(array, "__array_interface__"):
        return np.asarray(array)
    try:
        return np.asarray(memoryview(array))
    except TypeError:
        kind = type(array)
        is_dask = kind.__module__.startswith("dask.")
        advice = "use restride.dask.convert()" if is_dask else "numpy.asarray() may make it one"
        raise TypeError(
            f"{kind.__name__} is not an array with DLPack or the buffer protocol; {advice}"
        ) from None


def empty_and_aligned(shape: Shape, element: Element) -> NDArray[Any]:
    """JAX and TensorFlow take over memory only if it starts on a cache line."""
    line_bytes = 64
    room = np.empty(math.prod(shape) * element.size_bytes + line_bytes, np.uint8)
    skipped = -_native.Array.of_buffer(room).address % line_bytes
    return np.ndarray(shape, _elements.to_numpy(element), room, skipped)


class NumPy(Framework):
    def read(self, array: Any, stream: int) -> Borrowed:
        array = as_ndarray(array)
        element = _elements.of_numpy(array.dtype)
        return _native.Array.of_buffer(array), element

    def write(self, array: Any, stream: int) -> Borrowed:
        if isinstance(array, np.generic):
            raise TypeError("out is a NumPy scalar, which cannot be written")
        return self.read(array, stream)

    def allocate(
        self, like: Any, shape: Shape, element: Element, stream: int
    ) -> tuple[Any, _native.Array]:
        array = np.empty(shape, _elements.to_numpy(element))  # NumPy asks for huge pages itself.
        return array, _native.Array.of_buffer(array)

    def as_result(self, array: Any) -> Any | None:
        return array if type(array) is np.ndarray else None


class Pillow(NumPy):
    """numpy.asarray() copies an image. Since 11.2, Pillow lends the pixels themselves to Arrow."""

    def __init__(self, module: Any) -> None:
        self._image_module = module

    def read(self, array: Any, stream: int) -> Borrowed:
        array.load()
        if self._can_lend(array):
            try:
                _, capsule = array.__arrow_c_array__()
            except ValueError:  # An image of over 16 MB is in several pieces.
                return super().read(array, stream)
            pixels = _native.Array.of_arrow(capsule, array.height, array.width, len(array.mode))
            return pixels, Element("uint8", 1)
        return super().read(array, stream)

    def write(self, array: Any, stream: int) -> Borrowed:
        raise TypeError("out cannot be a PIL image; give an array to PIL.Image.fromarray() instead")

    def _can_lend(self, image: Any) -> bool:
        # The export crashes on an image that is empty, or read-only because its memory is another
        # object's. And it takes no account of gaps between rows.
        return (
            hasattr(image, "__arrow_c_array__")
            and image.mode in ("L", "RGB", "RGBA")
            and not image.readonly
            and image.width * image.height != 0
            and self._image_module.core.get_alignment() == 1
        )
