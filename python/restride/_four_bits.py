"""Between arrays of bytes and the 4-bit elements in them.

Two elements share a byte along the last axis, the low half first. To a planner that axis is twice
as long, and its strides count elements.
"""

from . import _elements
from ._elements import Element
from ._layouts import Operand, Shape, dense_strides

BYTES = Element("uint8", 1)


def _unpaired(array: Operand, element: Element, what: str) -> Operand:
    if array.element.name not in ("uint8", "int8", _elements.FLOAT4_PAIRS.name) or not array.shape:
        raise TypeError(
            f"{what} holds {element} in pairs, so it must be uint8 with at least one axis, "
            f"not {array.element} {array.shape}"
        )
    *outer, last = array.byte_strides or dense_strides(array.shape, BYTES)
    if last != 1 and array.shape[-1] > 1 and 0 not in array.shape:
        raise ValueError(f"{what} holds {element} in pairs, so its last axis must be contiguous")
    shape = (*array.shape[:-1], 2 * array.shape[-1])
    return Operand(element, shape, (*(2 * stride for stride in outer), 1), array.gpu)


def element_in(stored: Element) -> Element:
    return _elements.of_name("f4e2m1fn") if stored == _elements.FLOAT4_PAIRS else stored


def as_elements(array: Operand, named: object, what: str) -> Operand:
    """`named` is the dtype that the user says its bytes hold, or None."""
    element = element_in(array.element if named is None else _elements.of_argument(named))
    if element.is_packed:
        return _unpaired(array, element, what)
    if named is not None:
        raise TypeError(f"the dtype within {what} must be 'u4', 'i4' or 'f4e2m1fn', not {element}")
    return array


def as_numbers(array: Operand) -> Operand:
    """ml_dtypes gives each 4-bit element a byte, and has it in the low half."""
    element = array.element._replace(unusual=None)
    if array.element.unusual is None or not element.is_packed:
        return array
    strides = array.byte_strides or dense_strides(array.shape, BYTES)
    return array._replace(element=element, byte_strides=tuple(2 * stride for stride in strides))


def of_input(array: Operand, source_dtype: object, may_cast: bool) -> Operand:
    array = as_elements(array, source_dtype, "the input")
    return as_numbers(array) if may_cast else array


def stored_shape(shape: Shape) -> Shape:
    return (*shape[:-1], shape[-1] // 2)
