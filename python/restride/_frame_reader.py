"""Borrows the arrays of images and frames, and describes them to the library."""

from typing import Any, NamedTuple

from . import _native
from ._call import Call, device_name
from ._conversions import contiguous
from ._elements import Element
from ._frames import Frame
from ._frameworks import framework_of
from ._frameworks.host import Pillow
from ._layouts import Shape

PixelFormat = _native.PixelFormat
_REVERSED = {PixelFormat.rgb: PixelFormat.bgr, PixelFormat.bgr: PixelFormat.rgb}
_WITH_ALPHA = {PixelFormat.rgb: PixelFormat.rgba, PixelFormat.bgr: PixelFormat.bgra}
_WITHOUT_ALPHA = {PixelFormat.rgba: PixelFormat.rgb, PixelFormat.bgra: PixelFormat.bgr}

# The modes whose numbers are pixels as they stand. A palette's numbers, or CMYK's, are not.
_PLAIN_PILLOW_MODES = ("L", "RGB", "RGBA", "I;16", "I;16L", "I;16B", "I", "F")


class _Lent(NamedTuple):
    memory: _native.Array
    element: Element
    shape: Shape
    strides: Shape

    def has_plain_rows(self) -> bool:
        """Whether each row is dense, and no two overlap. The pitch may even be negative."""
        step = self.element.size_bytes
        for extent, stride in zip(self.shape[:0:-1], self.strides[:0:-1], strict=True):
            if extent > 1 and stride != step:
                return False
            step *= extent
        return self.shape[0] <= 1 or abs(self.strides[0]) >= step

    @property
    def pitch_bytes(self) -> int:
        return self.strides[0] if self.shape[0] > 1 else 0


def _halved(side: int) -> int:
    return (side + 1) // 2


