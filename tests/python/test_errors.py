"""A wrong argument raises with its cause, and writes nothing."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import numbers

import restride as rs

X = numbers((2, 3, 4, 5))
PIXELS = np.ones((2, 3), np.uint8)


def convert(*formats, **options):
    return lambda out: rs.convert(X, *(formats or ("NCHW", "NHWC")), out=out, **options)


def planned(*arguments):
    return lambda out: rs.Plan(*arguments, "NCHW", "NHWC")(X, out=out)


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (convert("NCHW", "NWHC"), ValueError, r"out has shape \(2, 4, 5, 3\).*\(2, 5, 4, 3\)"),
        (convert("CHW", "HWC"), ValueError, "has 3 dimensions"),
        (convert("NCHW", "NHW"), ValueError, "axis C has extent 3"),
        (convert("NCHW", "NH?C"), ValueError, r"NH\?C"),
        (convert("NCHW", "é" * 99), ValueError, "format"),
        (convert("NCHW", "\ud800"), ValueError, "format"),
        (convert("NCHW", "NHWC\0"), ValueError, "format"),
        (convert("NCHW", "kDLA_LINEAR"), ValueError, "gaps"),
        (convert("NCHW", list("NHWC")), TypeError, "a format must be a str, not list"),
        (convert(sizes={"C": 2}), ValueError, "the array's is"),
        (convert(sizes={"K": 2}), ValueError, "no such axis"),
        (convert(sizes={"C": 3, "c": 3}), ValueError, "twice"),
        (convert(sizes={"C": 2**70}), ValueError, "too large"),
        (convert(sizes=3), TypeError, "sizes must be a dict"),
        (convert(dtype="float16"), TypeError, "out has dtype float32"),
        (convert(dtype="f4"), ValueError, "'f4' is unknown"),
        (convert(dtype=object), TypeError, "references"),
        (convert(transform=abs), TypeError, "transform must be"),
        (convert(transform=rs.normalise([0, 0], 1)), ValueError, "2"),
        (convert(transform=rs.normalise(0, 0)), ValueError, "0"),
        (convert(transform=rs.affine([1, 2, 3], 1, axis=4)), ValueError, "out of range"),
        (lambda _: rs.contiguous(np.ones(2, "m8[s]"), dtype=np.dtype("m8[ms]")), TypeError, "real"),
        (lambda _: rs.cast().channels("bgr", "rgb").channels("rgb", "rgba"), ValueError, "already"),
        (
            lambda _: rs.permute(PIXELS, transform=rs.affine(0, 0.5).then(rs.cast())),
            TypeError,
            "dtype=",
        ),
        (lambda _: rs.unpack(X, dtype="int8"), TypeError, "pixels must be"),
        (
            lambda _: (rs.permute(PIXELS, (1, 0)), rs.permute(PIXELS, (1.0, 0.0))),
            TypeError,
            "integer",
        ),
        (
            lambda _: rs.convert(X, "NCH5c", "NCH", transform=rs.affine([1] * 5, 1, axis=-1)),
            ValueError,
            "only a part of C",
        ),
        (convert(padding="zero"), TypeError, "padding must be a number"),
        (convert(threads=0), ValueError, "at least 1"),
        (convert(threads=1.5), TypeError, "threads must be an integer"),
        (planned((2, 3, 4, 6), "float32"), ValueError, r"plan is for shape \(2, 3, 4, 6\)"),
        (planned(X.shape, np.int32), TypeError, "plan is for dtype int32"),
        (planned((2, -3, 4, 5), "float32"), ValueError, "negative"),
        (lambda out: rs.permute(X, (0, 2, 2, 1), out=out), ValueError, "listed twice"),
        (lambda out: rs.permute(X, (0, 1), out=out), ValueError, "has 2 entries"),
        (lambda out: rs.permute(X, (0, 2, 3, 4), out=out), ValueError, "out of range"),
        (lambda out: rs.permute(X, 3, out=out), TypeError, "axes must be a sequence"),
        (lambda out: rs.permute(out, (0, 1, 2, 3), out=out), ValueError, "overlap|share"),
        (lambda out: rs.rearrange(X, "n c h w -> n h w", out=out), ValueError, "c"),
        (lambda out: rs.rearrange(X, "n c (h p) w -> n h p w c", p=3, out=out), ValueError, "3"),
        (lambda out: rs.rearrange(X, "n c h w -> n h w c", c="3", out=out), TypeError, "size of c"),
        (lambda out: rs.permute(np.empty((2,) * 13)), ValueError, "limit of 12"),
        (lambda out: rs.permute(X.astype("c8"), dtype="float32"), TypeError, "complex64"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(call, error, cause):
    out = np.full((2, 4, 5, 3), -1, "f4")
    with pytest.raises(error, match=cause):
        call(out)
    assert (out == -1).all()


def test_the_leading_arguments_are_positional_only():
    with pytest.raises(TypeError, match="positional"):
        rs.convert(X, source="NCHW", target="NHWC")


ANYTHING = st.recursive(
    st.none()
    | st.booleans()
    | st.sampled_from([-1, 0, 1, 2, 3, 4, 2**31, 2**63, -(2**63), 0.5, float("nan"), float("inf")])
    | st.sampled_from(["NCHW", "NHWC8c", "HWC", "C", "u8", "bgr", "crop", "imagenet", "a b -> b a"])
    | st.text("NCHWc8#( )->.", max_size=8)
    | st.sampled_from([X, X[0].T, X[:0], np.zeros((4, 4, 3), "u1"), np.dtype("S2"), rs.cast()]),
    lambda inner: st.lists(inner, max_size=4).map(tuple) | st.dictionaries(st.just("C"), inner),
    max_leaves=5,
)
SHARED = ["dtype", "threads"]
IMAGE_OPTIONS = ["preset", "layout", "channels", "pixel_format", "mean", "std"]
PACK_OPTIONS = ["size", "fit", "filter", "fill", "boxes", "short_side"]
FUNCTIONS = [
    (rs.convert, [X, "NCHW", "NHWC"], [*SHARED, "sizes", "transform", "padding"]),
    (rs.permute, [X, (0, 2, 3, 1)], [*SHARED, "transform"]),
    (rs.rearrange, [X, "a b ... -> b a ..."], [*SHARED, "a", "p"]),
    (rs.Plan, [X.shape, "f32", "NCHW", "NHWC"], ["dtype", "sizes"]),
    (rs.pack, [np.zeros((4, 4, 3), "u1")], SHARED + IMAGE_OPTIONS + PACK_OPTIONS),
    (rs.unpack, [X], [*SHARED, *IMAGE_OPTIONS, "sizes"]),
    (rs.normalise, [0, 1], ["units", "axis"]),
]


@settings(max_examples=5 * settings.default.max_examples)
@given(st.data(), st.sampled_from(FUNCTIONS))
def test_any_argument_gives_a_result_or_one_of_our_own_errors(data, case):
    function, usual, names = case
    arguments = list(usual)
    if data.draw(st.booleans()):
        arguments[data.draw(st.integers(0, len(usual) - 1))] = data.draw(ANYTHING)
    options = data.draw(st.dictionaries(st.sampled_from(names), ANYTHING, max_size=2))
    try:
        function(*arguments, **options)
    except (BufferError, MemoryError, TypeError, ValueError) as error:
        assert "incompatible function arguments" not in str(error)
