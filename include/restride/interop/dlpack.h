// DLPack tensors for the C API. Nothing is copied, and no ownership is taken.
#ifndef RESTRIDE_INTEROP_DLPACK_H
#define RESTRIDE_INTEROP_DLPACK_H

// NOLINTBEGIN(modernize-*): this is C.
#include <dlpack/dlpack.h>
#include <stdio.h>
#include <string.h>

#include "restride/restride.h"

static inline restride_code restride_detail_refuse(restride_code code, const char* what, int value,
                                                   restride_error* error) {
  if (error != NULL)
    snprintf(error->message, sizeof error->message, "the DLPack tensor's %s is %d", what, value);
  return code;
}

// By number, since older headers lack the later names. Others, such as 8-bit floats, are opaque.
static inline restride_dtype restride_detail_dlpack_dtype(DLDataType type) {
  static const restride_dtype by_code_and_size[7][5] = {
      {RESTRIDE_I8, RESTRIDE_I16, RESTRIDE_I32, RESTRIDE_I64, 0},
      {RESTRIDE_U8, RESTRIDE_U16, RESTRIDE_U32, RESTRIDE_U64, 0},
      {0, RESTRIDE_F16, RESTRIDE_F32, RESTRIDE_F64, 0},
      {0, 0, 0, 0, 0},
      {0, RESTRIDE_BF16, 0, 0, 0},
      {0, 0, 0, RESTRIDE_C64, RESTRIDE_C128},
      {RESTRIDE_BOOL, 0, 0, 0, 0}};
  for (int size = 0; size < 5 && type.code < 7 && type.lanes == 1; ++size) {
    if (type.bits == 8 << size && by_code_and_size[type.code][size] != 0)
      return by_code_and_size[type.code][size];
  }
  return RESTRIDE_OPAQUE(type.bits * type.lanes / 8);
}

static inline bool restride_detail_dlpack_device(DLDevice given, restride_device* device) {
  const int type = (int)given.device_type;
  const int cuda_pinned = 3;
  const int rocm_pinned = 11;
  memset(device, 0, sizeof *device);
#ifdef RESTRIDE_CUDA
  const int cuda_managed = 13;
  if (type == kDLCUDA || type == cuda_managed) *device = restride_cuda_device(given.device_id);
#endif
  return device->backend != NULL || type == kDLCPU || type == cuda_pinned || type == rocm_pinned;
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
  if (bits == 0 || bits % 8 != 0) {
    return restride_detail_refuse(bits == 0 ? RESTRIDE_INVALID_ARGUMENT : RESTRIDE_UNSUPPORTED,
                                  "element size in bits", bits, error);
  }
  if (tensor->ndim > RESTRIDE_MAX_RANK)
    return restride_detail_refuse(RESTRIDE_UNSUPPORTED, "unsupported rank", tensor->ndim, error);
  if (tensor->ndim < 0 || (tensor->ndim > 0 && tensor->shape == NULL)) {
    return restride_detail_refuse(RESTRIDE_INVALID_ARGUMENT, "shape is missing: its rank",
                                  tensor->ndim, error);
  }

  result.dtype = restride_detail_dlpack_dtype(tensor->dtype);
  result.format = axes;
  result.rank = tensor->ndim;
  result.has_byte_strides = true;
  const int64_t most = INT64_MAX / (bits / 8);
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
    result.byte_strides[i] = stride * (bits / 8);
    if (extent > 1) dense = dense <= most / extent ? dense * extent : most;
  }
  int64_t bytes = 0;
  const restride_code code = restride_size_bytes(&result, &bytes, error);
  if (code != RESTRIDE_OK) return code;
  *data = tensor->data == NULL ? NULL : (char*)tensor->data + tensor->byte_offset;
  *layout = result;
  return RESTRIDE_OK;
}
// NOLINTEND(modernize-*)

#endif
