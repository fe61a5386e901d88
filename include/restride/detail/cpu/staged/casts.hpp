// Casts with arithmetic in f32, on vectors.
//
// Every type can come from f32 and go to it, so any pair takes at most two steps through L1. Only
// the pair that cameras feed to models is fused besides. NaN is told by its bits and each operation
// is hidden from the next, so that a consumer's -ffast-math changes nothing.
#pragma once

#include <cstring>
#include <type_traits>

#include "restride/detail/cpu/move/step.hpp"
#include "restride/detail/cpu/simd/floats.hpp"
#include "restride/detail/element/formula.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace casts {

using simd::Floats;
using simd::Words;

inline constexpr std::uint32_t sign_bit = 0x8000'0000;
inline constexpr std::uint32_t infinity = 0x7F80'0000;

RESTRIDE_INLINE Words choose(Words mask, Words if_set, Words if_clear) {
  return (mask & if_set) | (~mask & if_clear);
}
RESTRIDE_INLINE Words nan_mask(Words bits) {
  return simd::is_above(bits & Words(~sign_bit), Words(infinity));
}

// Moved into place, an f16 reads as its value over 2^112, subnormal or not.
RESTRIDE_INLINE Floats from_half_bits(Words half) {
  const Words magnitude = half & Words(0x7FFFU);
  const Floats scaled = simd::hidden(simd::as_floats(magnitude << 13) * Floats(0x1p112F));
  const Words special = simd::is_above(magnitude, Words(0x7BFFU)) & Words(infinity);
  return simd::as_floats(simd::as_words(scaled) | special | (half ^ magnitude) << 16);
}

// Drops the low bits, rounding to nearest even.
template <int Bits>
RESTRIDE_INLINE Words round_off(Words bits) {
  return (bits + Words((1U << (Bits - 1)) - 1) + (bits >> Bits & Words(1U))) >> Bits;
}

