"""Properties over dtypes, strides, formats and patterns, against NumPy and einops."""

import math
import pickle

import einops
import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import assert_same, blocked, numbers, random_bits

import restride as rs

DTYPES = st.sampled_from(
    ["u1", "i2", "f2", "f4", "i8", "f8", "c8", "c16", "g", ">f4", ">u2", "M8[ns]", "S3", "U5", "V7"]
    + [[("id", "u1"), ("score", "f4")], ml_dtypes.bfloat16, ml_dtypes.float8_e5m2, ml_dtypes.int4]
).map(np.dtype)
EXTENTS = st.sampled_from([1, 2, 3, 4, 5, 8, 17, 33, 0])
THREADS = st.sampled_from([None, 1, 3])


def shapes(min_rank, max_rank):
    lists = st.lists(EXTENTS, min_size=min_rank, max_size=max_rank)
    return lists.filter(lambda shape: math.prod(shape) < 100_000).map(tuple)


@st.composite
def views(draw, shape, dtype, may_repeat=True):
    """In any order of axes, with gaps of odd bytes, flips, repeats and any alignment."""
    strides, step = [0] * len(shape), dtype.itemsize
    for axis in draw(st.permutations(range(len(shape)))):
        step += draw(st.sampled_from([0, 0, 0, 1, dtype.itemsize]))
        strides[axis] = step * draw(st.sampled_from([1, 1, -1, 0] if may_repeat else [1, 1, -1]))
        step *= max(shape[axis], 1)
    before = sum(-s * max(n - 1, 0) for n, s in zip(shape, strides, strict=True) if s < 0)
    buffer = random_bits((step + 16,), seed=draw(st.integers(0, 9)))
    return np.ndarray(shape, dtype, buffer, before + draw(st.integers(0, 8)), strides)


def check(data, function, source, expected):
    """Into a fresh array, and twice into a strided one, whose gaps must stay as they were."""
    fresh = function(source, threads=data.draw(THREADS))
    assert_same(fresh, expected)
    assert fresh.flags.c_contiguous or fresh is source

    out = data.draw(views(expected.shape, expected.dtype, may_repeat=False))
    before = bytes(out.base)
    out[...] = expected
    wanted = bytes(out.base)
    for _ in range(2):
        memoryview(out.base).cast("B")[:] = before
        assert function(source, out=out) is out
        assert bytes(out.base) == wanted


@given(st.data(), shapes(0, 6), DTYPES)
def test_permute_is_transpose(data, shape, dtype):
    x = data.draw(views(shape, dtype))
    axes = data.draw(st.permutations(range(len(shape))))
    axes = [axis - len(shape) * data.draw(st.booleans()) for axis in axes]
    check(data, lambda a, **options: rs.permute(a, axes, **options), x, x.transpose(axes))


@given(st.data(), shapes(0, 5), DTYPES)
def test_contiguous_keeps_the_values(data, shape, dtype):
    x = data.draw(views(shape, dtype))
    check(data, rs.contiguous, x, x)


@given(st.data(), shapes(4, 4), DTYPES, st.permutations("NCHW"))
def test_convert_matches_axes_by_name(data, shape, dtype, order):
    x = data.draw(views(shape, dtype))
    expected = x.transpose(["NCHW".index(axis) for axis in order])
    check(data, lambda a, **options: rs.convert(a, "NCHW", "".join(order), **options), x, expected)


@given(st.data(), shapes(4, 4), st.sampled_from(["u1", "f2", "f4", ">i4"]), st.data())
def test_blocked_arrays_have_their_physical_shape(data, shape, dtype, more):
    first, second = (more.draw(st.sampled_from([2, 3, 4, 8, 16])) for _ in range(2))
    padding = more.draw(st.sampled_from([0, 7]))
    plain = numbers(shape, dtype)
    source = data.draw(views(blocked(plain, first).shape, plain.dtype, may_repeat=False))
    source[...] = blocked(plain, first, 99)

    def to(target):
        named = {"sizes": {"C": shape[1]}, "padding": padding}
        return lambda a, **options: rs.convert(a, f"NCHW{first}c", target, **named, **options)

    check(data, to("NCHW"), source, plain)
    check(data, to(f"NCHW{second}c"), source, blocked(plain, second, padding))


