// One pixel of a resized picture, from its taps alone. This is the definition of a resize.
//
// It needs no memory, but repeats the first pass for every pixel that uses its result. A GPU has
// threads enough for that. The CPU comes here only when its rows do not fit in its scratch.
#pragma once

#include "restride/detail/sampling/passes.hpp"
#include "restride/detail/sampling/pixel_source.hpp"

namespace restride::detail {

// Everything that decides the pixels of one row of a batch, before its transform.
struct Sampling {
  PixelSource source;
  ColourFormulas formulas;
  Method method;
  SampledAxis rows;
  SampledAxis cols;
  bool is_vertical_first;
};

inline namespace RESTRIDE_ISA {

// `first` and `second` are the passes' taps. Each has `count`, `position(k)` and `weight(k)`.
// `read(along_first, along_second)` gives a pixel.
template <class Passes, class Weighted, class Read>
RESTRIDE_ANYWHERE RESTRIDE_INLINE Pixel<typename Passes::Sum> filter_pixel(const Weighted& first,
                                                                           const Weighted& second,
                                                                           Read read) {
  using Sums = Pixel<typename Passes::Sum>;
  Sums result{};
  for (std::int32_t line = 0; line < second.count(); ++line) {
    Sums sums{};
    for (std::int32_t tap = 0; tap < first.count(); ++tap) {
      const Sums pixel = read(first.position(tap), second.position(line));
      const std::int32_t weight = first.weight(tap);
      for (int c = 0; c < max_pixel_channels; ++c)
        sums.channels[c] = Passes::add_first(sums.channels[c], pixel.channels[c], weight);
    }
    const std::int32_t weight = second.weight(line);
    for (int c = 0; c < max_pixel_channels; ++c) {
      result.channels[c] =
          Passes::add_second(result.channels[c], Passes::round_first(sums.channels[c]), weight);
    }
  }
  for (auto& channel : result.channels) channel = Passes::round_second(channel);
  return result;
}

// The channels' bits, in the frame's dtype.
template <class Memory, class Weighted>
RESTRIDE_ANYWHERE RESTRIDE_INLINE Pixel<std::uint32_t> sample_pixel(
    const PixelSource& source, const ColourFormulas& formulas, Arithmetic arithmetic,
    bool is_vertical_first, const Weighted& first, const Weighted& second) {
  const auto finish = [&](const auto& pixel) {
    Pixel<std::uint32_t> bits{};
    for (int c = 0; c < max_pixel_channels; ++c)
      bits.channels[c] = finished(source, c, pixel.channels[c], pixel.channels[3]);
    return bits;
  };
  if (arithmetic == Arithmetic::real) {
    return finish(
        filter_pixel<passes::Real>(first, second, [&](std::int32_t col, std::int32_t row) {
          return read_real_pixel<Memory>(source, formulas, row, col);
        }));
  }
  const auto read = [&](std::int32_t a, std::int32_t b) {
    return read_byte_pixel<Memory>(source, formulas, is_vertical_first ? a : b,
                                   is_vertical_first ? b : a);
  };
  return finish(arithmetic == Arithmetic::pillow ? filter_pixel<passes::Pillow>(first, second, read)
                : arithmetic == Arithmetic::opencv_linear
                    ? filter_pixel<passes::OpenCvLinear>(first, second, read)
                    : filter_pixel<passes::OpenCvCubic>(first, second, read));
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
