"""Checks of plain arguments, whose errors name the argument."""

import numbers
import operator
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")


def wrong_type(what: str, expected: str, given: object) -> TypeError:
    return TypeError(f"{what} must be {expected}, not {type(given).__name__}")


def text(what: str, value: object) -> str:
    if not isinstance(value, str):
        raise wrong_type(what, "a str", value)
    return value.encode(errors="replace").decode()


def integer(what: str, value: Any) -> int:
    try:
        result = operator.index(value)
    except TypeError:
        raise wrong_type(what, "an integer", value) from None
    if abs(result) >= 2**63:
        raise ValueError(f"{what} is {result}, which is too large")
    return result


def integers(what: str, values: object) -> tuple[int, ...]:
    if not isinstance(values, Iterable):
        raise wrong_type(what, "a sequence of integers", values)
    return tuple(integer(f"each of {what}", value) for value in values)


def number(what: str, value: object) -> float:
    if not isinstance(value, numbers.Real):
        raise wrong_type(what, "a number", value)
    if isinstance(value, numbers.Integral) and abs(int(value)) > 2**53:
        raise ValueError(f"{what} is {value}, which a float cannot hold exactly")
    return float(value)


def constants(what: str, values: Any) -> bytes:
    """One number, or one for each channel, as an array of doubles.

    Bytes can be a key of the plan cache, and equal ones give equal results, as 0.0 and -0.0 do not.
    """
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"{what} must be one number, or one for each channel") from None
    if not np.can_cast(array.dtype, np.float64, "same_kind"):
        raise wrong_type(what, "a number or a sequence of numbers", values)
    if array.size == 0 or array.size != max(array.shape, default=1):
        raise ValueError(
            f"{what} must be one number, or one for each channel, but has shape {array.shape}"
        )
    return array.astype(np.float64).tobytes()


def choice(what: str, value: object, options: Mapping[str, T]) -> T:
    """The option of that name, in either case, and with hyphens or underscores."""
    name = text(what, value).lower().replace("_", "-")
    for option, meaning in options.items():
        if option.replace("_", "-") == name:
            return meaning
    known = ", ".join(option.replace("_", "-") for option in options)
    raise ValueError(f"{what} is {value!r}; it must be one of {known}")
