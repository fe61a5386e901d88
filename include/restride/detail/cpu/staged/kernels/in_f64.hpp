// Casts for the types that f32 cannot hold: to f64, the formula in f64, and from f64.
//
// Before AVX-512, x86 cannot convert vectors between f64 and 64-bit integers. These kernels do it
// in two halves of 32 bits, on every tier alike.
#pragma once

#include <type_traits>

#include "restride/detail/cpu/simd/floats.hpp"
#include "restride/detail/cpu/staged/kernels/batches.hpp"
#include "restride/detail/element/codec.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace casts {

using simd::Doubles;
using simd::Longs;

inline constexpr std::uint64_t f64_sign = std::uint64_t{1} << 63;

// Adding this to a number below 2^51 rounds it to an integer, since the sum has no fraction bits
// left. That integer is then in the low bits of the sum, in two's complement.
inline constexpr double integer_aligner = 0x1.8p52;

// All ones where a > b, for patterns without the top bit.
RESTRIDE_INLINE Longs is_above(Longs a, Longs b) {
  return Longs(std::uint64_t{0}) - ((b - a) >> 63);
}

RESTRIDE_INLINE Longs magnitude_of(Longs bits) { return bits & Longs(~f64_sign); }
RESTRIDE_INLINE Longs nan_mask(Longs bits) {
  return is_above(magnitude_of(bits), Longs(infinity_bits));
}

// Calls `convert` on each register of a batch of 64-bit elements.
template <class Convert>
RESTRIDE_INLINE void map_longs(const Byte* src, Byte* dst, Convert convert) {
  for (int64_t i = 0; i < 8 * min_cast_run; i += 8 * simd::double_lanes)
    simd::store_longs(dst + i, convert(simd::load_longs(src + i)));
}

// The same for whole runs. A result narrower than 64 bits is then cut to size, or rounded to f32.
template <class To, class Convert>
RESTRIDE_INLINE void map_runs_of_longs(const Runs& runs, Convert convert) {
  for_each_batch<double, To>(runs, [&](const Byte* src, Byte* dst) RESTRIDE_INLINE_LAMBDA {
    if constexpr (sizeof(To) == 8) {
      map_longs(src, dst, convert);
    } else {
      alignas(line_bytes) Byte wide[8 * min_cast_run];
      map_longs(src, wide, convert);
      using Wide = std::conditional_t<std::is_same_v<To, float>, double, std::uint64_t>;
      map_piece<Wide, To, min_cast_run>(wide, dst,
                                        [](Wide value) { return static_cast<To>(value); });
    }
  });
}

