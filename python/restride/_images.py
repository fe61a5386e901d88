"""Images to a model's input and back, each in one pass."""

import functools
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _arguments, _elements, _layouts, _native, _packing, _planners, _transforms
from ._call import Call
from ._elements import Element
from ._frame_reader import FrameReader
from ._frames import Frame, Mapping
from ._layouts import Operand, Shape, Sizes
from ._packing import Colours, Sizing
from ._running import run
from ._threads import checked_threads, default_threads

PixelFormat = _native.PixelFormat


def pack(
    images: Any,
    /,
    *,
    preset: str | None = None,
    size: int | Sequence[int] | None = None,
    fit: str | None = None,
    short_side: int | None = None,
    filter: str | None = None,
    pass_order: str = "horizontal-first",
    fill: ArrayLike | None = None,
    boxes: Iterable[Sequence[int]] | None = None,
    pixel_format: str | None = None,
    channels: str = "rgb",
    layout: str = "NCHW",
    dtype: Any = None,
    mean: ArrayLike | None = None,
    std: ArrayLike | None = None,
    return_mappings: bool = False,
    out: Any = None,
    threads: int | None = None,
) -> Any:
    """Resizes, normalises and stacks images into a batch, in one pass.

    `images` is a list of HWC or HW arrays, PIL images or `Frame`s, or just one of those, or an NHWC
    array. The batch is of the first one's kind, and NumPy's for a PIL image.

    preset
        "imagenet", "clip" or "yolo": the defaults for size, fit, filter, fill, mean and std.
    size
        One side, or (height, width). Without it, the images must already be of one size.
    fit
        "stretch" (the default), "letterbox", or "crop" to cover the size and keep the middle.
    short_side
        With "crop", what the shorter side is resized to first, as in torchvision.
    filter
        Whose pixels to give: "pillow-bilinear" (the default), "pillow-bicubic", "pillow-lanczos",
        "pillow-box", "pillow-nearest", "opencv-linear", "opencv-nearest" or "opencv-cubic".
    pass_order
        "pillow-13" gives the pixels of that version, which often resizes the height first.
    fill
        The border's pixel, from 0 to 255: one number, or one for each of `channels`.
    boxes
        (top, left, height, width) for each row of the batch, in one image or in one each.
    pixel_format
        The order of the images' channels: "bgr" for OpenCV's. It is "rgb" by default.
    channels
        The batch's: "rgb", "bgr", "grey", "rgba", "bgra" or "argb".
    dtype
        It is that of `out`, or else float32. A float holds (pixel / 255 - mean) / std, and uint8
        the pixels.
    return_mappings
        If true, it returns the batch and a list with a `Mapping` for each row.
    """
    defaults = _packing.preset_named(preset)
    sizing = _packing.sizing_of(defaults, size, fit, filter, short_side, pass_order)
    batch_channels = _arguments.choice("channels", channels, _transforms.PIXEL_FORMATS)
    threads = default_threads() if threads is None else checked_threads(threads)
    frames = _frames_of(images, boxes)

    call = Call(frames[0]._arrays[0])
    order = _packing.pixel_format_named("pixel_format", pixel_format)
    reader = FrameReader(call, order, _native.channel_count(batch_channels) == 4)
    described = [_read_numbered(reader, index, frame) for index, frame in enumerate(frames)]
    out_operand = None
    if out is not None:
        result, out_element = call.write(out)
        out_operand = Operand(out_element, *result.place)
    if dtype is None and out_operand is not None:
        element = out_operand.element
    else:
        element = _elements.of_argument("float32" if dtype is None else dtype)

    packer, shape = _recent_packer(
        (len(frames), *(sizing.size if sizing else _common_size(described))),
        _arguments.text("layout", layout),
        batch_channels,
        sizing,
        _packing.colours_of(defaults, mean, std),
        _arguments.constants("fill", defaults.fill if fill is None else fill),
        reader.element,
        element,
        reader.gpu,
        out_operand,
    )
    written = out
    if out is None:
        written, result = call.allocate(shape, element)
    mappings = packer.run(described, result, threads, call.stream)
    batch = call.finish(written, out is not None, reader.gpu)
    return (batch, [Mapping(*each.fields) for each in mappings]) if return_mappings else batch


