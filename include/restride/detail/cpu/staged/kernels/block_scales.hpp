// What nests need beside the other casts: constants that differ in every lane.
#pragma once

#include "restride/detail/cpu/staged/kernels/in_f32.hpp"
#include "restride/detail/element/four_bits.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace casts {

// (x - offset) * scale, from bytes that are signed if the `operand` is not 0. Its `lanes` are
// RowConstants, and a row is whole batches. With those it needs no call for each row, and no list
// with an entry for each lane, which together would double the time of short rows.
template <class To>
void dequantise_rows(const Runs& runs, const CastSettings& settings,
                     const Constants& /*constants*/) {
  const Runs own = runs;
  RowConstants lists = static_cast<const RowConstants&>(*runs.lanes);
  const bool is_signed = settings.operand != 0;
  const FloatEncoder<To> encode(settings, 0);
  for (int64_t row = 0; row < own.repeat.count; ++row) {
    const Byte* const src = own.src + row * own.repeat.src_step_bytes;
    Byte* const dst = own.dst + row * own.repeat.dst_step_bytes;
    for (int64_t first = 0; first < own.count; first += f32_batch) {
      Floats values[simd::batch];
      const auto each_vector = [&](auto change) RESTRIDE_INLINE_LAMBDA {
        RESTRIDE_UNROLL
        for (int i = 0; i < simd::batch; ++i)
          values[i] = simd::hidden(change(values[i], first + i * simd::float_lanes));
      };
      const auto apply = [&](const float* list, int block_bits,
                             auto operation) RESTRIDE_INLINE_LAMBDA {
        const Floats shared(list[first >> block_bits]);
        if (block_bits != 0)
          return each_vector([&](Floats x, int64_t /*at*/)
                                 RESTRIDE_INLINE_LAMBDA { return operation(x, shared); });
        each_vector([&](Floats x, int64_t at) RESTRIDE_INLINE_LAMBDA {
          return operation(x, load<float>(reinterpret_cast<const Byte*>(list + at)));
        });
      };
      RESTRIDE_UNROLL
      for (int i = 0; i < simd::batch; ++i) {
        const Byte* bytes = src + first + i * simd::float_lanes;
        values[i] = simd::hidden(is_signed ? load<std::int8_t>(bytes) : load<std::uint8_t>(bytes));
      }
      apply(lists.offsets, lists.offset_steps.block_bits,
            [](Floats x, Floats offset) RESTRIDE_INLINE_LAMBDA { return x - offset; });
      apply(lists.scales, lists.scale_steps.block_bits,
            [](Floats x, Floats scale) RESTRIDE_INLINE_LAMBDA { return x * scale; });
      Byte* const results = dst + first * int64_t{sizeof(To)};
      prefetch<f32_batch * sizeof(To)>(results, own.dst_ahead_bytes);
      store<To>(results, values, encode, simd::has_streaming && own.streams);
    }
    lists.offsets += lists.offset_steps.row_step;
    lists.scales += lists.scale_steps.row_step;
  }
}

// x / scale or x * scale, from f32 to f32. With an `operand` that is not 0, it then rounds and adds
// the zero point. The cast that follows saturates.
inline void quantise_by_lane(const Runs& runs, const CastSettings& settings,
                             const Constants& /*constants*/) {
  const bool divides = settings.scaling == Scaling::divide;
  const bool rounds = settings.operand != 0;
  // Any zero point leaves this past the end of every dtype's range, and still exact.
  const Floats far_above = splat(0x1p20);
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
      const Words whole = simd::round_to_words(simd::min(simd::max(scaled, far_below), far_above));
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
