// What pack() can read beyond a whole Image: a camera's YUV planes, a box, a mirror and a turn.
#pragma once

#include "restride/packing.hpp"

namespace restride {

/// Bytes that hold a frame's samples of one kind, or of several. It owns nothing.
struct Plane {
  const void* data;
  /// All that may be read. The last row needs no padding after it.
  int64_t size_bytes;
  int64_t row_stride_bytes = 0;  ///< 0 for no gap between rows.
  /// From one sample to the next in a row; 0 for no gap. Only Frame::yuv420() and yuv420p10() read
  /// it, since every other constructor's format fixes it.
  int64_t pixel_stride_bytes = 0;
};

enum class YuvMatrix { bt601, bt709, bt2020 };

enum class YuvRange {
  limited,  ///< Black is 16 and white 235, as in most video.
  full,     ///< Black is 0 and white 255, as in JPEG.
};

namespace detail {

// Where a frame's Y, U or V samples lie.
struct Samples {
  const void* data;
  int64_t size_bytes;  // Readable from `data` on.
  int64_t offset_bytes;
  int64_t row_stride_bytes;
  int64_t pixel_stride_bytes;
};

struct FrameSpec {
  ConstImage image;  // Of a YUV frame, it has the size, the device, and the dtype once converted.
  bool is_yuv = false;
  Samples yuv[3] = {};
  bool has_half_chroma_rows = true;  // There are always half as many chroma columns.
  int unused_low_bits = 0;           // In a 16-bit sample, below its 10.
  YuvMatrix matrix = YuvMatrix::bt601;
  YuvRange range = YuvRange::limited;

  bool has_box = false;
  int64_t top = 0;
  int64_t left = 0;
  int64_t box_height = 0;
  int64_t box_width = 0;

  // Any turns and mirrors come down to swapping the axes, and then reversing some of them.
  bool swaps_axes = false;
  bool reverses_rows = false;
  bool reverses_cols = false;
};

}  // namespace detail

/// The source of one row of a batch: an image or a YUV frame, and which part of it to take which
/// way up. It owns nothing, and pack() checks it.
///
/// A YUV frame becomes RGB pixels of u8, or of u16 if it has 10 bits. It is BT.601 with limited
/// range unless colours() says otherwise. Its sides may be odd: the chroma's are rounded up.
class Frame {
 public:
  RESTRIDE_PER_ISA constexpr explicit Frame(const ConstImage& image) : state_{image} {}

  /// Y, and a plane of U and V in turns.
  RESTRIDE_PER_ISA static constexpr Frame nv12(int64_t height, int64_t width, Plane y, Plane uv) {
    return semi_planar(height, width, dtype::u8, y, uv);
  }

  /// The same in one buffer, where the chroma starts right after `height` rows. A decoder that
  /// rounds the height up, as from 1080 to 1088, needs the form with two planes.
  RESTRIDE_PER_ISA static constexpr Frame nv12(int64_t height, int64_t width, Plane both) {
    return chroma_after_luma(nv12(height, width, both, both));
  }

  /// NV12 with V before U.
  RESTRIDE_PER_ISA static constexpr Frame nv21(int64_t height, int64_t width, Plane y, Plane vu) {
    return with_chroma_swapped(nv12(height, width, y, vu));
  }

  RESTRIDE_PER_ISA static constexpr Frame nv21(int64_t height, int64_t width, Plane both) {
    return with_chroma_swapped(nv12(height, width, both));
  }

  /// NV12 in 16-bit samples, whose high 10 bits count.
  RESTRIDE_PER_ISA static constexpr Frame p010(int64_t height, int64_t width, Plane y, Plane uv) {
    Frame frame = semi_planar(height, width, dtype::u16, y, uv);
    frame.state_.unused_low_bits = 6;
    return frame;
  }

  RESTRIDE_PER_ISA static constexpr Frame p010(int64_t height, int64_t width, Plane both) {
    return chroma_after_luma(p010(height, width, both, both));
  }

  /// Three planes with any strides: I420, YV12, and Android's YUV_420_888.
  RESTRIDE_PER_ISA static constexpr Frame yuv420(int64_t height, int64_t width, Plane y, Plane u,
                                                 Plane v) {
    return planar(height, width, dtype::u8, y, u, v);
  }

  /// The same in 16-bit samples whose low 10 bits count, as in FFmpeg's yuv420p10le.
  RESTRIDE_PER_ISA static constexpr Frame yuv420p10(int64_t height, int64_t width, Plane y, Plane u,
                                                    Plane v) {
    return planar(height, width, dtype::u16, y, u, v);
  }

