"""Arrays on a GPU, with the package linked to the stand-in for CUDA's runtime.

The kernels' PTX is interpreted. The frameworks are played by the classes here, so these tests show
what restride asks of a framework, and not that a real one answers so. on_a_gpu.py does that.
"""

import ast
import contextlib
import ctypes
import sys
import types

import numpy as np
import pytest
from producer import CUDA, Producer
from support import assert_same, blocked, numbers, random_bits

import restride as rs

hooks = ctypes.CDLL(rs._native.__file__)
if not hasattr(hooks, "stand_in_reset"):
    pytest.skip("this build of the package has no stand-in for CUDA", allow_module_level=True)
hooks.stand_in_allocate.argtypes = [ctypes.c_int, ctypes.c_size_t]
hooks.stand_in_allocate.restype = ctypes.c_void_p
hooks.stand_in_copy.argtypes = [ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int64]
hooks.stand_in_log.restype = hooks.stand_in_fault.restype = ctypes.c_char_p

X = numbers((2, 6, 4, 8))
NHWC = X.transpose(0, 2, 3, 1)
SIDE_STREAM = 0x7F0012345600


def log():
    return ast.literal_eval(hooks.stand_in_log().decode())


@pytest.fixture(autouse=True)
def stand_in():
    hooks.stand_in_reset()
    yield
    assert hooks.stand_in_fault() == b""


class OnGpu(Producer):
    """An array of some library that restride does not know, with the array API's `empty`."""

    def __init__(self, values=None, gpu=0, *, shape=None, dtype=None):
        array = np.empty(shape, dtype) if values is None else np.ascontiguousarray(values)
        address = hooks.stand_in_allocate(gpu, array.nbytes)
        if values is not None:
            hooks.stand_in_copy(address, array.ctypes.data, array.nbytes)
        super().__init__(array, device=(CUDA, gpu), address=address)
        self.device, self.shape = gpu, array.shape

    def __array_namespace__(self):
        def empty(shape, dtype, device):
            return type(self)(None, device, shape=shape, dtype=dtype)

        return types.SimpleNamespace(empty=empty, float16="f2", float32="f4", uint8="u1")

    def fetch(self):
        values = np.empty_like(self.array)
        hooks.stand_in_copy(values.ctypes.data, self.address, values.nbytes)
        return values

    def streams(self):
        return {request["stream"] for request in self.requests}


def test_an_unknown_library_gets_the_default_stream_as_1_and_a_finished_result():
    source = OnGpu(X, gpu=2)
    result = rs.convert(source, "NCHW", "NCHW4c", dtype="float16")
    assert isinstance(result, OnGpu) and result.device == 2
    assert_same(result.fetch(), blocked(X, 4).astype("f2"))
    assert source.streams() == result.streams() == {1}
    assert set(log()["gpus"]) == {2} and set(log()["streams"]) == {0} and log()["awaited"] == [0]


def test_block_scales_and_pages_stay_on_the_gpu():
    packed, scales = random_bits((64, 8)), numbers((2, 16))

    def dequantise(packed, scales):
        transform = rs.dequantise(scales, 8, axis="K", block=32)
        return rs.convert(packed, "KN", "NK", source_dtype="u4", dtype="f32", transform=transform)

    assert_same(dequantise(OnGpu(packed), OnGpu(scales)).fetch(), dequantise(packed, scales))
    with pytest.raises(ValueError, match="the scales are on cpu"):
        dequantise(OnGpu(packed), scales)

    outs = [OnGpu(shape=NHWC.shape, dtype="f4") for _ in range(2)]
    rs.Plan(X.shape, X.dtype, "NCHW", "NHWC").run_many([OnGpu(X), OnGpu(X + 1)], out=outs)
    assert_same(outs[1].fetch(), NHWC + 1)


def test_an_input_is_held_until_its_work_has_ended():
    source, awaited_by_then = OnGpu(X), []
    source.call_when_released(lambda: awaited_by_then.append(log()["awaited"]))
    rs.permute(source)
    assert awaited_by_then == [[0]]


def test_images_and_frames():
    photo, luma, chroma = random_bits((20, 30, 3)), random_bits((8, 12)), random_bits((4, 12))
    options = {"size": (9, 10), "fit": "letterbox", "mean": 0.5, "std": 0.25}
    batch = rs.pack([OnGpu(photo), rs.Frame.nv12(OnGpu(luma), OnGpu(chroma))], **options)
    expected = rs.pack([photo, rs.Frame.nv12(luma, chroma)], **options)
    assert_same(batch.fetch(), expected)
    assert_same(rs.unpack(batch).fetch(), rs.unpack(expected))


