"""What `pack` reads: images and a camera's planes, with a box, a turn and a mirror."""

import copy
from typing import Any, NamedTuple

from . import _arguments, _native


class Frame:
    """An image or a YUV frame, and which part of it to take which way up.

    It refers to its arrays, which `pack` reads and checks. `Frame(image)` takes what `pack` takes
    as an image.

    A YUV frame becomes RGB. `matrix` is "bt601", "bt709" or "bt2020", and with `full_range` black
    is 0 instead of 16. Its luma has shape (H, W), and its chroma half as many rows and columns,
    rounded up. A form with one array takes the planes stacked, (H * 3 / 2, W), as OpenCV has them.
    """

    def __init__(self, image: Any, /) -> None:
        self._kind = "image"
        self._arrays: tuple[Any, ...] = (image,)
        # The methods of the library's Frame to call, each with its arguments.
        self._calls: tuple[tuple[str, tuple[Any, ...]], ...] = ()

    @staticmethod
    def nv12(
        y: Any, uv: Any = None, /, *, matrix: str = "bt601", full_range: bool = False
    ) -> "Frame":
        """Y, and a plane of U and V in turns, with shape (H / 2, W) or (H / 2, W / 2, 2)."""
        return _yuv("nv12", (y,) if uv is None else (y, uv), matrix, full_range)

    @staticmethod
    def nv21(
        y: Any, vu: Any = None, /, *, matrix: str = "bt601", full_range: bool = False
    ) -> "Frame":
        """NV12 with V before U."""
        return _yuv("nv21", (y,) if vu is None else (y, vu), matrix, full_range)

    @staticmethod
    def p010(
        y: Any, uv: Any = None, /, *, matrix: str = "bt601", full_range: bool = False
    ) -> "Frame":
        """NV12 in uint16 samples, whose high 10 bits count."""
        return _yuv("p010", (y,) if uv is None else (y, uv), matrix, full_range)

    @staticmethod
    def yuv420(
        y: Any, u: Any, v: Any, /, *, matrix: str = "bt601", full_range: bool = False
    ) -> "Frame":
        """Three planes."""
        return _yuv("yuv420", (y, u, v), matrix, full_range)

    @staticmethod
    def yuv420p10(
        y: Any, u: Any, v: Any, /, *, matrix: str = "bt601", full_range: bool = False
    ) -> "Frame":
        """Three planes of uint16 samples, whose low 10 bits count."""
        return _yuv("yuv420p10", (y, u, v), matrix, full_range)

    @staticmethod
    def i420(planes: Any, /, *, matrix: str = "bt601", full_range: bool = False) -> "Frame":
        """Y, U and V in one array."""
        return _yuv("i420", (planes,), matrix, full_range)

    @staticmethod
    def yuyv(pixels: Any, /, *, matrix: str = "bt601", full_range: bool = False) -> "Frame":
        """Y0 U Y1 V for each pair of pixels, with shape (H, W, 2); also called YUY2."""
        return _yuv("yuyv", (pixels,), matrix, full_range)

    @staticmethod
    def uyvy(pixels: Any, /, *, matrix: str = "bt601", full_range: bool = False) -> "Frame":
        """U Y0 V Y1 for each pair of pixels, with shape (H, W, 2)."""
        return _yuv("uyvy", (pixels,), matrix, full_range)

    def box(self, top: int, left: int, height: int, width: int) -> "Frame":
        """Only these pixels, counted in the whole frame as it is stored."""
        return self._with(
            "box", *_arguments.integers("a box's numbers", (top, left, height, width))
        )

    def mirrored(self) -> "Frame":
        """With left and right swapped. Mirrors and turns apply in their order, after the box."""
        return self._with("mirrored")

    def turned(self, quarter_turns: int, /) -> "Frame":
        """Turned clockwise by so many right angles, or anticlockwise if that is negative."""
        return self._with("turned", _arguments.integer("quarter_turns", quarter_turns) % 4)

    def _with(self, method: str, *arguments: Any) -> "Frame":
        frame = copy.copy(self)
        frame._calls = (*self._calls, (method, arguments))
        return frame


def _yuv(kind: str, planes: tuple[Any, ...], matrix: str, full_range: bool) -> Frame:
    frame = Frame(None)
    frame._kind, frame._arrays = kind, planes
    known_matrix = _arguments.choice("matrix", matrix, _native.YuvMatrix.__members__)
    return frame._with("colours", known_matrix, bool(full_range))


class Mapping(NamedTuple):
    """Where an image went in its row of the batch, and the way back for what a model finds there.

    Coordinates count the edges of pixels, so the first pixel lies from 0 to 1.
    """

    scaled: tuple[int, int]
    """The image's height and width after its resize, and before any crop."""
    offset: tuple[int, int]
    """The row and the column where that starts. They are negative where it was cropped."""
    x_scale: float
    x_offset: float
    y_scale: float
    y_offset: float
    swaps_axes: bool

    def to_frame(self, x: Any, y: Any) -> tuple[Any, Any]:
        """A point of the batch, or arrays of points, in the whole image as it is stored."""
        if self.swaps_axes:
            x, y = y, x
        return self.x_offset + self.x_scale * x, self.y_offset + self.y_scale * y
