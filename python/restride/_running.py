"""The path of every conversion: borrow the arrays, find or make the plan, and run it."""

import dataclasses
import functools
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from . import _arguments, _elements, _four_bits, _native, _transforms
from ._call import Call
from ._elements import Element
from ._frameworks import NUMPY, framework_of
from ._frameworks.host import as_ndarray
from ._layouts import Operand, Shape
from ._planners import Planned, Task
from ._threads import checked_threads, default_threads

# A planner, its arguments after the Task, and the user's source_dtype, dtype, transform and
# padding. It is a plain tuple, since making anything else would take as long as a small conversion.
Request = tuple[Callable[..., Planned], tuple[Any, ...], Any, Any, Any, Any]

RECENT_PLANS = 256  # Of about 28 KB each.


class Job(NamedTuple):
    plan: _native.Plan
    shape: Shape  # These two are of the array that holds the result.
    element: Element
    is_small: bool  # Too small to share among threads.
    # The library computes only with numbers in this machine's byte order.
    swaps_source: bool
    swaps_result: bool


def _result_element(dtype: Any, transform: Any, source: Operand, out: Operand | None) -> Element:
    if dtype is not None:
        return _elements.of_argument(dtype)
    if transform is None:
        return source.element
    if out is not None:
        return out.element
    kinds = [
        formula.kind for formula in _transforms.formulas_of(transform) if formula.kind != "cast"
    ]
    gives_fractions = kinds and kinds[-1] in ("affine", "normalise", "dequantise")
    if gives_fractions and (
        source.element.is_packed or source.element.name.startswith(("int", "uint"))
    ):
        raise TypeError(
            f"with {kinds[-1]}() on {source.element}, give the result's dtype=, such as 'float32'"
        )
    return source.element


def _check_castable(source: Element, result: Element) -> None:
    """The library would take two dtypes of one size that it does not know for the same one."""
    only_swaps = source == result and source.unusual is None
    if not only_swaps and not all(e.is_packed or e.for_library().is_real for e in (source, result)):
        raise TypeError(f"only real numbers can be cast or transformed, not {source} to {result}")


def make_job(request: Request, source: Operand, out: Operand | None) -> Job:
    planner, arguments, source_dtype, dtype, transform, padding = request
    transform = _transforms.checked_transform(transform)
    padding = _arguments.number("padding", padding)
    held = source.element
    source = _four_bits.of_input(source, source_dtype, dtype is not None or transform is not None)
    stored = _result_element(dtype, transform, source, out)
    element = _four_bits.element_in(stored)
    if element.is_packed:
        keeps_pairs = _elements.FLOAT4_PAIRS in (held, stored) and element == _four_bits.element_in(
            _elements.FLOAT4_PAIRS
        )
        stored = _elements.FLOAT4_PAIRS if keeps_pairs else _four_bits.BYTES
        out = out and _four_bits.as_elements(out, element, "out")
    if transform is not None or element != source.element:
        _check_castable(source.element.in_native_order(), element.in_native_order())
    if transform is None and (element != source.element or (padding and element.is_swapped)):
        transform = _transforms.cast()

    swaps_source = transform is not None and source.element.is_swapped
    swaps_result = transform is not None and element.is_swapped
    if swaps_source:
        source = source._replace(element=source.element.in_native_order(), byte_strides=None)
    written = element.in_native_order() if swaps_result else element
    if out is not None and swaps_result:
        if out.element != element:
            raise TypeError(f"out has dtype {out.element}, but the result's is {element}")
        out = out._replace(element=written)
    plan, shape = planner(Task(source, out, written, transform, padding), *arguments)
    shape = _four_bits.stored_shape(shape) if element.is_packed else shape
    return Job(plan, shape, stored, plan.max_parts == 1, swaps_source, swaps_result)


@functools.lru_cache(maxsize=RECENT_PLANS)
def recent_job(request: Request, source: tuple[Any, ...], out: tuple[Any, ...] | None) -> Job:
    return make_job(request, Operand(*source), Operand(*out) if out else None)


def _can_be_key(request: Request) -> bool:
    try:
        hash(request)
    except TypeError:
        return False
    return True