def test_devices_must_agree():
    with pytest.raises(ValueError, match="out is on the CPU, but the input is on cuda:0"):
        rs.contiguous(OnGpu(X), out=np.empty_like(X))
    with pytest.raises(ValueError, match="out is on cuda:1, but the input is on cuda:0"):
        rs.contiguous(OnGpu(X), out=OnGpu(X, gpu=1))
    with pytest.raises(ValueError, match="image 1: it is on the CPU"):
        rs.pack([OnGpu(X[0, 0]), X[0, 0]])
    with pytest.raises(ValueError, match="not memory that can be reached"):
        rs.permute(Producer(X, device=(CUDA, 0)), out=OnGpu(X.T))
    with pytest.raises(BufferError, match="cuda:7"):
        rs.permute(Producer(X, device=(CUDA, 7)), out=Producer(X.T.copy(), device=(CUDA, 7)))
    with pytest.raises(TypeError, match="give out="):
        rs.permute(Producer(X, device=(CUDA, 0)))
    assert log()["streams"] == []


@pytest.fixture
def torch(monkeypatch):
    """As much of PyTorch as restride uses on a GPU."""
    module = types.ModuleType("torch")
    module.stream = types.SimpleNamespace(cuda_stream=SIDE_STREAM)
    module.bumped = []

    class Tensor(OnGpu):
        is_cuda, requires_grad, recorded = True, False, None
        is_neg = is_conj = is_inference = staticmethod(lambda: False)

        def record_stream(self, stream):
            self.recorded = stream

        def storage_offset(self):
            return 0

        def untyped_storage(self):
            return types.SimpleNamespace(nbytes=lambda: self.array.nbytes)

    module.Tensor, module.float32 = Tensor, "f4"
    module.empty = lambda shape, dtype, device: Tensor(None, device, shape=shape, dtype=dtype)
    module.cuda = types.SimpleNamespace(
        current_stream=lambda device=None: module.stream, device=contextlib.nullcontext
    )
    module.utils = types.SimpleNamespace(dlpack=types.SimpleNamespace(to_dlpack=None))
    module.autograd = types.SimpleNamespace(
        graph=types.SimpleNamespace(increment_version=module.bumped.append)
    )
    monkeypatch.setitem(sys.modules, "torch", module)
    return module


@pytest.mark.parametrize(("handle", "passed"), [(SIDE_STREAM, SIDE_STREAM), (0, 1)])
def test_pytorch_runs_on_its_current_stream_and_never_waits(torch, handle, passed):
    torch.stream.cuda_stream = handle
    source, out = torch.Tensor(X), torch.Tensor(shape=NHWC.shape, dtype="f4")
    assert_same(rs.convert(source, "NCHW", "NHWC").fetch(), NHWC)
    assert_same(rs.convert(source, "NCHW", "NHWC", out=out).fetch(), NHWC)
    assert source.streams() == out.streams() == {passed}
    assert source.recorded is torch.stream and torch.bumped == [out]
    assert log() == {"gpus": [0, 0], "streams": [handle] * 2, "awaited": []}


def test_a_result_for_another_library_is_finished_before_that_sees_it(torch):
    out = OnGpu(shape=NHWC.shape, dtype="f4")
    assert_same(rs.convert(torch.Tensor(X), "NCHW", "NHWC", out=out).fetch(), NHWC)
    assert out.streams() == {SIDE_STREAM}
    assert log()["streams"] == log()["awaited"] == [SIDE_STREAM]


def test_cupy_may_be_on_the_stream_of_its_thread(monkeypatch):
    class Array(OnGpu):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            self.device = contextlib.nullcontext()

    cupy = types.ModuleType("cupy")
    cupy.ndarray, cupy.empty = Array, lambda shape, dtype: Array(shape=shape, dtype=dtype)
    cupy.cuda = types.SimpleNamespace(get_current_stream=lambda: types.SimpleNamespace(ptr=2))
    monkeypatch.setitem(sys.modules, "cupy", cupy)
    source = Array(X)
    assert_same(rs.convert(source, "NCHW", "NHWC").fetch(), NHWC)
    assert source.streams() == {2}
    assert log() == {"gpus": [0], "streams": [2], "awaited": []}
