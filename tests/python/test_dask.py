import dask
import dask.array as da
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import assert_same, blocked, numbers, run_example

import restride as rs
import restride.dask

dask.config.set(scheduler="synchronous")
FORMATS = ["NCHW", "NHWC", "WCNH", "NCHW4c", "NCHW6c", "NCHW2c2h2c", "kHWC8"]


@st.composite
def chunked(draw, array):
    def chunks_of(extent):
        edges = draw(st.sets(st.integers(1, extent), max_size=2)) | {extent}
        return tuple(np.diff([0, *sorted(edges)]).tolist())

    return da.from_array(array, tuple(map(chunks_of, array.shape)))


@given(st.data(), st.sampled_from(FORMATS), st.sampled_from(FORMATS), st.integers(1, 30))
def test_any_chunks_give_what_the_whole_array_does(data, source, target, channels):
    x = rs.convert(numbers((2, channels, 5, 3)), "NCHW", source)
    scaled = rs.affine(1, np.arange(channels)).then(rs.affine(np.arange(channels), 2))
    options = {
        "sizes": {"C": channels, "H": 5},
        "padding": 3,
        **data.draw(st.sampled_from([{}, {"dtype": "int16", "transform": scaled}])),
    }
    lazy = rs.dask.convert(data.draw(chunked(x)), source, target, **options)
    expected = rs.convert(x, source, target, **options)
    assert (lazy.shape, lazy.dtype) == (expected.shape, expected.dtype)
    assert_same(lazy.compute(), expected)
    last = (-1,) * lazy.ndim
    assert lazy.blocks[last].compute().shape == tuple(sizes[-1] for sizes in lazy.chunks)


def rechunks(array):
    return any("rechunk" in name for name in array.dask.layers)


def test_chunks_stay_where_they_are_unless_a_block_straddles_them():
    x = numbers((4, 20, 6, 6))
    lazy = rs.dask.convert(da.from_array(x, (1, 7, 4, 6)), "NCHW", "NHWC")
    assert lazy.chunks == ((1, 1, 1, 1), (4, 2), (6,), (7, 7, 6)) and not rechunks(lazy)
    assert_same(lazy.compute(), x.transpose(0, 2, 3, 1))
    lazy = rs.dask.convert(da.from_array(x, (3, 8, 4, 6)), "NCHW", "NCHW8c")
    assert lazy.chunks == ((3, 1), (1, 1, 1), (4, 2), (6,), (8,)) and not rechunks(lazy)
    lazy = rs.dask.convert(da.from_array(x, (3, 10, 4, 6)), "NCHW", "NCHW8c")
    assert lazy.chunks == ((3, 1), (2, 1), (4, 2), (6,), (8,)) and rechunks(lazy)
    assert_same(lazy.compute(), blocked(x, 8))


def test_axes_may_come_go_and_change_their_length():
    x = numbers((1, 6, 8, 3), "u1")
    lazy = da.from_array(x, 2)
    assert_same(rs.dask.convert(lazy, "NHWC", "CTHW").compute(), x.transpose(3, 0, 1, 2))
    bgra = rs.cast().channels("rgb", "bgra")
    expected = rs.convert(x, "NHWC", "NCHW", transform=bgra)
    assert_same(rs.dask.convert(lazy, "NHWC", "NCHW", transform=bgra).compute(), expected)
    assert rs.dask.convert(lazy[:0], "NHWC", "NCHW").compute().shape == (0, 3, 6, 8)


def test_conversions_that_differ_do_not_share_their_tasks():
    lazy = da.ones((4, 4), chunks=2, dtype="f4")
    results = [rs.dask.convert(lazy, "HW", "WH", transform=rs.affine(0, k)) for k in (2, 3)]
    assert [each[0, 0] for each in dask.compute(*results)] == [2, 3]


def test_mistakes_show_before_anything_is_computed():
    lazy = da.ones((2, 3), chunks=1)
    with pytest.raises(ValueError, match="has 3 dimensions"):
        rs.dask.convert(lazy, "CHW", "HWC")
    with pytest.raises(ValueError, match="unknown"):
        rs.dask.convert(lazy[lazy > 0], "W", "W")
    with pytest.raises(TypeError, match="restride.dask.convert"):
        rs.convert(lazy, "HW", "WH")


def test_the_example_on_a_cluster(tmp_path):
    pytest.importorskip("zarr")
    output = run_example("zarr_to_zarr.py", "--frames", 16, "--folder", tmp_path)
    assert "equals NumPy's" in output
