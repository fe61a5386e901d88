"""JAX and TensorFlow, whose arrays must never change once their program has seen them."""

import re
from typing import Any

from .. import _elements
from .._elements import Element
from . import dlpack
from .base import Borrowed, Shape
from .host import NumPy

# Asked to export any other dtype, TensorFlow aborts the process.
_TENSORFLOW_EXPORTS = re.compile(r"bool|(u?int|b?float|complex)(8|16|32|64|128)")


class Jax(dlpack.DLPack):
    def __init__(self, module: Any) -> None:
        self._jax = module

    def read(self, array: Any, stream: int) -> Borrowed:
        if isinstance(array, self._jax.core.Tracer):
            raise TypeError("a traced JAX array has no values; use jax.pure_callback() under jit")
        if self._jax.dtypes.issubdtype(array.dtype, self._jax.dtypes.extended):
            raise TypeError(f"a JAX array of {array.dtype} has no plain elements")
        if array.is_deleted():
            raise BufferError("the JAX array has been deleted, or donated to a computation")
        try:
            return super().read(array, stream)
        except RuntimeError as error:
            raise BufferError(f"JAX cannot lend the array: {error}") from error

    def write(self, array: Any, stream: int) -> Borrowed:
        raise TypeError("out cannot be a JAX array, since those are immutable")

    def from_numpy(self, array: Any, like: Any) -> Any:
        if self._jax.dtypes.canonicalize_dtype(array.dtype) != array.dtype:
            raise TypeError(f"a JAX array of {array.dtype} needs jax_enable_x64")
        is_placed = like.committed or self._jax.default_backend() != "cpu"
        return self._jax.device_put(array, like.device if is_placed else None)


class TensorFlow(dlpack.DLPack):
    def __init__(self, module: Any) -> None:
        self._tf = module

    def read(self, array: Any, stream: int) -> Borrowed:
        tf = self._tf
        if not tf.executing_eagerly() or tf.is_symbolic_tensor(array):
            raise TypeError("a tensor in a graph has no values; use tf.numpy_function() there")
        tensor = tf.convert_to_tensor(array)
        if not _TENSORFLOW_EXPORTS.fullmatch(tensor.dtype.name):
            if self.is_on_gpu(tensor) or not tensor.dtype.name.startswith("float8"):
                raise BufferError(f"TensorFlow cannot lend a tensor of {tensor.dtype.name}")
            return NumPy().read(tensor.numpy(), stream)
        if self.is_on_gpu(tensor):
            tf.test.experimental.sync_devices()  # Its export takes no stream.
        try:
            return dlpack.borrow(tf.experimental.dlpack.to_dlpack(tensor))
        except tf.errors.OpError as error:
            raise BufferError(f"TensorFlow cannot lend the tensor: {error.message}") from error

    def write(self, array: Any, stream: int) -> Borrowed:
        raise TypeError("out cannot be a TensorFlow tensor, since those are immutable")

    def is_on_gpu(self, array: Any) -> bool:
        return "GPU:" in array.device

    def empty_on_gpu(self, like: Any, shape: Shape, element: Element) -> Any:
        with self._tf.device(like.device):
            return self._tf.zeros(shape, _elements.to_numpy(element))

    def from_numpy(self, array: Any, like: Any) -> Any:
        tf = self._tf
        if array.dtype.kind in "biufc" and array.dtype.isbuiltin == 1:
            return tf.experimental.dlpack.from_dlpack(array.__dlpack__())
        with tf.device(like.device):
            if array.dtype.name != "bfloat16":
                return tf.convert_to_tensor(array)
            # NumPy exports no bfloat16, so its bits go as integers.
            return tf.bitcast(self.from_numpy(array.view(f"u{array.itemsize}"), like), array.dtype)
