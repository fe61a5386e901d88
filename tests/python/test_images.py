"""pack() and unpack(), against Pillow and NumPy."""

import numpy as np
import PIL
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support import IMAGENET_MEAN, IMAGENET_STD, assert_same, blocked, random_bits

import restride as rs

PHOTO = random_bits((60, 90, 3))
AS_PILLOW = {"pass_order": "pillow-13"} if int(PIL.__version__.split(".")[0]) >= 13 else {}
FILTERS = ["bilinear", "bicubic", "lanczos", "box", "nearest"]


def pixels_of(images, **options):
    return rs.pack(images, dtype="uint8", layout="NHWC", **options)


def resized(pixels, height, width, name="bilinear"):
    method = Image.Resampling[name.upper()]
    return np.asarray(Image.fromarray(pixels).resize((width, height), method))


SIDES = st.tuples(st.integers(1, 70), st.integers(1, 70))


@given(st.lists(SIDES, min_size=1, max_size=3), SIDES, st.sampled_from(FILTERS), st.booleans())
def test_stretching_gives_pillows_pixels(sizes, size, name, as_pil):
    arrays = [random_bits((*each, 3), seed=i) for i, each in enumerate(sizes)]
    images = [Image.fromarray(array) for array in arrays] if as_pil else arrays
    batch = pixels_of(images, size=size, filter=f"pillow-{name}", **AS_PILLOW)
    assert_same(batch, np.stack([resized(array, *size, name) for array in arrays]))


def test_the_imagenet_preset_and_the_way_back():
    cropped = resized(PHOTO, 256, 384)[16:240, 80:304]
    expected = (cropped / np.float32(255) - np.float32(IMAGENET_MEAN)) / np.float32(IMAGENET_STD)
    batch = rs.pack([PHOTO, Image.fromarray(PHOTO)], preset="imagenet", threads=2)
    assert_same(batch, np.stack([expected.transpose(2, 0, 1)] * 2))
    assert_same(rs.unpack(batch, preset="imagenet"), np.stack([cropped] * 2))
    smaller = rs.pack(PHOTO, preset="imagenet", size=112, layout="CHW")
    image = rs.unpack(smaller, preset="imagenet", layout="CHW", pixel_format="bgr")
    assert_same(image, resized(PHOTO, 128, 192)[8:120, 40:152, ::-1])


def test_a_letterbox_and_its_mapping():
    options = {"fit": "letterbox", "fill": [1, 2, 3], "pixel_format": "bgr"}
    batch, (mapping,) = pixels_of([PHOTO], size=(30, 30), return_mappings=True, **options)
    expected = np.tile(np.uint8([1, 2, 3]), (30, 30, 1))
    expected[5:25] = resized(PHOTO, 20, 30)[..., ::-1]
    assert_same(batch[0], expected)
    assert (mapping.scaled, mapping.offset) == ((20, 30), (5, 0))
    assert mapping.to_frame(30, 25) == pytest.approx((90, 60))
    assert rs.pack(PHOTO, preset="yolo")[0, 0, 0, 0] == np.float32(114) / np.float32(255)


@pytest.mark.parametrize(
    "view",
    [
        PHOTO[5:40, 7:50],
        PHOTO[::-1],
        PHOTO[:, ::-1],
        PHOTO[..., ::-1],
        PHOTO[::-1, ::2, ::-1],
        PHOTO[:1, :1],
        PHOTO.transpose(1, 0, 2),
        np.ascontiguousarray(PHOTO.transpose(2, 0, 1)).transpose(1, 2, 0),
        random_bits((9, 9, 4))[..., :3],
        np.broadcast_to(PHOTO[:1], PHOTO.shape),
    ],
)
def test_an_image_may_have_any_strides(view):
    assert_same(pixels_of([view])[0], view)
    assert_same(pixels_of([view], size=20), pixels_of([view.copy()], size=20))


def test_kinds_of_pixel():
    grey, rgba = PHOTO[..., 0], random_bits((60, 90, 4))
    expected = [grey[..., None].repeat(3, 2)] * 2 + [rgba[..., :3]]
    assert_same(pixels_of([grey, grey[..., None], rgba]), np.stack(expected))
    assert_same(pixels_of(rgba, pixel_format="bgr", channels="rgba")[0], rgba[..., [2, 1, 0, 3]])
    assert (pixels_of(Image.fromarray(PHOTO), channels="rgba")[..., 3] == 255).all()
    for deep in (
        PHOTO.astype("u2") * 257,
        (PHOTO.astype("u2") * 257).astype(">u2"),
        PHOTO / np.float32(255),
    ):
        assert_same(pixels_of(deep)[0], PHOTO)


@pytest.mark.parametrize("mode", ["P", "1", "LA", "CMYK", "YCbCr", "HSV"])
def test_a_pil_image_gives_its_colours_and_not_its_numbers(mode):
    image = Image.fromarray(PHOTO).convert(mode)
    assert_same(pixels_of(image)[0], image.convert("RGB"))


def test_a_batch_may_be_blocked_or_strided():
    planes = np.stack([PHOTO, PHOTO[::-1]]).transpose(0, 3, 1, 2)
    batch = rs.pack(planes.transpose(0, 2, 3, 1), dtype="u8", layout="NCHW4c")
    assert_same(batch, blocked(planes, 4))
    assert_same(rs.unpack(batch, layout="NCHW4c", sizes={"C": 3})[1], PHOTO[::-1])
    whole = np.zeros((4, 3, 60, 90), "u1")
    rs.pack((image for image in (PHOTO, PHOTO[::-1])), out=whole[::2])
    assert_same(whole[::2], planes)
    assert not whole[1::2].any()


