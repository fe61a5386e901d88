"""How to borrow each library's arrays, and how to make new ones of the same kind.

No library is imported here. An array can only be PyTorch's if the user has imported torch, so it
is enough to look among the modules that are loaded.
"""

import sys
from typing import Any

import numpy as np

from .base import Borrowed, Framework
from .dlpack import CuPy, DLPack
from .host import NumPy, Pillow
from .immutable import Jax, TensorFlow
from .pytorch import PyTorch

__all__ = ["NUMPY", "Borrowed", "Framework", "framework_of"]

NUMPY = NumPy()

# The module, the class of its arrays, and what deals with them.
_KNOWN = [
    ("torch", "Tensor", PyTorch),
    ("jax", "Array", Jax),
    ("tensorflow", "Tensor", TensorFlow),
    ("tensorflow", "Variable", TensorFlow),
    ("cupy", "ndarray", CuPy),
    ("PIL.Image", "Image", Pillow),
]

_by_type: dict[type, Framework] = {}


def framework_of(array: Any) -> Framework:
    found = _by_type.get(type(array))
    if found is None:
        found = _by_type[type(array)] = _recognise(array)
    return found


def _recognise(array: Any) -> Framework:
    if isinstance(array, np.ndarray | np.generic):
        return NUMPY
    for module_name, class_name, framework in _KNOWN:
        module = sys.modules.get(module_name)
        if isinstance(array, getattr(module, class_name, ())):
            return framework(module)
    return DLPack() if hasattr(array, "__dlpack__") else NUMPY
