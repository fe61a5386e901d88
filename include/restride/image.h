// The C API for images and camera frames: resizing, YUV, boxes and borders. restride.h has the
// conventions, and the C++ headers frame.hpp and resize.hpp say more about each choice.
#ifndef RESTRIDE_IMAGE_H
#define RESTRIDE_IMAGE_H

// NOLINTBEGIN(modernize-*,readability-identifier-naming): this is C.
#include "restride/restride.h"

#ifdef __cplusplus
extern "C" {
#endif

/// What a frame holds. Up to RESTRIDE_PIXELS_GREY, they also name a tensor's channels.
enum {
  RESTRIDE_PIXELS_RGB,
  RESTRIDE_PIXELS_BGR,
  RESTRIDE_PIXELS_RGBA,
  RESTRIDE_PIXELS_BGRA,
  RESTRIDE_PIXELS_ARGB,
  RESTRIDE_PIXELS_GREY,
  RESTRIDE_PIXELS_NV12,  ///< These three have two planes, or both in the first.
  RESTRIDE_PIXELS_NV21,
  RESTRIDE_PIXELS_P010,
  RESTRIDE_PIXELS_YUV420,  ///< These two have Y, U and V, with any strides, as on Android.
  RESTRIDE_PIXELS_YUV420P10,
  RESTRIDE_PIXELS_I420,  ///< The rest have everything in the first plane.
  RESTRIDE_PIXELS_YV12,
  RESTRIDE_PIXELS_YUYV,
  RESTRIDE_PIXELS_UYVY,
  RESTRIDE_PIXELS_GRAY = RESTRIDE_PIXELS_GREY
};

enum { RESTRIDE_BT601, RESTRIDE_BT709, RESTRIDE_BT2020 };

typedef struct restride_plane {
  const void* data;
  int64_t size_bytes;          ///< All that may be read. Only YUV needs it.
  int64_t row_stride_bytes;    ///< 0 for no gap. An RGB or grey image's may be negative.
  int64_t pixel_stride_bytes;  ///< 0 for no gap. Only the two formats with three planes read it.
} restride_plane;

/// The source of one row of a batch. Its box is cut out, turned, mirrored and then resized.
typedef struct restride_frame {
  int32_t format;
  restride_dtype dtype;  ///< Of an RGB or grey image: u8 by default, u16 or f32.
  int64_t height;
  int64_t width;
  restride_plane planes[3];
  int32_t matrix;
  bool is_full_range;
  bool has_box;
  int64_t box_top;
  int64_t box_left;
  int64_t box_height;
  int64_t box_width;
  int32_t quarter_turns;  ///< Clockwise.
  bool is_mirrored;
  restride_device device;
  const void* reserved;
} restride_frame;

enum {
  RESTRIDE_FIT_NONE,
  RESTRIDE_FIT_STRETCH,
  RESTRIDE_FIT_LETTERBOX,
  RESTRIDE_FIT_SHORT_SIDE,  ///< That side is the packing's `height`.
  RESTRIDE_FIT_COVER        ///< Covers the tensor, and reads neither `height` nor `width`.
};

/// The filters. A packing with a fit must name one.
enum {
  RESTRIDE_PILLOW_BILINEAR = 1,
  RESTRIDE_PILLOW_BICUBIC,
  RESTRIDE_PILLOW_LANCZOS,
  RESTRIDE_PILLOW_BOX,
  RESTRIDE_PILLOW_NEAREST,
  RESTRIDE_OPENCV_LINEAR,
  RESTRIDE_OPENCV_NEAREST,
  RESTRIDE_OPENCV_CUBIC
};

enum { RESTRIDE_ALPHA_USUAL, RESTRIDE_ALPHA_PREMULTIPLIED, RESTRIDE_ALPHA_INDEPENDENT };

enum {
  RESTRIDE_BORDER_PIXEL,  ///< The fill, transformed like any other pixel.
  RESTRIDE_BORDER_VALUE,  ///< The fill, in the tensor's own units.
  RESTRIDE_BORDER_EDGE,
  RESTRIDE_BORDER_REFLECT,
  RESTRIDE_BORDER_WRAP
};

/// What a model expects of its input, beyond the layout. Null stands for all the defaults.
typedef struct restride_packing {
  int32_t pixel_format;  ///< The tensor's channels.
  int32_t fit;
  int32_t filter;
  int64_t height;  ///< What to stretch to or letterbox in; 0 x 0 for the tensor's size.
  int64_t width;
  bool never_enlarges;
  bool has_pillow_13_order;
  bool rounds_crop_down;
  int32_t alpha;
  bool has_corner;  ///< Without one, the picture is centred.
  int64_t top;
  int64_t left;
  int32_t border;
  const double* fill;  ///< One number, or one for each channel. None means 0.
  int64_t fill_count;
  restride_options options;  ///< Its transform has no channel map.
  const void* reserved;
} restride_packing;

/// Where a frame went. Its x is x_offset + x_scale * the tensor's x, and likewise y; but if the
/// axes are swapped, its x comes from the tensor's y.
typedef struct restride_mapping {
  int64_t scaled_height;
  int64_t scaled_width;
  int64_t top;
  int64_t left;
  double x_scale;
  double x_offset;
  double y_scale;
  double y_offset;
  bool swaps_axes;
} restride_mapping;

/// The caller's threads, or a stream. Null stands for the calling thread, or the default stream.
typedef struct restride_executor {
  int32_t threads;
  /// Calls task(context, 0) to task(context, parts - 1), and returns when all have returned.
  void (*parallel_for)(void* pool, int32_t parts, void (*task)(const void* context, int32_t part),
                       const void* context);
  void* pool;
  const restride_stream* stream;
} restride_executor;

/// Converts `count` frames into the rows of a batch with axes N, C, H and W, without allocating.
/// `mappings` is null, or has room for an entry for each.
RESTRIDE_EXPORT restride_code restride_pack(const restride_frame* frames, int64_t count, void* dst,
                                            const restride_layout* batch,
                                            const restride_packing* packing,
                                            const restride_executor* executor,
                                            restride_mapping* mappings, restride_error* error);

/// What a stream needs to bring these frames to a GPU.
RESTRIDE_EXPORT int64_t restride_frames_device_workspace_bytes(const restride_frame* frames,
                                                               int64_t count);

/// Keeps a filter's weights from run to run. Use it on one thread at a time.
typedef struct restride_pack_plan restride_pack_plan;

/// It allocates its workspace, for frames like `largest` on so many threads. The plan refers to
/// none of the arguments. On failure `*plan` is null.
RESTRIDE_EXPORT restride_code restride_pack_plan_create(const restride_frame* largest,
                                                        const restride_layout* batch,
                                                        const restride_packing* packing,
                                                        int32_t threads, restride_pack_plan** plan,
                                                        restride_error* error);

/// Does nothing for null.
RESTRIDE_EXPORT void restride_pack_plan_destroy(restride_pack_plan* plan);

/// What restride_pack() does, with any frames.
RESTRIDE_EXPORT restride_code restride_pack_plan_run(restride_pack_plan* plan,
                                                     const restride_frame* frames, int64_t count,
                                                     void* dst, const restride_executor* executor,
                                                     restride_mapping* mappings,
                                                     restride_error* error);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*,readability-identifier-naming)

#endif
