// fixed_point.hpp's vocabulary in WebAssembly. That header says what each function does.
#pragma once

#include "restride/detail/cpu/simd/simd.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace fixed {

using namespace simd;

template <class T>
RESTRIDE_INLINE Vector repeat(T value) {
  return v128_t{Batch<T>(value)};
}

template <int Bytes>
RESTRIDE_INLINE Vector add(Vector a, Vector b) {
  return Bytes == 2 ? wasm_i16x8_add(a, b) : wasm_i32x4_add(a, b);
}

template <int Bits>
RESTRIDE_INLINE Vector shift_left(Vector words) {
  return wasm_i32x4_shl(words, Bits);
}

template <int Bytes, int Bits>
RESTRIDE_INLINE Vector shift_right(Vector a) {
  return Bytes == 2 ? wasm_i16x8_shr(a, Bits) : wasm_i32x4_shr(a, Bits);
}

RESTRIDE_INLINE Vector subtract_bytes(Vector a, Vector b) { return wasm_u8x16_sub_sat(a, b); }
RESTRIDE_INLINE Vector multiply(Vector a, Vector b) { return wasm_i32x4_mul(a, b); }
RESTRIDE_INLINE Vector dot_pairs(Vector a, Vector b) { return wasm_i32x4_dot_i16x8(a, b); }

RESTRIDE_INLINE Vector multiply_high(Vector a, Vector b) {
  return unzip_odd<2>(wasm_i32x4_extmul_low_i16x8(a, b), wasm_i32x4_extmul_high_i16x8(a, b));
}

RESTRIDE_INLINE Vector dot_byte_pairs(Vector a, Vector b) {
  const Vector low_bytes = repeat<std::int16_t>(0xFF);
  return add<2>(wasm_i16x8_mul(a & low_bytes, b & low_bytes),
                wasm_i16x8_mul(wasm_u16x8_shr(a, 8), wasm_u16x8_shr(b, 8)));
}

template <int Bytes>
RESTRIDE_INLINE Vector narrow(Vector a, Vector b) {
  return Bytes == 2 ? wasm_u8x16_narrow_i16x8(a, b) : wasm_i16x8_narrow_i32x4(a, b);
}

template <class Address>
RESTRIDE_INLINE Vector load_halves(Address address) {
  return zip_low<8>(wasm_v128_load64_zero(address(0)), wasm_v128_load64_zero(address(1)));
}

RESTRIDE_INLINE Vector widen_bytes(const Byte* src) { return wasm_u16x8_load8x8(src); }

RESTRIDE_INLINE void store_as_bytes(Byte* dst, Vector shorts) {
  wasm_v128_store64_lane(dst, narrow<2>(shorts, shorts), 0);
}

}  // namespace fixed
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
