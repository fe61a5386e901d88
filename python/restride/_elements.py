"""One description of a dtype, whichever library's spelling it came in."""

import functools
import importlib
import re
from typing import Any, NamedTuple

import numpy as np

from . import _native

_LONG_PREFIXES = {"u": "uint", "i": "int", "f": "float", "bf": "bfloat", "c": "complex"}


def _long_name(short: str) -> str:
    """NumPy, ml_dtypes, PyTorch, JAX and TensorFlow all say float32 and float8_e5m2."""
    parts = re.fullmatch(r"([a-z]+)(\d+)(.*)", short)
    if parts is None:
        return short
    return _LONG_PREFIXES[parts[1]] + parts[2] + (f"_{parts[3]}" if parts[3] else "")


_SHORT_NAMES = {_long_name(short): short for short in _native.dtype_sizes}

# Those that go two to a byte. The arrays of ml_dtypes that have these names give each a whole byte.
_PACKED_NAMES = {_long_name(short): short for short in ("i4", "u4", "f4e2m1fn")}

# By DLPack's code. The first few take their number of bits after them.
_DLPACK_FAMILIES = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex"}
_DLPACK_NAMES = {
    6: "bool",
    7: "float8_e3m4",
    8: "float8_e4m3",
    9: "float8_e4m3b11fnuz",
    10: "float8_e4m3fn",
    11: "float8_e4m3fnuz",
    12: "float8_e5m2",
    13: "float8_e5m2fnuz",
    14: "float8_e8m0fnu",
}


class Element(NamedTuple):
    name: str
    size_bytes: int
    # NumPy's dtype, where the name is not the whole of it: a date, a record, the other byte order.
    unusual: np.dtype[Any] | None = None

    def __str__(self) -> str:
        return self.name if self.unusual is None else str(self.unusual)

    @property
    def is_swapped(self) -> bool:
        """Whether it is a number with its bytes in the other order than this machine's."""
        return self.unusual is not None and self.name in _SHORT_NAMES

    @property
    def is_packed(self) -> bool:
        return self.unusual is None and self.name in _PACKED_NAMES

    def in_native_order(self) -> "Element":
        return Element(self.name, self.size_bytes) if self.is_swapped else self

    def for_library(self) -> _native.DType:
        """An unusual element is opaque: the library moves it, and refuses to compute with it."""
        name = (_SHORT_NAMES | _PACKED_NAMES).get(self.name, "") if self.unusual is None else ""
        return _native.DType(name, self.size_bytes)


FLOAT4_PAIRS = Element("float4_e2m1fn_x2", 1)  # PyTorch's.


@functools.lru_cache(maxsize=256)
def of_numpy(dtype: np.dtype[Any]) -> Element:
    if dtype.hasobject:
        raise TypeError(f"dtype {dtype} holds references, which cannot be moved as bytes")
    is_usual = dtype.name in _SHORT_NAMES and dtype.isnative
    return Element(dtype.name, dtype.itemsize, None if is_usual else dtype)


@functools.lru_cache(maxsize=256)
def of_dlpack(code: int, bits: int, lanes: int) -> Element:
    if (code, bits, lanes) == (17, 4, 2):
        return FLOAT4_PAIRS
    if bits < 8:
        raise TypeError(
            f"the array packs {bits}-bit values, and moving its bytes would pair the wrong ones"
        )
    family = _DLPACK_FAMILIES.get(code)
    name = f"{family}{bits}" if family else _DLPACK_NAMES.get(code, f"DLPack's code {code}")
    return Element(name if lanes == 1 else f"{name}x{lanes}", bits * lanes // 8)


def of_name(name: str) -> Element:
    is_short = name in _native.dtype_sizes or name in _PACKED_NAMES.values()
    long = _long_name(name) if is_short else name
    if long in _PACKED_NAMES or long == FLOAT4_PAIRS.name:
        return Element(long, 1)
    if long not in _SHORT_NAMES:
        raise ValueError(
            f"dtype {name!r} is unknown; give a name such as 'float32', 'bfloat16' or 'uint8', "
            "or a dtype object"
        )
    return Element(long, _native.dtype_sizes[_SHORT_NAMES[long]])


def of_argument(dtype: Any) -> Element:
    """What the user gave as `dtype=`."""
    if isinstance(dtype, Element):
        return dtype
    if isinstance(dtype, str):
        return of_name(dtype)
    if type(dtype).__module__ == "torch":
        return of_name(str(dtype).removeprefix("torch."))
    try:
        return of_numpy(np.dtype(getattr(dtype, "as_numpy_dtype", dtype)))
    except ValueError as error:
        raise TypeError(f"{dtype!r} is not a dtype") from error


@functools.lru_cache(maxsize=256)
def to_numpy(element: Element) -> np.dtype[Any]:
    if element.unusual is not None:
        return element.unusual
    if element.name not in _SHORT_NAMES:
        raise TypeError(f"NumPy has no dtype {element}; give out=")
    if not element.name.startswith(("bfloat", "float8")):
        return np.dtype(element.name)
    try:
        found: np.dtype[Any] = np.dtype(getattr(importlib.import_module("ml_dtypes"), element.name))
    except (ImportError, AttributeError):
        raise TypeError(f"a NumPy array of {element} needs a recent ml_dtypes") from None
    return found
