// Views of DLPack tensors, and DLPack tensors of views. Nothing is copied, and taking a view does
// not take ownership. The versioned forms need DLPack 1.0 or later.
#pragma once

#include <new>

#include "restride/detail/base/dlpack.h"
#include "restride/view.hpp"

// Files that link restride::cuda take more devices, so their functions need names of their own.
#ifdef RESTRIDE_CUDA
#define RESTRIDE_DLPACK RESTRIDE_JOIN(RESTRIDE_ISA, cuda)
#else
#define RESTRIDE_DLPACK RESTRIDE_ISA
#endif

namespace restride {

/// Called once, when the consumer of an exported tensor lets go of it.
struct Release {
  void (*function)(void* context) = nullptr;
  void* context = nullptr;
};

namespace detail {
inline namespace RESTRIDE_DLPACK {

// By number, since older headers lack the later names. The CPU can read managed memory too.
inline Status device_of_dlpack(const DLTensor& tensor, Device& device) {
  constexpr int cuda_pinned = 3;
  constexpr int rocm_pinned = 11;
  constexpr int cuda_managed = 13;
  const int type = tensor.device.device_type;
#ifdef RESTRIDE_CUDA
  constexpr int cuda = 2;
  if (type == cuda || type == cuda_managed) device = Device::cuda(tensor.device.device_id);
#endif
  const bool cpu_can_read =
      type == kDLCPU || type == cuda_pinned || type == rocm_pinned || type == cuda_managed;
  if (device != Device::cpu() || cpu_can_read) return {};
  return fail(StatusCode::unsupported,
              "the DLPack tensor is on device type {}; only host memory, and CUDA's with "
              "restride::cuda, can be viewed",
              {type});
}

// `is_padded` is DLPack's flag for 4-bit elements that each have a byte to themselves.
inline Layout layout_of_dlpack(const DLTensor& tensor, const Format& axes, bool is_padded) {
  Device device = Device::cpu();
  if (const Status found = device_of_dlpack(tensor, device); !found.ok()) return Layout(found);
  const DType type = dtype_of_dlpack(tensor.dtype.code, tensor.dtype.bits, tensor.dtype.lanes);
  if (tensor.dtype.bits * tensor.dtype.lanes % 8 != 0 && !has_4_bits(type)) {
    return Layout(fail(StatusCode::unsupported,
                       "the DLPack tensor's elements have {} bits, not whole bytes",
                       {tensor.dtype.bits * tensor.dtype.lanes}));
  }
  if (tensor.ndim < 0 || (tensor.ndim > 0 && tensor.shape == nullptr)) {
    return Layout(fail(StatusCode::invalid_argument,
                       "the DLPack tensor has no shape for its {} axes", {tensor.ndim}));
  }
  if (tensor.ndim > max_rank) return Layout(check_rank(tensor.ndim));
  // Null strides mean row-major.
  const IntList shape(tensor.shape, tensor.ndim);
  int64_t dense[max_rank] = {};
  for (int i = tensor.ndim - 1; i >= 0; --i) {
    dense[i] =
        i + 1 == tensor.ndim ? 1 : saturating_product(dense[i + 1], greater(shape[i + 1], 0));
  }
  IntList strides;
  for (const int64_t stride :
       IntList(tensor.strides != nullptr ? tensor.strides : dense, tensor.ndim))
    strides.push_back(is_padded && has_4_bits(type) ? 2 * clamp(stride, -max_bytes, max_bytes)
                                                    : stride);
  return Layout(type, axes, shape).with_strides(strides).on(device);
}

inline View view_of_dlpack(const DLTensor& tensor, const Format& axes, bool is_padded) {
  auto* data = static_cast<Byte*>(tensor.data);
  return {data == nullptr ? nullptr : data + tensor.byte_offset,
          layout_of_dlpack(tensor, axes, is_padded)};
}

// A managed tensor with the arrays that it points to.
template <class Managed>
struct Exported {
  Managed managed;
  int64_t shape[max_rank];
  int64_t strides[max_rank];
  Release release;
};

template <class Managed>
Status describe_as_dlpack(const ConstView& source, Exported<Managed>& exported) {
  RESTRIDE_TRY(source.status());
  Geometry geometry = geometry_of(source.layout());
  const int64_t bytes = geometry.dtype.bytes;
  DLTensor& tensor = exported.managed.dl_tensor;
  if (!has_name(geometry.dtype)) return fail(StatusCode::unsupported, "DLPack has no opaque dtype");
  tensor.dtype = {static_cast<std::uint8_t>(row_of(geometry.dtype).dlpack_code),
                  static_cast<std::uint8_t>(bits_of(geometry.dtype)), 1};
  for (int i = 0; i < geometry.axes.size(); ++i) {
    Axis& axis = geometry.axes[i];
    canonicalise(axis, geometry.offset_bytes);
    const int64_t stride_bytes = axis.digits[0].stride_bytes;
    if (axis.digits.size() > 1 || stride_bytes % bytes != 0) {
      return fail(StatusCode::unsupported,
                  "axis {} has no single stride in elements, which DLPack needs", {axis.name});
    }
    exported.shape[i] = axis.extent;
    exported.strides[i] = stride_bytes / bytes;
  }
  const int64_t per_byte = units_per_byte(geometry.dtype);
  if (geometry.offset_bytes % per_byte != 0)
    return fail(StatusCode::unsupported, "a DLPack tensor cannot start in the middle of a byte");
  // The offset goes into the pointer: it may be negative, and not every consumer adds byte_offset.
  const auto* data = static_cast<const Byte*>(source.data());
  tensor.data =
      data == nullptr ? nullptr : const_cast<Byte*>(data + geometry.offset_bytes / per_byte);
  tensor.device = {source.device() == Device::cpu() ? kDLCPU : kDLCUDA, source.device().index()};
  tensor.ndim = geometry.axes.size();
  tensor.shape = exported.shape;
  tensor.strides = exported.strides;
  return {};
}

template <class Managed>
Status export_dlpack(const ConstView& source, Release release, Managed*& out) {
  auto* exported = new (std::nothrow) Exported<Managed>{};
  if (exported == nullptr) return fail(StatusCode::out_of_memory, "no memory for a DLPack tensor");
  const Status described = describe_as_dlpack(source, *exported);
  if (!described.ok()) {
    delete exported;
    return described;
  }
  exported->release = release;
  out = &exported->managed;
  out->manager_ctx = exported;
  out->deleter = [](Managed* self) {
    auto* owner = static_cast<Exported<Managed>*>(self->manager_ctx);
    if (owner->release.function != nullptr) owner->release.function(owner->release.context);
    delete owner;
  };
  return {};
}

}  // namespace RESTRIDE_DLPACK
}  // namespace detail

inline namespace RESTRIDE_DLPACK {

/// `axes` names the entries of the tensor's shape, whatever its strides. DLPack puts all managed
/// memory on cuda:0; `.on(Device::cuda(n))` chooses another GPU to convert it. Without
/// restride::cuda, managed memory is converted by the CPU.
inline View view(const DLTensor& tensor, const Format& axes) {
  return detail::view_of_dlpack(tensor, axes, false);
}

inline View view(const DLManagedTensor& tensor, const Format& axes) {
  return view(tensor.dl_tensor, axes);
}

/// Describes a view for another library, which calls the tensor's deleter when it is done. On
/// failure `tensor` is left as it was and `release` is not called.
inline Status to_dlpack(const View& source, DLManagedTensor*& tensor, Release release = {}) {
  return detail::export_dlpack(source, release, tensor);
}

#ifdef DLPACK_MAJOR_VERSION

/// For a source: it works whether or not the tensor is read-only.
inline ConstView const_view(const DLManagedTensorVersioned& tensor, const Format& axes) {
  constexpr std::uint64_t padded = 4;  // By number, since DLPack 1.0 lacks the name.
  if (tensor.version.major == DLPACK_MAJOR_VERSION)
    return detail::view_of_dlpack(tensor.dl_tensor, axes, (tensor.flags & padded) != 0);
  return {nullptr, Layout(detail::fail(StatusCode::unsupported,
                                       "the DLPack tensor has major version {}, not {}",
                                       {int64_t{tensor.version.major}, DLPACK_MAJOR_VERSION}))};
}

/// Fails for a read-only tensor.
inline View view(const DLManagedTensorVersioned& tensor, const Format& axes) {
  const ConstView readable = const_view(tensor, axes);
  if (readable.ok() && (tensor.flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0) {
    return {nullptr,
            Layout(detail::fail(StatusCode::invalid_argument,
                                "the DLPack tensor is read-only; read it through const_view()"))};
  }
  return {const_cast<void*>(readable.data()), readable.layout()};
}

/// A ConstView is exported as read-only.
template <class Void>
Status to_dlpack(const BasicView<Void>& source, DLManagedTensorVersioned*& tensor,
                 Release release = {}) {
  RESTRIDE_TRY(detail::export_dlpack(source, release, tensor));
  tensor->version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION};
  tensor->flags = std::is_const_v<Void> ? DLPACK_FLAG_BITMASK_READ_ONLY : 0;
  return {};
}

#endif

}  // namespace RESTRIDE_DLPACK
}  // namespace restride
