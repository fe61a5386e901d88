"""The ways in which an array can come in, and the traps of each."""

import array
import ctypes
import mmap
import sys
import threading

import ml_dtypes
import numpy as np
import pytest
from PIL import Image
from producer import COPIED, CUDA_PINNED, METAL, READ_ONLY, Producer
from support import assert_same, numbers, random_bits, run_python

import restride as rs

X = numbers((3, 4))


def test_no_framework_is_imported():
    script = """
        rs.pack([rs.convert(np.ones((3, 2, 2), "u1"), "CHW", "HWC")], preset="imagenet")
        heavy = {"torch", "jax", "tensorflow", "cupy", "PIL", "dask", "ml_dtypes"}
        print(sorted(heavy & set(sys.modules)))
    """
    assert run_python(script) == "[]"


@pytest.mark.parametrize(
    "source",
    [
        np.frombuffer(bytes(range(12)), "u1").reshape(3, 4),
        np.broadcast_to(np.arange(4), (3, 4)),
        np.asarray(Image.fromarray(random_bits((3, 4)))),
    ],
)
def test_a_read_only_array_is_a_source_but_no_destination(source):
    assert_same(rs.permute(source), source.T)
    with pytest.raises(BufferError, match="read-only"):
        rs.contiguous(np.zeros_like(source), out=source)


def test_a_result_is_writable_and_has_positive_strides():
    result = rs.permute(np.broadcast_to(X[:, ::-1], (2, 3, 4)))
    assert min(result.strides) > 0
    if np.lib.NumpyVersion(np.__version__) >= "2.3.0":
        assert np.from_dlpack(result).flags.writeable


def test_buffers():
    assert_same(rs.contiguous(b"abc", dtype="int32"), np.array([97, 98, 99], "i4"))
    assert_same(rs.permute(memoryview(bytes(range(6))).cast("B", (2, 3))), numbers((2, 3), "u1").T)
    assert_same(rs.permute(((ctypes.c_short * 2) * 1)((5, 6))), np.array([[5], [6]], "i2"))
    out = array.array("f", [0] * 12)
    assert rs.rearrange(X, "h w -> (w h)", out=out) is out
    assert list(out) == list(X.T.flat)
    with mmap.mmap(-1, 3) as pages:  # It would refuse to close if it were still borrowed.
        rs.contiguous(b"xyz", out=pages)
        assert pages[:] == b"xyz"


def test_a_destination_is_never_a_silent_copy():
    class OnlyCopies:
        def __array__(self, dtype=None, copy=None):
            return np.zeros((3, 4), "f4")

    for out in (OnlyCopies(), X.tolist(), Image.new("F", (4, 3))):
        with pytest.raises(TypeError):
            rs.contiguous(X, out=out)
    with pytest.raises(TypeError, match="scalar"):
        rs.contiguous(np.float32(1), out=np.float32(2))
    with pytest.raises(TypeError, match="out has dtype float64"):
        rs.contiguous(X, out=np.zeros((3, 4)))
    transposed = np.zeros((4, 3), "f4")
    rs.contiguous(X, out=transposed.T)
    assert_same(transposed, X.T)


def test_a_destination_that_repeats_an_element_is_refused():
    one = np.zeros(1, "f4")
    with pytest.raises(ValueError, match="same|overlap|share"):
        rs.contiguous(np.ones(3, "f4"), out=np.lib.stride_tricks.as_strided(one, (3,), (0,)))
    assert one[0] == 0


def test_a_field_of_a_packed_record():
    records = np.zeros((3, 4), [("id", "u1"), ("score", "f4")])
    records["score"] = X
    assert records["score"].strides == (20, 5)
    assert_same(rs.permute(records["score"], dtype="float64"), X.T.astype("f8"))


def test_the_other_byte_order_is_kept_by_a_move_and_understood_by_a_cast():
    swapped = X.astype(X.dtype.newbyteorder())
    assert_same(rs.permute(swapped), swapped.T)
    assert_same(rs.permute(swapped, dtype="float32"), X.T)
    assert_same(rs.permute(swapped, transform=rs.affine(0, 2)), (2 * X.T).astype(swapped.dtype))
    with pytest.raises(TypeError, match="out has dtype"):
        rs.permute(swapped, out=np.empty((4, 3), "f4"))


def test_ml_dtypes_keep_their_kind():
    assert_same(rs.permute(X, dtype="bfloat16"), X.T.astype(ml_dtypes.bfloat16))
    e4m3 = X.astype(ml_dtypes.float8_e4m3fn)
    assert_same(rs.permute(e4m3, dtype=np.float32), X.T)
    with pytest.raises(TypeError, match="float8_e5m2.*float8_e4m3fn"):
        rs.permute(e4m3, out=np.empty((4, 3), ml_dtypes.float8_e5m2))


def test_bfloat16_without_ml_dtypes_says_what_is_missing():
    script = """
        sys.modules["ml_dtypes"] = None
        try:
            rs.permute(np.ones(2, "f4"), dtype="bfloat16")
        except TypeError as error:
            print(error)
    """
    assert "ml_dtypes" in run_python(script)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (np.array([[], 1], object), "references"),
        (np.zeros(2, [("name", "O")]), "references"),
        (np.ma.masked_array([1, 2], [0, 1]), "mask"),
        ([1, 2], "list is not an array"),
        ("text", "str is not an array"),
        (None, "NoneType is not an array"),
    ],
)
def test_what_is_no_array_of_values_is_named(source, cause):
    with pytest.raises(TypeError, match=cause):
        rs.permute(source)


