// The portable tier, one element at a time. floats.hpp says what each function does.
#pragma once

#include <cmath>

#include "restride/detail/base/bits.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace simd {

using Floats = float;
using Words = std::uint32_t;

inline constexpr int float_lanes = 1;
inline constexpr int batch = 4;
inline constexpr bool has_half = false;

RESTRIDE_INLINE Words as_words(Floats value) { return bit_cast<Words>(value); }
RESTRIDE_INLINE Floats as_floats(Words bits) { return bit_cast<Floats>(bits); }
RESTRIDE_INLINE Floats to_floats(Words integer) {
  return static_cast<float>(bit_cast<std::int32_t>(integer));
}
RESTRIDE_INLINE Words round_to_words(Floats value) { return static_cast<Words>(std::lrint(value)); }

RESTRIDE_INLINE Words is_above(Words a, Words b) {
  return bit_cast<std::int32_t>(a) > bit_cast<std::int32_t>(b) ? ~Words{0} : 0;
}

RESTRIDE_INLINE Floats min(Floats a, Floats b) { return a < b ? a : b; }
RESTRIDE_INLINE Floats max(Floats a, Floats b) { return a > b ? a : b; }
using detail::hidden;

// In f64, since compilers may estimate an f32 quotient. Rounding it twice does no harm at that
// width.
RESTRIDE_INLINE Floats divide(Floats a, Floats b) { return static_cast<float>(quotient(a, b)); }

template <class T>
RESTRIDE_INLINE Words load_words(const Byte* src) {
  return static_cast<Words>(std::int32_t{read_element<T>(src)});
}

template <class T>
RESTRIDE_INLINE void store_words(Byte* dst, const Words* words) {
  for (int i = 0; i < batch; ++i, dst += sizeof(T)) write_element(dst, static_cast<T>(words[i]));
}

}  // namespace simd
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