RESTRIDE_INLINE Words to_half_bits(Words bits) {
  constexpr std::uint32_t exponent_bias = 112U << 23;
  const Words magnitude = bits & Words(~sign_bit);
  // The last place of 0.5 is an f16 subnormal's, so adding it does the rounding.
  const Words subnormal =
      simd::as_words(simd::hidden(simd::as_floats(magnitude) + Floats(0.5F))) & Words(0x7FFU);
  const Words normal = round_off<13>(magnitude - Words(exponent_bias));
  const Words finite =
      choose(simd::is_above(magnitude, Words(exponent_bias + (1U << 23))), normal, subnormal);
  const Words special = Words(0x7C00U) | (nan_mask(bits) & Words(0x200U));
  return choose(simd::is_above(magnitude, Words(0x477F'FFFFU)), special, finite) |
         (bits ^ magnitude) >> 16;
}

// Rounding a NaN could carry it into infinity.
RESTRIDE_INLINE Words to_bfloat_bits(Words bits) {
  return choose(nan_mask(bits), bits >> 16 | Words(0x40U), round_off<16>(bits));
}

template <class T>
RESTRIDE_INLINE Floats load(const Byte* src) {
  if constexpr (std::is_integral_v<T>) {
    return simd::to_floats(simd::load_words<T>(src));
  } else if constexpr (std::is_same_v<T, float>) {
    return simd::as_floats(simd::load_words<std::int32_t>(src));
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    return simd::as_floats(simd::load_words<std::uint16_t>(src) << 16);
  } else if constexpr (simd::has_half) {
    return simd::load_half(src);
  } else {
    return from_half_bits(simd::load_words<std::uint16_t>(src));
  }
}

// An Arithmetic in registers, for a destination of type T.
template <class T>
class Finisher {
 public:
  RESTRIDE_INLINE explicit Finisher(const Arithmetic& arithmetic)
      : offset_(splat(arithmetic.offset)),
        scale_(splat(arithmetic.scale)),
        divisor_(splat(arithmetic.divisor)),
        lowest_(splat(static_cast<double>(lowest - arithmetic.zero_point))),
        highest_(splat(static_cast<double>(highest - arithmetic.zero_point))),
        zero_point_(static_cast<std::uint32_t>(arithmetic.zero_point)) {}

  template <bool Divides>
  RESTRIDE_INLINE Floats apply(Floats x) const {
    using simd::hidden;
    if constexpr (Divides)
      return hidden(
          simd::divide(hidden(hidden(simd::divide(hidden(x), divisor_)) - offset_), scale_));
    return hidden(hidden(hidden(x) - offset_) * scale_);
  }

  RESTRIDE_INLINE void store(Byte* dst, const Floats* values) const {
    if constexpr (std::is_same_v<T, Float16> && simd::has_half) {
      RESTRIDE_UNROLL
      for (int i = 0; i < simd::batch; ++i, dst += sizeof(T) * simd::float_lanes) {
        simd::store_half(dst, values[i]);
      }
    } else {
      Words words[simd::batch];
      RESTRIDE_UNROLL
      for (int i = 0; i < simd::batch; ++i) words[i] = bits_of(values[i]);
      simd::store_words<Stored>(dst, words);
    }
  }

 private:
  using Stored =
      std::conditional_t<std::is_integral_v<T>, T,
                         std::conditional_t<sizeof(T) == 2, std::uint16_t, std::int32_t>>;

  // The largest i32 is no f32. The one below it lacks the low seven bits.
  static constexpr int64_t missing_bits = sizeof(T) == 4 ? 0x7F : 0;
  static constexpr int64_t lowest = lowest_of(dtype_of<Stored>);
  static constexpr int64_t highest = highest_of(dtype_of<Stored>) - missing_bits;

  RESTRIDE_INLINE static Floats splat(double value) {
    return simd::hidden(Floats(static_cast<float>(value)));
  }

  RESTRIDE_INLINE Words bits_of(Floats value) const {
    const Words bits = simd::as_words(value);
    if constexpr (std::is_same_v<T, float>) return bits;
    if constexpr (std::is_same_v<T, Float16>) return to_half_bits(bits);
    if constexpr (std::is_same_v<T, BFloat16>) return to_bfloat_bits(bits);
    Words rounded =
        simd::round_to_words(simd::min(simd::max(value, lowest_), highest_)) + zero_point_;
    if constexpr (missing_bits != 0) {
      rounded = rounded | (simd::is_above(bits, simd::as_words(highest_)) &
                           Words(std::uint32_t{missing_bits}));
    }
    return ~nan_mask(simd::as_words(simd::hidden(value))) & rounded;
  }

  Floats offset_;
  Floats scale_;
  Floats divisor_;
  Floats lowest_;
  Floats highest_;
  Words zero_point_;
};

inline constexpr int64_t step_elements = int64_t{simd::batch} * simd::float_lanes;

template <int64_t ElementBytes>
RESTRIDE_INLINE void prefetch_step(const Byte* elements) {
  RESTRIDE_UNROLL
  for (int64_t i = 0; i < step_elements * ElementBytes; i += line_bytes)
    RESTRIDE_PREFETCH_L2(elements + i);
}

// Runs of at least step_elements. The last step is shifted back over the one before.
template <class From, class To, bool Divides>
void convert_long(const Run& runs, const Arithmetic& arithmetic) {
  constexpr int64_t from_bytes = sizeof(From);
  constexpr int64_t to_bytes = sizeof(To);
  const Finisher<To> finisher(arithmetic);
  for_each_repeat(runs, [&](const Run& run) {
    const int64_t last = run.count - step_elements;
    for (int64_t done = 0; done < run.count; done += step_elements) {
      const int64_t first = lesser(done, last);
      prefetch_step<from_bytes>(run.later_src + first * from_bytes);
      prefetch_step<to_bytes>(run.later_dst + first * to_bytes);
      Floats values[simd::batch];
      RESTRIDE_UNROLL
      for (int64_t i = 0; i < simd::batch; ++i) {
        values[i] = finisher.template apply<Divides>(
            load<From>(run.src + (first + i * simd::float_lanes) * from_bytes));
      }
      finisher.store(run.dst + first * to_bytes, values);
    }
  });
}

template <class From, class To>
void convert(const Run& runs, const Arithmetic& arithmetic) {
  const Cast cast =
      arithmetic.divides ? convert_long<From, To, true> : convert_long<From, To, false>;
  if (runs.count >= step_elements) return cast(runs, arithmetic);
  for_each_repeat(runs, [&](const Run& run) {
    Byte src[step_elements * sizeof(From)] = {};
    Byte dst[step_elements * sizeof(To)];
    std::memcpy(src, run.src, to_size(run.count) * sizeof(From));
    cast({src, dst, step_elements}, arithmetic);
    std::memcpy(run.dst, dst, to_size(run.count) * sizeof(To));
  });
}

template <class... Types>
Cast find_with_f32(DType from, DType to) {
  Cast found = nullptr;
  ((found = from == dtype_of<Types> && to == dtype::f32 ? convert<Types, float> : found), ...);
  ((found = from == dtype::f32 && to == dtype_of<Types> ? convert<float, Types> : found), ...);
  return found;
}

inline Cast find(DType from, DType to) {
  if (from == dtype::u8 && to == dtype::f16) return convert<std::uint8_t, Float16>;
  return find_with_f32<std::uint8_t, std::int8_t, std::uint16_t, std::int16_t, std::int32_t,
                       Float16, BFloat16, float>(from, to);
}

}  // namespace casts
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
