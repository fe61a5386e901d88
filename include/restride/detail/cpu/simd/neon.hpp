// The NEON tier, for little-endian AArch64. simd.hpp says what each function does.
#pragma once

#include <xsimd/xsimd.hpp>

#include "restride/detail/base/integers.hpp"

// Applies a two-operand intrinsic to elements of `Bytes` bytes.
#define RESTRIDE_NEON_AS(bits, name) \
  vreinterpretq_u8_u##bits(          \
      name##_u##bits(vreinterpretq_u##bits##_u8(a), vreinterpretq_u##bits##_u8(b)))
#define RESTRIDE_NEON_PERMUTE(function, name)                    \
  template <int Bytes>                                           \
  RESTRIDE_INLINE Vector function(Vector a, Vector b) {          \
    if constexpr (Bytes == 1) return name##_u8(a, b);            \
    if constexpr (Bytes == 2) return RESTRIDE_NEON_AS(16, name); \
    if constexpr (Bytes == 4) return RESTRIDE_NEON_AS(32, name); \
    return RESTRIDE_NEON_AS(64, name);                           \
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

using Arch = xsimd::neon64;
using Vector = xsimd::batch<Byte, Arch>;

inline constexpr int lanes = 1;
// Arm cores notice a run of whole-line stores by themselves, and stop allocating for it.
inline constexpr bool has_streaming = false;
inline constexpr bool has_byte_shuffle = true;
inline constexpr int permuted_bytes = 16;
inline constexpr bool has_masks = false;
inline constexpr bool has_structures = true;

RESTRIDE_INLINE Vector load(const Byte* src) { return Vector::load_unaligned(src); }
RESTRIDE_INLINE void store(Byte* dst, Vector vector) { vector.store_unaligned(dst); }

template <class Address>
RESTRIDE_INLINE Vector load_lanes(Address address) {
  return load(address(0));
}

template <class Address>
RESTRIDE_INLINE void store_lanes(Address address, Vector vector) {
  store(address(0), vector);
}

RESTRIDE_INLINE void stream(Byte* dst, Vector vector) { store(dst, vector); }
RESTRIDE_INLINE void stream_fence() {}

RESTRIDE_NEON_PERMUTE(zip_low, vzip1q)
RESTRIDE_NEON_PERMUTE(zip_high, vzip2q)
RESTRIDE_NEON_PERMUTE(unzip_even, vuzp1q)
RESTRIDE_NEON_PERMUTE(unzip_odd, vuzp2q)

RESTRIDE_INLINE Vector shuffle_bytes(Vector bytes, Vector indices) {
  return vqtbl1q_u8(bytes, indices);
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
RESTRIDE_NEON_STRUCTURES(64, 2)

}  // namespace simd
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
