// What pack() checks of each frame.
#pragma once

#include "restride/detail/api/batch_checks.hpp"
#include "restride/detail/lower/frames.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

inline Status check_size(const char* what, ImageSize size) {
  const auto is_side = [](int64_t side) { return side >= 1 && side <= max_sampled_side; };
  if (is_side(size.height) && is_side(size.width)) return {};
  if (size.height < 1 || size.width < 1)
    return fail(StatusCode::invalid_argument, "{} is empty: {} x {}",
                {what, size.height, size.width});
  return fail(StatusCode::unsupported, "{} is {} x {}, and no side may be over {}",
              {what, size.height, size.width, max_sampled_side});
}

inline Status check_box(const FrameSpec& frame) {
  const ConstImage& image = frame.image;
  RESTRIDE_TRY(check_size("the image", {image.height, image.width}));
  if (!frame.has_box) return {};
  RESTRIDE_TRY(check_size("the box", {frame.box_height, frame.box_width}));
  if (frame.top >= 0 && frame.top <= image.height - frame.box_height && frame.left >= 0 &&
      frame.left <= image.width - frame.box_width)
    return {};
  return fail(
      StatusCode::invalid_argument,
      "the box of {} x {} at ({}, {}) is past the edge of an image of {} x {}",
      {frame.box_height, frame.box_width, frame.top, frame.left, image.height, image.width});
}

inline Status check_stride_limit(int64_t stride_bytes) {
  if (stride_bytes >= -INT32_MAX && stride_bytes <= INT32_MAX) return {};
  return fail(StatusCode::unsupported, "a stride is {} bytes, and none may be over {}",
              {stride_bytes, INT32_MAX});
}

inline Status check_yuv_plane(const FrameSpec& frame, int plane) {
  const Samples& samples = frame.yuv[plane];
  const char name = "YUV"[plane];
  const int64_t sample_bytes = frame.image.dtype.bytes;
  const auto [rows, cols] = plane_size(frame, plane);
  RESTRIDE_TRY(check_stride_limit(samples.pixel_stride_bytes));
  if (samples.pixel_stride_bytes < sample_bytes) {
    return fail(StatusCode::invalid_argument,
                "the {} plane's pixel stride is {} bytes, but a sample holds {}",
                {name, samples.pixel_stride_bytes, sample_bytes});
  }
  const int64_t row_bytes = (cols - 1) * samples.pixel_stride_bytes + sample_bytes;
  RESTRIDE_TRY(check_stride_limit(samples.row_stride_bytes));
  if (samples.row_stride_bytes < row_bytes) {
    return fail(StatusCode::invalid_argument,
                "the {} plane's row stride is {} bytes, but a row holds {}",
                {name, samples.row_stride_bytes, row_bytes});
  }
  const int64_t needed = samples.offset_bytes + (rows - 1) * samples.row_stride_bytes + row_bytes;
  if (samples.size_bytes >= needed) return {};
  return fail(StatusCode::invalid_argument,
              "the {} plane is too small: {} rows at a stride of {} end at byte {}, and it has {}",
              {name, rows, samples.row_stride_bytes, needed, samples.size_bytes});
}

// All but its pointers.
inline Status check_frame(const FrameSpec& frame) {
  RESTRIDE_TRY(check_box(frame));
  const ConstImage& image = frame.image;
  if (frame.is_yuv) {
    if (frame.matrix < YuvMatrix::bt601 || frame.matrix > YuvMatrix::bt2020)
      return fail(StatusCode::invalid_argument, "there is no such YUV matrix");
    for (int plane = 0; plane < 3; ++plane) RESTRIDE_TRY(check_yuv_plane(frame, plane));
    return {};
  }
  RESTRIDE_TRY(check_stride_limit(image.pitch_bytes));
  RESTRIDE_TRY(image.view().status());
  if (image.dtype == dtype::u8 || image.dtype == dtype::u16 || image.dtype == dtype::f32) return {};
  return fail(StatusCode::unsupported, "frames and resized images are of u8, u16 or f32, not {}",
              {text_of(image.dtype)});
}

inline Status check_pointers(const FrameSpec& frame) {
  for (int plane = 0; plane < plane_count(frame); ++plane) {
    if ((frame.is_yuv ? frame.yuv[plane].data : frame.image.data) == nullptr)
      return null_pointer("source");
  }
  return {};
}

// A frame must not overlap any row of the batch, its own or another's.
inline Status check_apart_from(const FrameSpec& frame, const Target& batch, const void* dst) {
  for (int i = 0; i < plane_count(frame); ++i) {
    const PlaneShape plane = plane_of(frame, i);
    Geometry from;
    set_pixels(frame.image.dtype, frame.is_yuv ? 1 : channel_count(frame.image.pixel_format),
               plain_axis('H', plane.rows, plane.rows > 1 ? plane.row_stride_bytes : 0),
               plain_axis('W', plane.cols, plane.pixel_stride_bytes), from);
    RESTRIDE_TRY(check_buffers(from, span_of(from), plane.first, batch.to, span_of(batch.to), dst,
                               batch.padding.is_written));
  }
  return {};
}

inline Status check_fit(const Frame& frame, const Target& batch) {
  const auto& resize = Access::state(batch.packing.resize);
  if (resize.filter < Filter::pillow_bilinear || resize.filter > Filter::opencv_cubic)
    return fail(StatusCode::invalid_argument, "there is no such filter");
  const ImageSize tensor = size_of(batch);
  RESTRIDE_TRY(check_size("the tensor", tensor));
  if (resize.has_size) RESTRIDE_TRY(check_size("the size to resize to", resize.size));
  const auto [scaled, corner] = fit(frame, batch);
  RESTRIDE_TRY(check_size("the resized image", scaled));
  if (resize.pack != nullptr) {
    if (corner.top > -scaled.height && corner.top < tensor.height && corner.left > -scaled.width &&
        corner.left < tensor.width)
      return {};
    return fail(
        StatusCode::mismatch, "an image of {} x {} at ({}, {}) lies outside {} x {}",
        {scaled.height, scaled.width, corner.top, corner.left, tensor.height, tensor.width});
  }
  if (batch.packing.placement.kind != Placement::Kind::same_size)
    return check_fits(batch, scaled, corner);
  if (scaled.height == tensor.height && scaled.width == tensor.width) return {};
  return fail(StatusCode::mismatch,
              "the image is {} x {} and the tensor {} x {}; give a Resize or a Placement",
              {scaled.height, scaled.width, tensor.height, tensor.width});
}

// The transform is checked as if the resized pixels lay in memory, with the tensor's channels.
inline Status check_pixels(DType pixel_type, const Target& batch, Lifetime lifetime) {
  const PixelFormat format = batch.packing.pixel_format;
  Geometry from;
  set_pixels(pixel_type, channel_count(format), plain_axis('H', extent_of(batch, 'H'), 0),
             plain_axis('W', extent_of(batch, 'W'), 0), from);
  if (find_axis(batch.to, 'N') >= 0) from.axes.push_back(plain_axis('N', extent_of(batch, 'N'), 0));
  const Transform transform = transform_from(format, batch.packing);
  return check_transform(Access::state(transform), from, batch.to, lifetime);
}

// All but the pointers.
inline Status check_frame_for(const Frame& frame, const Target& batch, Device device,
                              Lifetime lifetime) {
  const FrameSpec& spec = Access::state(frame);
  RESTRIDE_TRY(check_frame(spec));
  RESTRIDE_TRY(check_image_device(spec.image, device));
  RESTRIDE_TRY(check_fit(frame, batch));
  return check_pixels(spec.image.dtype, batch, lifetime);
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
