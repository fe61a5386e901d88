"""4-bit elements, block scales and lists of buffers, against NumPy."""

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import assert_same, numbers, paired, random_bits

import restride as rs

EVEN = st.integers(1, 40).map(lambda half: 2 * half)
FOUR_BITS = {"u4": ml_dtypes.uint4, "i4": ml_dtypes.int4, "f4e2m1fn": ml_dtypes.float4_e2m1fn}


def halves(shape, seed=0):
    return random_bits(shape, seed=seed) & 15


@given(
    st.lists(EVEN, min_size=1, max_size=3).flatmap(
        lambda shape: st.tuples(st.just(shape), st.permutations(range(len(shape))))
    )
)
def test_any_permutation(case):
    shape, axes = case
    values = halves(shape)
    expected = paired(values.transpose(axes))
    assert_same(rs.permute(paired(values), axes, source_dtype="u4"), expected)
    out = np.zeros((2, *expected.shape), np.uint8)[1]
    assert rs.permute(paired(values), axes, source_dtype="i4", out=out) is out
    assert_same(out, expected)


def test_blocked_formats_patterns_and_strided_rows():
    values = halves((64, 24))
    assert_same(
        rs.convert(paired(values), "KN", "KN8k", source_dtype="u4"),
        paired(values.reshape(8, 8, 24).transpose(0, 2, 1)),
    )
    assert_same(
        rs.rearrange(paired(values), "(g two k) n -> n (g k two)", source_dtype="u4", two=2, k=16),
        paired(values.reshape(2, 2, 16, 24).transpose(3, 0, 2, 1).reshape(24, 64)),
    )
    assert_same(rs.permute(paired(values)[::-2, 3:], source_dtype="u4"), paired(values[::-2, 6:].T))


@pytest.mark.parametrize("name", FOUR_BITS)
def test_casts_agree_with_ml_dtypes(name):
    bits = np.arange(16, dtype=np.uint8)
    values = bits.view(FOUR_BITS[name]).astype(np.float32)
    assert_same(rs.contiguous(paired(bits), source_dtype=name, dtype="float32"), values)
    assert_same(rs.contiguous(bits.view(FOUR_BITS[name]), dtype="float32"), values)
    assert_same(rs.contiguous(values, dtype=name), paired(bits))
    ends = rs.contiguous(
        rs.contiguous(np.float32([-99, 99]), dtype=name), source_dtype=name, dtype="f32"
    )
    assert ends.tolist() == [values.min(), values.max()]


@given(
    EVEN,
    EVEN,
    st.sampled_from([1, 2, 16, 32]),
    st.sampled_from("KN"),
    st.sampled_from(["KN", "NK"]),
)
def test_blocks_there_and_back(rows, columns, block, axis, target):
    shape, position = [rows, columns], "KN".index(axis)
    values = halves(shape)
    shape[position] = -(-shape[position] // block)
    scales, zero_points = (numbers(shape) + 1).astype(np.float16), halves(shape, seed=1)

    def spread(constants):
        return constants.repeat(block, position)[:rows, :columns].astype(np.float32)

    expected = (values - spread(zero_points)) * spread(scales)
    transform = rs.dequantise(scales, zero_points, axis=axis, block=block)
    result = rs.convert(
        paired(values), "KN", target, source_dtype="u4", dtype="f32", transform=transform
    )
    assert_same(result, expected if target == "KN" else np.ascontiguousarray(expected.T))
    transform = rs.quantise(scales, zero_points, axis=position, block=block)
    assert_same(rs.convert(expected, "KN", "KN", dtype="u4", transform=transform), paired(values))


def test_each_call_reads_the_scales_anew():
    scales = np.ones((1, 2), np.float32)
    transform = rs.dequantise(scales, np.uint8([[0x21]]), axis="K", block=32, zero_point_dtype="u4")
    plan = rs.Plan((1, 1), "uint8", "KN", "KN", source_dtype="u4", dtype="f32", transform=transform)
    for factor in (1, 2):
        scales *= factor
        assert plan(np.uint8([[0x53]])).tolist() == [[2 * factor, 3 * factor]]


def test_pages_are_gathered():
    pool, table = numbers((9, 16, 2, 8), "float16"), [7, 0, 3, 3]
    plan = rs.Plan(pool.shape[1:], pool.dtype, "SHD", "HSD")
    gathered = np.zeros((2, 4, 16, 8), np.float16)
    plan.run_many([pool[i] for i in table], out=gathered.swapaxes(0, 1))
    assert_same(gathered, np.ascontiguousarray(pool[table].transpose(2, 0, 1, 3)))

    gathered[...] = 0
    with pytest.raises(ValueError, match="pair 1 differs"):
        plan.run_many([pool[0], pool[1, ::-1]], out=gathered.swapaxes(0, 1)[:2])
    with pytest.raises(ValueError, match="there are 9 arrays, but out has 4"):
        plan.run_many(pool, out=gathered.swapaxes(0, 1))
    assert not gathered.any()


PACKED = np.zeros((3, 32), np.uint8)
BLOCKS = rs.dequantise(np.ones((3, 2), np.float32), axis="N", block=32)


def dequantise(transform, **options):
    return lambda: rs.convert(PACKED, "KN", "KN", source_dtype="u4", transform=transform, **options)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: rs.permute(PACKED, source_dtype="u4"), r"cannot have shape \(64, 3\)"),
        (lambda: rs.permute(PACKED.T, source_dtype="u4"), "last axis must be contiguous"),
        (lambda: rs.permute(np.zeros((2, 2)), source_dtype="u4"), "must be uint8"),
        (lambda: rs.permute(PACKED, source_dtype="f16"), "must be 'u4', 'i4' or"),
        (
            lambda: rs.contiguous(
                PACKED, dtype="f32", transform=rs.dequantise(PACKED, axis=0, block=1)
            ),
            "only restride.convert",
        ),
        (lambda: BLOCKS.then(rs.cast()), "chain"),
        (dequantise(BLOCKS), "give the result's dtype="),
        (dequantise(BLOCKS, dtype="float64"), "computed in f32"),
        (dequantise(rs.dequantise(np.ones((3, 2)), axis="N", block=32), dtype="f32"), "not f64"),
        (
            dequantise(rs.dequantise(np.ones(2, "f4"), axis="N", block=32), dtype="f32"),
            "each of KN",
        ),
        (
            dequantise(rs.dequantise(np.ones((3, 3), "f4"), axis="N", block=32), dtype="f32"),
            "needs 2",
        ),
    ],
)
def test_a_mistake_is_named(call, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        call()