// Each half is put in the fraction of a power of two, which is then taken away again. Only the
// final sum rounds.
template <class T>
RESTRIDE_INLINE Doubles to_doubles(Longs integers) {
  constexpr double sign_bias = std::is_signed_v<T> ? 0x1p63 : 0;
  const Longs biased = std::is_signed_v<T> ? integers ^ Longs(f64_sign) : integers;
  const Longs high = biased >> 32 | simd::as_longs(Doubles(0x1p84));
  const Longs low = (biased & Longs(std::uint64_t{0xFFFF'FFFF})) | simd::as_longs(Doubles(0x1p52));
  return simd::hidden(simd::as_doubles(high) - Doubles(0x1p84 + sign_bias + 0x1p52)) +
         simd::as_doubles(low);
}

// As with_53_bits().
template <class T>
RESTRIDE_INLINE Longs with_53_bits_each(Longs integers) {
  constexpr std::uint64_t low_bits = 0x7FF;
  const Longs excess =
      std::is_signed_v<T> ? (integers + Longs(std::uint64_t{1} << 53)) >> 54 : integers >> 53;
  const Longs dropped = is_above(excess, Longs(std::uint64_t{0})) & Longs(low_bits);
  return (integers | ((integers & dropped) + dropped)) & ~dropped;
}

template <class From, class To, bool ToOdd>
void long_to_float(const Runs& runs, const CastSettings& /*settings*/,
                   const Constants& /*constants*/) {
  map_runs_of_longs<To>(runs, [](Longs integers) RESTRIDE_INLINE_LAMBDA {
    return simd::as_longs(to_doubles<From>(ToOdd ? with_53_bits_each<From>(integers) : integers));
  });
}

template <class From, class To>
void nearest_float(const Runs& runs, const CastSettings& /*settings*/,
                   const Constants& /*constants*/) {
  map_elements<From, To>(runs, [](From value) { return static_cast<To>(value); });
}

// By way of f32, two kernels would take longer than a plain loop does.
inline void bf16_to_f64(const Runs& runs, const CastSettings& /*settings*/,
                        const Constants& /*constants*/) {
  map_elements<std::uint16_t, double>(runs, [](std::uint16_t bits) {
    return static_cast<double>(bit_cast<float>(std::uint32_t{bits} << 16));
  });
}

inline void f64_to_odd_f32(const Runs& runs, const CastSettings& /*settings*/,
                           const Constants& /*constants*/) {
  map_elements<double, float>(runs, [](double value) { return to_float_rounded_to_odd(value); });
}

// To the nearest even integer. From 2^52 on, every f64 is one already.
RESTRIDE_INLINE Doubles rounded(Doubles values) {
  const Longs bits = simd::as_longs(values);
  const Longs limit = simd::as_longs(Doubles(0x1p52));
  const Doubles aligner =
      simd::as_doubles((limit | (bits & Longs(f64_sign))) & is_above(limit, magnitude_of(bits)));
  return simd::hidden(simd::hidden(values + aligner) - aligner);
}

inline void formula_in_f64(const Runs& runs, const CastSettings& settings,
                           const Constants& constants) {
  using simd::divide;
  using simd::hidden;
  const Doubles offset = hidden(Doubles(constants.offset));
  const Doubles scale = hidden(Doubles(constants.scale));
  const Doubles divisor = hidden(Doubles(settings.divisor));
  const Doubles zero_point(static_cast<double>(constants.zero_point));
  const bool divides = settings.scaling == Scaling::divide;
  const bool adds_zero_point = constants.zero_point != 0;
  map_runs_of_longs<double>(runs, [&](Longs bits) RESTRIDE_INLINE_LAMBDA {
    const Doubles x = hidden(simd::as_doubles(bits));
    const Doubles y = hidden(divides ? divide(hidden(hidden(divide(x, divisor)) - offset), scale)
                                     : hidden(x - offset) * scale);
    return simd::as_longs(adds_zero_point ? rounded(y) + zero_point : y);
  });
}

// `To` is unsigned and has up to 32 bits. The range is the settings'.
template <class To>
void f64_to_short(const Runs& runs, const CastSettings& settings, const Constants& /*constants*/) {
  const Doubles lowest(static_cast<double>(settings.lowest));
  const Doubles highest(static_cast<double>(settings.highest));
  map_runs_of_longs<To>(runs, [&](Longs bits) RESTRIDE_INLINE_LAMBDA {
    const Doubles in_range = simd::min(simd::max(simd::as_doubles(bits), lowest), highest);
    return ~nan_mask(bits) & simd::as_longs(simd::hidden(in_range) + Doubles(integer_aligner));
  });
}

template <class To>
void f64_to_long(const Runs& runs, const CastSettings& /*settings*/,
                 const Constants& /*constants*/) {
  using simd::hidden;
  constexpr double lowest = std::is_signed_v<To> ? -0x1p63 : 0;
  constexpr double past_highest = std::is_signed_v<To> ? 0x1p63 : 0x1p64;
  map_runs_of_longs<To>(runs, [](Longs bits) RESTRIDE_INLINE_LAMBDA {
    const Doubles aligner(integer_aligner);
    const Doubles high_aligner(integer_aligner * 0x1p32);
    const Doubles x = hidden(
        simd::min(simd::max(simd::as_doubles(bits), Doubles(lowest)), Doubles(past_highest)));
    const Doubles high = hidden(x + high_aligner);
    const Doubles low = hidden(hidden(x - hidden(high - high_aligner)) + aligner);
    const Longs integers =
        (simd::as_longs(high) << 32) + simd::as_longs(low) - simd::as_longs(aligner);
    // Only past_highest itself is still too large, by 1. It alone leaves no room to spare.
    const Longs room = simd::as_longs(hidden(Doubles(past_highest) - x));
    return ~nan_mask(bits) & (integers - ((room - Longs(std::uint64_t{1})) >> 63));
  });
}

}  // namespace casts
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