@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA", "P", "1", "LA", "CMYK", "I;16", "I;16B", "F"])
def test_a_pil_image_gives_what_asarray_does(mode):
    image = Image.frombytes(mode, (7, 5), random_bits((140,)).tobytes())
    assert_same(rs.permute(image), np.asarray(image).T)


def test_pil_images_that_cannot_lend_their_pixels():
    mapped = Image.fromarray(random_bits((5, 7, 4)))
    in_pieces = Image.fromarray(random_bits((2100, 2100, 3)))
    alignment = Image.core.get_alignment()
    Image.core.set_alignment(16)
    try:
        with_gaps = Image.fromarray(random_bits((5, 7, 3)))
        assert_same(rs.permute(with_gaps), np.asarray(with_gaps).T)
    finally:
        Image.core.set_alignment(alignment)
    for image in (mapped, in_pieces, Image.new("RGB", (0, 3))):
        assert_same(rs.permute(image), np.asarray(image).T)


@pytest.mark.skipif(not hasattr(Image.Image, "__arrow_c_array__"), reason="Pillow is before 11.2")
def test_a_pil_image_is_not_copied(monkeypatch):
    pixels = random_bits((5, 7, 3))
    image = Image.fromarray(pixels)
    monkeypatch.delattr(Image.Image, "tobytes")
    assert_same(rs.convert(image, "HWC", "CHW"), pixels.transpose(2, 0, 1))
    assert_same(rs.pack(image, dtype="uint8", layout="HWC"), pixels)


def test_dlpack_on_the_cpu_gets_no_stream_and_is_asked_not_to_copy_a_destination():
    source, out = Producer(X[::-1]), Producer(np.zeros((4, 3), "f4"), device=(CUDA_PINNED, 0))
    assert rs.permute(source, out=out) is out
    assert_same(out.array, X[::-1].T)
    assert source.requests == [{"stream": None, "max_version": (1, 0)}]
    assert out.requests == [{"stream": None, "max_version": (1, 0), "copy": False}]


def test_dlpack_from_before_versions():
    old = Producer(X, version=None, strides=None, data=X.ctypes.data - 8, byte_offset=8)
    assert_same(rs.permute(old), X.T)
    assert old.requests == [{"stream": None}]


@pytest.mark.parametrize("flags", [READ_ONLY, COPIED])
def test_dlpack_flags_forbid_writing(flags):
    flagged = Producer(X.copy(), flags=flags)
    assert_same(rs.permute(flagged), X.T)
    with pytest.raises(BufferError, match="read-only"):
        rs.contiguous(X + 1, out=flagged)
    assert_same(flagged.array, X)


@pytest.mark.parametrize(
    ("lie", "cause"),
    [
        ({"version": (2, 0)}, "DLPack 2"),
        ({"device": (METAL, 0)}, "device type 8"),
        ({"rank": 65}, "65 axes"),
        ({"rank": -1}, "-1 axes"),
        ({"shape": None}, "no shape"),
        ({"shape": (ctypes.c_int64 * 2)(-3, 4)}, "negative"),
        ({"shape": (ctypes.c_int64 * 2)(2**62, 2**62), "strides": None}, "overflow"),
        ({"strides": (ctypes.c_int64 * 2)(-(2**63), 1)}, "overflow"),
        ({"data": None}, "null"),
        ({"bits": 0}, "0 bits"),
        ({"bits": 6, "code": 15}, "6 bits"),
        ({"lanes": 3}, "float32x3"),
    ],
)
def test_a_dlpack_tensor_that_cannot_be_read_says_why(lie, cause):
    with pytest.raises((BufferError, TypeError, ValueError), match=cause):
        rs.permute(Producer(X, **lie))


def test_dlpack_that_gives_no_capsule():
    broken = Producer(X)
    broken.__dlpack__ = lambda **_: 7
    with pytest.raises(BufferError, match="not a capsule"):
        rs.permute(broken)


def test_a_capsule_is_released_once_and_on_the_calling_thread():
    source, threads = Producer(numbers((512, 512))), []
    source.call_when_released(lambda: threads.append(threading.get_ident()))
    rs.permute(source, threads=4)
    assert threads == [threading.get_ident()]


def test_another_librarys_array_comes_back_through_its_namespace():
    class Namespace:
        @staticmethod
        def from_dlpack(array):
            return Foreign(np.from_dlpack(array))

    class Foreign(Producer):
        def __array_namespace__(self):
            return Namespace

    result = rs.permute(Foreign(X))
    assert isinstance(result, Foreign)
    assert_same(result.array, X.T)


def test_no_reference_to_an_array_is_kept():
    x, out = X.copy(), np.empty((4, 3), "f4")
    counts = sys.getrefcount(x), sys.getrefcount(out)
    for _ in range(3):
        rs.permute(x, out=out)
        rs.pack([x], layout="WH", channels="grey", out=out)
    assert (sys.getrefcount(x), sys.getrefcount(out)) == counts
