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

#if defined(__aarch64__)

// NEON multiplies and accumulates in one instruction, but cannot add neighbours in the same one. So
// each product has a sum of its own, and the neighbours are added only once, at the end.
class DotSums {
 public:
  RESTRIDE_INLINE void start(Vector a, Vector b) {
    low_ = vmull_s16(vget_low_s16(as_shorts(a)), vget_low_s16(as_shorts(b)));
    high_ = vmull_high_s16(as_shorts(a), as_shorts(b));
  }
  RESTRIDE_INLINE void add(Vector a, Vector b) {
    low_ = vmlal_s16(low_, vget_low_s16(as_shorts(a)), vget_low_s16(as_shorts(b)));
    high_ = vmlal_high_s16(high_, as_shorts(a), as_shorts(b));
  }
  RESTRIDE_INLINE Vector total() const {
    int32x4_t sums = vpaddq_s32(low_, high_);
    // Or clang puts the addition off until after the next loops, and runs out of registers.
    RESTRIDE_HIDE("+w", sums);
    return as_bytes(sums);
  }

 private:
  int32x4_t low_;
  int32x4_t high_;
};

RESTRIDE_INLINE Vector dot_byte_pairs(Vector a, Vector b) {
  return vreinterpretq_u8_u16(
      vpaddq_u16(vmull_u8(vget_low_u8(a), vget_low_u8(b)), vmull_high_u8(a, b)));
}

template <int Bytes>
RESTRIDE_INLINE Vector narrow(Vector a, Vector b) {
  if constexpr (Bytes == 2) return vqmovun_high_s16(vqmovun_s16(as_shorts(a)), as_shorts(b));
  return as_bytes(vqmovn_high_s32(vqmovn_s32(as_words(a)), as_words(b)));
}

#else  // These instructions work on half a register at a time.

RESTRIDE_INLINE Vector dot_pairs(Vector a, Vector b) {
  const auto dot = [](int16x4_t x, int16x4_t y) RESTRIDE_INLINE_LAMBDA {
    const int32x4_t products = vmull_s16(x, y);
    return vpadd_s32(vget_low_s32(products), vget_high_s32(products));
  };
  return as_bytes(vcombine_s32(dot(vget_low_s16(as_shorts(a)), vget_low_s16(as_shorts(b))),
                               dot(vget_high_s16(as_shorts(a)), vget_high_s16(as_shorts(b)))));
}

RESTRIDE_INLINE Vector dot_byte_pairs(Vector a, Vector b) {
  const auto dot = [](uint8x8_t x, uint8x8_t y) RESTRIDE_INLINE_LAMBDA {
    const uint16x8_t products = vmull_u8(x, y);
    return vpadd_u16(vget_low_u16(products), vget_high_u16(products));
  };
  return vreinterpretq_u8_u16(
      vcombine_u16(dot(vget_low_u8(a), vget_low_u8(b)), dot(vget_high_u8(a), vget_high_u8(b))));
}

template <int Bytes>
RESTRIDE_INLINE Vector narrow(Vector a, Vector b) {
  if constexpr (Bytes == 2)
    return vcombine_u8(vqmovun_s16(as_shorts(a)), vqmovun_s16(as_shorts(b)));
  return as_bytes(vcombine_s16(vqmovn_s32(as_words(a)), vqmovn_s32(as_words(b))));
}

#endif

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
