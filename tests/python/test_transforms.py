import ml_dtypes
import numpy as np
import pytest
from support import IMAGENET_MEAN, IMAGENET_STD, assert_same, numbers, random_bits

import restride as rs

PIXELS = random_bits((2, 5, 7, 3))
MEAN, STD = np.float32(IMAGENET_MEAN), np.float32(IMAGENET_STD)
NORMALISED = ((PIXELS / np.float32(255) - MEAN) / STD).transpose(0, 3, 1, 2)


def to_planes(transform, array=PIXELS, dtype="float32"):
    return rs.convert(array, "NHWC", "NCHW", dtype=dtype, transform=transform)


def test_normalise_and_its_inverse():
    np.testing.assert_allclose(to_planes(rs.normalise(MEAN, STD)), NORMALISED, atol=1e-6)
    assert_same(to_planes(rs.normalize(MEAN[:, None, None], STD).exact()), NORMALISED)
    in_pixels = rs.normalise(255 * MEAN, 255 * STD, units="pixels")
    np.testing.assert_allclose(to_planes(in_pixels), NORMALISED, atol=1e-6)
    back = rs.denormalise(MEAN, STD)
    assert_same(rs.convert(NORMALISED, "NCHW", "NHWC", dtype="uint8", transform=back), PIXELS)


def test_out_gives_a_transform_its_dtype_and_nothing_else_does():
    out = np.empty(NORMALISED.shape, "f4")
    rs.convert(PIXELS, "NHWC", "NCHW", transform=rs.normalise(MEAN, STD).exact(), out=out)
    assert_same(out, NORMALISED)
    with pytest.raises(TypeError, match="give the result's dtype"):
        to_planes(rs.normalise(MEAN, STD), dtype=None)


def test_a_long_list_of_constants_is_copied():
    weights = numbers((40, 6)) - 100
    scales = np.linspace(1, 3, 40, dtype="f4")
    expected = np.rint(weights / scales[:, None]).clip(-130, 125).astype("i2").T + 2
    transform = rs.quantise(scales, 2, axis="o").exact()
    scales[:] = 0
    assert_same(
        rs.convert(weights, "OI", "IO", dtype="i8", transform=transform), expected.astype("i1")
    )


def test_each_function_finds_the_channel_axis():
    scale = np.float32([1, 2, 3])
    expected = ((PIXELS - np.float32(4)) * scale).transpose(0, 3, 1, 2)
    by_position, by_letter = rs.dequantise(scale, 4, axis=-1), rs.dequantise(scale, 4)
    options = {"dtype": "float32"}
    assert_same(to_planes(by_position), expected)
    assert_same(rs.permute(PIXELS, (0, 3, 1, 2), transform=by_position, **options), expected)
    assert_same(
        rs.rearrange(PIXELS, "n h w c -> n c h w", transform=by_letter, **options), expected
    )
    # An array's third axis is not C merely because C is the third letter.
    with pytest.raises(ValueError, match="give axis= a position"):
        rs.permute(PIXELS[0], transform=by_letter, **options)


def test_chains_and_channels():
    chain = rs.normalise(MEAN, STD).then(rs.quantise(1 / 32)).exact().channels("bgr", "rgb")
    assert_same(to_planes(chain, PIXELS[..., ::-1], "int8"), np.rint(NORMALISED * 32).astype("i1"))
    added = to_planes(rs.cast().channels([2, -1, 0, 0], 9), dtype=None)
    planes = PIXELS.transpose(3, 0, 1, 2)
    assert_same(added, np.stack([planes[2], planes[0] * 0 + 9, planes[0], planes[0]], 1))
    grey = rs.convert(PIXELS[0, :, :, 0], "HW", "HWC", transform=rs.cast().channels("gray", "rgb"))
    assert_same(grey, PIXELS[0, :, :, :1].repeat(3, 2))


def test_a_cast_rounds_and_saturates():
    x = np.float32([0.5, 1.5, -3, 1000, np.nan])
    assert rs.contiguous(x, dtype="uint8").tolist() == [0, 2, 0, 255, 0]
    e5m2 = {"dtype": ml_dtypes.float8_e5m2}
    assert rs.contiguous(x * 1e9, **e5m2)[3] == 57344
    assert rs.contiguous(x * 1e9, transform=rs.cast().saturate(False), **e5m2)[3] == np.inf


@pytest.mark.parametrize(
    ("make", "error", "cause"),
    [
        (lambda: rs.normalise(None, 1), TypeError, "mean must be a number"),
        (lambda: rs.normalise(0, "1"), TypeError, "std must be a number"),
        (lambda: rs.affine([], 1), ValueError, "one for each channel"),
        (lambda: rs.affine(np.ones((2, 3)), 1), ValueError, r"shape \(2, 3\)"),
        (lambda: rs.affine(0, 1, axis="NC"), ValueError, "one letter"),
        (lambda: rs.cast().channels("rgb", "yuv"), ValueError, "one of grey"),
        (lambda: rs.cast().then(3), TypeError, "a Transform"),
    ],
)
def test_a_wrong_constant_is_named(make, error, cause):
    with pytest.raises(error, match=cause):
        make()
