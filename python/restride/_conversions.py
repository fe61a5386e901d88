"""The functions that convert an array, and the plan that does so again and again."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from . import _arguments, _elements, _four_bits, _layouts, _planners
from ._call import Call
from ._frameworks import framework_of
from ._running import Request, make_job, run, run_many, with_borrowed_blocks
from ._transforms import Transform


def convert(
    array: Any,
    source: str,
    target: str,
    /,
    *,
    sizes: Mapping[str, int] | None = None,
    source_dtype: Any = None,
    dtype: Any = None,
    transform: Transform | None = None,
    padding: float = 0,
    out: Any = None,
    threads: int | None = None,
) -> Any:
    """Converts an array from one format to another, as from "NCHW" to "NHWC" or "NCHW8c".

    The array's shape is in the order of `source`. A blocked array has its physical shape, so
    NCHW8c with 20 channels is (N, 3, H, W, 8).

    sizes
        The true extents of the source's blocked or padded axes, such as {"C": 20}. Without it,
        their padding counts as elements.
    source_dtype
        "u4", "i4" or "f4e2m1fn", for a uint8 array that has two such elements in each byte of its
        last axis, the low half first. A result of 4-bit elements is such an array too.
    dtype
        The result's: a name, or NumPy's, ml_dtypes' or PyTorch's object. Without it the result
        has the input's. A cast rounds to nearest, and saturates an integer.
    transform
        What happens to each element on its way, such as `normalise(mean, std)`.
    padding
        What a blocked or padded result holds beyond its elements.
    """
    formats = (source, target, () if sizes is None else _layouts.named_sizes(sizes))
    return run(
        (_planners.between_formats, formats, source_dtype, dtype, transform, padding),
        array,
        out,
        threads,
    )


def permute(
    array: Any,
    axes: Sequence[int] | None = None,
    /,
    *,
    source_dtype: Any = None,
    dtype: Any = None,
    transform: Transform | None = None,
    out: Any = None,
    threads: int | None = None,
) -> Any:
    """`numpy.transpose`, made contiguous: axis i of the result is axis axes[i] of the array.

    Without `axes` their order is reversed. The dtypes and `transform` are as for `convert`.
    """
    if axes is None:
        return run(
            (_planners.in_order, (True,), source_dtype, dtype, transform, 0), array, out, threads
        )
    is_plain = type(axes) is tuple and set(map(type, axes)) == {int}
    order = axes if is_plain else _arguments.integers("axes", axes)
    return run(
        (_planners.by_permutation, (order,), source_dtype, dtype, transform, 0), array, out, threads
    )


def contiguous(
    array: Any,
    /,
    *,
    source_dtype: Any = None,
    dtype: Any = None,
    transform: Transform | None = None,
    out: Any = None,
    threads: int | None = None,
) -> Any:
    """`numpy.ascontiguousarray`: the same values in row-major order, with no gaps.

    As there, a NumPy array or a PyTorch tensor that needs no change is returned itself.
    """
    if source_dtype is None and dtype is None and transform is None and out is None:
        itself = framework_of(array).as_result(array)
        if itself is not None and _is_dense(itself):
            return itself
    return run(
        (_planners.in_order, (False,), source_dtype, dtype, transform, 0), array, out, threads
    )


def _is_dense(array: Any) -> bool:
    memory, element = Call(array).read_first()
    shape, strides, _ = memory.place
    dense = _layouts.dense_strides(shape, element)
    return all(extent == 1 or a == b for extent, a, b in zip(shape, strides, dense, strict=True))


def rearrange(
    array: Any,
    pattern: str,
    /,
    *,
    source_dtype: Any = None,
    dtype: Any = None,
    transform: Transform | None = None,
    out: Any = None,
    threads: int | None = None,
    **sizes: int,
) -> Any:
    """`einops.rearrange`, in one pass and made contiguous.

        patches = rearrange(x, "n c (h p) (w q) -> n (h w) (p q c)", p=14, q=14)

    The dtypes and `transform` are as for `convert`.
    """
    arguments = (pattern, _layouts.named_sizes(sizes) if sizes else ())
    return run(
        (_planners.by_pattern, arguments, source_dtype, dtype, transform, 0), array, out, threads
    )


class Plan:
    """A `convert` that is checked once, for arrays of one shape and dtype.

        plan = Plan(x.shape, x.dtype, "NCHW", "NCHW16c")
        y = numpy.empty(plan.result_shape, x.dtype)
        plan(x, out=y)

    The arrays may be of any kind, with any strides and on any device. Threads can share a plan,
    and it can be pickled. Printing it shows what it does with dense arrays on the CPU.
    """

    def __init__(
        self,
        shape: Sequence[int],
        input_dtype: Any,
        source: str,
        target: str,
        /,
        *,
        sizes: Mapping[str, int] | None = None,
        source_dtype: Any = None,
        dtype: Any = None,
        transform: Transform | None = None,
        padding: float = 0,
    ) -> None:
        element = _elements.of_argument(input_dtype)
        self._input = _layouts.Operand(element, _arguments.integers("shape", shape), None, -1)
        formats = (source, target, () if sizes is None else _layouts.named_sizes(sizes))
        planned = _four_bits.of_input(
            self._input, source_dtype, dtype is not None or transform is not None
        )
        arguments = (planned.element, planned.shape, *formats)
        self._request: Request = (
            _for_planned_input,
            arguments,
            source_dtype,
            dtype,
            transform,
            padding,
        )
        job = make_job(*_on_device_of_scales(self._request, self._input), None)
        self._description = job.plan.describe().rstrip()
        self._result_shape = job.shape

    @property
    def shape(self) -> tuple[int, ...]:
        """The input's."""
        return self._input.shape

    @property
    def result_shape(self) -> tuple[int, ...]:
        return self._result_shape

    def __call__(self, array: Any, /, *, out: Any = None, threads: int | None = None) -> Any:
        return run(self._request, array, out, threads)

    def run_many(
        self, arrays: Iterable[Any], /, *, out: Iterable[Any], threads: int | None = None
    ) -> Any:
        """Converts each of `arrays` into its counterpart in `out`, such as the pages of a cache.

            plan.run_many([pool[i] for i in page_table], out=gathered)

        All must have the strides of the first pair, and no two in `out` may overlap. Threads share
        the pairs, and a GPU takes up to 128 in one launch. It returns `out`.
        """
        run_many(self._request, arrays, out, threads)
        return out

    def describe(self) -> str:
        """For people: the strategy, and the reasons for it. The wording may change."""
        return self._description

    __str__ = describe

    def __repr__(self) -> str:
        return f"<restride.Plan: {self._input.element} {self.shape} to {self._result_shape}>"


def _on_device_of_scales(
    request: Request, array: _layouts.Operand
) -> tuple[Request, _layouts.Operand]:
    blocks = getattr(request[4], "_blocks", None)
    if blocks is None:
        return request, array
    request = with_borrowed_blocks(request, Call(blocks.arrays[0]))
    return request, array._replace(gpu=request[4]._blocks.borrowed[0][1].gpu)


def _for_planned_input(
    task: _planners.Task, element: _elements.Element, shape: tuple[int, ...], *formats: Any
) -> _planners.Planned:
    if task.source.element.in_native_order() != element.in_native_order():
        raise TypeError(
            f"the plan is for dtype {element}, but the array's is {task.source.element}"
        )
    if task.source.shape != shape:
        raise ValueError(f"the plan is for shape {shape}, but the array's is {task.source.shape}")
    return _planners.between_formats(task, *formats)
