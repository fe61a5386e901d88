"""The names and parameters that each release published. A later release may only add to them."""

import importlib
import inspect
from operator import attrgetter

import pytest

import restride as rs

RUN = "out=None, threads=None"
ELEMENTS = "source_dtype=None, dtype=None, transform=None"
COLOURS = "matrix='bt601', full_range=False"
NORMALISING = "mean, std, *, units='zero-to-one', axis='C'"
QUANTISING = "scale, zero_point=0, *, axis='C', block=None, zero_point_dtype=None"

# These are from 0.2.0, the first release with Python, and are never edited.
SIGNATURES = {
    "convert": f"array, source, target, /, *, sizes=None, {ELEMENTS}, padding=0, {RUN}",
    "permute": f"array, axes=None, /, *, {ELEMENTS}, {RUN}",
    "contiguous": f"array, /, *, {ELEMENTS}, {RUN}",
    "rearrange": f"array, pattern, /, *, {ELEMENTS}, {RUN}, **sizes",
    "default_threads": "",
    "Plan": f"shape, input_dtype, source, target, /, *, sizes=None, {ELEMENTS}, padding=0",
    "Plan.__call__": f"self, array, /, *, {RUN}",
    "Plan.run_many": "self, arrays, /, *, out, threads=None",
    "Plan.describe": "self, /",
    "cast": "*, axis='C'",
    "affine": "offset, scale, *, axis='C'",
    **dict.fromkeys(["normalise", "normalize", "denormalise", "denormalize"], NORMALISING),
    **dict.fromkeys(["quantise", "quantize", "dequantise", "dequantize"], QUANTISING),
    "Transform.then": "self, following, /",
    "Transform.exact": "self, /",
    "Transform.saturate": "self, saturates, /",
    "Transform.channels": "self, source, target=0, /",
    "pack": (
        "images, /, *, preset=None, size=None, fit=None, short_side=None, filter=None,"
        " pass_order='horizontal-first', fill=None, boxes=None, pixel_format=None, channels='rgb',"
        f" layout='NCHW', dtype=None, mean=None, std=None, return_mappings=False, {RUN}"
    ),
    "unpack": (
        "batch, /, *, preset=None, layout='NCHW', sizes=None, channels=None, pixel_format=None,"
        f" dtype=None, mean=None, std=None, {RUN}"
    ),
    "Frame": "image, /",
    "Frame.nv12": f"y, uv=None, /, *, {COLOURS}",
    "Frame.nv21": f"y, vu=None, /, *, {COLOURS}",
    "Frame.p010": f"y, uv=None, /, *, {COLOURS}",
    "Frame.yuv420": f"y, u, v, /, *, {COLOURS}",
    "Frame.yuv420p10": f"y, u, v, /, *, {COLOURS}",
    "Frame.i420": f"planes, /, *, {COLOURS}",
    "Frame.yuyv": f"pixels, /, *, {COLOURS}",
    "Frame.uyvy": f"pixels, /, *, {COLOURS}",
    "Frame.box": "self, /, top, left, height, width",
    "Frame.mirrored": "self, /",
    "Frame.turned": "self, quarter_turns, /",
    "Mapping.to_frame": "self, /, x, y",
}
DASK_CONVERT = (
    "array, source, target, /, *, sizes=None, dtype=None, transform=None, padding=0, threads=1"
)


def assert_still_takes(function, released):
    """Every call that the released parameters allowed binds as it did, with the same defaults."""
    before = inspect.signature(eval(f"lambda {released}: None")).parameters.values()
    unmatched = dict(inspect.signature(function).parameters)
    in_order = list(unmatched.values())
    for position, old in enumerate(before):
        if old.kind is old.POSITIONAL_ONLY:
            new = in_order[position]
            assert new.kind in (old.POSITIONAL_ONLY, old.POSITIONAL_OR_KEYWORD), old
        elif old.kind is old.POSITIONAL_OR_KEYWORD:
            new = in_order[position]
            assert (new.name, new.kind) == (old.name, old.kind)
        else:
            new = unmatched[old.name]
            assert new.kind is old.kind, old
        assert old.default is old.empty or new.default == old.default, old
        del unmatched[new.name]
    for added in unmatched.values():
        is_variadic = added.kind in (added.VAR_POSITIONAL, added.VAR_KEYWORD)
        assert is_variadic or added.default is not added.empty, added


@pytest.mark.parametrize("name", SIGNATURES)
def test_a_released_function_takes_what_it_took(name):
    assert name.split(".")[0] in rs.__all__
    assert_still_takes(attrgetter(name)(rs), SIGNATURES[name])


def test_the_dask_function_takes_what_it_took():
    pytest.importorskip("dask.array")
    assert_still_takes(importlib.import_module("restride.dask").convert, DASK_CONVERT)


def test_the_released_attributes_are_there():
    assert "has_cuda" in rs.__all__ and isinstance(rs.has_cuda, bool)
    assert isinstance(rs.__version__, str)
    plan = rs.Plan((2, 3), "float32", "HW", "WH")
    assert (plan.shape, plan.result_shape) == ((2, 3), (3, 2))
    # A program may unpack a Mapping, so even one more field would break it.
    fields = "scaled offset x_scale x_offset y_scale y_offset swaps_axes"
    assert rs.Mapping._fields == tuple(fields.split())
