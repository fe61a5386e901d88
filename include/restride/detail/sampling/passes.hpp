// The arithmetic of a resize's two passes, one class for each Arithmetic.
//
// A pass adds up a term for each tap, and then rounds the sum. The first pass turns Samples into
// Middles, and the second those into Samples again. The vector kernels are tested to agree.
#pragma once

#include "restride/detail/sampling/axis_filter.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace passes {

// The first pass of every filter of bytes. It keeps so many bits after the binary point.
template <int FractionBits, bool Rounds>
struct OfBytes {
  using Sample = Byte;
  using Middle = std::conditional_t<FractionBits == 0, Byte, std::int16_t>;
  using Sum = std::int32_t;
  static constexpr int first_shift = weight_bits - FractionBits;
  static constexpr Sum first_half = Rounds ? 1 << (first_shift - 1) : 0;

  RESTRIDE_ANYWHERE static Sum add_first(Sum sum, Sum sample, std::int32_t weight) {
    return sum + sample * weight;
  }

  RESTRIDE_ANYWHERE static Sum round_first(Sum sum) {
    const Sum shifted = (sum + first_half) >> first_shift;
    return FractionBits == 0 ? clamped(shifted, 0, 255) : shifted;
  }
};

struct Pillow : OfBytes<0, true> {
  static constexpr int second_shift = first_shift;

  RESTRIDE_ANYWHERE static Sum add_second(Sum sum, Sum middle, std::int32_t weight) {
    return add_first(sum, middle, weight);
  }

  RESTRIDE_ANYWHERE static Sum round_second(Sum sum) { return round_first(sum); }
};

// OpenCV keeps only the high half of each product, as a 16-bit vector multiplication does. With one
// tap on each axis this returns the pixel unchanged, so it serves the nearest filters too.
struct OpenCvLinear : OfBytes<7, false> {
  RESTRIDE_ANYWHERE static Sum second_term(Sum middle, std::int32_t short_weight) {
    return middle * short_weight >> 16;
  }

  RESTRIDE_ANYWHERE static Sum add_second(Sum sum, Sum middle, std::int32_t weight) {
    return sum + second_term(middle, weight >> short_weight_bits);
  }

  RESTRIDE_ANYWHERE static Sum round_second(Sum sum) { return (sum + 2) >> 2; }
};

// OpenCV's own second pass is in floats or in integers, depending on the CPU and the column.
struct OpenCvCubic : OfBytes<6, true> {
  static constexpr int second_shift = 6 + short_weight_bits;

  RESTRIDE_ANYWHERE static Sum add_second(Sum sum, Sum middle, std::int32_t weight) {
    return sum + middle * (weight >> short_weight_bits);
  }

  RESTRIDE_ANYWHERE static Sum round_second(Sum sum) {
    return clamped((sum + (1 << (second_shift - 1))) >> second_shift, 0, 255);
  }
};

// For u16 and f32 pixels, with any filter.
struct Real {
  using Sample = float;
  using Middle = float;
  using Sum = float;

  // A tap without weight must not turn an infinite neighbour into NaN.
  RESTRIDE_ANYWHERE static Sum add_first(Sum sum, Sum sample, std::int32_t weight) {
    const float fraction = hidden(static_cast<float>(weight) * (1.0F / whole_weight));
    return weight == 0 ? sum : hidden(sum + hidden(sample * fraction));
  }

  RESTRIDE_ANYWHERE static Sum add_second(Sum sum, Sum middle, std::int32_t weight) {
    return add_first(sum, middle, weight);
  }

  RESTRIDE_ANYWHERE static Sum round_first(Sum sum) { return sum; }
  RESTRIDE_ANYWHERE static Sum round_second(Sum sum) { return sum; }
};

}  // namespace passes
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
