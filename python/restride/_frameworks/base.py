from abc import ABC, abstractmethod
from typing import Any

from .. import _native
from .._elements import Element

Shape = tuple[int, ...]

# An array's memory, which stays where it is while this is held, and what its elements are.
Borrowed = tuple[_native.Array, Element]


class Framework(ABC):
    """One library's arrays. A stream is a cudaStream_t, and 0 is CUDA's legacy default one."""

    # Whether the library puts its own later work, and its reuse of freed memory, behind whatever is
    # queued on its current stream. If not, a call waits for the GPU before it returns.
    follows_stream = False

    def current_stream(self, array: Any) -> int:
        return 0

    @abstractmethod
    def read(self, array: Any, stream: int) -> Borrowed:
        """Work that is queued on `stream` afterwards sees the array's values."""

    def write(self, array: Any, stream: int) -> Borrowed:
        """The same for an array that is to be overwritten."""
        return self.read(array, stream)

    def note_written(self, array: Any) -> None:  # noqa: B027 - most libraries need not be told.
        """Called once an array from write() has changed."""

    @abstractmethod
    def allocate(
        self, like: Any, shape: Shape, element: Element, stream: int
    ) -> tuple[Any, _native.Array]:
        """A dense array on the device of `like`, and its memory. It is for finish()."""

    def finish(self, allocated: Any, like: Any) -> Any:
        """What the user gets, once it has been written."""
        return allocated

    def as_result(self, array: Any) -> Any | None:
        """The array itself, if it is what finish() would give for a copy of it."""
        return None
