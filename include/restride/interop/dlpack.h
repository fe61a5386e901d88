// DLPack tensors for the C API. Nothing is copied, and no ownership is taken.
#ifndef RESTRIDE_INTEROP_DLPACK_H
#define RESTRIDE_INTEROP_DLPACK_H

// NOLINTBEGIN(modernize-*): this is C.
#include <stdio.h>
#include <string.h>

#include "restride/detail/base/dlpack.h"
#include "restride/restride.h"

static inline restride_code restride_detail_refuse(restride_code code, const char* what, int value,
                                                   restride_error* error) {
  if (error != NULL)
    snprintf(error->message, sizeof error->message, "the DLPack tensor's %s is %d", what, value);
  return code;
}

// By number, since older headers lack the later names. The CPU can read managed memory too.
static inline bool restride_detail_dlpack_device(DLDevice given, restride_device* device) {
  const int type = (int)given.device_type;
  const int cuda_pinned = 3;
  const int rocm_pinned = 11;
  const int cuda_managed = 13;
  memset(device, 0, sizeof *device);
#ifdef RESTRIDE_CUDA
  if (type == kDLCUDA || type == cuda_managed) *device = restride_cuda_device(given.device_id);
#endif
  return device->backend != NULL || type == kDLCPU || type == cuda_pinned || type == rocm_pinned ||
         type == cuda_managed;
}

/// Gives a tensor's pointer and layout. `axes` names the entries of its shape, whatever its
/// strides, and the layout refers to that text. CUDA's tensors need restride::cuda.
static inline restride_code restride_from_dlpack(const DLTensor* tensor, const char* axes,
                                                 void** data, restride_layout* layout,
                                                 restride_error* error) {
  if (tensor == NULL || data == NULL || layout == NULL)
    return restride_detail_refuse(RESTRIDE_INVALID_ARGUMENT, "address, or a result's,", 0, error);
  const int bits = tensor->dtype.bits * tensor->dtype.lanes;
  restride_layout result;
  memset(&result, 0, sizeof result);
  if (!restride_detail_dlpack_device(tensor->device, &result.device)) {
    return restride_detail_refuse(RESTRIDE_UNSUPPORTED, "unsupported device type",
                                  (int)tensor->device.device_type, error);
  }
  result.dtype = restride_dlpack_dtype(tensor->dtype.code, tensor->dtype.bits, tensor->dtype.lanes);
  if (result.dtype == 0) {
    return restride_detail_refuse(bits == 0 ? RESTRIDE_INVALID_ARGUMENT : RESTRIDE_UNSUPPORTED,
                                  "element size in bits", bits, error);
  }
  if (tensor->ndim > RESTRIDE_MAX_RANK)
    return restride_detail_refuse(RESTRIDE_UNSUPPORTED, "unsupported rank", tensor->ndim, error);
  if (tensor->ndim < 0 || (tensor->ndim > 0 && tensor->shape == NULL)) {
    return restride_detail_refuse(RESTRIDE_INVALID_ARGUMENT, "shape is missing: its rank",
                                  tensor->ndim, error);
  }

  result.format = axes;
  result.rank = tensor->ndim;
  result.has_byte_strides = true;
  const int64_t unit = (bits + 7) / 8;  // The strides of 4-bit elements count those.
  const int64_t most = INT64_MAX / unit;
  bool is_empty = false;
  for (int i = 0; i < tensor->ndim; ++i) is_empty = is_empty || tensor->shape[i] == 0;
  int64_t dense = 1;  // Null strides mean row-major.
  for (int i = tensor->ndim - 1; i >= 0; --i) {
    const int64_t extent = tensor->shape[i];
    const int64_t given = tensor->strides != NULL ? tensor->strides[i] : dense;
    const int64_t stride = extent <= 1 || is_empty ? 0 : given;
    if (stride > most || stride < -most)
      return restride_detail_refuse(RESTRIDE_OVERFLOW, "axis whose stride overflows", i, error);
    result.extents[i] = extent;
    result.byte_strides[i] = stride * unit;
    if (extent > 1) dense = dense <= most / extent ? dense * extent : most;
  }
  int64_t bytes = 0;
  const restride_code code = restride_size_bytes(&result, &bytes, error);
  if (code != RESTRIDE_OK) return code;
  *data = tensor->data == NULL ? NULL : (char*)tensor->data + tensor->byte_offset;
  *layout = result;
  return RESTRIDE_OK;
}

#ifdef DLPACK_MAJOR_VERSION

/// The same for the struct of DLPack 1.0 and later. With `is_destination`, a read-only tensor
/// fails.
static inline restride_code restride_from_dlpack_versioned(
    const struct DLManagedTensorVersioned* tensor, const char* axes, bool is_destination,
    void** data, restride_layout* layout, restride_error* error) {
  if (tensor != NULL && tensor->version.major != DLPACK_MAJOR_VERSION) {
    return restride_detail_refuse(RESTRIDE_UNSUPPORTED, "unsupported major version",
                                  (int)tensor->version.major, error);
  }
  if (tensor != NULL && is_destination && (tensor->flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0)
    return restride_detail_refuse(RESTRIDE_INVALID_ARGUMENT, "read-only flag", 1, error);
  const restride_code code =
      restride_from_dlpack(tensor != NULL ? &tensor->dl_tensor : NULL, axes, data, layout, error);
  // Each 4-bit element then has a byte to itself. By number, since DLPack 1.0 lacks the name.
  const uint64_t padded = 4;
  if (code == RESTRIDE_OK && (tensor->flags & padded) != 0 && layout->dtype >= RESTRIDE_I4) {
    for (int i = 0; i < layout->rank; ++i) layout->byte_strides[i] *= 2;
  }
  return code;
}

#endif
// NOLINTEND(modernize-*)

#endif
