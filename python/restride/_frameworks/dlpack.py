"""Any library whose arrays have `__dlpack__`."""

import sys
from typing import Any

from .. import _elements, _native
from .._elements import Element
from .base import Borrowed, Framework, Shape
from .host import empty_and_aligned

_CUDA_DEVICE_TYPES = (2, 13)  # Its own memory, and managed memory.
_LEGACY_DEFAULT_STREAM = 1  # DLPack forbids 0, which could mean either default stream.


def is_on_gpu(array: Any) -> bool:
    return array.__dlpack_device__()[0] in _CUDA_DEVICE_TYPES


def borrow(capsule: Any) -> Borrowed:
    if type(capsule).__name__ != "PyCapsule":
        raise BufferError(f"the array's __dlpack__ gave {type(capsule).__name__}, not a capsule")
    memory = _native.Array.of_dlpack(capsule)
    return memory, _elements.of_dlpack(*memory.dlpack_type)


def export(array: Any, stream: int, **options: bool) -> Borrowed:
    """The producer makes `stream` wait for whatever it has queued for the array."""
    waiting = (stream or _LEGACY_DEFAULT_STREAM) if is_on_gpu(array) else None
    try:
        return borrow(array.__dlpack__(stream=waiting, max_version=(1, 0), **options))
    except TypeError:  # Before DLPack 1.0 there was no other argument.
        return borrow(array.__dlpack__(stream=waiting))


def _namespace_of(array: Any) -> Any:
    if hasattr(array, "__array_namespace__"):
        return array.__array_namespace__()
    return sys.modules.get(type(array).__module__.partition(".")[0])


class DLPack(Framework):
    def read(self, array: Any, stream: int) -> Borrowed:
        return export(array, stream)

    def write(self, array: Any, stream: int) -> Borrowed:
        return export(array, stream, copy=False)

    def allocate(
        self, like: Any, shape: Shape, element: Element, stream: int
    ) -> tuple[Any, _native.Array]:
        if not self.is_on_gpu(like):
            array = empty_and_aligned(shape, element)
            return array, _native.Array.of_buffer(array)
        array = self.empty_on_gpu(like, shape, element)
        memory, got = self.read(array, stream)
        if got != element:
            raise TypeError(f"the array's library gave {got} when it was asked for {element}")
        return array, memory

    def finish(self, allocated: Any, like: Any) -> Any:
        return allocated if self.is_on_gpu(like) else self.from_numpy(allocated, like)

    def is_on_gpu(self, array: Any) -> bool:
        return is_on_gpu(array)

    def empty_on_gpu(self, like: Any, shape: Shape, element: Element) -> Any:
        namespace = _namespace_of(like)
        if not hasattr(namespace, "empty") or not hasattr(namespace, element.name):
            raise TypeError(
                f"there is no way to make a {type(like).__name__} of {element} on a GPU; give out="
            )
        return namespace.empty(shape, dtype=getattr(namespace, element.name), device=like.device)

    def from_numpy(self, array: Any, like: Any) -> Any:
        namespace = _namespace_of(like)
        return namespace.from_dlpack(array) if hasattr(namespace, "from_dlpack") else array


class CuPy(DLPack):
    follows_stream = True

    def __init__(self, module: Any) -> None:
        self._cupy = module

    def current_stream(self, array: Any) -> int:
        with array.device:
            return int(self._cupy.cuda.get_current_stream().ptr)

    def empty_on_gpu(self, like: Any, shape: Shape, element: Element) -> Any:
        with like.device:
            return self._cupy.empty(shape, _elements.to_numpy(element))
