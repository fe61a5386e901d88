"""A Keras model's weights in PyTorch's order, so that both models give the same outputs."""

import keras
import numpy as np
import torch

import restride as rs


def copy_weights(source: keras.Model, target: torch.nn.Module) -> None:
    convolution, convolution_bias, dense, dense_bias = source.get_weights()
    weights = target.state_dict()  # They share the parameters' memory, and require no grad.
    rs.convert(convolution, "HWIO", "OIHW", out=weights["0.weight"])
    rs.contiguous(convolution_bias, out=weights["0.bias"])
    # A transpose is not enough after Flatten: Keras lists the features by pixel, and PyTorch by
    # channel.
    rs.rearrange(dense, "(pixel c) o -> o (c pixel)", c=8, out=weights["3.weight"])
    rs.contiguous(dense_bias, out=weights["3.bias"])


if __name__ == "__main__":
    keras.utils.set_random_seed(0)
    in_keras = keras.Sequential(
        [
            keras.Input((12, 16, 3)),
            keras.layers.Conv2D(8, (3, 5), activation="relu", bias_initializer="normal"),
            keras.layers.Flatten(),
            keras.layers.Dense(10, bias_initializer="normal"),
        ]
    )
    in_pytorch = torch.nn.Sequential(
        torch.nn.Conv2d(3, 8, (3, 5)),
        torch.nn.ReLU(),
        torch.nn.Flatten(),
        torch.nn.Linear(8 * 10 * 12, 10),
    )
    copy_weights(in_keras, in_pytorch)

    images = torch.rand(4, 12, 16, 3)
    outputs = in_pytorch(rs.convert(images, "NHWC", "NCHW")).detach().numpy()
    print("The outputs differ by at most", np.abs(outputs - in_keras(images.numpy())).max())
