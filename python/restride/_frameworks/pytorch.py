from typing import Any

from .. import _native
from .._elements import Element
from . import dlpack
from .base import Borrowed, Framework, Shape


class PyTorch(Framework):
    follows_stream = True

    def __init__(self, module: Any) -> None:
        self._torch = module
        self._to_dlpack = module.utils.dlpack.to_dlpack

    def current_stream(self, array: Any) -> int:
        return self._torch.cuda.current_stream(array.device).cuda_stream if array.is_cuda else 0

    def read(self, array: Any, stream: int) -> Borrowed:
        # A tensor can be marked as negated or conjugated while its memory is not, and DLPack has
        # no such marks.
        if array.is_neg() or array.is_conj():
            array = array.resolve_conj().resolve_neg()
        return self._borrow(array, stream)

    def write(self, array: Any, stream: int) -> Borrowed:
        if array.is_neg() or array.is_conj():
            raise BufferError("out is a negated or conjugated view, which cannot be written")
        return self._borrow(array, stream)

    def note_written(self, array: Any) -> None:
        # Autograd may have saved the old values, and must refuse to go on with the new ones.
        if not array.is_inference():
            self._torch.autograd.graph.increment_version(array)

    def allocate(
        self, like: Any, shape: Shape, element: Element, stream: int
    ) -> tuple[Any, _native.Array]:
        dtype = getattr(self._torch, element.name, None)
        if dtype is None or element.unusual is not None:
            raise TypeError(f"PyTorch has no dtype {element}")
        try:
            tensor = self._torch.empty(shape, dtype=dtype, device=like.device)
        except RuntimeError as error:
            if like.is_cuda:
                raise  # Programs catch torch.OutOfMemoryError, to try a smaller batch.
            raise MemoryError(str(error)) from error
        if like.is_cuda:
            return tensor, self._borrow(tensor, stream)[0]
        memory = _native.Array.of_dlpack(self._to_dlpack(tensor))
        memory.advise_huge_pages()
        return tensor, memory

    def as_result(self, array: Any) -> Any | None:
        return None if array.is_neg() or array.is_conj() else array

    def _borrow(self, tensor: Any, stream: int) -> Borrowed:
        if tensor.requires_grad:
            raise BufferError("the tensor requires grad, and restride has none; use .detach()")
        try:
            if tensor.is_cuda:
                memory, element = self._borrow_on_gpu(tensor, stream)
            else:
                memory, element = dlpack.borrow(self._to_dlpack(tensor))
            stored_bytes = tensor.untyped_storage().nbytes()
        except RuntimeError as error:
            raise BufferError(f"PyTorch cannot lend the tensor: {error}") from error
        # A sharded model frees a parameter's storage and keeps its views, and a tensor that only
        # stands for zeros or for a shape never had any. PyTorch exports them all.
        offset_bytes, reach_bytes = tensor.storage_offset() * element.size_bytes, memory.reach_bytes
        if reach_bytes and (
            offset_bytes + reach_bytes > stored_bytes or memory.address <= offset_bytes
        ):
            raise BufferError("the tensor's storage has been freed or shrunk, or was never there")
        return memory, element

    def _borrow_on_gpu(self, tensor: Any, stream: int) -> Borrowed:
        cuda = self._torch.cuda
        with cuda.device(tensor.device):
            # It may have been allocated on another stream, which could reuse it as soon as it is
            # dropped, while our work is still queued on this one.
            tensor.record_stream(cuda.current_stream())
            return dlpack.export(tensor, stream)