  /// Y, U and V in one buffer. The chroma's row stride is half the luma's, rounded up.
  RESTRIDE_PER_ISA static constexpr Frame i420(int64_t height, int64_t width, Plane all) {
    return three_in_one(height, width, all, 1);
  }

  /// Y, V and U in one buffer as Android has them, where row strides are rounded up to 16. Give any
  /// other YV12 to yuv420().
  RESTRIDE_PER_ISA static constexpr Frame yv12(int64_t height, int64_t width, Plane all) {
    return with_chroma_swapped(three_in_one(height, width, all, 16));
  }

  /// One plane of Y0 U Y1 V for each pair of pixels; also called YUY2.
  RESTRIDE_PER_ISA static constexpr Frame yuyv(int64_t height, int64_t width, Plane all) {
    return interleaved(height, width, all, 0, 1);
  }

  /// One plane of U Y0 V Y1.
  RESTRIDE_PER_ISA static constexpr Frame uyvy(int64_t height, int64_t width, Plane all) {
    return interleaved(height, width, all, 1, 0);
  }

  /// How its YUV becomes RGB.
  [[nodiscard]] RESTRIDE_PER_ISA constexpr Frame colours(YuvMatrix matrix, YuvRange range) const {
    Frame frame = *this;
    frame.state_.matrix = matrix;
    frame.state_.range = range;
    return frame;
  }

  [[nodiscard]] RESTRIDE_PER_ISA constexpr Frame colors(YuvMatrix matrix, YuvRange range) const {
    return colours(matrix, range);
  }

  /// Only these pixels, counted in the whole frame as it is stored, whatever its turns and mirrors.
  /// The box is cut out first, so nothing outside it shows in the result.
  [[nodiscard]] RESTRIDE_PER_ISA constexpr Frame box(int64_t top, int64_t left, int64_t height,
                                                     int64_t width) const {
    Frame frame = *this;
    frame.state_.has_box = true;
    frame.state_.top = top;
    frame.state_.left = left;
    frame.state_.box_height = height;
    frame.state_.box_width = width;
    return frame;
  }

  /// Left and right change places. Mirrors and turns apply in their order, and before resizing.
  [[nodiscard]] RESTRIDE_PER_ISA constexpr Frame mirrored() const {
    Frame frame = *this;
    frame.state_.reverses_cols = !state_.reverses_cols;
    return frame;
  }

  /// Turned clockwise by so many right angles, or anticlockwise if that is negative.
  [[nodiscard]] RESTRIDE_PER_ISA constexpr Frame turned(int quarter_turns) const {
    Frame frame = *this;
    detail::FrameSpec& spec = frame.state_;
    for (int turn = 0; turn < (quarter_turns % 4 + 4) % 4; ++turn) {
      const bool reversed_rows = spec.reverses_rows;
      spec.swaps_axes = !spec.swaps_axes;
      spec.reverses_rows = spec.reverses_cols;
      spec.reverses_cols = !reversed_rows;
    }
    return frame;
  }

  /// The same in a device's memory.
  [[nodiscard]] RESTRIDE_PER_ISA constexpr Frame on(Device where) const {
    Frame frame = *this;
    frame.state_.image.device = where;
    return frame;
  }

  /// Of its box, after its turns.
  RESTRIDE_PER_ISA constexpr ImageSize size() const {
    const ImageSize stored = state_.has_box ? ImageSize{state_.box_height, state_.box_width}
                                            : ImageSize{state_.image.height, state_.image.width};
    return state_.swaps_axes ? ImageSize{stored.width, stored.height} : stored;
  }

 private:
  friend struct detail::Access;

  // pack() refuses any number that this changes. Until then it keeps sums and products in range.
  RESTRIDE_PER_ISA static constexpr int64_t bounded(int64_t number) {
    return detail::clamp(number, 0, INT32_MAX);
  }

  RESTRIDE_PER_ISA static constexpr int64_t halved(int64_t side) { return (bounded(side) + 1) / 2; }

  RESTRIDE_PER_ISA static constexpr detail::Samples samples(Plane plane, int64_t offset_bytes,
                                                            int64_t in_row, int64_t step_bytes) {
    const int64_t dense_bytes = bounded(in_row) * bounded(step_bytes);
    return {plane.data, plane.size_bytes, offset_bytes,
            plane.row_stride_bytes != 0 ? plane.row_stride_bytes : dense_bytes, step_bytes};
  }