class FrameReader:
    """It holds what it has borrowed, so it must outlive the frames that it gives."""

    def __init__(self, call: Call, order: PixelFormat | None, keeps_alpha: bool) -> None:
        self._call = call
        self._order = order
        self._keeps_alpha = keeps_alpha
        self._held: list[tuple[Any, _native.Array]] = []
        self._whole_frames: dict[tuple[Any, ...], _native.Frame] = {}
        self.element: Element | None = None  # Of all the frames' pixels.
        self.gpu = -1

    def read(self, frame: Frame) -> _native.Frame:
        identity = (frame._kind, *map(id, frame._arrays))  # Boxes of one frame share its arrays.
        made = self._whole_frames.get(identity)
        if made is None:
            is_image = frame._kind == "image"
            made = (
                self._image(*frame._arrays) if is_image else self._yuv(frame._kind, frame._arrays)
            )
            made = self._whole_frames[identity] = made.on(self.gpu)
        for method, arguments in frame._calls:
            made = getattr(made, method)(*arguments)
        return made

    def _borrow(self, array: Any) -> _Lent:
        memory, element = self._call.read(array)
        if element.is_swapped:
            return self._borrow(contiguous(array, dtype=element.name))
        shape, strides, gpu = memory.place
        if self.element is None:
            self.element, self.gpu = element, gpu
        if element != self.element:
            raise TypeError(f"its dtype is {element}, but the first array's is {self.element}")
        if gpu != self.gpu:
            raise ValueError(
                f"it is on {device_name(gpu)}, but the first array is on {device_name(self.gpu)}"
            )
        self._held.append((array, memory))
        return _Lent(memory, element, shape, strides)

    def _format_for(self, shape: Shape) -> PixelFormat:
        channels = 1 if len(shape) == 2 else shape[2] if len(shape) == 3 else 0
        if channels not in (1, 3, 4):
            raise ValueError(
                f"its shape is {shape}, but an image's is (H, W), or (H, W, C) with 1, 3 or 4 "
                "channels; permute one that has its channels first"
            )
        order = self._order or PixelFormat.rgb
        if channels == 1:
            return PixelFormat.grey
        fitting = (_WITH_ALPHA if channels == 4 else _WITHOUT_ALPHA).get(order, order)
        if _native.channel_count(fitting) != channels:
            raise ValueError(f"it has {channels} channels, but pixel_format is {order.name}")
        return fitting

    def _image(self, array: Any) -> _native.Frame:
        is_pillow = isinstance(framework_of(array), Pillow)
        if is_pillow and array.mode not in _PLAIN_PILLOW_MODES:
            array = array.convert("RGBA" if self._keeps_alpha else "RGB")
        lent = self._borrow(array)
        format, offset_bytes = self._format_for(lent.shape), 0
        if format in _REVERSED and lent.strides[2] == -lent.element.size_bytes:
            # image[..., ::-1] is the usual way from OpenCV's order to RGB.
            unreversed = lent._replace(strides=(*lent.strides[:2], lent.element.size_bytes))
            if unreversed.has_plain_rows():
                lent, format, offset_bytes = unreversed, _REVERSED[format], 2 * lent.strides[2]
        elif is_pillow and format in _WITH_ALPHA and lent.strides[1] == 4 and not self._keeps_alpha:
            # Pillow keeps a spare byte after each RGB pixel, which passes for an unwanted alpha.
            lent, format = lent._replace(shape=(*lent.shape[:2], 4)), _WITH_ALPHA[format]
        if not lent.has_plain_rows():
            lent = self._borrow(contiguous(array, dtype=lent.element.name))
        dtype = lent.element.for_library()
        return _native.Frame.of_pixels(lent.memory, offset_bytes, format, lent.pitch_bytes, dtype)

    def _yuv(self, kind: str, arrays: tuple[Any, ...]) -> _native.Frame:
        if self._order not in (None, PixelFormat.rgb):
            raise ValueError("a YUV frame has no pixel_format; the batch's order is channels=")
        planes = [self._borrow(array) for array in arrays]
        height, width = _size_of_yuv(kind, [plane.shape for plane in planes])
        needed = "uint16" if kind in ("p010", "yuv420p10") else "uint8"
        if planes[0].element.name != needed:
            raise TypeError(f"{kind} has samples of {needed}, not {planes[0].element}")
        described = [self._plane(kind, *each) for each in zip(arrays, planes, strict=True)]
        made: _native.Frame = getattr(_native.Frame, kind)(height, width, *described)
        return made

    def _plane(self, kind: str, array: Any, lent: _Lent) -> _native.Plane:
        if kind.startswith("yuv420") and lent.shape[1] > 1:  # Only these can step over samples.
            step = lent.strides[1]
            if step >= lent.element.size_bytes and lent.pitch_bytes >= step * lent.shape[1]:
                return _native.Plane(lent.memory, lent.pitch_bytes, step)
        # I420 has two rows of chroma in each row of its array, so a gap would be misplaced.
        has_wrong_gaps = kind == "i420" and lent.pitch_bytes != lent.shape[1]
        if not lent.has_plain_rows() or lent.pitch_bytes < 0 or has_wrong_gaps:
            lent = self._borrow(contiguous(array, dtype=lent.element.name))
        return _native.Plane(lent.memory, lent.pitch_bytes, 0)


def _size_of_yuv(kind: str, shapes: list[Shape]) -> tuple[int, int]:
    luma, *chroma = shapes
    if kind in ("yuyv", "uyvy"):
        if len(luma) != 3 or luma[2] != 2 or luma[1] % 2 != 0:
            raise ValueError(f"{kind} has shape (H, W, 2) with an even W, not {luma}")
        return luma[0], luma[1]
    if not chroma:
        if len(luma) != 2 or luma[0] % 3 != 0 or luma[1] % 2 != 0:
            raise ValueError(f"{kind} in one array is (H * 3 / 2, W) with even sides, not {luma}")
        return luma[0] // 3 * 2, luma[1]
    if len(luma) != 2:
        raise ValueError(f"the luma of {kind} has shape (H, W), not {luma}")
    rows, columns = _halved(luma[0]), _halved(luma[1])
    fitting = [(rows, columns)] if len(chroma) == 2 else [(rows, columns, 2), (rows, 2 * columns)]
    for shape in chroma:
        if shape not in fitting:
            expected = " or ".join(map(str, fitting))
            raise ValueError(f"with a luma of {luma}, {kind} has chroma of {expected}, not {shape}")
    return luma[0], luma[1]
