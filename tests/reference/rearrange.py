"""Compares `restride rearrange` with einops, PyTorch, TensorFlow and ONNX Runtime.

Not part of the test suite, because of what it needs:

    pip install einops onnx onnxruntime tensorflow-cpu torch
    ./run demo && python tests/reference/rearrange.py
"""

import random
import sys
import unittest
from pathlib import Path

import einops
import numpy as np
import onnx
import onnxruntime
import tensorflow as tf
import torch

sys.path.insert(0, str(Path(__file__).parents[1] / "cli"))
from support import CommandTest, random_array  # noqa: E402


def activations(*shape):
    return np.random.default_rng(0).standard_normal(shape, np.float32)


def run_onnx(operator, array, **attributes):
    x, y = (onnx.helper.make_tensor_value_info(n, onnx.TensorProto.FLOAT, None) for n in "xy")
    node = onnx.helper.make_node(operator, ["x"], ["y"], **attributes)
    model = onnx.helper.make_model(
        onnx.helper.make_graph([node], operator, [x], [y]),
        opset_imports=[onnx.helper.make_opsetid("", 13)],
        ir_version=8,
    )
    return onnxruntime.InferenceSession(model.SerializeToString()).run(None, {"x": array})[0]


def random_groups(rng, names):
    groups, rest = [], list(names)
    while rest:
        count = rng.randint(0 if len(groups) < 3 else 1, 3)
        groups.append(rest[:count])
        rest = rest[count:]
    return groups


def spell(groups):
    return " ".join(group[0] if len(group) == 1 else f"({' '.join(group)})" for group in groups)


class Rearrange(CommandTest):
    def check(self, array, pattern, expected, **sizes):
        options = [word for name, size in sizes.items() for word in ("--size", f"{name}={size}")]
        with self.subTest(pattern=pattern, shape=array.shape, sizes=sizes):
            result = self.through(array, "rearrange", pattern, *options)
            self.assert_same_bits(result, np.asarray(expected))

    def test_einops_on_common_patterns(self):
        array = activations(2, 12, 32, 48)
        for pattern, sizes in [
            ("n c (h y) (w x) -> n (x y c) h w", {"y": 2, "x": 2}),
            ("n c (h y) (w x) -> n (h w) (y x c)", {"y": 16, "x": 16}),
            ("n (g c) h w -> n (c g) h w", {"g": 3}),
            ("b c s (heads d) -> b c heads s d", {"heads": 6}),
            ("b heads s d -> b s (heads d)", {}),
            ("n c ... -> n ... c", {}),
            ("n ... w -> (w ...) 1 n ()", {}),
        ]:
            self.check(array, pattern, einops.rearrange(array, pattern, **sizes), **sizes)

    def test_einops_on_random_patterns(self):
        for seed in range(500):
            rng = random.Random(seed)
            sizes = {f"a{i}": rng.choice([1, 2, 3, 4, 5, 8]) for i in range(rng.randint(1, 7))}
            left = random_groups(rng, sizes)
            right = random_groups(rng, rng.sample(list(sizes), len(sizes)))
            shape = [int(np.prod([sizes[name] for name in group])) for group in left]
            given = {name: sizes[name] for group in left for name in group[1:]}
            array = random_array(shape, rng.choice(["u1", "f2", "f4", "f8"]), seed)
            pattern = f"{spell(left)} -> {spell(right)}"
            self.check(array, pattern, einops.rearrange(array, pattern, **given), **given)

    def test_pytorch(self):
        array = activations(2, 36, 18, 42)
        tensor = torch.from_numpy(array)
        for r in [2, 3]:
            shuffled = torch.pixel_shuffle(tensor, r)
            self.check(array, "n (c y x) h w -> n c (h y) (w x)", shuffled, y=r, x=r)
            unshuffled = torch.pixel_unshuffle(tensor, r)
            self.check(array, "n c (h y) (w x) -> n (c y x) h w", unshuffled, y=r, x=r)
            self.check(array, "n (g c) h w -> n (c g) h w", torch.channel_shuffle(tensor, r), g=r)

    def test_tensorflow(self):
        array = activations(2, 18, 42, 36)
        for r in [2, 3]:
            deep = tf.nn.space_to_depth(array, r)
            self.check(array, "n (h y) (w x) c -> n h w (y x c)", deep, y=r, x=r)
            wide = tf.nn.depth_to_space(array, r)
            self.check(array, "n h w (y x c) -> n (h y) (w x) c", wide, y=r, x=r)

    def test_onnx_runtime(self):
        array = activations(2, 36, 18, 42)
        for r in [2, 3]:
            for mode, order in [("DCR", "y x c"), ("CRD", "c y x")]:
                wide = run_onnx("DepthToSpace", array, blocksize=r, mode=mode)
                self.check(array, f"n ({order}) h w -> n c (h y) (w x)", wide, y=r, x=r)
            deep = run_onnx("SpaceToDepth", array, blocksize=r)
            self.check(array, "n c (h y) (w x) -> n (y x c) h w", deep, y=r, x=r)


if __name__ == "__main__":
    unittest.main()
