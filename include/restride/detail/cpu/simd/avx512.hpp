// The AVX-512 tier, where a register is a cache line and VBMI can put any byte of it anywhere.
// simd.hpp says what each function does.
#pragma once

#include "restride/detail/base/integers.hpp"

RESTRIDE_BEGIN_AVX512

#include <xsimd/xsimd.hpp>

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace simd {

using Arch = xsimd::avx512bw;
using Vector = xsimd::batch<Byte, Arch>;
using Mask = __mmask64;

inline constexpr int lanes = 4;
inline constexpr bool has_streaming = true;
inline constexpr bool has_byte_shuffle = true;
inline constexpr int permuted_bytes = 64;
inline constexpr bool has_masks = true;
inline constexpr int max_structure_bytes = 0;

RESTRIDE_INLINE Vector load(const Byte* src) { return _mm512_loadu_si512(src); }
RESTRIDE_INLINE void store(Byte* dst, Vector vector) { _mm512_storeu_si512(dst, vector); }

RESTRIDE_INLINE __m128i load_lane(const Byte* src) {
  return _mm_loadu_si128(reinterpret_cast<const __m128i*>(src));
}

RESTRIDE_INLINE __m256i load_half_line(const Byte* src) {
  return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(src));
}

template <class Address>
RESTRIDE_INLINE Vector load_lanes(Address address) {
  __m512i vector = _mm512_castsi128_si512(load_lane(address(0)));
  vector = _mm512_inserti32x4(vector, load_lane(address(1)), 1);
  vector = _mm512_inserti32x4(vector, load_lane(address(2)), 2);
  return _mm512_inserti32x4(vector, load_lane(address(3)), 3);
}

template <class Address>
RESTRIDE_INLINE void store_lanes(Address address, Vector vector) {
  _mm_storeu_si128(reinterpret_cast<__m128i*>(address(0)), _mm512_castsi512_si128(vector));
  _mm_storeu_si128(reinterpret_cast<__m128i*>(address(1)), _mm512_extracti32x4_epi32(vector, 1));
  _mm_storeu_si128(reinterpret_cast<__m128i*>(address(2)), _mm512_extracti32x4_epi32(vector, 2));
  _mm_storeu_si128(reinterpret_cast<__m128i*>(address(3)), _mm512_extracti32x4_epi32(vector, 3));
}

// Reads 64 bytes at each of four addresses. `by_lane[i]` gets lane i of each of them, as
// load_lanes() would give it, but every line is visited once. The inserts from memory do half of
// the work without the shuffle port.
template <class Address>
RESTRIDE_INLINE void load_lines_by_lane(Address address, Vector* by_lane) {
  const auto join = [](const Byte* low, const Byte* high) RESTRIDE_INLINE_LAMBDA {
    return _mm512_inserti64x4(_mm512_castsi256_si512(load_half_line(low)), load_half_line(high), 1);
  };
  const Byte* const lines[] = {address(0), address(1), address(2), address(3)};
  RESTRIDE_UNROLL
  for (int64_t half = 0; half < 2; ++half) {
    const __m512i upper = join(lines[0] + 32 * half, lines[1] + 32 * half);
    const __m512i lower = join(lines[2] + 32 * half, lines[3] + 32 * half);
    by_lane[2 * half] = _mm512_shuffle_i32x4(upper, lower, 0x88);
    by_lane[2 * half + 1] = _mm512_shuffle_i32x4(upper, lower, 0xDD);
  }
}

// Lane j of register i trades places with lane i of register j.
RESTRIDE_INLINE void transpose_whole_lanes(Vector* vectors) {
  const __m512i upper_even = _mm512_shuffle_i32x4(vectors[0].data, vectors[1].data, 0x88);
  const __m512i upper_odd = _mm512_shuffle_i32x4(vectors[0].data, vectors[1].data, 0xDD);
  const __m512i lower_even = _mm512_shuffle_i32x4(vectors[2].data, vectors[3].data, 0x88);
  const __m512i lower_odd = _mm512_shuffle_i32x4(vectors[2].data, vectors[3].data, 0xDD);
  vectors[0] = _mm512_shuffle_i32x4(upper_even, lower_even, 0x88);
  vectors[1] = _mm512_shuffle_i32x4(upper_odd, lower_odd, 0x88);
  vectors[2] = _mm512_shuffle_i32x4(upper_even, lower_even, 0xDD);
  vectors[3] = _mm512_shuffle_i32x4(upper_odd, lower_odd, 0xDD);
}

