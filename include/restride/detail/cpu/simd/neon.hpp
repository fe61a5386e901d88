// The NEON tier, for little-endian Arm of 64 or 32 bits. simd.hpp says what each function does.
#pragma once

#include <xsimd/xsimd.hpp>

#include "restride/detail/base/integers.hpp"

// Applies a two-operand intrinsic to elements of `Bytes` bytes.
#define RESTRIDE_NEON_AS(bits, name) \
  vreinterpretq_u8_u##bits(          \
      name##_u##bits(vreinterpretq_u##bits##_u8(a), vreinterpretq_u##bits##_u8(b)))
#if defined(__aarch64__)
#define RESTRIDE_NEON_HALF_OF(name, half, bits, a, b) name##half##q_u##bits(a, b)
#else
// Here one instruction gives both halves, and the compiler shares it between them.
#define RESTRIDE_NEON_HALF_OF(name, half, bits, a, b) name##q_u##bits(a, b).val[(half)-1]
#endif
#define RESTRIDE_NEON_HALF_AS(bits, name, half)                                                   \
  vreinterpretq_u8_u##bits(RESTRIDE_NEON_HALF_OF(name, half, bits, vreinterpretq_u##bits##_u8(a), \
                                                 vreinterpretq_u##bits##_u8(b)))
#define RESTRIDE_NEON_PERMUTE(function, name, half)                              \
  template <int Bytes>                                                           \
  RESTRIDE_INLINE Vector function(Vector a, Vector b) {                          \
    if constexpr (Bytes == 1) return RESTRIDE_NEON_HALF_OF(name, half, 8, a, b); \
    if constexpr (Bytes == 2) return RESTRIDE_NEON_HALF_AS(16, name, half);      \
    if constexpr (Bytes == 4) return RESTRIDE_NEON_HALF_AS(32, name, half);      \
    return join_halves<half>(a, b);                                              \
  }

// The structure loads and stores take any alignment, whatever their pointer types suggest.
#define RESTRIDE_NEON_STRUCTURE(bits, count, channels)                                            \
  template <>                                                                                     \
  RESTRIDE_INLINE void load_structures<(bits) / 8, channels>(const Byte* src, Vector* planes) {   \
    const auto loaded = vld##channels##q_u##bits(reinterpret_cast<const uint##bits##_t*>(src));   \
    RESTRIDE_UNROLL                                                                               \
    for (int i = 0; i < (channels); ++i) planes[i] = reinterpret_cast<uint8x16_t>(loaded.val[i]); \
  }                                                                                               \
  template <>                                                                                     \
  RESTRIDE_INLINE void store_structures<(bits) / 8, channels>(Byte * dst, const Vector* planes) { \
    uint##bits##x##count##x##channels##_t stored;                                                 \
    RESTRIDE_UNROLL                                                                               \
    for (int i = 0; i < (channels); ++i) {                                                        \
      stored.val[i] = reinterpret_cast<uint##bits##x##count##_t>(planes[i].data);                 \
    }                                                                                             \
    vst##channels##q_u##bits(reinterpret_cast<uint##bits##_t*>(dst), stored);                     \
  }
#define RESTRIDE_NEON_STRUCTURES(bits, count) \
  RESTRIDE_NEON_STRUCTURE(bits, count, 2)     \
  RESTRIDE_NEON_STRUCTURE(bits, count, 3)     \
  RESTRIDE_NEON_STRUCTURE(bits, count, 4)

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace simd {

#if defined(__aarch64__)
using Arch = xsimd::neon64;
#else
using Arch = xsimd::neon;
#endif
using Vector = xsimd::batch<Byte, Arch>;

inline constexpr int lanes = 1;
// Arm cores notice a run of whole-line stores by themselves, and stop allocating for it.
inline constexpr bool has_streaming = false;
inline constexpr bool has_byte_shuffle = true;
inline constexpr int permuted_bytes = 16;
inline constexpr bool has_masks = false;
inline constexpr int max_structure_bytes = std::is_same_v<Arch, xsimd::neon> ? 4 : 8;

RESTRIDE_INLINE Vector load(const Byte* src) { return Vector::load_unaligned(src); }
RESTRIDE_INLINE void store(Byte* dst, Vector vector) { vector.store_unaligned(dst); }

// The first or the second 8 bytes of each.
template <int Half>
RESTRIDE_INLINE Vector join_halves(Vector a, Vector b) {
#if defined(__aarch64__)
  return Half == 1 ? RESTRIDE_NEON_AS(64, vzip1q) : RESTRIDE_NEON_AS(64, vzip2q);
#else
  return Half == 1 ? vcombine_u8(vget_low_u8(a), vget_low_u8(b))
                   : vcombine_u8(vget_high_u8(a), vget_high_u8(b));
#endif
}

RESTRIDE_NEON_PERMUTE(zip_low, vzip, 1)
RESTRIDE_NEON_PERMUTE(zip_high, vzip, 2)
RESTRIDE_NEON_PERMUTE(unzip_even, vuzp, 1)
RESTRIDE_NEON_PERMUTE(unzip_odd, vuzp, 2)

RESTRIDE_INLINE Vector shuffle_bytes(Vector bytes, Vector indices) {
#if defined(__aarch64__)
  return vqtbl1q_u8(bytes, indices);
#else
  const uint8x8x2_t table{{vget_low_u8(bytes), vget_high_u8(bytes)}};
  return vcombine_u8(vtbl2_u8(table, vget_low_u8(indices)), vtbl2_u8(table, vget_high_u8(indices)));
#endif
}

RESTRIDE_INLINE Vector permute_bytes(Vector bytes, Vector indices) {
  return shuffle_bytes(bytes, indices);
}

using Mask = Vector;

template <int Bit>
RESTRIDE_INLINE Mask bytes_with_bit(Vector bytes) {
  return vtstq_u8(bytes, vdupq_n_u8(1 << Bit));
}

RESTRIDE_INLINE Vector select_bytes(Mask mask, Vector if_set, Vector if_clear) {
  return vbslq_u8(mask, if_set, if_clear);
}

template <int Bytes, int Channels>
RESTRIDE_INLINE void load_structures(const Byte* src, Vector* planes);
template <int Bytes, int Channels>
RESTRIDE_INLINE void store_structures(Byte* dst, const Vector* planes);

RESTRIDE_NEON_STRUCTURES(8, 16)
RESTRIDE_NEON_STRUCTURES(16, 8)
RESTRIDE_NEON_STRUCTURES(32, 4)
#if defined(__aarch64__)
RESTRIDE_NEON_STRUCTURES(64, 2)
#endif

}  // namespace simd
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
