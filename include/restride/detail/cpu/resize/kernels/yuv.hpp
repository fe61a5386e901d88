// 8-bit YUV to a line of RGB pixels, on vectors.
//
// A lane takes eight pixels. Its four U and V serve both the even ones and the odd ones, so their
// products are computed once.
#pragma once

#include "restride/detail/cpu/resize/kernels/horizontal.hpp"

#if !RESTRIDE_TIER_IS(portable)

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace resizing {

inline void convert_yuv(const YuvJob& given) {
  using fixed::Vector;
  const YuvJob job = given;
  const YuvFormula formula = job.formula;
  const fixed::BytePicker even_y(2 * job.steps_bytes[0], 0);
  const fixed::BytePicker odd_y(2 * job.steps_bytes[0], job.steps_bytes[0]);
  const fixed::BytePicker each_u(job.steps_bytes[1], 0);
  const fixed::BytePicker each_v(job.steps_bytes[2], 0);
  const auto times = [](Vector samples, std::int32_t factor) RESTRIDE_INLINE_LAMBDA {
    return fixed::multiply(samples, fixed::repeat(factor));
  };
  // The rounding, and what counting U and V from the middle takes off.
  const auto bias = [](std::int32_t factors) RESTRIDE_INLINE_LAMBDA {
    return fixed::repeat<std::int32_t>((1 << (yuv_bits_for_8 - 1)) - 128 * factors);
  };

  const int64_t lane_bytes[3] = {int64_t{8} * job.steps_bytes[0], int64_t{4} * job.steps_bytes[1],
                                 int64_t{4} * job.steps_bytes[2]};
  for (int64_t first_lane = 0; 8 * first_lane < job.count; first_lane += fixed::lanes) {
    const auto load = [&](int plane) RESTRIDE_INLINE_LAMBDA {
      const Byte* const first = job.samples[plane] + first_lane * lane_bytes[plane];
      const auto here = reinterpret_cast<std::uintptr_t>(first);
      // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie past the plane.
      if (plane < 2) RESTRIDE_PREFETCH_L2(here + job.upcoming_bytes[plane]);
      return fixed::load_lanes(
          [&](int lane) RESTRIDE_INLINE_LAMBDA { return first + lane * lane_bytes[plane]; });
    };
    const Vector y =
        fixed::subtract_bytes(load(0), fixed::repeat(static_cast<Byte>(formula.black)));
    const Vector even = times(even_y.words(y), formula.luma);
    const Vector odd = times(odd_y.words(y), formula.luma);
    const Vector u = each_u.words(load(1));
    const Vector v = each_v.words(load(2));
    // In 16 bits: the four even pixels, and then the four odd ones.
    const auto channel = [&](Vector chroma, std::int32_t factors) RESTRIDE_INLINE_LAMBDA {
      const Vector addend = fixed::add<4>(chroma, bias(factors));
      return fixed::narrow<4>(fixed::shift_right<4, yuv_bits_for_8>(fixed::add<4>(even, addend)),
                              fixed::shift_right<4, yuv_bits_for_8>(fixed::add<4>(odd, addend)));
    };
    const Vector red = channel(times(v, formula.red_v), formula.red_v);
    const Vector blue = channel(times(u, formula.blue_u), formula.blue_u);
    const Vector green =
        channel(fixed::add<4>(times(u, formula.green_u), times(v, formula.green_v)),
                formula.green_u + formula.green_v);

    // A pixel's fourth byte is green again.
    const Vector red_blue = fixed::narrow<2>(red, blue);
    const Vector green_green = fixed::narrow<2>(green, green);
    const Vector red_green = fixed::zip_low<1>(red_blue, green_green);
    const Vector blue_green = fixed::zip_high<1>(red_blue, green_green);
    const Vector even_pixels = fixed::zip_low<2>(red_green, blue_green);
    const Vector odd_pixels = fixed::zip_high<2>(red_green, blue_green);
    Byte* const dst = job.dst + 32 * first_lane;
    fixed::store_lanes([&](int64_t lane) RESTRIDE_INLINE_LAMBDA { return dst + 32 * lane; },
                       fixed::zip_low<4>(even_pixels, odd_pixels));
    fixed::store_lanes([&](int64_t lane) RESTRIDE_INLINE_LAMBDA { return dst + 32 * lane + 16; },
                       fixed::zip_high<4>(even_pixels, odd_pixels));
  }
}

}  // namespace resizing
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail

#endif
