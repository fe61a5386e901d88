"""What a model expects of its input: the options of `pack` and `unpack`, checked and completed.

They follow the restride-images command.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from . import _arguments, _native, _transforms
from ._elements import Element
from ._transforms import PIXEL_FORMATS, Transform

Filter = _native.Filter
_FILTERS = {
    **Filter.__members__,
    "smooth": Filter.pillow_bilinear,
    "smooth-cubic": Filter.pillow_bicubic,
    "nearest": Filter.pillow_nearest,
    "linear": Filter.opencv_linear,
    "cubic": Filter.opencv_cubic,
}
_FITS = {
    "stretch": _native.Resize.stretch,
    "letterbox": _native.Resize.letterbox,
    "crop": _native.Resize.cover,
}


class Preset(NamedTuple):
    size: int | None = None
    fit: str = "stretch"
    filter: str = "pillow-bilinear"
    fill: float = 0
    short_side: int | None = None  # For its own size, and in proportion for any other.
    mean: tuple[float, ...] | None = None
    std: tuple[float, ...] | None = None


_PRESETS = {
    "imagenet": Preset(
        224, "crop", short_side=256, mean=(0.485, 0.456, 0.406), std=(0.229, 0.224, 0.225)
    ),
    "clip": Preset(
        224,
        "crop",
        "pillow-bicubic",
        short_side=224,
        mean=(0.48145466, 0.4578275, 0.40821073),
        std=(0.26862954, 0.26130258, 0.27577711),
    ),
    "yolo": Preset(640, "letterbox", "opencv-linear", fill=114),
}


def preset_named(name: str | None) -> Preset:
    return Preset() if name is None else _arguments.choice("preset", name, _PRESETS)


def pixel_format_named(what: str, name: str | None) -> _native.PixelFormat | None:
    return None if name is None else _arguments.choice(what, name, PIXEL_FORMATS)


class Sizing(NamedTuple):
    """How an image gets the batch's size."""

    size: tuple[int, int]
    fit: str
    filter: Filter
    short_side: int | None
    in_order_of_pillow_13: bool

    def for_library(self) -> _native.Resize:
        if self.short_side is None:
            resize = _FITS[self.fit](self.filter)
        else:
            resize = _native.Resize.short_side(self.short_side, self.filter)
        return resize.in_order_of_pillow_13() if self.in_order_of_pillow_13 else resize


def sizing_of(
    preset: Preset, size: Any, fit: str | None, filter: str | None, short_side: Any, order: str
) -> Sizing | None:
    """None if the images keep their size."""
    size = preset.size if size is None else size
    if size is None:
        if (fit, filter, short_side) != (None, None, None):
            raise ValueError("fit, filter and short_side need a size")
        return None
    sides = _arguments.integers("size", size if isinstance(size, Iterable) else (size, size))
    if len(sides) != 2 or min(sides) < 1:
        raise ValueError(f"size is {size}; it must be one positive integer, or (height, width)")
    if fit is None:
        fit = preset.fit if short_side is None else "crop"
    fit = _arguments.choice("fit", fit, {name: name for name in _FITS})
    if short_side is not None:
        short_side = _arguments.integer("short_side", short_side)
        if fit != "crop":
            raise ValueError(f'short_side is for fit="crop", not "{fit}"')
    elif fit == "crop" and preset.short_side and preset.size:
        short_side = max(sides) * preset.short_side // preset.size
    return Sizing(
        (sides[0], sides[1]),
        fit,
        _arguments.choice("filter", preset.filter if filter is None else filter, _FILTERS),
        short_side,
        _arguments.choice("pass_order", order, {"horizontal-first": False, "pillow-13": True}),
    )


class Colours(NamedTuple):
    """How pixels relate to a tensor's values.

    A float tensor holds (fraction of a full pixel - mean) / std. uint16 holds 0 to 65535, int8
    holds -128 to 127, and any other integer 0 to 255.
    """

    mean: bytes | None
    std: bytes | None
    are_for_rgb: bool  # A preset's constants are.

    def to_tensor(
        self, channels: _native.PixelFormat, pixel: Element, tensor: Element
    ) -> Transform:
        if _is_integer(tensor):
            return _transforms.quantise(*self._integer_scale(pixel, tensor))
        return _transforms.normalise(*self._constants(channels)).exact()

    def to_pixels(
        self, channels: _native.PixelFormat, tensor: Element, pixel: Element
    ) -> Transform:
        if _is_integer(pixel) and pixel.name not in ("uint8", "uint16"):
            raise TypeError(f"pixels must be uint8, uint16 or a float, not {pixel}")
        if _is_integer(tensor):
            return _transforms.dequantise(*self._integer_scale(pixel, tensor))
        return _transforms.denormalise(*self._constants(channels))

    def _constants(self, channels: _native.PixelFormat) -> tuple[Any, Any]:
        if self.are_for_rgb and channels != _native.PixelFormat.rgb:
            raise ValueError(f"the preset's mean and std are for rgb, not {channels.name}")
        mean = np.frombuffer(self.mean) if self.mean else np.zeros(1)
        if np.abs(mean).max() > 1:
            raise ValueError(f"mean is {mean}; give it as a fraction of a full pixel, such as 0.5")
        return mean, np.frombuffer(self.std) if self.std else 1

    def _integer_scale(self, pixel: Element, tensor: Element) -> tuple[float, int]:
        if self.mean or self.std:
            raise TypeError(f"a mean and a std, a preset's too, need a float dtype, not {tensor}")
        white = 65535 if tensor.name == "uint16" else 255
        return pixel.for_library().full_scale / white, -128 if tensor.name == "int8" else 0


def _is_integer(element: Element) -> bool:
    dtype = element.for_library()
    if not dtype.is_real or element.name == "bool":
        raise TypeError(f"a batch of images cannot have dtype {element}")
    return dtype.is_integer


def colours_of(preset: Preset, mean: Any, std: Any) -> Colours:
    are_for_rgb = preset.mean is not None and (mean is None or std is None)
    mean = preset.mean if mean is None else mean
    std = preset.std if std is None else std
    return Colours(
        None if mean is None else _arguments.constants("mean", mean),
        None if std is None else _arguments.constants("std", std),
        are_for_rgb,
    )
