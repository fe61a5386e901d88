import gc

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import assert_same, example, numbers, random_bits, run_example, run_python

import restride as rs

jax = pytest.importorskip("jax")
tf = pytest.importorskip("tensorflow")

X = numbers((2, 3, 4, 5))
DTYPES = ["bool", "uint8", "int16", "int32", "float16", "float32", "complex64", ml_dtypes.bfloat16]
KINDS = [(jax.numpy.asarray, jax.Array), (tf.constant, tf.Tensor), (tf.Variable, tf.Tensor)]


@given(
    st.sampled_from(KINDS), st.sampled_from(DTYPES), st.permutations(range(4)), st.integers(0, 2)
)
def test_an_array_comes_back_as_its_kind(kind, dtype, axes, rows):
    make, result_type = kind
    x = X[:rows].astype(dtype)
    result = rs.permute(make(x), axes)
    assert isinstance(result, result_type)
    assert_same(result, x.transpose(axes))


@pytest.mark.parametrize("make", [jax.numpy.asarray, tf.constant])
def test_casts_images_and_arithmetic_on_the_result(make):
    halves = rs.convert(make(X), "NCHW", "NHWC", dtype=make(X.astype(ml_dtypes.bfloat16)).dtype)
    assert_same(halves + halves, 2 * X.transpose(0, 2, 3, 1).astype(ml_dtypes.bfloat16))
    fp8 = rs.contiguous(make(X), dtype="float8_e5m2")
    assert_same(fp8, X.astype(ml_dtypes.float8_e5m2))
    assert_same(rs.permute(fp8), X.T.astype(ml_dtypes.float8_e5m2))
    images = random_bits((2, 30, 40, 3))
    batch = rs.pack(make(images), preset="clip")
    assert type(batch) is type(halves)
    assert_same(batch, rs.pack(images, preset="clip"))


@pytest.mark.parametrize("make", [jax.numpy.asarray, tf.constant, tf.Variable])
def test_an_immutable_array_is_no_destination(make):
    out = make(X)
    with pytest.raises(TypeError, match="immutable"):
        rs.contiguous(X + 1, out=out)
    assert_same(out, X)


@pytest.mark.parametrize("make", [jax.numpy.asarray, tf.constant])
def test_a_result_is_handed_over_and_not_copied(make, monkeypatch):
    allocate, written = rs._frameworks.dlpack.empty_and_aligned, []
    monkeypatch.setattr(
        rs._frameworks.dlpack,
        "empty_and_aligned",
        lambda *a: written.append(allocate(*a)) or written[-1],
    )
    result = rs.permute(make(X))
    assert np.from_dlpack(result).ctypes.data == written.pop().ctypes.data
    gc.collect()
    assert_same(result, X.T)


def test_what_has_no_values_is_named():
    with pytest.raises(TypeError, match="pure_callback"):
        jax.jit(rs.permute)(X)
    with pytest.raises(TypeError, match="numpy_function"):
        tf.function(lambda x: rs.permute(x), autograph=False)(tf.constant(X))
    with pytest.raises(BufferError, match="TensorFlow cannot lend"):
        rs.permute(tf.constant(["text"]))
    deleted = jax.numpy.ones(3)
    deleted.delete()
    with pytest.raises(BufferError, match="deleted"):
        rs.permute(deleted)


def test_jax_does_not_narrow_a_result_in_silence():
    with pytest.raises(TypeError, match="jax_enable_x64"):
        rs.permute(jax.numpy.ones(3), dtype="float64")


def test_jax_keeps_the_device_and_refuses_a_sharded_array():
    script = """
        import jax
        second = jax.devices()[1]
        print(rs.permute(jax.device_put(np.ones((2, 3), "f4"), second)).device == second)
        split = jax.NamedSharding(jax.make_mesh((2,), ("x",)), jax.P("x"))
        try:
            rs.permute(jax.device_put(np.ones((2, 3), "f4"), split))
        except BufferError:
            print("refused")
    """
    assert run_python(script, JAX_NUM_CPU_DEVICES="2").split() == ["True", "refused"]


def test_a_result_may_die_on_the_frameworks_thread_or_at_exit():
    script = """
        import jax, tensorflow as tf
        kept = []
        for make in (jax.numpy.asarray, tf.constant):
            x = make(np.ones((300, 300), "f4"))
            kept += [rs.permute(x), sum(rs.permute(x) @ rs.permute(x) for _ in range(20))]
        print(float(kept[1][0, 0]), float(kept[3][0, 0]))
    """
    assert run_python(script) == "6000.0 6000.0"


def test_the_tfrecord_example(tmp_path):
    images = [random_bits((100 + 40 * i, 250, 3), seed=i) for i in range(5)]
    with tf.io.TFRecordWriter(str(tmp_path / "train.tfrecord")) as writer:
        for label, image in enumerate(images):
            record = tf.train.Example()
            features = record.features.feature
            features["image/encoded"].bytes_list.value.append(tf.io.encode_png(image).numpy())
            features["image/class/label"].int64_list.value.append(label)
            writer.write(record.SerializeToString())
    dataset = example("tfrecord.py")["batches"](str(tmp_path / "train.tfrecord"), 3)
    batches, labels = (np.concatenate(each) for each in zip(*dataset, strict=True))
    assert_same(batches, rs.pack(images, preset="imagenet"))
    assert labels.tolist() == [0, 1, 2, 3, 4]


def test_the_keras_example():
    pytest.importorskip("torch")
    assert float(run_example("keras_to_pytorch.py").split()[-1]) < 1e-5


def test_the_classifier_example(tmp_path):
    """It downloads ResNet-18, and timm's own preprocessing must lead to the same answer."""
    timm, torch = pytest.importorskip("timm"), pytest.importorskip("torch")
    from PIL import Image

    squares = np.indices((9, 12)).sum(0) % 2 * 255
    board = Image.fromarray(np.kron(squares, np.ones((40, 40))).astype("u1")).convert("RGB")
    board.save(tmp_path / "board.png")
    model = timm.create_model("resnet18.a1_in1k", pretrained=True).eval()
    prepare = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    with torch.inference_mode():
        chance, label = model(prepare(board)[None])[0].softmax(0).max(0)
    name = timm.data.ImageNetInfo().index_to_description(int(label))
    assert f"{name} ({chance:.0%})" in run_example("classify.py", tmp_path / "board.png")