def _frames_of(images: Any, boxes: Iterable[Sequence[int]] | None) -> list[Frame]:
    images = np.asarray(images) if isinstance(images, memoryview) else images
    is_array = hasattr(images, "shape")
    is_several = len(images.shape) == 4 if is_array else isinstance(images, Iterable)
    if isinstance(images, str | bytes):
        raise TypeError("pack() takes decoded images; open a file with PIL.Image.open() first")
    listed = list(images) if is_several else [images]
    frames = [image if isinstance(image, Frame) else Frame(image) for image in listed]
    if boxes is not None:
        # An array's rows, even on a GPU, are best fetched at once.
        rows = boxes.tolist() if hasattr(boxes, "tolist") else list(boxes)
        sides = [_arguments.integers("a box", box) for box in rows]
        if any(len(box) != 4 for box in sides):
            raise ValueError("each box is (top, left, height, width)")
        if len(frames) not in (1, len(sides)):
            raise ValueError(f"there are {len(sides)} boxes for {len(frames)} images")
        frames = [frames[i % len(frames)].box(*box) for i, box in enumerate(sides)]
    if not frames:
        raise ValueError("there are no images, or no boxes, to pack")
    return frames


def _read_numbered(reader: FrameReader, index: int, frame: Frame) -> _native.Frame:
    try:
        return reader.read(frame)
    except (BufferError, TypeError, ValueError) as error:
        error.args = (f"image {index}: {error}",)
        raise


def _common_size(frames: list[_native.Frame]) -> tuple[int, int]:
    first = frames[0].size
    for index, frame in enumerate(frames):
        if frame.size != first:
            raise ValueError(f"image {index} is {frame.size}, but image 0 is {first}; give size=")
    return first


@functools.lru_cache(maxsize=16)  # Each holds a workspace for each thread.
def _recent_packer(
    count_and_size: Shape,
    format: str,
    channels: PixelFormat,
    sizing: Sizing | None,
    colours: Colours,
    fill: bytes,
    pixel: Element,
    element: Element,
    gpu: int,
    out: Operand | None,
) -> tuple[_native.Packer, Shape]:
    if pixel.name not in ("uint8", "uint16", "float32"):
        raise TypeError(f"an image's dtype must be uint8, uint16 or float32, not {pixel}")
    count, height, width = count_and_size
    extents = {"N": count, "C": _native.channel_count(channels), "H": height, "W": width}
    transform = _transforms.for_library(colours.to_tensor(channels, pixel, element), "C")
    layout, shape = _layouts.result_layout(element, extents, format, gpu, out)
    border = np.frombuffer(fill)
    if not np.all((border >= 0) & (border <= 255)):
        raise ValueError(f"fill is {border}; it must be from 0 to 255")
    border = border * pixel.for_library().full_scale / 255
    resize = sizing.for_library() if sizing else _native.Resize()
    return _native.Packer(layout, channels, transform, border.tolist(), resize), shape


def unpack(
    batch: Any,
    /,
    *,
    preset: str | None = None,
    layout: str = "NCHW",
    sizes: dict[str, int] | None = None,
    channels: str | None = None,
    pixel_format: str | None = None,
    dtype: Any = None,
    mean: ArrayLike | None = None,
    std: ArrayLike | None = None,
    out: Any = None,
    threads: int | None = None,
) -> Any:
    """The way back from `pack`: an NHWC array of pixels, or HWC if `layout` has no N.

    Its options mean what they do there. `channels` is the batch's, by default "grey", "rgb" or
    "rgba" as their number says. `pixel_format` is the result's, by default the same. `dtype` is
    that of `out`, or else uint8. `sizes` is for a blocked layout, as in `convert`.
    """
    if dtype is None:
        dtype = "uint8" if out is None else Call(out).write(out)[1]
    arguments = (
        _arguments.text("layout", layout),
        () if sizes is None else _layouts.named_sizes(sizes),
        _packing.colours_of(_packing.preset_named(preset), mean, std),
        _packing.pixel_format_named("channels", channels),
        _packing.pixel_format_named("pixel_format", pixel_format),
    )
    return run((_to_images, arguments, None, dtype, _ANY_TRANSFORM, 0), batch, out, threads)


# It stands for the transform that _to_images() chooses once it knows the batch.
_ANY_TRANSFORM = _transforms.cast()
_FORMATS_BY_COUNT = {1: PixelFormat.grey, 3: PixelFormat.rgb, 4: PixelFormat.rgba}


def _to_images(
    task: _planners.Task,
    format: str,
    sizes: Sizes,
    colours: Colours,
    channels: PixelFormat | None,
    pixel_format: PixelFormat | None,
) -> _planners.Planned:
    extents = _layouts.source_layout(task.source, format, sizes).extents
    count = extents.get("C", 1)
    if count not in _FORMATS_BY_COUNT:
        raise ValueError(f'as "{format}" the batch has {count} channels, not 1, 3 or 4')
    channels = channels or _FORMATS_BY_COUNT[count]
    transform = colours.to_pixels(channels, task.source.element, task.element)
    transform = transform.channels(channels.name, (pixel_format or channels).name)
    target = "NHWC" if "N" in extents else "HWC"
    return _planners.between_formats(task._replace(transform=transform), format, target, sizes)
