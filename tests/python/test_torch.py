import re
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support import IMAGENET_MEAN, IMAGENET_STD, random_bits, run_example, run_python
from test_images import AS_PILLOW

import restride as rs

torch = pytest.importorskip("torch")

DTYPES = ["bool", "uint8", "int16", "uint32", "float16", "bfloat16", "float32", "complex64"]
DTYPES += ["float8_e4m3fn", "float8_e5m2", "float8_e8m0fnu", "complex32"]


def assert_same(actual, expected):
    assert type(actual) is torch.Tensor
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    as_bytes = [t.contiguous().clone().flatten().view(torch.uint8) for t in (actual, expected)]
    assert torch.equal(*as_bytes)


@pytest.mark.filterwarnings("ignore:ComplexHalf")
@given(st.sampled_from(DTYPES), st.permutations(range(4)), st.integers(1, 3), st.booleans())
def test_a_tensor_comes_back_as_a_tensor(name, axes, step, repeats):
    dtype = getattr(torch, name)
    x = torch.from_numpy(random_bits((2, 5, 6, 24)) % (2 if name == "bool" else 255)).view(dtype)
    x = x[1:, ::step].expand(3 if repeats else 1, -1, -1, -1)
    assert_same(rs.permute(x, axes), x.permute(axes))
    out = torch.empty_like(x).permute(axes)
    assert rs.permute(x, axes, out=out) is out
    assert_same(out, x.permute(axes))


def test_dtypes_and_constants_in_pytorchs_spelling():
    x = torch.randn(2, 3, 4, 5, generator=torch.Generator().manual_seed(0))
    doubled = rs.affine(0, torch.tensor([2.0, 2.0, 2.0]))
    result = rs.convert(x, "NCHW", "NHWC", dtype=torch.bfloat16, transform=doubled)
    assert_same(result, (2 * x).permute(0, 2, 3, 1).bfloat16())
    assert rs.Plan(x.shape, x.dtype, "NCHW", "NCHW8c")(x).shape == (2, 1, 4, 5, 8)
    assert rs.permute(x.numpy(), dtype=torch.float16).dtype == np.float16
    assert rs.contiguous(x) is x and rs.permute(x[:0]).shape == (5, 4, 3, 0)
    with pytest.raises(TypeError, match="PyTorch has no dtype"):
        rs.permute(x, dtype=np.dtype(">f4"))


def test_one_kind_of_fp8_is_not_another():
    x = torch.ones(2, 3).to(torch.float8_e4m3fn)
    with pytest.raises(TypeError, match="float8_e5m2.*float8_e4m3fn"):
        rs.permute(x, out=torch.empty(3, 2, dtype=torch.float8_e5m2))


def test_packed_fp4_is_moved_by_its_halves():
    pairs = torch.tensor([[0x21], [0x43]], dtype=torch.uint8).view(torch.float4_e2m1fn_x2)
    turned = rs.permute(pairs)
    assert turned.dtype == pairs.dtype and turned.view(torch.uint8).tolist() == [[0x31], [0x42]]
    exponents = torch.tensor([[1.0], [4.0]]).to(torch.float8_e8m0fnu)
    mx = rs.dequantise(exponents, axis=1, block=32)
    numbers = rs.convert(pairs, "NK", "NK", dtype=torch.bfloat16, transform=mx)
    assert numbers.tolist() == [[0.5, 1], [6, 8]]
    assert rs.contiguous(numbers, dtype=pairs.dtype).dtype == pairs.dtype


def test_a_tensor_that_requires_grad_is_refused():
    x = torch.ones(2, requires_grad=True)
    for call in (lambda: rs.contiguous(x), lambda: rs.permute(torch.zeros(2), out=x)):
        with pytest.raises(BufferError, match="detach"):
            call()


def test_autograd_notices_that_a_saved_tensor_was_overwritten():
    weight, saved = torch.ones(1, requires_grad=True), torch.ones(1)
    loss = (weight * saved).sum()
    rs.contiguous(torch.full((1,), 7.0), out=saved)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()
    with torch.inference_mode():
        assert rs.contiguous(saved, out=torch.empty(1)).item() == 7


def test_lazy_negation_and_conjugation_are_resolved():
    conjugate = torch.tensor([1 + 2j]).conj()
    assert rs.contiguous(conjugate.imag).tolist() == [-2]
    assert rs.permute(conjugate).tolist() == [1 - 2j]
    with pytest.raises(BufferError, match="negated"):
        rs.contiguous(torch.ones(1), out=conjugate.imag)


