"""Compares transforms and restride-images with torchvision, ONNX Runtime and a real ResNet-18.

Not part of the test suite, because of what it needs. The photographs come with scikit-image, and
the model from huggingface.co:

    pip install onnx onnxruntime scikit-image timm torch torchvision
    ./run test && python tests/reference/images.py
"""

import subprocess
import sys
import unittest
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import skimage.data
import timm
import torch
from PIL import Image
from torchvision import transforms

sys.path.insert(0, str(Path(__file__).parents[1] / "cli"))
from image_support import ImageTest  # noqa: E402
from support import BIN  # noqa: E402

NAMES = ["astronaut.png", "chelsea.png", "coffee.png", "motorcycle_left.png", "rocket.jpg"]
PHOTOS = [Path(skimage.data.__file__).parent / name for name in NAMES]
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
TO_INPUT = transforms.Compose([transforms.ToTensor(), transforms.Normalize(MEAN, STD)])


def open_photo(path):
    with Image.open(path) as image:
        return image.convert("RGB")


def with_torchvision(path):
    return TO_INPUT(transforms.CenterCrop(224)(transforms.Resize(256)(open_photo(path))))


def run_onnx(operator, x, scale, zero_point):
    inputs = {"x": x, "scale": scale, "zero_point": zero_point}
    types = {name: onnx.helper.np_dtype_to_tensor_dtype(a.dtype) for name, a in inputs.items()}
    graph = onnx.helper.make_graph(
        [onnx.helper.make_node(operator, list(inputs), ["y"], axis=1)],
        operator,
        [onnx.helper.make_tensor_value_info(name, kind, None) for name, kind in types.items()],
        [onnx.helper.make_empty_tensor_value_info("y")],
    )
    model = onnx.helper.make_model(
        graph, opset_imports=[onnx.helper.make_opsetid("", 13)], ir_version=8
    )
    return onnxruntime.InferenceSession(model.SerializeToString()).run(None, inputs)[0]


class Reference(ImageTest):
    def test_exact_mode_is_torchvision_bit_for_bit(self):
        constants = ("--mean", ",".join(map(str, MEAN)), "--std", ",".join(map(str, STD)))
        for path in PHOTOS:
            batch = self.pack(*constants, inputs=[path])
            self.assert_same_bits(batch[0], TO_INPUT(open_photo(path)).numpy())

    def test_the_imagenet_preset_is_torchvision_bit_for_bit(self):
        for path in PHOTOS:
            if path.suffix == ".png":
                batch = self.pack("--preset", "imagenet", inputs=[path])
                self.assert_same_bits(batch[0], with_torchvision(path).numpy())

    def test_quantisation_is_onnx_runtimes(self):
        photo = TO_INPUT(open_photo(PHOTOS[0])).numpy()[None]
        for scales, zero_points in [([0.0186], [14]), ([0.017, 0.02, 0.0071], [3, 100, 0])]:
            for dtype in ["u1", "i1"]:
                scale, zero_point = np.array(scales, "f4"), np.array(zero_points, dtype)
                # A row of the photograph is replaced by values at or next to a tie.
                x = photo.copy()
                x[0, :, 0] = (np.arange(512, dtype="f4") - 255.5) * scale[:, None]
                for name, array in [("x", x), ("scale", scale), ("zero", zero_point.astype("f4"))]:
                    np.save(self.folder / f"{name}.npy", array)
                subprocess.run([BIN / "restride-quantise", dtype], cwd=self.folder, check=True)
                expected = run_onnx("QuantizeLinear", x, scale, zero_point)
                self.assert_same_bits(np.load(self.folder / "quantised.npy"), expected)
                back = run_onnx("DequantizeLinear", expected, scale, zero_point)
                self.assert_same_bits(np.load(self.folder / "dequantised.npy"), back)

    def test_resnet18_gives_the_same_top_five(self):
        model = timm.create_model("resnet18.a1_in1k", pretrained=True).eval()

        def top_five(batch):
            with torch.no_grad():
                return model(batch).topk(5).indices.tolist()

        ours = torch.from_numpy(self.pack("--preset", "imagenet", inputs=PHOTOS))
        theirs = torch.stack([with_torchvision(path) for path in PHOTOS])
        print(f"{(ours != theirs).float().mean():.4%} of the input's values differ")
        self.assertEqual(top_five(ours), top_five(theirs))

    def test_a_photograph_and_real_activations_equal_numpy_transpose(self):
        self.program = "restride"
        photo = np.asarray(open_photo(PHOTOS[1]))[None]
        planar = self.through(photo, "convert", "--from", "NHWC", "--to", "NCHW")
        self.assert_same_bits(planar, photo.transpose(0, 3, 1, 2))
        model = timm.create_model("resnet18.a1_in1k", pretrained=True, features_only=True).eval()
        with torch.no_grad():
            for layer in model(torch.stack([with_torchvision(path) for path in PHOTOS])):
                result = self.through(layer.numpy(), "convert", "--from", "NCHW", "--to", "NHWC")
                self.assert_same_bits(result, layer.numpy().transpose(0, 2, 3, 1))


if __name__ == "__main__":
    unittest.main()
