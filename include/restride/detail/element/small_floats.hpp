// Floats narrower than f32, to and from f32, by their bits.
//
// Each function is written once for one number and for a SIMD register. `Lanes` says which: it has
// the types Words and Floats, and the few functions on them that ScalarLanes shows.
#pragma once

#include "restride/detail/base/bits.hpp"
#include "restride/dtype.hpp"

namespace restride::detail {

// A sign bit, an exponent and a fraction, as in IEEE 754. `Largest` is the pattern of the largest
// finite number. The next pattern is infinity, or NaN in a format that has no infinity.
template <int ExponentBits, int FractionBits, std::uint32_t Largest, std::uint32_t Nan>
struct FloatFormat {
  static constexpr int fraction_bits = FractionBits;
  static constexpr int magnitude_bits = ExponentBits + FractionBits;
  static constexpr std::uint32_t largest = Largest;
  static constexpr std::uint32_t nan = Nan;
  // What turns this format's exponent into an f32's.
  static constexpr std::uint32_t rebias = 127U - ((1U << (ExponentBits - 1)) - 1);
};

// One dtype::f4e2m1fn in the low half of a byte, which is how the casts take it.
struct UnpackedFloat4 {
  std::uint8_t bits;
};

template <class Storage>
struct FormatOf;
template <>
struct FormatOf<Float16> : FloatFormat<5, 10, 0x7BFF, 0x7E00> {};
template <>
struct FormatOf<Float8E4M3FN> : FloatFormat<4, 3, 0x7E, 0x7F> {};
template <>
struct FormatOf<Float8E5M2> : FloatFormat<5, 2, 0x7B, 0x7E> {};
// It has no NaN, so that becomes -0, as in ONNX's tests.
template <>
struct FormatOf<UnpackedFloat4> : FloatFormat<2, 1, 0x7, 0x8> {};

inline constexpr int f32_fraction_bits = 23;
inline constexpr std::uint32_t f32_magnitude_mask = 0x7FFF'FFFF;
inline constexpr std::uint32_t f32_infinity = 0x7F80'0000;

inline namespace RESTRIDE_ISA {

struct ScalarLanes {
  using Words = std::uint32_t;
  using Floats = float;

  RESTRIDE_ANYWHERE static Words as_words(Floats value) { return bit_cast<Words>(value); }
  RESTRIDE_ANYWHERE static Floats as_floats(Words bits) { return bit_cast<Floats>(bits); }
  RESTRIDE_ANYWHERE static Floats to_floats(Words integer) {
    return static_cast<float>(bit_cast<std::int32_t>(integer));
  }
  // All ones where a > b as signed integers.
  RESTRIDE_ANYWHERE static Words is_above(Words a, Words b) {
    return bit_cast<std::int32_t>(a) > bit_cast<std::int32_t>(b) ? ~Words{0} : 0;
  }
  RESTRIDE_ANYWHERE static Floats hidden(Floats value) { return detail::hidden(value); }
};

template <class Bits>
RESTRIDE_ANYWHERE RESTRIDE_INLINE Bits choose(Bits mask, Bits if_set, Bits if_clear) {
  return (mask & if_set) | (~mask & if_clear);
}

template <class Lanes>
struct SmallFloats {
  using Words = typename Lanes::Words;
  using Floats = typename Lanes::Floats;

  // By its bits, since -ffast-math assumes that there is no NaN.
  RESTRIDE_ANYWHERE RESTRIDE_INLINE static Words nan_mask(Words f32_bits) {
    return Lanes::is_above(f32_bits & Words(f32_magnitude_mask), Words(f32_infinity));
  }

  template <class Storage>
  RESTRIDE_ANYWHERE RESTRIDE_INLINE static Floats widen(Words bits) {
    using Format = FormatOf<Storage>;
    const Words magnitude = bits & Words((1U << Format::magnitude_bits) - 1);
    const Words normal = (magnitude << (f32_fraction_bits - Format::fraction_bits)) +
                         Words(Format::rebias << f32_fraction_bits);
    // A subnormal number's pattern counts how many of the smallest step it is.
    const Floats smallest_step = power_of_two(Format::rebias + 1 - Format::fraction_bits);
    const Words subnormal = Lanes::as_words(Lanes::to_floats(magnitude) * smallest_step);
    const Words is_normal = Lanes::is_above(magnitude, Words((1U << Format::fraction_bits) - 1));
    const Words special = Lanes::is_above(magnitude, Words(Format::largest)) & Words(f32_infinity);
    const Words sign = (bits ^ magnitude) << (31 - Format::magnitude_bits);
    return Lanes::as_floats(choose(is_normal, normal, subnormal) | special | sign);
  }

  // Rounds to nearest even. `overflow` is the pattern for numbers that are too large.
  template <class Storage>
  RESTRIDE_ANYWHERE RESTRIDE_INLINE static Words narrow(Words f32_bits, Words overflow) {
    using Format = FormatOf<Storage>;
    constexpr int dropped_bits = f32_fraction_bits - Format::fraction_bits;
    constexpr std::uint32_t rebias = Format::rebias << f32_fraction_bits;
    const Words magnitude = f32_bits & Words(f32_magnitude_mask);
    // The last place of this number is the smallest step, so adding it does the rounding.
    const Floats aligner = power_of_two(Format::rebias + 1 + dropped_bits);
    const Words subnormal = Lanes::as_words(Lanes::hidden(Lanes::as_floats(magnitude) + aligner)) -
                            Lanes::as_words(aligner);
    const Words normal = round_off<dropped_bits>(magnitude - Words(rebias));
    const Words is_normal = Lanes::is_above(magnitude, Words(rebias + (1U << f32_fraction_bits)));
    const Words rounded = choose(is_normal, normal, subnormal);
    const Words number =
        choose(Lanes::is_above(rounded, Words(Format::largest)), overflow, rounded);
    const Words sign = (f32_bits ^ magnitude) >> (31 - Format::magnitude_bits);
    return choose(nan_mask(f32_bits), Words(Format::nan), number) | sign;
  }

  // A bf16 is the top half of an f32. Rounding a NaN could carry it into infinity.
  RESTRIDE_ANYWHERE RESTRIDE_INLINE static Words narrow_to_bfloat(Words f32_bits) {
    constexpr std::uint32_t quiet = 0x40;
    return choose(nan_mask(f32_bits), f32_bits >> 16 | Words(quiet), round_off<16>(f32_bits));
  }

 private:
  RESTRIDE_ANYWHERE RESTRIDE_INLINE static Floats power_of_two(std::uint32_t biased_exponent) {
    return Lanes::as_floats(Words(biased_exponent << f32_fraction_bits));
  }

  // Drops the low bits, rounding to nearest even.
  template <int Bits>
  RESTRIDE_ANYWHERE RESTRIDE_INLINE static Words round_off(Words bits) {
    return (bits + Words((1U << (Bits - 1)) - 1) + (bits >> Bits & Words(1U))) >> Bits;
  }
};

// As in ONNX's Cast, only the 8-bit floats can saturate.
template <class Storage>
RESTRIDE_ANYWHERE constexpr std::uint32_t overflow_pattern(bool saturates) {
  return FormatOf<Storage>::largest + (saturates && sizeof(Storage) == 1 ? 0 : 1);
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