def test_an_expanded_destination_is_refused():
    out = torch.ones(1).expand(3)
    with pytest.raises(ValueError, match="same|overlap|share"):
        rs.contiguous(torch.zeros(3), out=out)
    assert out.tolist() == [1, 1, 1]


def test_negative_strides_never_reach_pytorch():
    image = random_bits((4, 5, 3))[..., ::-1]
    assert torch.from_dlpack(rs.contiguous(image)).tolist() == image.tolist()
    assert (
        rs.contiguous(image, out=torch.empty(4, 5, 3, dtype=torch.uint8)).tolist() == image.tolist()
    )


def freed(offset):
    view = torch.ones(1 << 20)[offset:]
    view.untyped_storage().resize_(0)
    return view


def shrunk():
    tensor = torch.ones(1 << 24)
    tensor.untyped_storage().resize_(4)
    return tensor


def fake():
    with torch._subclasses.FakeTensorMode():
        return torch.ones(2, 3)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "make",
    [
        lambda: torch.ones(2, 3, device="meta"),
        lambda: torch.ones(2, 3).to_sparse(),
        lambda: torch.ones(2, 3).to_mkldnn(),
        lambda: torch.nested.nested_tensor([torch.ones(2), torch.ones(3)]),
        lambda: torch.nested.nested_tensor([torch.ones(2), torch.ones(3)], layout=torch.jagged),
        lambda: torch._efficientzerotensor((2, 3))[1:],
        lambda: freed(0),
        lambda: freed(1000),
        shrunk,
        fake,
    ],
)
def test_a_tensor_without_plain_memory_is_refused(make):
    with pytest.raises((BufferError, ValueError)):
        rs.permute(make())


@pytest.mark.skipif(
    not Path("/sys/kernel/mm/transparent_hugepage").exists(), reason="there are no huge pages"
)
def test_a_large_fresh_tensor_asks_for_huge_pages():
    result = rs.permute(torch.ones(4096, 4096))
    middle = result.data_ptr() + result.nbytes // 2
    regions = re.findall(
        r"^(\w+)-(\w+) .*?^VmFlags:(.*?)$", Path("/proc/self/smaps").read_text(), re.M | re.S
    )
    (flags,) = (flags for low, high, flags in regions if int(low, 16) <= middle < int(high, 16))
    assert "hg" in flags.split()


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
def test_a_loaders_workers_use_one_thread_each_after_the_parent_used_many():
    script = """
        import torch
        rs._native.count_usable_cpus = lambda: 16
        x = torch.ones(2048, 2048)
        rs.permute(x, threads=4)
        def collate(_):
            is_right = bool(rs.permute(x).all() and rs.permute(x, threads=2).all())
            return rs.default_threads(), is_right
        options = {"num_workers": 2, "collate_fn": collate, "multiprocessing_context": "fork"}
        print(*torch.utils.data.DataLoader(range(2), **options))
    """
    assert run_python(script) == "(1, True) (1, True)"


def test_the_imagenet_preset_is_torchvisions_pipeline():
    transforms = pytest.importorskip("torchvision.transforms")
    steps = [transforms.Resize(256), transforms.CenterCrop(224), transforms.ToTensor()]
    pipeline = transforms.Compose([*steps, transforms.Normalize(IMAGENET_MEAN, IMAGENET_STD)])
    arrays = [random_bits((*size, 3)) for size in ((375, 500), (901, 333), (100, 131))]
    expected = torch.stack([pipeline(Image.fromarray(array)) for array in arrays])
    # As torchvision.io decodes them, with their channels first.
    planes = [torch.from_numpy(array).permute(2, 0, 1).contiguous() for array in arrays]
    images = [image.permute(1, 2, 0) for image in planes]
    assert_same(rs.pack(images, preset="imagenet", **AS_PILLOW), expected)


def test_the_dataloader_example(tmp_path):
    for index in range(5):
        (tmp_path / f"class{index % 2}").mkdir(exist_ok=True)
        image = Image.fromarray(random_bits((200 + 50 * index, 300, 3)))
        image.convert("L" if index == 3 else "RGB").save(tmp_path / f"class{index % 2}/{index}.jpg")
    assert "torch.Size([5, 3, 224, 224]) [0, 0, 0, 1, 1]" in run_example("dataloader.py", tmp_path)
