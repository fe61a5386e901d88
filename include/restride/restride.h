// The C API, for C99 and for other languages' bindings. Link the compiled library.
//
// A tensor is a pointer and a restride_layout. An optional field that is zero asks for the default,
// so initialise structs with designators. They never change: a later release adds functions, or
// gives a meaning to `reserved`, which must otherwise be null. The guarantees and limits are those
// of the C++ API.
#ifndef RESTRIDE_RESTRIDE_H
#define RESTRIDE_RESTRIDE_H

// NOLINTBEGIN(modernize-*,readability-identifier-naming): this is C.
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "restride/detail/base/compiler.h"
#include "restride/version.h"

#ifdef __cplusplus
extern "C" {
#endif

#define RESTRIDE_MAX_RANK 12

/// What a function returns: RESTRIDE_OK, or the kind of its failure.
typedef int32_t restride_code;
enum {
  RESTRIDE_OK,
  RESTRIDE_INVALID_ARGUMENT,  ///< A value that makes no sense: a negative extent, a null pointer.
  RESTRIDE_INVALID_FORMAT,    ///< A format that is malformed, unknown or ambiguous.
  RESTRIDE_MISMATCH,          ///< The two sides disagree about axes, extents or dtype.
  RESTRIDE_OVERFLOW,          ///< A size that cannot be addressed.
  RESTRIDE_OVERLAP,           ///< The destination shares bytes with the source, or with itself.
  RESTRIDE_UNSUPPORTED,       ///< A request that is past one of the library's limits.
  RESTRIDE_NO_DEVICE,         ///< There is no such GPU, or no driver for it.
  RESTRIDE_DEVICE_ERROR,      ///< A call to CUDA failed.
  RESTRIDE_OUT_OF_MEMORY
};

/// Receives a sentence naming the cause of a failure. Success leaves it alone. It may be null.
typedef struct restride_error {
  char message[256];
} restride_error;

/// One of the names below, or RESTRIDE_OPAQUE(bytes) for elements that are only moved.
typedef int32_t restride_dtype;
enum {
  RESTRIDE_BOOL = 1,
  RESTRIDE_I8,
  RESTRIDE_I16,
  RESTRIDE_I32,
  RESTRIDE_I64,
  RESTRIDE_U8,
  RESTRIDE_U16,
  RESTRIDE_U32,
  RESTRIDE_U64,
  RESTRIDE_F16,
  RESTRIDE_BF16,
  RESTRIDE_F32,
  RESTRIDE_F64,
  RESTRIDE_C64,
  RESTRIDE_C128,
  RESTRIDE_F8E4M3FN = 32,
  RESTRIDE_F8E5M2,
  // DLPack's other 8-bit floats can be moved, but not cast.
  RESTRIDE_F8E3M4,
  RESTRIDE_F8E4M3,
  RESTRIDE_F8E4M3B11FNUZ,
  RESTRIDE_F8E4M3FNUZ,
  RESTRIDE_F8E5M2FNUZ,
  RESTRIDE_F8E8M0FNU,
  // Two to a byte, the low half first. Their `byte_strides` count elements.
  RESTRIDE_I4 = 48,
  RESTRIDE_U4,
  RESTRIDE_F4E2M1FN
};
#define RESTRIDE_OPAQUE(bytes) (-(restride_dtype)(bytes))

/// Whose memory a tensor is in. Zero is the CPU's, and restride_cuda_device() gives a GPU's.
typedef struct restride_device {
  const void* backend;
  int32_t index;
} restride_device;

/// Where each element lies, relative to a pointer. Axes are matched by name.
typedef struct restride_layout {
  restride_dtype dtype;
  const char* format;  ///< Such as "NHWC", "NCHW8c" or "kCHW32".
  int32_t rank;
  int64_t extents[RESTRIDE_MAX_RANK];       ///< Logical, in the order the format names its axes.
  bool has_byte_strides;                    ///< Without them, the format says where elements lie.
  int64_t byte_strides[RESTRIDE_MAX_RANK];  ///< They may be negative, or 0 in a source.
  int64_t block;                            ///< For a format that needs one, such as "NCHW#c".
  int64_t
      pad_multiples[RESTRIDE_MAX_RANK];  ///< An axis is stored rounded up to this, with padding.
  int64_t pitches_bytes[RESTRIDE_MAX_RANK];  ///< One step along an axis, or one block of it.
  restride_device device;
  const void* reserved;
} restride_layout;

/// What a transform computes, before it rounds to the destination's dtype. An integer saturates,
/// and so does an 8-bit float. A number too large for a wider float becomes infinity.
enum {
  RESTRIDE_CAST,         ///< x
  RESTRIDE_AFFINE,       ///< (x - offset) * scale
  RESTRIDE_NORMALISE,    ///< (x - offset) / scale: a mean and a deviation, in `units`.
  RESTRIDE_DENORMALISE,  ///< The inverse of that.
  RESTRIDE_QUANTISE,     ///< round(x / scale) + offset: a zero point.
  RESTRIDE_DEQUANTISE,   ///< (x - offset) * scale: a zero point.
  RESTRIDE_NORMALIZE = RESTRIDE_NORMALISE,
  RESTRIDE_DENORMALIZE = RESTRIDE_DENORMALISE,
  RESTRIDE_QUANTIZE = RESTRIDE_QUANTISE,
  RESTRIDE_DEQUANTIZE = RESTRIDE_DEQUANTISE,
  /// Add this to a kind, and a number too large for an 8-bit float becomes infinity, or else NaN.
  RESTRIDE_NO_SATURATION = 0x100,
  /// Add this to RESTRIDE_QUANTISE or RESTRIDE_DEQUANTISE, and point the transform's `reserved` at
  /// a restride_block_scales. The blocks are along its `axis`. It has no `scales`, and one offset
  /// at most.
  RESTRIDE_BY_BLOCKS = 0x200
};

/// A scale for each block along one axis and each index along the others, as in ONNX's
/// QuantizeLinear. The two tensors are on the data's device. A plan does not copy them: each run
/// reads them anew.
typedef struct restride_block_scales {
  int64_t block;
  const void* scales;
  const restride_layout* scales_layout;
  const void* zero_points;
  const restride_layout*
      zero_points_layout;  ///< Without it, the transform's offset serves all blocks.
  const void* reserved;
} restride_block_scales;

/// The scale that a mean and a deviation are given in. There is no default.
enum {
  RESTRIDE_UNITS_ZERO_TO_ONE = 1,  ///< As torchvision's are: 1 is a pixel of 255 in u8.
  RESTRIDE_UNITS_PIXELS            ///< The pixels' own values, as in 123.675.
};

/// In a channel map, a channel that has no source.
#define RESTRIDE_CONSTANT_CHANNEL (-1)

/// What happens to each element on its way. A list has one number, or one for each channel in the
/// model's order: the destination's, but the source's to denormalise or dequantise.
typedef struct restride_transform {
  int32_t kind;
  const double* offsets;  ///< None means 0.
  int64_t offset_count;
  const double* scales;  ///< None means 1.
  int64_t scale_count;
  int32_t units;
  char axis;   ///< The channels' axis; 'C' by default.
  bool exact;  ///< Divides, for the very bits of torchvision and ONNX, and is slower.
  /// Channel i of the destination comes from channels[i]: {2, 1, 0} swaps. None keeps the order.
  const int32_t* channels;
  int32_t channel_count;
  double constant;  ///< For a RESTRIDE_CONSTANT_CHANNEL.
  const void* reserved;
} restride_transform;

/// How the destination is written.
enum {
  RESTRIDE_STORES_AUTOMATIC,  ///< Streaming where that pays.
  RESTRIDE_STORES_CACHED,     ///< The destination is about to be read.
  RESTRIDE_STORES_STREAMING   ///< It is not: bypass the cache where the CPU and the shape allow.
};

/// Null stands for all the defaults.
typedef struct restride_options {
  const restride_transform* transform;  ///< Without one, the dtypes must be equal.
  const void* padding_value;            ///< One element of the destination. Null pads with zero.
  bool keeps_padding;                   ///< Leaves the destination's padding as it is.
  int32_t stores;
  const void* reserved;
} restride_options;

struct CUstream_st;

/// One of the caller's CUDA streams, with memory lent to conversions between the CPU and a GPU.
typedef struct restride_stream {
  struct CUstream_st* handle;  ///< A cudaStream_t.
  void* device_workspace;
  int64_t device_workspace_bytes;
  void* host_workspace;
  int64_t host_workspace_bytes;
} restride_stream;

/// A prepared conversion. It is immutable, so threads can share it, and its runs do not allocate.
typedef struct restride_plan restride_plan;

/// The RESTRIDE_VERSION_STRING of the library that is running.
RESTRIDE_EXPORT const char* restride_version(void);

/// A GPU, numbered as cudaSetDevice() does. Link restride::cuda for this.
RESTRIDE_EXPORT restride_device restride_cuda_device(int32_t index);

/// The dtype of a DLDataType's three numbers. One that has no name here is opaque, or gives 0
/// if it is not a whole number of bytes.
RESTRIDE_EXPORT restride_dtype restride_dlpack_dtype(uint8_t code, uint8_t bits, uint16_t lanes);

/// The bytes to allocate behind the pointer, with padding. Negative strides reach before it too.
RESTRIDE_EXPORT restride_code restride_size_bytes(const restride_layout* layout, int64_t* bytes,
                                                  restride_error* error);

/// Plans a conversion and runs it, as restride_plan_run() does, without allocating.
RESTRIDE_EXPORT restride_code restride_convert(const void* src, const restride_layout* from,
                                               void* dst, const restride_layout* to,
                                               const restride_options* options,
                                               restride_error* error);

/// numpy.transpose between dense row-major buffers. `shape` and `axes` have `rank` entries.
/// That may be up to 64, if merging the axes that stay neighbours leaves RESTRIDE_MAX_RANK.
RESTRIDE_EXPORT restride_code restride_permute(const void* src, void* dst, int64_t element_bytes,
                                               int32_t rank, const int64_t* shape,
                                               const int64_t* axes, restride_error* error);

/// The plan refers to none of the arguments, but for block scales' memory. On failure `*plan` is
/// null.
RESTRIDE_EXPORT restride_code restride_plan_create(const restride_layout* from,
                                                   const restride_layout* to,
                                                   const restride_options* options,
                                                   restride_plan** plan, restride_error* error);

/// The same with a chain of up to three transforms, done in one pass as if with f32 tensors between
/// them. `options` has no transform of its own.
RESTRIDE_EXPORT restride_code restride_plan_create_chain(
    const restride_layout* from, const restride_layout* to, const restride_transform* transforms,
    int32_t count, const restride_options* options, restride_plan** plan, restride_error* error);

/// Does nothing for null.
RESTRIDE_EXPORT void restride_plan_destroy(restride_plan* plan);

/// Converts on the calling thread, or queues the work on a GPU's default stream. On failure nothing
/// has been written, unless it is a RESTRIDE_DEVICE_ERROR.
RESTRIDE_EXPORT restride_code restride_plan_run(const restride_plan* plan, const void* src,
                                                void* dst, restride_error* error);

/// The most parts that are each large enough to be worth a thread. At least 1.
RESTRIDE_EXPORT int32_t restride_plan_max_parts(const restride_plan* plan);

/// Does share `part` of `parts`, counting from 0. The shares can run at once, on your own threads.
RESTRIDE_EXPORT restride_code restride_plan_run_part(const restride_plan* plan, const void* src,
                                                     void* dst, int32_t part, int32_t parts,
                                                     restride_error* error);

/// Runs the plan on each pair sources[i] and destinations[i], such as the pages of a cache. No
/// destination may share bytes with another pair. `stream` is null for the CPU, or a GPU's default.
RESTRIDE_EXPORT restride_code restride_plan_run_many(const restride_plan* plan,
                                                     const void* const* sources,
                                                     void* const* destinations, int64_t count,
                                                     const restride_stream* stream,
                                                     restride_error* error);

/// What a conversion between the CPU and a GPU needs from its stream. Other plans need none.
RESTRIDE_EXPORT int64_t restride_plan_device_workspace_bytes(const restride_plan* plan);
RESTRIDE_EXPORT int64_t restride_plan_host_workspace_bytes(const restride_plan* plan);

/// Queues a plan that involves a GPU. The buffers must live until the stream has reached the work.
RESTRIDE_EXPORT restride_code restride_plan_run_on_stream(const restride_plan* plan,
                                                          const void* src, void* dst,
                                                          const restride_stream* stream,
                                                          restride_error* error);

/// Says for people what the plan does. As snprintf(), it returns the length of the whole text.
/// It allocates, and ends the program if that fails.
RESTRIDE_EXPORT size_t restride_plan_describe(const restride_plan* plan, char* text,
                                              size_t capacity);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*,readability-identifier-naming)

#endif
