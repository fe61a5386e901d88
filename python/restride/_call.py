"""The arrays that one call reads and writes, and the stream that orders its work on a GPU."""

from typing import Any

from . import _native
from ._elements import Element
from ._frameworks import Borrowed, framework_of


def device_name(gpu: int) -> str:
    return "the CPU" if gpu < 0 else f"cuda:{gpu}"


class Call:
    """Its first input decides the stream, and the kind and the device of a fresh result."""

    __slots__ = ("_first", "_framework", "_must_wait", "stream")

    def __init__(self, first: Any) -> None:
        self._first = first
        self._framework = framework = framework_of(first)
        self._must_wait = not framework.follows_stream
        self.stream = framework.current_stream(first)

    def read_first(self) -> Borrowed:
        return self._framework.read(self._first, self.stream)

    def read(self, array: Any) -> Borrowed:
        framework = framework_of(array)
        self._must_wait |= type(framework) is not type(self._framework)
        return framework.read(array, self.stream)

    def write(self, out: Any) -> Borrowed:
        framework = framework_of(out)
        self._must_wait |= type(framework) is not type(self._framework)
        borrowed = framework.write(out, self.stream)
        if not borrowed[0].is_writable:
            raise BufferError("out is read-only")
        return borrowed

    def allocate(self, shape: tuple[int, ...], element: Element) -> tuple[Any, _native.Array]:
        return self._framework.allocate(self._first, shape, element, self.stream)

    def finish(self, written: Any, is_out: bool, gpu: int) -> Any:
        """Call it while the arrays are still borrowed. It returns what the user gets."""
        if gpu >= 0 and self._must_wait:
            _native.wait_for_stream(gpu, self.stream)
        if not is_out:
            return self._framework.finish(written, self._first)
        framework_of(written).note_written(written)
        return written
