// One pixel of a frame as the filters see it: grey, RGB or RGBA, whatever the frame holds.
//
// `Memory::load<T>(address)` reads a T, on the CPU or on a GPU.
#pragma once

#include "restride/detail/sampling/axis_filter.hpp"
#include "restride/pixel_format.hpp"

namespace restride::detail {

// Where a frame's red, green or blue lies, or its Y, U or V. After a quarter turn the rows here are
// the frame's columns.
struct Component {
  std::uint64_t address;
  std::int32_t row_step_bytes;
  std::int32_t col_step_bytes;
};

// What is done to a pixel before it is filtered.
enum class Preparation : std::uint8_t { none, from_yuv, to_grey, premultiply };

struct PixelSource {
  Component components[3];
  std::int8_t alpha_offset_bytes;  // From the red.
  std::uint8_t chroma_row_shift;   // 1 if two rows share their U and V.
  std::uint8_t chroma_col_shift;
  std::uint8_t sample_bytes;  // 1, 2 or 4, for u8, u16 and f32.
  std::uint8_t unused_low_bits;
  std::uint8_t channels;  // Those that are filtered: 1, 3 or 4.
  Preparation preparation;
};

// In fixed point. With y = max(Y - black, 0) * luma, and u and v counted from the middle,
//
//     R = y + red_v * v      G = y + green_u * u + green_v * v      B = y + blue_u * u
struct YuvFormula {
  std::int32_t black;
  std::int32_t luma;
  std::int32_t red_v;
  std::int32_t green_u;
  std::int32_t green_v;
  std::int32_t blue_u;
};

// The fraction bits of a YuvFormula. Wider samples leave room for fewer.
inline constexpr int yuv_bits_for_8 = 20;
inline constexpr int yuv_bits_for_10 = 12;

struct ColourFormulas {
  YuvFormula yuv;
  std::int32_t grey_weights[3];  // Of red, green and blue, in 65536ths.
};

template <class Number>
struct Pixel {
  Number channels[max_pixel_channels];
};

inline namespace RESTRIDE_ISA {

RESTRIDE_ANYWHERE RESTRIDE_INLINE std::uint64_t address_in(const Component& component,
                                                           std::int32_t row, std::int32_t col) {
  return component.address + static_cast<std::uint64_t>(int64_t{row} * component.row_step_bytes +
                                                        int64_t{col} * component.col_step_bytes);
}

// Chroma is repeated and not interpolated, as in OpenCV.
RESTRIDE_ANYWHERE RESTRIDE_INLINE std::uint64_t address_in(const PixelSource& source, int component,
                                                           std::int32_t row, std::int32_t col) {
  if (component == 0) return address_in(source.components[0], row, col);
  return address_in(source.components[component], row >> source.chroma_row_shift,
                    col >> source.chroma_col_shift);
}

// Bits is 8 or 10, and the result has 8 or 16.
template <int Bits>
RESTRIDE_ANYWHERE RESTRIDE_INLINE Pixel<std::int32_t> rgb_of_yuv(const YuvFormula& formula,
                                                                 const Pixel<std::int32_t>& yuv) {
  constexpr int shift = Bits == 8 ? yuv_bits_for_8 : yuv_bits_for_10;
  const std::int32_t above_black = yuv.channels[0] - formula.black;
  const std::int32_t y = (above_black < 0 ? 0 : above_black) * formula.luma + (1 << (shift - 1));
  const std::int32_t u = yuv.channels[1] - (1 << (Bits - 1));
  const std::int32_t v = yuv.channels[2] - (1 << (Bits - 1));
  const auto level = [](std::int32_t sum) {
    return clamped(sum >> shift, 0, Bits == 8 ? 255 : 65535);
  };
  return {{level(y + formula.red_v * v), level(y + formula.green_u * u + formula.green_v * v),
           level(y + formula.blue_u * u), 0}};
}

// The samples as they are stored. `load(address)` gives one.
template <class Number, class Load>
RESTRIDE_ANYWHERE RESTRIDE_INLINE Pixel<Number> stored_pixel(const PixelSource& source,
                                                             std::int32_t row, std::int32_t col,
                                                             Load load) {
  const std::uint64_t first = address_in(source, 0, row, col);
  return {{load(first), load(address_in(source, 1, row, col)),
           load(address_in(source, 2, row, col)),
           source.channels == 4
               ? load(first + static_cast<std::uint64_t>(int64_t{source.alpha_offset_bytes}))
               : Number{}}};
}

RESTRIDE_ANYWHERE RESTRIDE_INLINE Pixel<std::int32_t> prepared(Preparation preparation,
                                                               const ColourFormulas& formulas,
                                                               Pixel<std::int32_t> pixel) {
  std::int32_t* const channels = pixel.channels;
  if (preparation == Preparation::from_yuv) return rgb_of_yuv<8>(formulas.yuv, pixel);
  if (preparation == Preparation::to_grey) {
    const std::int32_t* const weights = formulas.grey_weights;
    const std::int32_t sum =
        channels[0] * weights[0] + channels[1] * weights[1] + channels[2] * weights[2];
    channels[0] = (sum + (1 << 15)) >> 16;
  } else if (preparation == Preparation::premultiply) {
    // A division by 255, rounded to the nearest.
    const auto weighted = [&](std::int32_t colour) {
      const std::int32_t product = colour * channels[3] + 128;
      return (product + (product >> 8)) >> 8;
    };
    return {{weighted(channels[0]), weighted(channels[1]), weighted(channels[2]), channels[3]}};
  }
  return pixel;
}

template <class Memory>
RESTRIDE_ANYWHERE RESTRIDE_INLINE Pixel<std::int32_t> read_byte_pixel(
    const PixelSource& source, const ColourFormulas& formulas, std::int32_t row, std::int32_t col) {
  const auto load = [](std::uint64_t at) -> std::int32_t {
    return Memory::template load<Byte>(at);
  };
  return prepared(source.preparation, formulas, stored_pixel<std::int32_t>(source, row, col, load));
}

// For u16 and f32. An alpha's scale does not matter, since it is divided out again.
template <class Memory>
RESTRIDE_ANYWHERE RESTRIDE_INLINE Pixel<float> read_real_pixel(const PixelSource& source,
                                                               const ColourFormulas& formulas,
                                                               std::int32_t row, std::int32_t col) {
  if (source.preparation == Preparation::from_yuv) {
    const Pixel<std::int32_t> rgb = rgb_of_yuv<10>(
        formulas.yuv, stored_pixel<std::int32_t>(source, row, col, [&](std::uint64_t at) {
          return Memory::template load<std::uint16_t>(at) >> source.unused_low_bits & 1023;
        }));
    return {{static_cast<float>(rgb.channels[0]), static_cast<float>(rgb.channels[1]),
             static_cast<float>(rgb.channels[2]), 0}};
  }
  Pixel<float> pixel = stored_pixel<float>(source, row, col, [&](std::uint64_t at) {
    return source.sample_bytes == 2 ? static_cast<float>(Memory::template load<std::uint16_t>(at))
                                    : bit_cast<float>(Memory::template load<std::uint32_t>(at));
  });
  float* const channels = pixel.channels;
  if (source.preparation == Preparation::to_grey) {
    const auto part = [&](int c) {
      return hidden(channels[c] * hidden(static_cast<float>(formulas.grey_weights[c]) * 0x1p-16F));
    };
    channels[0] = hidden(hidden(part(0) + part(1)) + part(2));
  } else if (source.preparation == Preparation::premultiply) {
    return {{hidden(channels[0] * channels[3]), hidden(channels[1] * channels[3]),
             hidden(channels[2] * channels[3]), channels[3]}};
  }
  return pixel;
}

// These two turn a filtered channel into the bits of a pixel of the frame's dtype. A colour that
// was premultiplied is divided by its alpha again.
RESTRIDE_ANYWHERE RESTRIDE_INLINE std::uint32_t finished(const PixelSource& source, int channel,
                                                         std::int32_t value, std::int32_t alpha) {
  const bool divides = source.preparation == Preparation::premultiply && channel < 3 && alpha != 0;
  return static_cast<std::uint32_t>(divides ? clamped(255 * value / alpha, 0, 255) : value);
}

RESTRIDE_ANYWHERE RESTRIDE_INLINE std::uint32_t finished(const PixelSource& source, int channel,
                                                         float value, float alpha) {
  if (source.preparation == Preparation::premultiply && channel < 3)
    value = alpha > 0 ? static_cast<float>(quotient(value, alpha)) : 0;
  if (source.sample_bytes == 4) return bit_cast<std::uint32_t>(value);
  return static_cast<std::uint32_t>(rounded_to_even(value < 0 ? 0 : value > 65535 ? 65535 : value));
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
