// 4-bit elements are cast as bytes: unpacked before, or packed afterwards.
#pragma once

#include "restride/detail/element/dtype_table.hpp"
#include "restride/detail/element/small_floats.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

// The dtype of a stage, in which each element has at least a byte. An f4e2m1fn stays what it is.
RESTRIDE_ANYWHERE constexpr DType unpacked(DType type) {
  if (type.kind == DType::Kind::int4) return {DType::Kind::signed_int, 1};
  return type.kind == DType::Kind::uint4 ? DType{DType::Kind::unsigned_int, 1} : type;
}

// Unpacking repeats this bit into the high half of the byte.
RESTRIDE_ANYWHERE constexpr Byte sign_bit_of(DType four_bits) {
  return four_bits.kind == DType::Kind::int4 ? 8 : 0;
}

// From an i8 to an i4, or without a sign bit from a u8 to a u4. Counted from the lowest value, both
// are unsigned, and one clamp serves.
constexpr Byte saturated_half(Byte wide, Byte sign_bit) {
  const auto wide_sign_bit = static_cast<Byte>(sign_bit << 4);
  const auto lowest = static_cast<Byte>(wide_sign_bit - sign_bit);
  const auto highest = static_cast<Byte>(lowest + 15);
  const auto counted = static_cast<Byte>(wide ^ wide_sign_bit);
  const Byte raised = counted < lowest ? lowest : counted;
  return static_cast<Byte>((raised > highest ? highest : raised) & 0x0F);
}

constexpr bool is_4_bit_integer(DType type) { return type == dtype::i4 || type == dtype::u4; }

// Whether a 4-bit integer dtype has this value.
constexpr bool holds(DType four_bits, double value) {
  const int lowest = -sign_bit_of(four_bits);
  return value >= lowest && value <= lowest + 15 && value == static_cast<int>(value);
}

// The f32 of an f8e8m0fnu, which is only an exponent. Its lowest is a subnormal f32, and its
// highest is NaN. The top bit of the fraction makes both of those.
RESTRIDE_ANYWHERE constexpr std::uint32_t f32_bits_of_exponent(std::uint32_t exponent) {
  const bool is_an_end = exponent == 0 || exponent == 0xFF;
  return exponent << f32_fraction_bits | (is_an_end ? 1U << (f32_fraction_bits - 1) : 0);
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
