// One element at a time, for the portable tier and 32-bit Arm. floats.hpp says what each function
// does.
#pragma once

#include "restride/detail/element/small_floats.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace simd {

using Floats = float;
using Words = std::uint32_t;
using Doubles = double;
using Longs = std::uint64_t;

inline constexpr int float_lanes = 1;
inline constexpr int double_lanes = 1;
inline constexpr int batch = 4;
inline constexpr bool has_half = false;

RESTRIDE_INLINE Words as_words(Floats value) { return ScalarLanes::as_words(value); }
RESTRIDE_INLINE Floats as_floats(Words bits) { return ScalarLanes::as_floats(bits); }
RESTRIDE_INLINE Floats to_floats(Words integer) { return ScalarLanes::to_floats(integer); }
RESTRIDE_INLINE Words is_above(Words a, Words b) { return ScalarLanes::is_above(a, b); }
RESTRIDE_INLINE Floats reversed(Floats value) { return value; }

template <class Real>
RESTRIDE_INLINE Real min(Real a, Real b) {
  return a < b ? a : b;
}
template <class Real>
RESTRIDE_INLINE Real max(Real a, Real b) {
  return a > b ? a : b;
}
using detail::hidden;

// The sum has no fraction bits left, so its low bits are the nearest integer. std::lrint() would
// be a call for each element.
RESTRIDE_INLINE Words round_to_words(Floats value) {
  return static_cast<Words>(bit_cast<std::uint64_t>(sum(value, 0x1.8p52)));
}

// In f64, since compilers may estimate an f32 quotient. Rounding it twice does no harm at that
// width.
RESTRIDE_INLINE Floats divide(Floats a, Floats b) { return static_cast<float>(quotient(a, b)); }
RESTRIDE_INLINE Doubles divide(Doubles a, Doubles b) { return quotient(a, b); }

RESTRIDE_INLINE Longs as_longs(Doubles value) { return bit_cast<Longs>(value); }
RESTRIDE_INLINE Doubles as_doubles(Longs bits) { return bit_cast<Doubles>(bits); }
RESTRIDE_INLINE Longs load_longs(const Byte* src) { return read_element<Longs>(src); }
RESTRIDE_INLINE void store_longs(Byte* dst, Longs bits) { write_element(dst, bits); }

template <class T>
RESTRIDE_INLINE Words load_words(const Byte* src) {
  return static_cast<Words>(std::int32_t{read_element<T>(src)});
}

template <class T>
RESTRIDE_INLINE Words load_words_reversed(const Byte* src) {
  return load_words<T>(src);
}

template <class T>
RESTRIDE_INLINE void store_words(Byte* dst, const Words* words, bool /*streams*/) {
  RESTRIDE_UNROLL
  for (int i = 0; i < batch; ++i, dst += sizeof(T)) write_element(dst, static_cast<T>(words[i]));
}

}  // namespace simd
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
