// What nests need beside the other casts: constants that differ in every lane.
#pragma once

#include "restride/detail/cpu/staged/kernels/in_f32.hpp"
#include "restride/detail/element/four_bits.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace casts {

// x / scale or x * scale, from f32 to f32. With an `operand` that is not 0, it then rounds and adds
// the zero point. The cast that follows saturates.
inline void quantise_by_lane(const Runs& runs, const CastSettings& settings,
                             const Constants& /*constants*/) {
  const bool divides = settings.scaling == Scaling::divide;
  const bool rounds = settings.operand != 0;
  // Any zero point leaves this past the end of every dtype's range, and still exact.
  const Floats far = splat(0x1p20);
  const Floats far_below = splat(-0x1p20);
  const auto* scales = reinterpret_cast<const Byte*>(runs.lanes->scales + runs.phase);
  const auto* zero_points = reinterpret_cast<const Byte*>(runs.lanes->offsets + runs.phase);
  const Byte* const src = runs.src;
  Byte* const dst = runs.dst;
  const std::uintptr_t ahead_bytes = runs.src_ahead_bytes;
  const int64_t last = runs.count - f32_batch;
  for (int64_t done = 0; done < last + f32_batch; done += f32_batch) {
    const int64_t start = 4 * lesser(done, last);
    prefetch<4 * f32_batch>(src + start, ahead_bytes);
    Words results[simd::batch];
    RESTRIDE_UNROLL
    for (int i = 0; i < simd::batch; ++i) {
      const int64_t at = start + int64_t{4} * i * simd::float_lanes;
      const Floats x = simd::hidden(load<float>(src + at));
      const Floats scale = load<float>(scales + at);
      const Floats scaled = simd::hidden(divides ? simd::divide(x, scale) : x * scale);
      results[i] = simd::as_words(scaled);
      if (!rounds) continue;
      const Words whole = simd::round_to_words(simd::min(simd::max(scaled, far_below), far));
      const Floats shifted = simd::hidden(simd::to_floats(whole)) + load<float>(zero_points + at);
      results[i] = ~Narrow::nan_mask(results[i]) & simd::as_words(shifted);
    }
    simd::store_words<std::int32_t>(dst + start, results, false);
  }
}

// Writes each f32 of the source `runs.count` times. It may write up to min_cast_run more at the
// end.
inline void spread(const Runs& runs, const CastSettings& /*settings*/,
                   const Constants& /*constants*/) {
  const Runs own = runs;
  for (int64_t i = 0; i < own.repeat.count; ++i) {
    Words copies[simd::batch];
    RESTRIDE_UNROLL
    for (Words& copy : copies) copy = Words(read_element<std::uint32_t>(own.src + 4 * i));
    for (int64_t done = 0; done < own.count; done += f32_batch)
      simd::store_words<std::int32_t>(own.dst + 4 * (i * own.count + done), copies, false);
  }
}

inline void from_exponents(const Runs& runs, const CastSettings& /*settings*/,
                           const Constants& /*constants*/) {
  map_elements<Byte, std::uint32_t>(runs, f32_bits_of_exponent);
}

}  // namespace casts
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
