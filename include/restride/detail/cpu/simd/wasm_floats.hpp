// The WebAssembly tier. floats.hpp says what each function does.
#pragma once

#include <type_traits>

#include "restride/detail/cpu/simd/simd.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace simd {

using Floats = Batch<float>;
using Words = Batch<std::uint32_t>;
using Doubles = Batch<double>;
using Longs = Batch<std::uint64_t>;

inline constexpr int float_lanes = 4;
inline constexpr int double_lanes = 2;
inline constexpr int batch = 4;
inline constexpr bool has_half = false;

RESTRIDE_INLINE Words as_words(Floats values) { return v128_t{values}; }
RESTRIDE_INLINE Floats as_floats(Words bits) { return v128_t{bits}; }
RESTRIDE_INLINE Longs as_longs(Doubles values) { return v128_t{values}; }
RESTRIDE_INLINE Doubles as_doubles(Longs bits) { return v128_t{bits}; }
RESTRIDE_INLINE Floats to_floats(Words integers) { return wasm_f32x4_convert_i32x4(integers); }
RESTRIDE_INLINE Words is_above(Words a, Words b) { return wasm_i32x4_gt(a, b); }
RESTRIDE_INLINE Floats reversed(Floats values) {
  return wasm_i32x4_shuffle(values, values, 3, 2, 1, 0);
}

// The only conversion that there is truncates.
RESTRIDE_INLINE Words round_to_words(Floats values) {
  return wasm_i32x4_trunc_sat_f32x4(wasm_f32x4_nearest(values));
}

// These "pseudo" forms are one instruction on x86, where the others take several for NaN's sake.
RESTRIDE_INLINE Floats min(Floats a, Floats b) { return wasm_f32x4_pmin(b, a); }
RESTRIDE_INLINE Floats max(Floats a, Floats b) { return wasm_f32x4_pmax(b, a); }
RESTRIDE_INLINE Doubles min(Doubles a, Doubles b) { return wasm_f64x2_pmin(b, a); }
RESTRIDE_INLINE Doubles max(Doubles a, Doubles b) { return wasm_f64x2_pmax(b, a); }

template <class Real>
RESTRIDE_INLINE Batch<Real> hidden(Batch<Real> values) {
  RESTRIDE_HIDE("+r", values.elements);
  return values;
}

// A divisor that is seen twice could be replaced by its reciprocal.
template <class Real>
RESTRIDE_INLINE Batch<Real> divide(Batch<Real> a, Batch<Real> b) {
  return a / hidden(b);
}

RESTRIDE_INLINE Longs load_longs(const Byte* src) { return wasm_v128_load(src); }
RESTRIDE_INLINE void store_longs(Byte* dst, Longs bits) { wasm_v128_store(dst, bits); }

template <class T>
RESTRIDE_INLINE Words load_words(const Byte* src) {
  if constexpr (sizeof(T) == 4) {
    return wasm_v128_load(src);
  } else if constexpr (sizeof(T) == 2) {
    return std::is_signed_v<T> ? wasm_i32x4_load16x4(src) : wasm_u32x4_load16x4(src);
  } else {
    const v128_t bytes = wasm_v128_load32_zero(src);
    return std::is_signed_v<T> ? wasm_i32x4_extend_low_i16x8(wasm_i16x8_extend_low_i8x16(bytes))
                               : wasm_u32x4_extend_low_u16x8(wasm_u16x8_extend_low_u8x16(bytes));
  }
}

template <class T>
RESTRIDE_INLINE Words load_words_reversed(const Byte* src) {
  return as_words(reversed(as_floats(load_words<T>(src))));
}

// Narrowing saturates, which changes no value that T can hold.
template <class T>
RESTRIDE_INLINE void store_words(Byte* dst, const Words* words, bool /*streams*/) {
  if constexpr (sizeof(T) == 1) {
    const v128_t low = wasm_i16x8_narrow_i32x4(words[0], words[1]);
    const v128_t high = wasm_i16x8_narrow_i32x4(words[2], words[3]);
    store(dst, std::is_signed_v<T> ? wasm_i8x16_narrow_i16x8(low, high)
                                   : wasm_u8x16_narrow_i16x8(low, high));
  } else if constexpr (sizeof(T) == 2) {
    RESTRIDE_UNROLL
    for (int i = 0; i < batch; i += 2, dst += sizeof(Vector)) {
      store(dst, std::is_signed_v<T> ? wasm_i16x8_narrow_i32x4(words[i], words[i + 1])
                                     : wasm_u16x8_narrow_i32x4(words[i], words[i + 1]));
    }
  } else {
    RESTRIDE_UNROLL
    for (int i = 0; i < batch; ++i, dst += sizeof(Vector)) wasm_v128_store(dst, words[i]);
  }
}

RESTRIDE_INLINE Words gather_words(Vector bytes, Vector indices) {
  return wasm_i8x16_swizzle(bytes, indices);
}

}  // namespace simd
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