  RESTRIDE_PER_ISA static constexpr Frame of_yuv(int64_t height, int64_t width, DType type,
                                                 detail::Samples y, detail::Samples u,
                                                 detail::Samples v) {
    Frame frame(ConstImage{nullptr, height, width, PixelFormat::rgb, 0, type});
    frame.state_.is_yuv = true;
    frame.state_.yuv[0] = y;
    frame.state_.yuv[1] = u;
    frame.state_.yuv[2] = v;
    return frame;
  }

  RESTRIDE_PER_ISA static constexpr Frame planar(int64_t height, int64_t width, DType type, Plane y,
                                                 Plane u, Plane v) {
    const auto of = [&](Plane plane, int64_t in_row) {
      return samples(plane, 0, in_row,
                     plane.pixel_stride_bytes != 0 ? plane.pixel_stride_bytes : type.bytes);
    };
    return of_yuv(height, width, type, of(y, width), of(u, halved(width)), of(v, halved(width)));
  }

  RESTRIDE_PER_ISA static constexpr Frame semi_planar(int64_t height, int64_t width, DType type,
                                                      Plane y, Plane uv) {
    return of_yuv(height, width, type, samples(y, 0, width, type.bytes),
                  samples(uv, 0, halved(width), 2 * type.bytes),
                  samples(uv, type.bytes, halved(width), 2 * type.bytes));
  }

  RESTRIDE_PER_ISA static constexpr Frame interleaved(int64_t height, int64_t width, Plane all,
                                                      int64_t y_offset_bytes,
                                                      int64_t u_offset_bytes) {
    Frame frame =
        of_yuv(height, width, dtype::u8, samples(all, y_offset_bytes, 2 * halved(width), 2),
               samples(all, u_offset_bytes, halved(width), 4),
               samples(all, u_offset_bytes + 2, halved(width), 4));
    frame.state_.has_half_chroma_rows = false;
    return frame;
  }

  RESTRIDE_PER_ISA static constexpr Frame three_in_one(int64_t height, int64_t width, Plane all,
                                                       int64_t stride_multiple) {
    const detail::Samples y = samples(all, 0, detail::round_up(bounded(width), stride_multiple), 1);
    const int64_t stride_bytes = detail::round_up(halved(y.row_stride_bytes), stride_multiple);
    return chroma_after_luma(
        of_yuv(height, width, dtype::u8, y, {all.data, all.size_bytes, 0, stride_bytes, 1},
               {all.data, all.size_bytes, halved(height) * stride_bytes, stride_bytes, 1}));
  }

  RESTRIDE_PER_ISA static constexpr Frame chroma_after_luma(Frame frame) {
    detail::FrameSpec& spec = frame.state_;
    const int64_t luma_bytes = bounded(spec.image.height) * bounded(spec.yuv[0].row_stride_bytes);
    spec.yuv[1].offset_bytes += luma_bytes;
    spec.yuv[2].offset_bytes += luma_bytes;
    return frame;
  }

  RESTRIDE_PER_ISA static constexpr Frame with_chroma_swapped(Frame frame) {
    const detail::Samples first = frame.state_.yuv[1];
    frame.state_.yuv[1] = frame.state_.yuv[2];
    frame.state_.yuv[2] = first;
    return frame;
  }

  detail::FrameSpec state_;
};

struct ImagePoint {
  double x;
  double y;
};

/// Where a frame went in its row of the batch, and the way back for what a model finds there.
/// Coordinates count the edges of pixels, so the first pixel lies from 0 to 1.
struct Mapping {
  ImageSize scaled;  ///< The frame's box after its turns and its resize, before any crop.
  int64_t top;       ///< Where that starts in the tensor. Negative where it is cropped.
  int64_t left;

  /// The frame's x is x_offset + x_scale * the tensor's x, and likewise y. A scale is negative
  /// where the axis is reversed.
  double x_scale;
  double x_offset;
  double y_scale;
  double y_offset;
  bool swaps_axes;  ///< After a quarter turn, the frame's x comes from the tensor's y instead.

  /// In the whole frame as it is stored.
  RESTRIDE_PER_ISA constexpr ImagePoint to_frame(ImagePoint in_tensor) const {
    return {x_offset + x_scale * (swaps_axes ? in_tensor.y : in_tensor.x),
            y_offset + y_scale * (swaps_axes ? in_tensor.x : in_tensor.y)};
  }
};

}  // namespace restride