def with_borrowed_blocks(request: Request, call: Call) -> Request:
    """Block scales stay where they are for as long as the result is kept."""
    transform = request[4]
    if not isinstance(transform, _transforms.Transform) or transform._blocks is None:
        return request
    borrowing = dataclasses.replace(transform, _blocks=transform._blocks.borrow(call))
    return (*request[:4], borrowing, request[5])


def _find_job(
    request: Request, call: Call, source: tuple[Any, ...], out: tuple[Any, ...] | None
) -> tuple[Job, Request | None]:
    """If the job serves this call alone, it also gives a request to keep until the end."""
    own = with_borrowed_blocks(request, call)
    if own is request:
        try:
            return recent_job(request, source, out), None
        except TypeError:
            # An argument such as a list cannot even be looked up. Planning says what is wrong.
            if _can_be_key(request):
                raise
    return recent_job.__wrapped__(own, source, out), own


_shortcuts: dict[tuple[Any, ...], tuple[_native.Shortcut, Job, np.dtype[Any]]] = {}


def run(request: Request, array: Any, out: Any, threads: int | None) -> Any:
    """NumPy arrays that repeat an earlier call go straight to its plan."""
    if threads is not None:
        threads = checked_threads(threads)
    if type(array) is not np.ndarray or (out is not None and type(out) is not np.ndarray):
        return _run_in_full(request, array, out, threads, None)
    key = (request, array.shape, out is None)
    try:
        shortcut, job, dtype = _shortcuts[key]
    except (KeyError, TypeError):
        pass
    else:
        result = np.empty(job.shape, dtype) if out is None else out
        if shortcut.try_to_run(array, result, 1 if job.is_small else threads or default_threads()):
            return result
        del result
    return _run_in_full(request, array, out, threads, key)


def _run_in_full(
    request: Request, array: Any, out: Any, threads: int | None, key: tuple[Any, ...] | None
) -> Any:
    call = Call(array)
    source, element = call.read_first()
    source_operand = (element, *source.place)
    out_operand = None
    if out is not None:
        result, element = call.write(out)
        out_operand = (element, *result.place)
    job, own_request = _find_job(request, call, source_operand, out_operand)

    written = out
    if out is None:
        written, result = call.allocate(job.shape, job.element)
    if job.swaps_source:
        swapped = as_ndarray(array)
        source, _ = NUMPY.read(swapped.astype(swapped.dtype.newbyteorder("="), order="C"), 0)
    job.plan.run(source, result, 1 if job.is_small else threads or default_threads(), call.stream)
    if job.swaps_result:
        as_ndarray(written).byteswap(inplace=True)

    if key is not None and own_request is None and not (job.swaps_source or job.swaps_result):
        if len(_shortcuts) >= RECENT_PLANS:
            _shortcuts.clear()
        _shortcuts[key] = (_native.Shortcut(job.plan, array, written), job, written.dtype)
    return call.finish(written, out is not None, source_operand[-1])


def run_many(
    request: Request, arrays: Iterable[Any], outs: Iterable[Any], threads: int | None
) -> None:
    threads = default_threads() if threads is None else checked_threads(threads)
    arrays, outs = list(arrays), list(outs)
    if len(arrays) != len(outs):
        raise ValueError(f"there are {len(arrays)} arrays, but out has {len(outs)}")
    if not arrays:
        return
    call = Call(arrays[0])
    pairs = [(call.read(array), call.write(out)) for array, out in zip(arrays, outs, strict=True)]
    operands = [tuple((element, *memory.place) for memory, element in pair) for pair in pairs]
    job, _own_request = _find_job(request, call, *operands[0])
    for index, pair in enumerate(operands):
        if pair != operands[0]:
            raise ValueError(
                f"pair {index} differs from the first in a dtype, a shape, a stride or a device"
            )
    if job.swaps_source or job.swaps_result:
        raise TypeError("run_many() casts only arrays in native byte order")
    job.plan.run_many(
        [(source, result) for (source, _), (result, _) in pairs], threads, call.stream
    )
    call.finish(outs[0], True, operands[0][0][-1])
    for out in outs[1:]:
        framework_of(out).note_written(out)
