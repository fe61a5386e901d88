// The vertical pass over bytes, on vectors.
#pragma once

#include "restride/detail/cpu/resize/kernels/horizontal.hpp"

#if !RESTRIDE_TIER_IS(portable)

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace resizing {

// Stores `filter(index)` for each vector's worth of each plane. The index counts through them all.
template <class Filter>
RESTRIDE_INLINE void for_each_vector(const VerticalJob& job, Filter filter) {
  const int64_t count = job.count;
  const int64_t dst_plane_bytes = job.dst_plane_bytes;
  Byte* dst = job.dst;
  for (int64_t first = 0, end = job.planes * count; first < end;
       first += count, dst += dst_plane_bytes) {
    for (int64_t col = 0; col < count; col += vector_cols)
      fixed::store_as_bytes(dst + col, filter(first + col));
  }
}

// For Pillow's filters and OpenCV's cubic. Two rows are zipped, so that one multiplication takes a
// pair of taps. OpenCV's weights have no low part. The first `Held` pairs stay in registers.
template <class Passes, int Held>
void many_rows_holding(const VerticalJob& given) {
  using fixed::Vector;
  constexpr bool is_pillow = std::is_same_v<Passes, passes::Pillow>;
  struct Pair {
    const Byte* rows[2];
    Vector high;
    Vector low;
  };
  const VerticalJob job = given;
  const auto pair_at = [&](int64_t i) RESTRIDE_INLINE_LAMBDA {
    return Pair{{job.rows[2 * i], job.rows[2 * i + 1]},
                fixed::repeat(read_element<std::int32_t>(job.weights[i].high)),
                fixed::repeat(read_element<std::int32_t>(job.weights[i].low))};
  };
  Pair held[Held];
  RESTRIDE_UNROLL
  for (int i = 0; i < Held; ++i) held[i] = pair_at(i);

  for_each_vector(job, [&](int64_t index) RESTRIDE_INLINE_LAMBDA {
    fixed::DotSums sums[2];
    fixed::DotSums high_sums[2];
    const auto add_pair = [&](const Pair& pair, bool is_first) RESTRIDE_INLINE_LAMBDA {
      const auto load = [&](const Byte* row) RESTRIDE_INLINE_LAMBDA {
        return is_pillow ? fixed::widen_bytes(row + index) : fixed::load(row + 2 * index);
      };
      const Vector upper = load(pair.rows[0]);
      const Vector lower = load(pair.rows[1]);
      const Vector taps[2] = {fixed::zip_low<2>(upper, lower), fixed::zip_high<2>(upper, lower)};
      RESTRIDE_UNROLL
      for (int i = 0; i < 2; ++i) {
        const auto add_to = [&](fixed::DotSums& to, Vector weights) RESTRIDE_INLINE_LAMBDA {
          is_first ? to.start(taps[i], weights) : to.add(taps[i], weights);
        };
        add_to(sums[i], is_pillow ? pair.low : pair.high);
        if (is_pillow) add_to(high_sums[i], pair.high);
      }
    };
    RESTRIDE_UNROLL
    for (int i = 0; i < Held; ++i) add_pair(held[i], i == 0);
    for (int64_t i = Held; i < job.pairs; ++i) add_pair(pair_at(i), false);
    const auto result = [&](int i) RESTRIDE_INLINE_LAMBDA {
      const Vector half = fixed::repeat<std::int32_t>(1 << (Passes::second_shift - 1));
      Vector sum = fixed::add<4>(sums[i].total(), half);
      if (is_pillow)
        sum = fixed::add<4>(sum, fixed::shift_left<short_weight_bits>(high_sums[i].total()));
      return fixed::shift_right<4, Passes::second_shift>(sum);
    };
    return fixed::narrow<4>(result(0), result(1));
  });
}

template <class Passes>
void many_rows(const VerticalJob& job) {
  if (job.pairs == 1) return many_rows_holding<Passes, 1>(job);
  job.pairs == 2 ? many_rows_holding<Passes, 2>(job) : many_rows_holding<Passes, 3>(job);
}

// For OpenCV's linear filter.
inline void two_rows(const VerticalJob& job) {
  using fixed::Vector;
  const Byte* const upper = job.rows[0];
  const Byte* const lower = job.rows[1];
  const Vector upper_weight = fixed::repeat(job.weights[0].high[0]);
  const Vector lower_weight = fixed::repeat(job.weights[0].high[1]);
  for_each_vector(job, [&](int64_t index) RESTRIDE_INLINE_LAMBDA {
    const Vector sum =
        fixed::add<2>(fixed::multiply_high(fixed::load(upper + 2 * index), upper_weight),
                      fixed::multiply_high(fixed::load(lower + 2 * index), lower_weight));
    return fixed::shift_right<2, 2>(fixed::add<2>(sum, fixed::repeat<std::int16_t>(2)));
  });
}

}  // namespace resizing
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail

#endif
