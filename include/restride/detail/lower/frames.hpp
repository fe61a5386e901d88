// What pack() of frames means, on any device: each frame becomes a Sampling, whose pixels then go
// the way of an image's.
#pragma once

#include "restride/detail/lower/fit.hpp"
#include "restride/detail/lower/frame_list.hpp"
#include "restride/detail/sampling/sample.hpp"

namespace restride::detail {

// The arguments of a pack() of frames that has been checked.
struct FrameBatch : Target {
  FrameList frames;
};

// The samples of one plane, or the pixels of an image, as a rectangle of memory.
struct PlaneShape {
  const Byte* first;
  int64_t rows;
  int64_t cols;
  int64_t row_stride_bytes;
  int64_t pixel_stride_bytes;
  int64_t row_bytes;  // From the first sample of a row to the end of its last.
};

inline namespace RESTRIDE_ISA {

inline int plane_count(const FrameSpec& frame) { return frame.is_yuv ? 3 : 1; }

inline ImageSize plane_size(const FrameSpec& frame, int plane) {
  const ConstImage& image = frame.image;
  if (plane == 0) return {image.height, image.width};
  return {frame.has_half_chroma_rows ? divide_up(image.height, 2) : image.height,
          divide_up(image.width, 2)};
}

inline PlaneShape plane_of(const FrameSpec& frame, int plane) {
  const ConstImage& image = frame.image;
  const auto [rows, cols] = plane_size(frame, plane);
  if (!frame.is_yuv) {
    return {static_cast<const Byte*>(image.data),
            rows,
            cols,
            pitch_of(image),
            pixel_bytes_of(image),
            row_bytes_of(image)};
  }
  const Samples& samples = frame.yuv[plane];
  return {static_cast<const Byte*>(samples.data) + samples.offset_bytes,
          rows,
          cols,
          samples.row_stride_bytes,
          samples.pixel_stride_bytes,
          (cols - 1) * samples.pixel_stride_bytes + image.dtype.bytes};
}

inline YuvFormula yuv_formula(const FrameSpec& frame) {
  const bool is_limited = frame.range == YuvRange::limited;
  const bool is_wide = frame.image.dtype != dtype::u8;
  // OpenCV's numbers come from constants with three decimals.
  if (frame.matrix == YuvMatrix::bt601 && is_limited && !is_wide)
    return {16, 1220542, 1673527, -409993, -852492, 2116026};

  // The shares of red and blue in the luma.
  constexpr double shares[][2] = {{0.299, 0.114}, {0.2126, 0.0722}, {0.2627, 0.0593}};
  const double red = shares[static_cast<int>(frame.matrix)][0];
  const double blue = shares[static_cast<int>(frame.matrix)][1];
  const double green = difference(difference(1, red), blue);
  const double white = is_wide ? 65535 << yuv_bits_for_10 : 255 << yuv_bits_for_8;
  const int finer = is_wide ? 4 : 1;
  const int full_levels = 256 * finer - 1;
  const double chroma = quotient(2 * white, is_limited ? 224 * finer : full_levels);
  const double red_v = product(difference(1, red), chroma);
  const double blue_u = product(difference(1, blue), chroma);
  const auto fixed = [](double value) { return static_cast<std::int32_t>(rounded_to_even(value)); };
  return {is_limited ? 16 * finer : 0,
          fixed(quotient(white, is_limited ? 219 * finer : full_levels)),
          fixed(red_v),
          -fixed(quotient(product(blue, blue_u), green)),
          -fixed(quotient(product(red, red_v), green)),
          fixed(blue_u)};
}

inline ColourFormulas formulas_of(const FrameSpec& frame, const Packing& packing) {
  // Grey is that of the filter's own library.
  ColourFormulas formulas = is_opencv(Access::state(packing.resize).filter)
                                ? ColourFormulas{{}, {19596, 38470, 7470}}
                                : ColourFormulas{{}, {19595, 38470, 7471}};
  if (!frame.is_yuv) return formulas;
  formulas.yuv = yuv_formula(frame);
  if (packing.pixel_format == PixelFormat::grey)
    formulas.yuv = {formulas.yuv.black, formulas.yuv.luma, 0, 0, 0, 0};
  return formulas;
}

// `blends` is whether the filter makes a pixel from more than one.
inline void choose_channels(const FrameSpec& frame, const Packing& packing, bool blends,
                            PixelSource& source) {
  const auto& resize = Access::state(packing.resize);
  const int stored = channel_count(frame.image.pixel_format);
  const int wanted = channel_count(packing.pixel_format);
  const bool would_premultiply = resize.alpha == Alpha::usual
                                     ? wanted == 4 && !is_opencv(resize.filter)
                                     : resize.alpha == Alpha::premultiplied && wanted != 1;
  const bool premultiplies = would_premultiply && stored == 4 && blends;
  source.channels = static_cast<std::uint8_t>(premultiplies ? 4 : lesser(stored, wanted));
  source.preparation = frame.is_yuv                ? Preparation::from_yuv
                       : premultiplies             ? Preparation::premultiply
                       : stored > 1 && wanted == 1 ? Preparation::to_grey
                                                   : Preparation::none;
}

inline PixelSource source_of(const FrameSpec& frame) {
  const std::string_view letters = channel_letters(frame.image.pixel_format);
  const auto offset_of = [&](char letter) {
    return frame.is_yuv ? 0 : greater(position_of(letter, letters), 0) * frame.image.dtype.bytes;
  };
  PixelSource source{};
  for (int i = 0; i < 3; ++i) {
    const PlaneShape plane = plane_of(frame, frame.is_yuv ? i : 0);
    const auto down = static_cast<std::int32_t>(plane.row_stride_bytes);
    const auto across = static_cast<std::int32_t>(plane.pixel_stride_bytes);
    source.components[i] = {
        reinterpret_cast<std::uintptr_t>(plane.first) + to_size(offset_of("RGB"[i])),
        frame.swaps_axes ? across : down, frame.swaps_axes ? down : across};
  }
  source.alpha_offset_bytes = static_cast<std::int8_t>(offset_of('A') - offset_of('R'));
  source.chroma_row_shift =
      frame.is_yuv && (frame.swaps_axes || frame.has_half_chroma_rows) ? 1 : 0;
  source.chroma_col_shift =
      frame.is_yuv && (!frame.swaps_axes || frame.has_half_chroma_rows) ? 1 : 0;
  source.sample_bytes = static_cast<std::uint8_t>(frame.image.dtype.bytes);
  source.unused_low_bits = static_cast<std::uint8_t>(frame.unused_low_bits);
  return source;
}

inline Arithmetic arithmetic_of(Filter filter, DType pixel_type) {
  if (pixel_type != dtype::u8) return Arithmetic::real;
  if (filter == Filter::opencv_cubic) return Arithmetic::opencv_cubic;
  return is_opencv(filter) || is_nearest(filter) ? Arithmetic::opencv_linear : Arithmetic::pillow;
}

inline Method method_of(const Packing& packing, DType pixel_type) {
  const Filter filter = Access::state(packing.resize).filter;
  return {filter, Access::state(packing.border).kind, arithmetic_of(filter, pixel_type)};
}

// It leaves the source's addresses and steps to source_of().
inline void set_filtering(const Frame& frame, const Target& batch, Sampling& sampling) {
  const FrameSpec& spec = Access::state(frame);
  const auto [scaled, corner] = fit(frame, batch);
  const auto [height, width] = frame.size();
  const auto axis = [](int64_t begin, int64_t length, int64_t scaled_length, int64_t start,
                       bool is_reversed) {
    return SampledAxis{static_cast<std::int32_t>(begin), static_cast<std::int32_t>(length),
                       static_cast<std::int32_t>(scaled_length), static_cast<std::int32_t>(start),
                       is_reversed};
  };
  sampling.rows = axis(spec.swaps_axes ? spec.left : spec.top, height, scaled.height, corner.top,
                       spec.reverses_rows);
  sampling.cols = axis(spec.swaps_axes ? spec.top : spec.left, width, scaled.width, corner.left,
                       spec.reverses_cols);
  sampling.method = method_of(batch.packing, spec.image.dtype);
  sampling.formulas = formulas_of(spec, batch.packing);
  const int64_t rows_lost = height - scaled.height;
  sampling.is_vertical_first =
      Access::state(batch.packing.resize).pass_order == PassOrder::pillow_13 &&
      sampling.method.arithmetic == Arithmetic::pillow && rows_lost > 0 &&
      rows_lost > 2 * (width - scaled.width);
  const bool changes_size = scaled.height != height || scaled.width != width;
  choose_channels(spec, batch.packing, changes_size && !is_nearest(sampling.method.filter),
                  sampling.source);
}

inline Sampling sampling_of(const Frame& frame, const Target& batch) {
  Sampling sampling{};
  sampling.source = source_of(Access::state(frame));
  set_filtering(frame, batch, sampling);
  return sampling;
}

inline DType pixel_type_of(const PixelSource& source) {
  return source.sample_bytes == 1 ? dtype::u8 : source.sample_bytes == 2 ? dtype::u16 : dtype::f32;
}

inline PixelFormat filtered_format(const PixelSource& source) {
  return source.channels == 1   ? PixelFormat::grey
         : source.channels == 3 ? PixelFormat::rgb
                                : PixelFormat::rgba;
}

// The part of the tensor that comes from the frame. The rest is a constant border.
inline Rectangle sampled_area(const Sampling& sampling, const Target& batch) {
  const auto shown = [&](const SampledAxis& axis, int64_t extent) -> Interval {
    if (continues_picture(sampling.method.border)) return {0, extent};
    const int64_t begin = clamp(axis.start, 0, extent);
    return {begin, clamp(axis.start + axis.scaled_length, 0, extent) - begin};
  };
  return {shown(sampling.rows, extent_of(batch, 'H')), shown(sampling.cols, extent_of(batch, 'W'))};
}

inline Mapping mapping_of(const Frame& frame, const Target& batch) {
  Sampling sampling{};
  set_filtering(frame, batch, sampling);
  const auto scale_of = [](const SampledAxis& axis) {
    return quotient(axis.is_reversed ? -axis.length : axis.length, axis.scaled_length);
  };
  const auto offset_of = [&](const SampledAxis& axis) {
    return difference(axis.begin + (axis.is_reversed ? axis.length : 0),
                      product(axis.start, scale_of(axis)));
  };
  const bool swaps_axes = Access::state(frame).swaps_axes;
  const SampledAxis& x = swaps_axes ? sampling.rows : sampling.cols;
  const SampledAxis& y = swaps_axes ? sampling.cols : sampling.rows;
  return {{sampling.rows.scaled_length, sampling.cols.scaled_length},
          sampling.rows.start,
          sampling.cols.start,
          scale_of(x),
          offset_of(x),
          scale_of(y),
          offset_of(y),
          swaps_axes};
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
