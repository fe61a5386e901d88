"""The onnx package's own cases for six operators. With -rs it lists those that are left out."""

import warnings

import numpy as np
import pytest
from support import paired

import restride as rs

onnx = pytest.importorskip("onnx")

from onnx.backend.test.case.node import collect_testcases  # noqa: E402

FOUR_BITS = {"int4", "uint4", "float4_e2m1fn"}
CASTABLE = FOUR_BITS | {"bool", "bfloat16", "float8_e4m3fn", "float8_e5m2"}
CASTABLE |= {f"{kind}{bits}" for kind in ("int", "uint", "float") for bits in (8, 16, 32, 64)}


def transpose(x, *, result, perm=None):
    return rs.permute(x, perm)


def block_pattern(mode):
    return "n (y x c) h w" if mode == b"DCR" else "n (c y x) h w"


def depth_to_space(x, *, result, blocksize, mode=b"DCR"):
    return rs.rearrange(x, f"{block_pattern(mode)} -> n c (h y) (w x)", y=blocksize, x=blocksize)


def space_to_depth(x, *, result, blocksize, mode=b"DCR"):
    return rs.rearrange(x, f"n c (h y) (w x) -> {block_pattern(mode)}", y=blocksize, x=blocksize)


def flat_pairs(x):
    """As ONNX packs it, with no regard for rows."""
    bits = x.view(np.uint8).ravel() & 15
    return paired(np.append(bits, np.uint8([0] * (bits.size % 2))))


def cast(x, *, result, to, saturate=1):
    transform = rs.cast().saturate(saturate)
    if x.dtype.name in FOUR_BITS:
        pairs = flat_pairs(x)
        return rs.contiguous(pairs, source_dtype=x.dtype.name, dtype=result.name)[: x.size]
    even = np.append(x.ravel(), x.ravel()[: x.size % 2])
    return rs.contiguous(even, dtype=result.name, transform=transform)


def scaled(make, x, scale, zero_point, result, axis, block_size, saturate=1):
    letters = "ABCDEFGH"[: x.ndim]
    if zero_point is None or not zero_point.astype(np.float32).any():
        zero_point = np.float32(0)
    if block_size:
        transform = make(scale, zero_point, axis=axis, block=block_size)
    else:
        transform = make(scale.astype("f4"), zero_point.astype("f4"), axis=axis).exact()
    if result.name in FOUR_BITS or x.dtype.name not in FOUR_BITS or x.shape[-1] % 2:
        source_dtype = None
    else:
        x, source_dtype = paired(x.view(np.uint8) & 15), x.dtype.name
    transform = transform.saturate(saturate)
    return rs.convert(
        x, letters, letters, source_dtype=source_dtype, dtype=result.name, transform=transform
    )


def quantise(
    x, scale, zero_point=None, *, result, axis=1, block_size=0, saturate=1, output_dtype=0
):
    return scaled(rs.quantise, x, scale, zero_point, result, axis, block_size, saturate)


def dequantise(x, scale, zero_point=None, *, result, axis=1, block_size=0, output_dtype=0):
    return scaled(rs.dequantise, x, scale, zero_point, result, axis, block_size)


OPERATORS = {
    "Transpose": transpose,
    "DepthToSpace": depth_to_space,
    "SpaceToDepth": space_to_depth,
    "Cast": cast,
    "QuantizeLinear": quantise,
    "DequantizeLinear": dequantise,
}

with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    CASES = [
        case
        for case in collect_testcases(None)
        if len(case.model.graph.node) == 1
        and case.model.graph.node[0].op_type in OPERATORS
        and "expanded" not in case.name
    ]


def as_array(tensor):
    return (
        onnx.numpy_helper.to_array(tensor)
        if isinstance(tensor, onnx.TensorProto)
        else np.asarray(tensor)
    )


def test_every_operator_has_cases():
    assert {case.model.graph.node[0].op_type for case in CASES} == set(OPERATORS)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case):
    (node,) = case.model.graph.node
    ((inputs, (expected,)),) = case.data_sets
    inputs, expected = [as_array(tensor) for tensor in inputs], as_array(expected)
    if lacking := {inputs[0].dtype.name, expected.dtype.name} - CASTABLE:
        pytest.skip(f"{case.name}: restride does not cast {', '.join(sorted(lacking))}")
    attributes = {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}
    result = OPERATORS[node.op_type](*inputs, result=expected.dtype, **attributes)

    if expected.dtype.name in FOUR_BITS:
        result = np.stack([result & 15, result >> 4], -1).view(expected.dtype)
    if node.op_type == "Cast":
        result = result.ravel()[: expected.size]
    actual, wanted = (
        each.astype(np.float64) for each in (result.reshape(expected.shape), expected)
    )
    if node.op_type == "Cast" and expected.dtype.name in ("int4", "uint4"):
        # ONNX leaves a float out of range undefined. Its cases wrap, and restride saturates.
        lowest = -8 if expected.dtype.name == "int4" else 0
        x = inputs[0].astype(np.float64)
        wanted = np.where((x < lowest) | (x > lowest + 15), x.clip(lowest, lowest + 15), wanted)
    assert result.dtype == expected.dtype
    np.testing.assert_array_equal(actual, wanted)