def test_boxes_turns_and_mirrors():
    boxes = np.array([(3, 4, 20, 30), (10, 50, 45, 12)])
    cut = [PHOTO[top : top + height, left : left + width] for top, left, height, width in boxes]
    assert_same(pixels_of(PHOTO, boxes=boxes, size=(16, 8)), pixels_of(cut, size=(16, 8)))
    assert_same(pixels_of([PHOTO] * 2, boxes=boxes, size=9), pixels_of(cut, size=9))
    frame = rs.Frame(PHOTO).box(*boxes[0]).turned(-1).mirrored()
    batch, (mapping,) = pixels_of(frame, return_mappings=True)
    assert_same(batch[0], np.rot90(cut[0])[:, ::-1])
    assert mapping.to_frame(0, 0) == (34, 23)


def test_every_form_of_yuv_gives_the_same_picture():
    y, u, v = random_bits((12, 16)), random_bits((6, 8), seed=1), random_bits((6, 8), seed=2)
    luma = 1.164 * np.maximum(y - 16.0, 0)
    cb, cr = (plane.repeat(2, 0).repeat(2, 1) - 128.0 for plane in (u, v))
    rgb = np.stack([luma + 1.596 * cr, luma - 0.813 * cr - 0.391 * cb, luma + 2.018 * cb], 2)
    expected = pixels_of(rs.Frame.yuv420(y, u, v))
    np.testing.assert_allclose(expected[0], rgb.clip(0, 255), atol=1)

    uv = np.stack([u, v], 2)
    pairs = np.stack([y, uv.reshape(6, 16).repeat(2, 0)], 2)
    all_three = np.concatenate([y.ravel(), u.ravel(), v.ravel()]).reshape(18, 16)
    for frame in (
        rs.Frame.nv12(y, uv),
        rs.Frame.nv12(np.pad(y, 3)[3:-3, 3:-3], uv.reshape(6, 16)),
        rs.Frame.nv12(np.vstack([y, uv.reshape(6, 16)])),
        rs.Frame.nv21(y[::-1].copy()[::-1], uv[..., ::-1]),
        rs.Frame.yuv420(np.asfortranarray(y), uv[..., 0], uv[..., 1]),
        rs.Frame.i420(all_three),
        rs.Frame.i420(np.pad(all_three, 2)[2:-2, 2:-2]),
        rs.Frame.yuyv(pairs),
        rs.Frame.uyvy(pairs[..., ::-1]),
    ):
        assert_same(pixels_of(frame), expected)
    y, uv = y.astype("u2") << 2, uv.astype("u2") << 2
    for frame in (rs.Frame.p010(y << 6, uv << 6), rs.Frame.yuv420p10(y, uv[..., 0], uv[..., 1])):
        np.testing.assert_allclose(pixels_of(frame)[0], rgb.clip(0, 255), atol=1)


def test_the_range_and_the_matrix_of_yuv():
    y, uv = np.full((3, 3), 100, "u1"), np.full((2, 2, 2), (128, 178), "u1")
    for matrix, red in (("bt601", 170), ("BT709", 179)):
        assert pixels_of(rs.Frame.nv12(y, uv, matrix=matrix, full_range=True))[0, 2, 2, 0] == red


Y = random_bits((60, 90))


@pytest.mark.parametrize(
    ("images", "options", "error", "cause"),
    [
        ([], {}, ValueError, "no images"),
        (["cat.jpg"], {}, TypeError, "image 0: str is not an array"),
        ("cat.jpg", {}, TypeError, "decoded images"),
        ([PHOTO, PHOTO[1:]], {}, ValueError, r"image 1 is \(59, 90\).*give size="),
        ([PHOTO, PHOTO.T], {}, ValueError, "image 1: .*channels first"),
        ([PHOTO, PHOTO.astype("u2")], {}, TypeError, "image 1: its dtype is uint16"),
        ([PHOTO / 255] * 2, {}, TypeError, "not float64"),
        ([PHOTO, PHOTO[:0]], {"size": (60, 90)}, ValueError, "frame 1"),
        ([PHOTO], {}, ValueError, "out has shape"),
        (PHOTO, {"boxes": [(0, 0, 60, 90), (1, 0, 60, 90)]}, ValueError, "frame 1"),
        (PHOTO, {"boxes": [(0, 0, 6.5, 9)]}, TypeError, "integer"),
        (PHOTO, {"boxes": [(0, 0, 6)]}, ValueError, "top, left, height, width"),
        ([PHOTO] * 2, {"preset": "resnet"}, ValueError, "one of imagenet"),
        ([PHOTO] * 2, {"fit": "letterbox"}, ValueError, "need a size"),
        ([PHOTO] * 2, {"size": 0}, ValueError, "positive"),
        ([PHOTO] * 2, {"mean": 123.7}, ValueError, "fraction"),
        ([PHOTO] * 2, {"mean": 0.5, "dtype": "uint8"}, TypeError, "float dtype"),
        ([PHOTO] * 2, {"fill": 300}, ValueError, "0 to 255"),
        ([PHOTO] * 2, {"preset": "clip", "channels": "bgr"}, ValueError, "for rgb"),
        (rs.Frame.nv12(Y, Y[:29]), {}, ValueError, "has chroma of"),
        (rs.Frame.nv12(Y[:59]), {}, ValueError, "in one array"),
        (rs.Frame.p010(Y, Y[:30]), {}, TypeError, "uint16"),
        (rs.Frame.nv12(Y), {"pixel_format": "bgr"}, ValueError, "channels="),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(images, options, error, cause):
    out = np.full((2, 3, 60, 90), -1, "f4")
    with pytest.raises(error, match=cause):
        rs.pack(images, out=out, **options)
    assert (out == -1).all()
