"""What happens to each element on its way."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, overload

from numpy.typing import ArrayLike

from . import _arguments, _native
from ._blocks import Blocks

Axis = str | int
Units = Literal["zero-to-one", "pixels"]

PIXEL_FORMATS = {**_native.PixelFormat.__members__, "gray": _native.PixelFormat.grey}
_DOUBLE_BYTES = 8


class _Formula(NamedTuple):
    kind: str
    first: bytes
    second: bytes
    units: _native.Units
    axis: Axis

    @property
    def is_per_channel(self) -> bool:
        return max(len(self.first), len(self.second)) > _DOUBLE_BYTES


@dataclass(frozen=True, repr=False)
class Transform:
    """A change of each element's value, made in the same pass as the change of layout.

    Make one with `cast`, `affine`, `normalise`, `denormalise`, `quantise` or `dequantise`. Each
    constant is one number, or one for each channel along `axis`. That is a format's letter, the
    one-letter name of a pattern's axis, or a position among the input's axes.
    """

    _formula: _Formula
    # The methods of the library's Transform that are then called, each with its arguments.
    _calls: tuple[tuple[str, tuple[Any, ...]], ...] = ()
    _blocks: Blocks | None = None

    def then(self, following: "Transform", /) -> "Transform":
        """This and then `following`, as if with a float32 array between them."""
        if not isinstance(following, Transform):
            raise _arguments.wrong_type("what follows", "a Transform", following)
        if self._blocks or following._blocks:
            raise ValueError("block scales cannot be part of a chain")
        return self._with("then", following)

    def exact(self) -> "Transform":
        """Divides where it would multiply by a reciprocal: torchvision's and ONNX's very bits."""
        return self._with("exact")

    def saturate(self, saturates: bool, /) -> "Transform":
        """With False, a number too large for an 8-bit float becomes infinity or NaN."""
        return self._with("saturate", bool(saturates))

    @overload
    def channels(self, source: str, target: str, /) -> "Transform": ...
    @overload
    def channels(self, sources: Sequence[int], constant: float = 0, /) -> "Transform": ...
    def channels(self, source: Any, target: Any = 0, /) -> "Transform":
        """Also changes the channels: `channels("bgr", "rgb")` or `channels([2, 1, 0])`.

        The pixel formats are grey, rgb, bgr, rgba, bgra and argb. In a list, -1 is a channel that
        gets `constant`. The transform's constants are in the order of the model's channels.
        """
        if mapped_channels(self) is not None:
            raise ValueError("the transform already changes the channels; do it all in one call")
        if not isinstance(source, str):
            sources = _arguments.integers("the channels' sources", source)
            # A plan's key cannot tell -0.0 from 0.0, so both are the latter.
            return self._with("map_channels", sources, _arguments.number("constant", target) + 0.0)
        formats = (_arguments.choice("a pixel format", f, PIXEL_FORMATS) for f in (source, target))
        return self._with("convert_pixels", *formats)

    def __repr__(self) -> str:
        return f"<restride.Transform: {', then '.join(f.kind for f in formulas_of(self))}>"

    def _with(self, method: str, *arguments: Any) -> "Transform":
        return replace(self, _calls=(*self._calls, (method, arguments)))


def _make(kind: str, axis: Axis, units: str = "pixels", **constants: ArrayLike) -> Transform:
    first, second = (_arguments.constants(name, values) for name, values in constants.items())
    if not isinstance(axis, str):
        axis = _arguments.integer("axis", axis)
    elif len(axis) == 1 and axis.isascii() and axis.isalpha():
        axis = axis.upper()
    else:
        raise ValueError(f"axis is {axis!r}; it must be one letter, or a position")
    known_units = _arguments.choice("units", units, _native.Units.__members__)
    return Transform(_Formula(kind, first, second, known_units, axis))


def cast(*, axis: Axis = "C") -> Transform:
    """Only the change of dtype, as a start for `channels` or `saturate`.

    It rounds to nearest even. An integer saturates, and NaN becomes 0: NumPy's `astype` truncates
    and wraps instead.
    """
    return _make("cast", axis, offset=0, scale=1)


def affine(offset: ArrayLike, scale: ArrayLike, *, axis: Axis = "C") -> Transform:
    """(x - offset) * scale."""
    return _make("affine", axis, offset=offset, scale=scale)


def normalise(
    mean: ArrayLike, std: ArrayLike, *, units: Units = "zero-to-one", axis: Axis = "C"
) -> Transform:
    """(x - mean) / std, where x is first divided by 255 for uint8 and by 65535 for uint16.

    With `units="pixels"` it is not divided, for a mean such as 123.675.
    """
    return _make("normalise", axis, units, mean=mean, std=std)


def denormalise(
    mean: ArrayLike, std: ArrayLike, *, units: Units = "zero-to-one", axis: Axis = "C"
) -> Transform:
    """The inverse of `normalise`."""
    return _make("denormalise", axis, units, mean=mean, std=std)


def quantise(
    scale: Any,
    zero_point: Any = 0,
    *,
    axis: Axis = "C",
    block: int | None = None,
    zero_point_dtype: Any = None,
) -> Transform:
    """round(x / scale) + zero_point, to an integer dtype; or x / scale, to a float of 8 or 4 bits.

    `block` is as for `dequantise`.
    """
    return _quantising("quantise", scale, zero_point, axis, block, zero_point_dtype)


def dequantise(
    scale: Any,
    zero_point: Any = 0,
    *,
    axis: Axis = "C",
    block: int | None = None,
    zero_point_dtype: Any = None,
) -> Transform:
    """(x - zero_point) * scale.

    block
        So many elements along `axis` share a scale, as in ONNX. `scale` is then an array on the
        input's device, with the input's axes: (K / 32, N) for "KN" with axis="K" and block=32. It
        is read by each call, and never copied. `zero_point` is one number, or such an array too.
    zero_point_dtype
        "u4" or "i4", if that array is uint8 with two zero points in each byte.
    """
    return _quantising("dequantise", scale, zero_point, axis, block, zero_point_dtype)


def _quantising(
    kind: str, scale: Any, zero_point: Any, axis: Axis, block: object, zero_point_dtype: Any
) -> Transform:
    has_zero_points = block is not None and len(getattr(zero_point, "shape", ())) != 0
    if zero_point_dtype is not None and not has_zero_points:
        raise ValueError("zero_point_dtype is for an array of zero points, with block=")
    if block is None:
        return _make(kind, axis, scale=scale, zero_point=zero_point)
    blocks = Blocks(
        _arguments.integer("block", block),
        (scale, zero_point) if has_zero_points else (scale,),
        0 if has_zero_points else _arguments.number("zero_point", zero_point),
        zero_point_dtype,
    )
    return replace(_make(kind, axis, scale=1, zero_point=0), _blocks=blocks)


def checked_transform(transform: object) -> Transform | None:
    if transform is None or isinstance(transform, Transform):
        return transform
    raise _arguments.wrong_type("transform", "one such as restride.normalise() makes", transform)


def _links_of(transform: Transform) -> list[Transform]:
    following = (arguments[0] for method, arguments in transform._calls if method == "then")
    return [transform, *(link for each in following for link in _links_of(each))]


def formulas_of(transform: Transform) -> list[_Formula]:
    return [link._formula for link in _links_of(transform)]


def mapped_channels(transform: Transform) -> int | None:
    """How many channels its `channels()` gives, if it has that."""
    count = None
    for link in _links_of(transform):
        for method, arguments in link._calls:
            if method == "map_channels":
                count = len(arguments[0])
            elif method == "convert_pixels":
                count = _native.channel_count(arguments[1])
    return count


def channel_axis(transform: Transform | None) -> Axis | None:
    """The axis along which it treats elements differently, if there is one."""
    if transform is None:
        return None
    if transform._blocks:
        return transform._formula.axis
    formulas = formulas_of(transform)
    axes = {formula.axis for formula in formulas if formula.is_per_channel}
    if not axes and mapped_channels(transform) is not None:
        axes = {formula.axis for formula in formulas} - {"C"} or {"C"}
    if len(axes) > 1:
        raise ValueError("the transforms of a chain must have the same axis")
    return axes.pop() if axes else None


def for_library(transform: Transform, letter: str) -> _native.Transform:
    """With its channels along the axis of that letter."""
    return with_calls(_native.Transform(*transform._formula[:-1], letter), transform, letter)


def with_calls(made: _native.Transform, transform: Transform, letter: str) -> _native.Transform:
    for method, arguments in transform._calls:
        if method == "then":
            made = made.then(for_library(arguments[0], letter))
        else:
            made = getattr(made, method)(*arguments)
    return made


def for_channels(transform: Transform, start: int, stop: int) -> Transform:
    """With the constants of only those channels."""

    def cut(doubles: bytes) -> bytes:
        is_for_all = len(doubles) == _DOUBLE_BYTES
        return doubles if is_for_all else doubles[start * _DOUBLE_BYTES : stop * _DOUBLE_BYTES]

    formula = transform._formula
    return replace(
        transform,
        _formula=formula._replace(first=cut(formula.first), second=cut(formula.second)),
        _calls=tuple(
            (method, (for_channels(arguments[0], start, stop),) if method == "then" else arguments)
            for method, arguments in transform._calls
        ),
    )