RESTRIDE_INLINE void stream(Byte* dst, Vector vector) {
  _mm512_stream_si512(reinterpret_cast<__m512i*>(dst), vector);
}

RESTRIDE_INLINE void stream_fence() { _mm_sfence(); }

template <int Bytes>
RESTRIDE_INLINE Vector zip_low(Vector a, Vector b) {
  if constexpr (Bytes == 1) return _mm512_unpacklo_epi8(a, b);
  if constexpr (Bytes == 2) return _mm512_unpacklo_epi16(a, b);
  if constexpr (Bytes == 4) return _mm512_unpacklo_epi32(a, b);
  return _mm512_unpacklo_epi64(a, b);
}

template <int Bytes>
RESTRIDE_INLINE Vector zip_high(Vector a, Vector b) {
  if constexpr (Bytes == 1) return _mm512_unpackhi_epi8(a, b);
  if constexpr (Bytes == 2) return _mm512_unpackhi_epi16(a, b);
  if constexpr (Bytes == 4) return _mm512_unpackhi_epi32(a, b);
  return _mm512_unpackhi_epi64(a, b);
}

// Every channel count goes by rotation here, so no network unzips.
template <int Bytes>
Vector unzip_even(Vector a, Vector b);
template <int Bytes>
Vector unzip_odd(Vector a, Vector b);

RESTRIDE_INLINE Vector shuffle_bytes(Vector bytes, Vector indices) {
  return _mm512_shuffle_epi8(bytes, indices);
}

RESTRIDE_INLINE Vector permute_bytes(Vector bytes, Vector indices) {
  return _mm512_permutexvar_epi8(indices, bytes);
}

template <int Bit>
RESTRIDE_INLINE Mask bytes_with_bit(Vector bytes) {
  return _mm512_test_epi8_mask(bytes, _mm512_set1_epi8(static_cast<char>(1 << Bit)));
}

RESTRIDE_INLINE Vector select_bytes(Mask mask, Vector if_set, Vector if_clear) {
  return _mm512_mask_blend_epi8(mask, if_clear.data, if_set.data);
}

// From 1 to 64 bytes. The others are not accessed, and cannot fault.
RESTRIDE_INLINE Vector load_first(const Byte* src, int64_t bytes) {
  return _mm512_maskz_loadu_epi8(~Mask{0} >> (64 - bytes), src);
}

RESTRIDE_INLINE Vector load_last(const Byte* src, int64_t bytes) {
  return _mm512_maskz_loadu_epi8(~Mask{0} << (64 - bytes), src);
}

RESTRIDE_INLINE void store_first(Byte* dst, int64_t bytes, Vector vector) {
  _mm512_mask_storeu_epi8(dst, ~Mask{0} >> (64 - bytes), vector);
}

// From 1 to `Most` bytes, which is 16 or 32. A narrower register straddles fewer lines.
template <int Most>
RESTRIDE_INLINE void move_first(Byte* dst, const Byte* src, int64_t bytes) {
  if constexpr (Most == 16) {
    const auto mask = static_cast<__mmask16>(0xFFFF >> (16 - bytes));
    _mm_mask_storeu_epi8(dst, mask, _mm_maskz_loadu_epi8(mask, src));
  } else {
    const __mmask32 mask = ~__mmask32{0} >> (32 - bytes);
    _mm256_mask_storeu_epi8(dst, mask, _mm256_maskz_loadu_epi8(mask, src));
  }
}

}  // namespace simd
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail

RESTRIDE_END_AVX512
