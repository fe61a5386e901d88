"""Each way to describe a conversion, as a function from two arrays to the library's plan."""

from typing import NamedTuple

from . import _arguments, _layouts, _native, _transforms
from ._elements import Element
from ._layouts import Operand, Shape, Sizes
from ._transforms import Transform


class Task(NamedTuple):
    """What all planners are told."""

    source: Operand
    out: Operand | None
    element: Element  # The result's.
    transform: Transform | None  # None if elements are only moved.
    padding: float

    def library_transform(self, letter: str | None, axes: str = "") -> _native.Transform | None:
        """`axes` is the input's letters, if it has a format."""
        if self.transform and self.transform._blocks:
            made = self.transform._blocks.for_library(
                self.transform._formula.kind, axes, letter or "C"
            )
            return _transforms.with_calls(made, self.transform, letter or "C")
        return _transforms.for_library(self.transform, letter or "C") if self.transform else None


Planned = tuple[_native.Plan, Shape]


def _position(axis: int, rank: int) -> int:
    if not -rank <= axis < rank:
        raise ValueError(f"the transform's axis is {axis}, which is out of range for rank {rank}")
    return axis % rank


def channel_letter(transform: Transform | None, source: _native.Layout, format: str) -> str | None:
    axis = _transforms.channel_axis(transform)
    if not isinstance(axis, int):
        return axis
    letters = [letter for letter, _, _ in source.dimensions(format)]
    letter = letters[_position(axis, len(letters))]
    if letters.count(letter) > 1:
        raise ValueError(
            f"axis {axis} is only a part of {letter} in {format}; give axis={letter!r}"
        )
    return letter


def between_formats(task: Task, source_format: str, target_format: str, sizes: Sizes) -> Planned:
    source = _layouts.source_layout(task.source, _arguments.text("a format", source_format), sizes)
    extents = source.extents
    letter = channel_letter(task.transform, source, source_format)
    channels = _transforms.mapped_channels(task.transform) if task.transform else None
    if letter is not None and channels is not None:
        extents[letter] = channels
    result, shape = _layouts.result_layout(
        task.element, extents, _arguments.text("a format", target_format), task.source.gpu, task.out
    )
    return _native.Plan.by_name(
        source, result, task.library_transform(letter, "".join(extents)), task.padding
    ), shape


def by_pattern(task: Task, pattern: str, sizes: Sizes) -> Planned:
    pattern = _arguments.text("the pattern", pattern)
    letter = _transforms.channel_axis(task.transform)
    if isinstance(letter, int):
        raise ValueError("with a pattern, the transform's axis is one of the pattern's letters")
    source = _layouts.source_layout(task.source, _layouts.positional_format(len(task.source.shape)))
    extents = _native.rearranged(source, pattern, sizes).extents
    result, shape = _layouts.result_layout(
        task.element, extents, "".join(extents), task.source.gpu, task.out
    )
    transform = task.library_transform(letter)
    return _native.Plan.by_pattern(source, result, transform, pattern, sizes), shape


class _Dimension(NamedTuple):
    extent: int
    source_stride: int
    result_stride: int
    is_channel: bool


def _fewest(dimensions: list[_Dimension]) -> list[_Dimension]:
    """Without those of extent 1, and with neighbours joined where both arrays have them so."""
    if any(dimension.extent == 0 for dimension in dimensions):
        return [_Dimension(0, 0, 0, False), *(d for d in dimensions if d.is_channel)]
    kept: list[_Dimension] = []
    for inner in (d for d in dimensions if d.extent != 1 or d.is_channel):
        whole = (inner.extent * inner.source_stride, inner.extent * inner.result_stride, False)
        if kept and kept[-1][1:] == whole and not inner.is_channel:
            inner = inner._replace(extent=kept.pop().extent * inner.extent)
        kept.append(inner)
    return kept


def by_permutation(task: Task, axes: Shape) -> Planned:
    source, rank = task.source, len(task.source.shape)
    axes = _arguments.integers("axes", axes)
    _native.check_permutation(source.shape, axes)
    order = [axis % rank for axis in axes]
    shape = tuple(source.shape[axis] for axis in order)
    result = task.out or Operand(task.element, shape, None, source.gpu)
    channel = _transforms.channel_axis(task.transform)
    if isinstance(channel, str):
        raise ValueError(f"these axes have no letters such as {channel}; give axis= a position")
    channel = None if channel is None else _position(channel, rank)
    mapped = task.transform and _transforms.mapped_channels(task.transform)
    if channel is not None and mapped not in (None, source.shape[channel]):
        raise ValueError("only convert() can change the number of channels")
    _layouts.check_pairs(task.element, shape)
    _layouts.check_out(result, task.element, shape, source.gpu)

    source_strides = source.byte_strides or _layouts.dense_strides(source.shape, source.element)
    result_strides = result.byte_strides or _layouts.dense_strides(shape, result.element)
    dimensions = [
        _Dimension(shape[i], source_strides[axis], result_strides[i], axis == channel)
        for i, axis in enumerate(order)
    ]
    if rank > _native.max_rank:
        dimensions = _fewest(dimensions)
    letters = _layouts.positional_format(len(dimensions))

    def layout_of(array: Operand, strides: list[int]) -> _native.Layout:
        extents = tuple(dimension.extent for dimension in dimensions)
        merged = array._replace(shape=extents, byte_strides=tuple(strides))
        return _layouts.source_layout(merged, letters)

    letter = next((letters[i] for i, d in enumerate(dimensions) if d.is_channel), None)
    plan = _native.Plan.by_name(
        layout_of(source, [dimension.source_stride for dimension in dimensions]),
        layout_of(result, [dimension.result_stride for dimension in dimensions]),
        task.library_transform(letter),
        0,
    )
    return plan, shape


def in_order(task: Task, reverses: bool) -> Planned:
    axes = tuple(range(len(task.source.shape)))
    return by_permutation(task, axes[::-1] if reverses else axes)
