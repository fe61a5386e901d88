"""Conversions of Dask arrays, which may be larger than any one machine's memory."""

import itertools
import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import dask.array as da
import numpy as np

from . import _conversions, _elements, _layouts, _planners, _running, _transforms
from ._frameworks.host import as_ndarray
from ._threads import checked_threads
from ._transforms import Transform

__all__ = ["convert"]

Chunks = tuple[int, ...]


def convert(
    array: Any,
    source: str,
    target: str,
    /,
    *,
    sizes: Mapping[str, int] | None = None,
    dtype: Any = None,
    transform: Transform | None = None,
    padding: float = 0,
    threads: int | None = 1,
) -> Any:
    """`restride.convert` for a Dask array. It is lazy, but checks its arguments at once.

    Each chunk is converted where it lies, and the grid of chunks is permuted, so no data goes from
    one worker to another. The array is rechunked first only where a block of either format would
    straddle two chunks, or where a transform maps channels from one to another.

    Dask already runs a chunk on each core, so `threads` is 1 by default.
    """
    if not isinstance(array, da.Array):
        raise TypeError(f"the array must be Dask's, not {type(array).__name__}")
    if any(math.isnan(extent) for extent in array.shape):
        raise ValueError("the sizes of the array's chunks are unknown; call compute_chunk_sizes()")
    as_ndarray(array._meta)  # It refuses masked chunks.
    threads = None if threads is None else checked_threads(threads)
    whole = _layouts.Operand(_elements.of_numpy(array.dtype), tuple(array.shape), None, -1)
    formats = (source, target, () if sizes is None else _layouts.named_sizes(sizes))
    job = _running.make_job(
        (_planners.between_formats, formats, None, dtype, transform, padding), whole, None
    )
    if dtype is not None and _elements.of_argument(dtype).is_packed:
        raise TypeError("a Dask array cannot be converted to 4-bit elements")
    layout = _layouts.source_layout(whole, source, formats[2])
    extents = layout.extents
    channel = _planners.channel_letter(transform, layout, source)
    mapped = transform and _transforms.mapped_channels(transform)
    result_extents = extents | ({channel: mapped} if channel and mapped else {})
    result_layout = _layouts.dense_layout(job.element, result_extents, target)
    inputs = _dimensions_of(layout.dimensions(source))
    outputs = _dimensions_of(result_layout.dimensions(target))

    edges = {}
    for axis, extent in extents.items():
        own = next(i for i, d in enumerate(inputs) if d.axis == axis and d.is_outermost)
        block = math.lcm(*(d.place for d in inputs + outputs if d.axis == axis))
        stays_whole = (mapped and axis == channel) or _is_padded(axis, extent, inputs + outputs)
        chunks = () if stays_whole else array.chunks[own]
        edges[axis] = _edges_on_blocks(chunks, inputs[own].place, block, extent)

    array = array.rechunk(tuple(_chunks_of(dimension, edges) for dimension in inputs))
    convert_chunk = _ChunkConverter(
        source, target, _elements.to_numpy(job.element), transform, padding, threads,
        inputs, edges, None if mapped else channel,
    )  # fmt: skip
    return _permute_grid(array, convert_chunk, outputs, [_chunks_of(d, edges) for d in outputs])


class _Dimension(NamedTuple):
    """One of a physical shape."""

    axis: str
    size: int
    place: int  # How far along the axis one step of it goes.
    is_outermost: bool  # Only an axis's outermost dimension is cut into chunks.


def _dimensions_of(terms: list[tuple[str, int, int]]) -> list[_Dimension]:
    axes = [axis for axis, _, _ in terms]
    return [_Dimension(*term, axes.index(term[0]) == i) for i, term in enumerate(terms)]


def _is_padded(axis: str, extent: int, dimensions: list[_Dimension]) -> bool:
    """Whether a format pads the axis beyond whole blocks, as it would then pad every chunk."""
    outermost = (d for d in dimensions if d.axis == axis and d.is_outermost)
    return any(d.size != -(-extent // d.place) for d in outermost)


def _edges_on_blocks(chunks: Chunks, place: int, block: int, extent: int) -> list[int]:
    """Where chunks begin and end along an axis, each edge moved up to the next whole block."""
    moved = {-(-edge * place // block) * block for edge in itertools.accumulate(chunks)}
    return [0, *sorted(edge for edge in moved if 0 < edge < extent), extent]


def _chunks_of(dimension: _Dimension, edges: dict[str, list[int]]) -> Chunks:
    inner = edges.get(dimension.axis, [])[1:-1] if dimension.is_outermost else []
    steps = [0, *(edge // dimension.place for edge in inner), dimension.size]
    return tuple(stop - start for start, stop in itertools.pairwise(steps))


class _ChunkConverter(NamedTuple):
    source: str
    target: str
    dtype: np.dtype[Any]
    transform: Transform | None
    padding: float
    threads: int | None
    inputs: list[_Dimension]
    edges: dict[str, list[int]]
    channel: str | None  # The axis along which each chunk has constants of its own.

    def convert(self, chunk: Any, block_id: tuple[int, ...]) -> Any:
        spans = {
            dimension.axis: self.edges[dimension.axis][index : index + 2]
            for dimension, index in zip(self.inputs, block_id, strict=True)
            if dimension.is_outermost
        }
        transform = self.transform
        if transform is not None and self.channel in spans:
            transform = _transforms.for_channels(transform, *spans[self.channel])
        return _conversions.convert(
            chunk,
            self.source,
            self.target,
            sizes={axis: stop - start for axis, (start, stop) in spans.items()},
            dtype=self.dtype,
            transform=transform,
            padding=self.padding,
            threads=self.threads,
        )


def _permute_grid(
    array: Any, converter: _ChunkConverter, outputs: list[_Dimension], chunks: list[Chunks]
) -> Any:
    """Two steps, which Dask fuses. Only the first knows a chunk's place; the second moves it."""

    def names(dimensions: list[_Dimension], side: str) -> list[str]:
        return [d.axis if d.is_outermost else f"{side}{i}" for i, d in enumerate(dimensions)]

    before, after = names(converter.inputs, "in"), names(outputs, "out")
    sized = dict(zip(after, chunks, strict=True))
    converted = array.map_blocks(
        converter.convert, meta=np.empty((0,) * array.ndim, converter.dtype), token="restride"
    )
    return da.blockwise(
        _only_chunk,
        after,
        converted,
        before,
        adjust_chunks={name: sized[name] for name in after if name in before},
        new_axes={name: sized[name] for name in after if name not in before},
        meta=np.empty((0,) * len(after), converter.dtype),
    )


def _only_chunk(chunks: Any) -> Any:
    """Dask gives a list for each dimension that the result lacks, and each has one chunk."""
    while isinstance(chunks, list):
        (chunks,) = chunks
    return chunks
