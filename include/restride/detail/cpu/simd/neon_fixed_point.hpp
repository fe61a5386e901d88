// fixed_point.hpp's vocabulary on NEON. That header says what each function does.
#pragma once

#include "restride/detail/cpu/simd/neon.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace fixed {

using namespace simd;

RESTRIDE_INLINE int16x8_t as_shorts(Vector bytes) { return vreinterpretq_s16_u8(bytes); }
RESTRIDE_INLINE int32x4_t as_words(Vector bytes) { return vreinterpretq_s32_u8(bytes); }
RESTRIDE_INLINE Vector as_bytes(int16x8_t shorts) { return vreinterpretq_u8_s16(shorts); }
RESTRIDE_INLINE Vector as_bytes(int32x4_t words) { return vreinterpretq_u8_s32(words); }

template <class T>
RESTRIDE_INLINE Vector repeat(T value) {
  return reinterpret_cast<uint8x16_t>(xsimd::batch<T, Arch>(value).data);
}

template <int Bytes>
RESTRIDE_INLINE Vector add(Vector a, Vector b) {
  if constexpr (Bytes == 2) return RESTRIDE_NEON_AS(16, vaddq);
  return RESTRIDE_NEON_AS(32, vaddq);
}

template <int Bits>
RESTRIDE_INLINE Vector shift_left(Vector words) {
  return vreinterpretq_u8_u32(vshlq_n_u32(vreinterpretq_u32_u8(words), Bits));
}

template <int Bytes, int Bits>
RESTRIDE_INLINE Vector shift_right(Vector a) {
  if constexpr (Bytes == 2) {
    return as_bytes(vshrq_n_s16(as_shorts(a), Bits));
  } else {
    return as_bytes(vshrq_n_s32(as_words(a), Bits));
  }
}

RESTRIDE_INLINE Vector subtract_bytes(Vector a, Vector b) { return vqsubq_u8(a, b); }
RESTRIDE_INLINE Vector multiply(Vector a, Vector b) { return RESTRIDE_NEON_AS(32, vmulq); }

// NEON gives twice the high half.
RESTRIDE_INLINE Vector multiply_high(Vector a, Vector b) {
  return as_bytes(vshrq_n_s16(vqdmulhq_s16(as_shorts(a), as_shorts(b)), 1));
}

RESTRIDE_INLINE Vector dot_pairs(Vector a, Vector b) {
  return as_bytes(vpaddq_s32(vmull_s16(vget_low_s16(as_shorts(a)), vget_low_s16(as_shorts(b))),
                             vmull_high_s16(as_shorts(a), as_shorts(b))));
}

RESTRIDE_INLINE Vector dot_byte_pairs(Vector a, Vector b) {
  return vreinterpretq_u8_u16(
      vpaddq_u16(vmull_u8(vget_low_u8(a), vget_low_u8(b)), vmull_high_u8(a, b)));
}

template <int Bytes>
RESTRIDE_INLINE Vector narrow(Vector a, Vector b) {
  if constexpr (Bytes == 2) return vqmovun_high_s16(vqmovun_s16(as_shorts(a)), as_shorts(b));
  return as_bytes(vqmovn_high_s32(vqmovn_s32(as_words(a)), as_words(b)));
}

template <class Address>
RESTRIDE_INLINE Vector load_halves(Address address) {
  return vcombine_u8(vld1_u8(address(0)), vld1_u8(address(1)));
}

RESTRIDE_INLINE Vector widen_bytes(const Byte* src) {
  return vreinterpretq_u8_u16(vmovl_u8(vld1_u8(src)));
}

RESTRIDE_INLINE void store_as_bytes(Byte* dst, Vector shorts) {
  vst1_u8(dst, vqmovun_s16(as_shorts(shorts)));
}

}  // namespace fixed
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
