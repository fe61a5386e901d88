// The SSE2, SSE4 and AVX2 tiers. simd.hpp says what each function does. The AVX-512 tier has
// vectors of its own, but resizes with AVX2's, which it gets under another name.
#pragma once

#include <xsimd/xsimd.hpp>

#include "restride/detail/base/integers.hpp"

#define RESTRIDE_X86_HAS_256_BITS (RESTRIDE_TIER_IS(avx2) || RESTRIDE_TIER_IS(avx512))

#if RESTRIDE_TIER_IS(avx512)
#define RESTRIDE_X86_SIMD simd_avx2
#else
#define RESTRIDE_X86_SIMD simd
#endif

#if RESTRIDE_X86_HAS_256_BITS
#define RESTRIDE_MM(name) _mm256_##name
#define RESTRIDE_MM_SI(name) _mm256_##name##_si256
#else
#define RESTRIDE_MM(name) _mm_##name
#define RESTRIDE_MM_SI(name) _mm_##name##_si128
#endif

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace RESTRIDE_X86_SIMD {

#if RESTRIDE_X86_HAS_256_BITS
using Arch = xsimd::avx2;
#elif RESTRIDE_TIER_IS(sse4)
using Arch = xsimd::sse4_1;
#else
using Arch = xsimd::sse2;
#endif

using Vector = xsimd::batch<Byte, Arch>;

inline constexpr int lanes = static_cast<int>(Vector::size) / 16;
inline constexpr bool has_streaming = true;
inline constexpr bool has_byte_shuffle = !RESTRIDE_TIER_IS(sse2);
inline constexpr int permuted_bytes = has_byte_shuffle ? 16 : 0;
inline constexpr bool has_masks = false;
inline constexpr int max_structure_bytes = 0;

RESTRIDE_INLINE Vector load(const Byte* src) { return Vector::load_unaligned(src); }
RESTRIDE_INLINE void store(Byte* dst, Vector vector) { vector.store_unaligned(dst); }

#if RESTRIDE_X86_HAS_256_BITS

// An insert from memory needs no shuffle port, unlike a cross-lane permute.
template <class Address>
RESTRIDE_INLINE Vector load_lanes(Address address) {
  const __m128i low = _mm_loadu_si128(reinterpret_cast<const __m128i*>(address(0)));
  const __m128i high = _mm_loadu_si128(reinterpret_cast<const __m128i*>(address(1)));
  return _mm256_inserti128_si256(_mm256_castsi128_si256(low), high, 1);
}

template <class Address>
RESTRIDE_INLINE void store_lanes(Address address, Vector vector) {
  _mm_storeu_si128(reinterpret_cast<__m128i*>(address(0)), _mm256_castsi256_si128(vector));
  _mm_storeu_si128(reinterpret_cast<__m128i*>(address(1)), _mm256_extracti128_si256(vector, 1));
}

template <int LaneOfA, int LaneOfB>
RESTRIDE_INLINE Vector join_lanes(Vector a, Vector b) {
  return _mm256_permute2x128_si256(a, b, LaneOfA | (2 + LaneOfB) << 4);
}

// A line from each address. Register i gets the i-th 16 bytes of both, as load_lanes() would give
// it.
template <class Address>
RESTRIDE_INLINE void load_lines_by_lane(Address address, Vector* by_lane) {
  const Byte* const lines[] = {address(0), address(1)};
  RESTRIDE_UNROLL
  for (int64_t half = 0; half < 2; ++half) {
    const Vector upper = load(lines[0] + 32 * half);
    const Vector lower = load(lines[1] + 32 * half);
    by_lane[2 * half] = join_lanes<0, 0>(upper, lower);
    by_lane[2 * half + 1] = join_lanes<1, 1>(upper, lower);
  }
}

#endif

RESTRIDE_INLINE void stream(Byte* dst, Vector vector) {
  RESTRIDE_MM_SI(stream)(reinterpret_cast<Vector::register_type*>(dst), vector);
  RESTRIDE_KEEP_STORE_ORDER();  // Or the pieces of different lines get mixed.
}

RESTRIDE_INLINE void stream_fence() { _mm_sfence(); }

template <int Bytes>
RESTRIDE_INLINE Vector zip_low(Vector a, Vector b) {
  if constexpr (Bytes == 1) return RESTRIDE_MM(unpacklo_epi8)(a, b);
  if constexpr (Bytes == 2) return RESTRIDE_MM(unpacklo_epi16)(a, b);
  if constexpr (Bytes == 4) return RESTRIDE_MM(unpacklo_epi32)(a, b);
  return RESTRIDE_MM(unpacklo_epi64)(a, b);
}

template <int Bytes>
RESTRIDE_INLINE Vector zip_high(Vector a, Vector b) {
  if constexpr (Bytes == 1) return RESTRIDE_MM(unpackhi_epi8)(a, b);
  if constexpr (Bytes == 2) return RESTRIDE_MM(unpackhi_epi16)(a, b);
  if constexpr (Bytes == 4) return RESTRIDE_MM(unpackhi_epi32)(a, b);
  return RESTRIDE_MM(unpackhi_epi64)(a, b);
}

// Only the float shuffle takes words from two registers. It moves bits, so NaNs are safe.
template <int Selector>
RESTRIDE_INLINE Vector pick_words(Vector a, Vector b) {
#if RESTRIDE_X86_HAS_256_BITS
  return _mm256_castps_si256(
      _mm256_shuffle_ps(_mm256_castsi256_ps(a), _mm256_castsi256_ps(b), Selector));
#else
  return _mm_castps_si128(_mm_shuffle_ps(_mm_castsi128_ps(a), _mm_castsi128_ps(b), Selector));
#endif
}

// The packs saturate, so each element is first extended to fill its pair.
template <int Bytes>
RESTRIDE_INLINE Vector unzip_odd(Vector a, Vector b) {
  if constexpr (Bytes == 1) {
    return RESTRIDE_MM(packus_epi16)(RESTRIDE_MM(srli_epi16)(a, 8), RESTRIDE_MM(srli_epi16)(b, 8));
  }
  if constexpr (Bytes == 2) {
    return RESTRIDE_MM(packs_epi32)(RESTRIDE_MM(srai_epi32)(a, 16), RESTRIDE_MM(srai_epi32)(b, 16));
  }
  if constexpr (Bytes == 4) return pick_words<0xDD>(a, b);
  return zip_high<8>(a, b);
}

template <int Bytes>
RESTRIDE_INLINE Vector unzip_even(Vector a, Vector b) {
  if constexpr (Bytes == 1) {
    const Vector low_bytes = RESTRIDE_MM(set1_epi16)(0xFF);
    return RESTRIDE_MM(packus_epi16)(a & low_bytes, b & low_bytes);
  }
  if constexpr (Bytes == 2) {
    return unzip_odd<2>(RESTRIDE_MM(slli_epi32)(a, 16), RESTRIDE_MM(slli_epi32)(b, 16));
  }
  if constexpr (Bytes == 4) return pick_words<0x88>(a, b);
  return zip_low<8>(a, b);
}

#if !RESTRIDE_TIER_IS(sse2)

RESTRIDE_INLINE Vector shuffle_bytes(Vector bytes, Vector indices) {
  return RESTRIDE_MM(shuffle_epi8)(bytes, indices);
}

RESTRIDE_INLINE Vector permute_bytes(Vector bytes, Vector indices) {
  return shuffle_bytes(bytes, indices);
}

// Only the top bit of each byte counts.
using Mask = Vector;

template <int Bit>
RESTRIDE_INLINE Mask bytes_with_bit(Vector bytes) {
  return Bit == 7 ? bytes.data : RESTRIDE_MM(slli_epi16)(bytes, 7 - Bit);
}

RESTRIDE_INLINE Vector select_bytes(Mask mask, Vector if_set, Vector if_clear) {
  return RESTRIDE_MM(blendv_epi8)(if_clear, if_set, mask);
}

#endif

}  // namespace RESTRIDE_X86_SIMD
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
