"""Scales and zero points that are arrays. Each call borrows them, as it does its input."""

from dataclasses import dataclass, replace
from typing import Any

from . import _four_bits, _layouts, _native
from ._call import Call
from ._layouts import Operand


@dataclass(frozen=True, eq=False)
class Blocks:
    size: int
    arrays: tuple[Any, ...]  # The scales, and perhaps the zero points.
    zero_point: float
    zero_point_dtype: Any
    borrowed: tuple[tuple[_native.Array, Operand], ...] = ()

    def borrow(self, call: Call) -> "Blocks":
        lent = (call.read(array) for array in self.arrays)
        return replace(
            self,
            borrowed=tuple((memory, Operand(element, *memory.place)) for memory, element in lent),
        )

    def for_library(self, kind: str, axes: str, letter: str) -> _native.Transform:
        """`axes` is the letters of the input's, if it has a format."""
        if not self.borrowed or not axes:
            raise ValueError("only restride.convert() and restride.Plan take block scales")
        tensors = []
        for (memory, array), what, named in zip(
            self.borrowed, ("scales", "zero points"), (None, self.zero_point_dtype), strict=False
        ):
            array = _four_bits.as_numbers(
                _four_bits.as_elements(array, named, f"the array of {what}")
            )
            if array.element.is_swapped:
                raise TypeError(f"the {what} are {array.element}; give them in native byte order")
            if len(array.shape) != len(axes):
                raise ValueError(
                    f"the {what} have shape {array.shape}, but need an axis for each of {axes}"
                )
            tensors.append((memory, _layouts.plain_layout(array, axes)))
        return _native.Transform.by_blocks(kind, letter, self.size, self.zero_point, tensors)
