"""Between an array's shape and strides, and the library's layouts.

An array has a format's physical shape, with one dimension for each of its terms: NCHW8c with 20
channels is (N, 3, H, W, 8).
"""

import math
import string
from collections.abc import Mapping
from typing import NamedTuple

from . import _arguments, _native
from ._call import device_name
from ._elements import Element

Shape = tuple[int, ...]
Sizes = tuple[tuple[str, int], ...]


class Operand(NamedTuple):
    """All that a plan depends on about an array."""

    element: Element
    shape: Shape
    byte_strides: Shape | None  # None for a dense array.
    gpu: int  # -1 for the CPU.


def dense_strides(shape: Shape, element: Element) -> Shape:
    return tuple(math.prod(shape[i + 1 :]) * element.size_bytes for i in range(len(shape)))


def positional_format(rank: int) -> str:
    if rank > _native.max_rank:
        raise ValueError(f"rank {rank} is over the limit of {_native.max_rank}")
    return string.ascii_uppercase[:rank]


def physical_shape(layout: _native.Layout, format: str) -> Shape:
    return tuple(size for _, size, _ in layout.dimensions(format))


def named_sizes(sizes: object) -> Sizes:
    if not isinstance(sizes, Mapping):
        raise _arguments.wrong_type("sizes", "a dict such as {'C': 20}", sizes)
    return tuple(
        (_arguments.text("an axis's name", name), _arguments.integer(f"the size of {name}", size))
        for name, size in sizes.items()
    )


def placed(layout: _native.Layout, format: str, array: Operand) -> _native.Layout:
    if array.byte_strides is not None:
        layout = layout.with_physical_strides(format, array.byte_strides)
    return layout.on(array.gpu)


def source_layout(source: Operand, format: str, sizes: Sizes = ()) -> _native.Layout:
    """Every slot of a blocked axis is taken for an element, unless `sizes` says otherwise."""
    dtype = source.element.for_library()
    extents = _native.Layout.of_physical_shape(dtype, format, source.shape).extents
    given = {name.upper(): size for name, size in sizes}
    if len(given) != len(sizes):
        raise ValueError(f"sizes names an axis twice: {dict(sizes)}")
    for name in given.keys() - extents.keys():
        raise ValueError(f'sizes has {name}, but format "{format}" has no such axis')
    extents |= given
    layout = _native.Layout(dtype, format, list(extents.values()))
    if (needed := physical_shape(layout, format)) != source.shape:
        raise ValueError(
            f'in format "{format}", {extents} has shape {needed}, '
            f"but the array's is {source.shape}"
        )
    strides = source.byte_strides or dense_strides(source.shape, source.element)
    return placed(layout, format, source._replace(byte_strides=strides))


def plain_layout(array: Operand, axes: str) -> _native.Layout:
    """With a letter for each of its dimensions."""
    return placed(_native.Layout(array.element.for_library(), axes, list(array.shape)), axes, array)


def check_pairs(element: Element, shape: Shape) -> None:
    if element.is_packed and (not shape or shape[-1] % 2):
        raise ValueError(
            f"{element} goes in pairs along the last axis, so the result cannot have shape {shape}"
        )


def dense_layout(element: Element, extents: Mapping[str, int], format: str) -> _native.Layout:
    named = _native.Layout(element.for_library(), "".join(extents), list(extents.values()))
    layout = named.in_format(format)
    shape = physical_shape(layout, format)
    check_pairs(element, shape)
    if layout.size_bytes * (2 if element.is_packed else 1) != math.prod(shape) * element.size_bytes:
        raise ValueError(
            f'format "{format}" leaves gaps between rows or planes at this size, '
            "which an array's shape cannot show"
        )
    return layout


def check_out(out: Operand, element: Element, shape: Shape, gpu: int) -> None:
    if out.gpu != gpu:
        raise ValueError(
            f"out is on {device_name(out.gpu)}, but the input is on {device_name(gpu)}"
        )
    if out.element != element:
        raise TypeError(
            f"out has dtype {out.element}, but the result's is {element}; make dtype= the same"
        )
    if out.shape != shape:
        raise ValueError(f"out has shape {out.shape}, but the result's is {shape}")


def result_layout(
    element: Element, extents: Mapping[str, int], format: str, gpu: int, out: Operand | None
) -> tuple[_native.Layout, Shape]:
    """The layout of `out`, or of a fresh array, and its shape."""
    layout = dense_layout(element, extents, format)
    shape = physical_shape(layout, format)
    if out is None:
        return layout.on(gpu), shape
    check_out(out, element, shape, gpu)
    return placed(layout, format, out), shape