@st.composite
def patterns(draw):
    """A pattern, its input's shape, and the sizes that do not follow from that."""
    names = draw(st.lists(st.sampled_from(["a", "b", "c", "h", "w1", "head"]), unique=True))
    extents = {name: draw(st.integers(1, 5)) for name in names}
    dots = draw(st.none() | st.lists(st.integers(1, 3), max_size=2))

    def side(may_group_dots):
        terms = []
        for name in draw(st.permutations(names + ["..."] * (dots is not None))):
            is_free = may_group_dots or "..." not in (name, *(terms[-1] if terms else ()))
            if terms and is_free and draw(st.booleans()):
                terms[-1].append(name)
            else:
                terms.append([name])
        if draw(st.booleans()):
            terms.insert(draw(st.integers(0, len(terms))), [])
        return terms

    def spelled(terms):
        return " ".join(term[0] if len(term) == 1 else f"({' '.join(term)})" for term in terms)

    left, right = side(False), side(True)
    shape = []
    for term in left:
        shape += dots if term == ["..."] else [math.prod(extents[name] for name in term)]
    sizes = {name: extents[name] for term in left for name in term[1:]}
    return f"{spelled(left)} -> {spelled(right)}", tuple(shape), sizes


@given(st.data(), patterns(), DTYPES)
def test_rearrange_is_einops(data, case, dtype):
    pattern, shape, sizes = case
    x = data.draw(views(shape, dtype))
    expected = einops.rearrange(x, pattern, **sizes)
    check(data, lambda a, **options: rs.rearrange(a, pattern, **sizes, **options), x, expected)


REAL = ["u1", "i1", "u2", "i4", "i8", "f2", "f4", "f8", ">f4", ">i2", ml_dtypes.bfloat16]


@given(st.data(), shapes(1, 4), st.sampled_from(REAL), st.sampled_from(REAL))
def test_a_dtype_alone_is_a_cast(data, shape, source, target):
    x = data.draw(views(shape, np.dtype(source), may_repeat=False))
    x[...] = numbers(shape) % 100
    target = np.dtype(target)
    check(data, lambda a, **options: rs.permute(a, dtype=target, **options), x, x.T.astype(target))


@pytest.mark.parametrize("threads", [1, 2, 7])
def test_large_arrays_on_threads(threads):
    x = random_bits((3, 67, 90, 91), "f4")
    assert_same(rs.convert(x, "NCHW", "NHWC", threads=threads), x.transpose(0, 2, 3, 1))


@pytest.mark.parametrize("shape", [(1,) * 11 + (3, 4), (2,) * 14, (1, 2) * 12, (0,) + (2,) * 13])
def test_more_than_twelve_axes_are_merged_first(shape):
    x = numbers(shape)
    axes = [len(shape) - 1, *range(len(shape) - 1)]
    assert_same(rs.permute(x, axes), x.transpose(axes))
    assert_same(rs.contiguous(x[..., ::-1]), x[..., ::-1])


def test_vendors_names():
    x = numbers((2, 3, 4, 5), "f2")
    assert_same(rs.convert(x, "channels_first", "channels_last"), x.transpose(0, 2, 3, 1))
    padded = rs.convert(x, "NCHW", "kHWC8")
    assert_same(padded, blocked(x, 8)[:, 0])
    assert_same(rs.convert(padded, "kHWC8", "NCHW", sizes={"c": 3}), x)


def test_only_contiguous_returns_its_input():
    x = numbers((2, 3))
    assert rs.contiguous(x) is x
    assert not np.shares_memory(rs.convert(x, "HW", "HW"), x)


def test_a_plan_takes_any_strides_and_survives_pickling():
    x = numbers((2, 20, 3, 5))
    plan = rs.Plan(x.shape, x.dtype, "NCHW", "NCHW16c", dtype="f16", transform=rs.affine(0, 2))
    assert (plan.shape, plan.result_shape) == (x.shape, (2, 2, 3, 5, 16))
    assert "NCHW" in str(plan) == plan.describe()
    for each in (plan, pickle.loads(pickle.dumps(plan))):
        for array in (x, np.asfortranarray(x)):
            assert_same(each(array), blocked(2 * x, 16).astype("f2"))


def test_a_call_that_repeats_makes_no_plan():
    x = numbers((5, 3, 7))
    made = rs._running.recent_job.cache_info().misses
    for _ in range(3):
        rs.convert(x.copy(), "HCW", "WHC", transform=rs.affine([1, 2, 3], 0.5))
    assert rs._running.recent_job.cache_info().misses == made + 1


def test_a_repeated_call_notices_what_has_changed():
    x, out = numbers((4, 4)), np.empty((4, 4), "f4")
    for source in (x, x, x.T, x[::-1], x):
        assert_same(rs.permute(source, (1, 0), out=out), source.T)
        assert_same(rs.permute(source, (1, 0), out=out.T), source.T)
    rs.permute(x, (1, 0), out=out)
    with pytest.raises(TypeError, match="dtype"):
        rs.permute(x.view("i4"), (1, 0), out=out)
    with pytest.raises(ValueError, match="overlap|share"):
        rs.permute(out, (1, 0), out=out)
    out.flags.writeable = False
    with pytest.raises(BufferError, match="read-only"):
        rs.permute(x, (1, 0), out=out)
