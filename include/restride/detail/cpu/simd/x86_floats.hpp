// The SSE2, SSE4 and AVX2 tiers. floats.hpp says what each function does.
#pragma once

#include <cstring>
#include <type_traits>

#include "restride/detail/cpu/simd/x86.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace simd {

using Floats = xsimd::batch<float, Arch>;
using Words = xsimd::batch<std::uint32_t, Arch>;
using Doubles = xsimd::batch<double, Arch>;
using Longs = xsimd::batch<std::uint64_t, Arch>;
using xsimd::max;
using xsimd::min;

inline constexpr int float_lanes = static_cast<int>(Floats::size);
inline constexpr int double_lanes = static_cast<int>(Doubles::size);
inline constexpr int batch = 4;

#if RESTRIDE_TIER_IS(avx2)
RESTRIDE_INLINE Words as_words(Floats values) { return _mm256_castps_si256(values); }
RESTRIDE_INLINE Floats as_floats(Words bits) { return _mm256_castsi256_ps(bits); }
RESTRIDE_INLINE Longs as_longs(Doubles values) { return _mm256_castpd_si256(values); }
RESTRIDE_INLINE Doubles as_doubles(Longs bits) { return _mm256_castsi256_pd(bits); }
RESTRIDE_INLINE Floats reversed(Floats values) {
  return _mm256_permutevar8x32_ps(values, _mm256_setr_epi32(7, 6, 5, 4, 3, 2, 1, 0));
}
#else
RESTRIDE_INLINE Words as_words(Floats values) { return _mm_castps_si128(values); }
RESTRIDE_INLINE Floats as_floats(Words bits) { return _mm_castsi128_ps(bits); }
RESTRIDE_INLINE Longs as_longs(Doubles values) { return _mm_castpd_si128(values); }
RESTRIDE_INLINE Doubles as_doubles(Longs bits) { return _mm_castsi128_pd(bits); }
RESTRIDE_INLINE Floats reversed(Floats values) { return _mm_shuffle_ps(values, values, 0x1B); }
#endif

RESTRIDE_INLINE Floats to_floats(Words integers) { return RESTRIDE_MM(cvtepi32_ps)(integers); }
RESTRIDE_INLINE Words round_to_words(Floats values) { return RESTRIDE_MM(cvtps_epi32)(values); }
RESTRIDE_INLINE Words is_above(Words a, Words b) { return RESTRIDE_MM(cmpgt_epi32)(a, b); }

template <class Real>
RESTRIDE_INLINE xsimd::batch<Real, Arch> hidden(xsimd::batch<Real, Arch> values) {
  RESTRIDE_HIDE("+x", values.data);
  return values;
}

RESTRIDE_INLINE Floats divide(Floats a, Floats b) {
  RESTRIDE_X86_DIVIDE("divps", a, b);
  return a;
}

RESTRIDE_INLINE Doubles divide(Doubles a, Doubles b) {
  RESTRIDE_X86_DIVIDE("divpd", a, b);
  return a;
}

RESTRIDE_INLINE Longs load_longs(const Byte* src) { return load(src).data; }
RESTRIDE_INLINE void store_longs(Byte* dst, Longs bits) { store(dst, bits.data); }

template <int Bytes>
RESTRIDE_INLINE __m128i load_low(const Byte* src) {
  if constexpr (Bytes == 16) return _mm_loadu_si128(reinterpret_cast<const __m128i*>(src));
  std::conditional_t<Bytes == 4, std::uint32_t, std::int64_t> bits = 0;
  std::memcpy(&bits, src, sizeof bits);
  return Bytes == 4 ? _mm_cvtsi32_si128(static_cast<int>(bits)) : _mm_set_epi64x(0, bits);
}

template <class T>
RESTRIDE_INLINE Words load_words(const Byte* src) {
  constexpr int bytes = sizeof(T);
  if constexpr (bytes == 4) {
    return load(src).data;
  } else {
    __m128i narrow = load_low<float_lanes * bytes>(src);
#if RESTRIDE_TIER_IS(sse2)
    // Each element fills its word, and a shift then keeps the top copy.
    if constexpr (bytes == 1) narrow = _mm_unpacklo_epi8(narrow, narrow);
    narrow = _mm_unpacklo_epi16(narrow, narrow);
    return std::is_signed_v<T> ? _mm_srai_epi32(narrow, 32 - 8 * bytes)
                               : _mm_srli_epi32(narrow, 32 - 8 * bytes);
#else
    if constexpr (bytes == 1) {
      return std::is_signed_v<T> ? RESTRIDE_MM(cvtepi8_epi32)(narrow)
                                 : RESTRIDE_MM(cvtepu8_epi32)(narrow);
    }
    return std::is_signed_v<T> ? RESTRIDE_MM(cvtepi16_epi32)(narrow)
                               : RESTRIDE_MM(cvtepu16_epi32)(narrow);
#endif
  }
}

// One byte shuffle both widens and reverses, where a widening load and a permute would be two. A
// signed element goes to the top of its word, for a shift to extend.
template <class T>
struct ReversingPattern {
  static constexpr int bytes = sizeof(T);
  static constexpr int start = std::is_signed_v<T> ? 4 - bytes : 0;
  Byte source_of[sizeof(Vector)] = {};

  constexpr ReversingPattern() {
    constexpr int zero = 0x80;
    for (int i = 0; i < 4 * float_lanes; ++i) {
      const int byte = i % 4 - start;
      source_of[i] = static_cast<Byte>(
          byte >= 0 && byte < bytes ? (float_lanes - 1 - i / 4) * bytes + byte : zero);
    }
  }
};

template <class T>
RESTRIDE_INLINE Words load_words_reversed(const Byte* src) {
#if !RESTRIDE_TIER_IS(sse2)
  if constexpr (sizeof(T) < 4) {
    static constexpr ReversingPattern<T> pattern;
    const __m128i narrow = load_low<float_lanes * sizeof(T)>(src);
#if RESTRIDE_TIER_IS(avx2)
    const Vector repeated =
        sizeof(T) == 1 ? _mm256_broadcastq_epi64(narrow) : _mm256_broadcastsi128_si256(narrow);
#else
    const Vector repeated = narrow;
#endif
    const Vector words = shuffle_bytes(repeated, load(pattern.source_of));
    return std::is_signed_v<T> ? RESTRIDE_MM(srai_epi32)(words, 8 * pattern.start) : words.data;
  }
#endif
  return as_words(reversed(as_floats(load_words<T>(src))));
}

#if !RESTRIDE_TIER_IS(sse2)
RESTRIDE_INLINE Words gather_words(Vector bytes, Vector indices) {
  return shuffle_bytes(bytes, indices).data;
}
#endif

template <int Count>
RESTRIDE_INLINE void store_all(Byte* dst, const Vector* vectors, bool streams) {
  if (RESTRIDE_SELDOM(streams)) {
    RESTRIDE_UNROLL
    for (std::size_t i = 0; i < Count; ++i) stream(dst + i * sizeof(Vector), vectors[i]);
  } else {
    RESTRIDE_UNROLL
    for (std::size_t i = 0; i < Count; ++i) store(dst + i * sizeof(Vector), vectors[i]);
  }
}

// The packs work within lanes, so AVX2 puts their results in order afterwards.
template <class T>
RESTRIDE_INLINE void store_words(Byte* dst, const Words* words, bool streams) {
  Vector packed[sizeof(T)];
  if constexpr (sizeof(T) == 1) {
    const Vector low = RESTRIDE_MM(packs_epi32)(words[0], words[1]);
    const Vector high = RESTRIDE_MM(packs_epi32)(words[2], words[3]);
    packed[0] = std::is_signed_v<T> ? RESTRIDE_MM(packs_epi16)(low, high)
                                    : RESTRIDE_MM(packus_epi16)(low, high);
#if RESTRIDE_TIER_IS(avx2)
    packed[0] = _mm256_permutevar8x32_epi32(packed[0], _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
#endif
  } else if constexpr (sizeof(T) == 2) {
    RESTRIDE_UNROLL
    for (int i = 0; i < batch; i += 2) {
      packed[i / 2] = unzip_even<2>(words[i].data, words[i + 1].data);
#if RESTRIDE_TIER_IS(avx2)
      packed[i / 2] = _mm256_permute4x64_epi64(packed[i / 2], 0xD8);
#endif
    }
  } else {
    RESTRIDE_UNROLL
    for (int i = 0; i < batch; ++i) packed[i] = words[i].data;
  }
  store_all<sizeof(T)>(dst, packed, streams);
}

// MSVC has no macro for F16C, and allows it with AVX2.
#if RESTRIDE_TIER_IS(avx2) && (defined(__F16C__) || (defined(_MSC_VER) && !defined(__clang__)))

inline constexpr bool has_half = true;

RESTRIDE_INLINE Floats load_half(const Byte* src) { return _mm256_cvtph_ps(load_low<16>(src)); }

RESTRIDE_INLINE void store_halves(Byte* dst, const Floats* values, bool streams) {
  RESTRIDE_UNROLL
  for (int i = 0; i < batch; ++i) {
    const __m128i halves = _mm256_cvtps_ph(values[i], _MM_FROUND_TO_NEAREST_INT);
    __m128i* into = reinterpret_cast<__m128i*>(dst) + i;
    streams ? _mm_stream_si128(into, halves) : _mm_storeu_si128(into, halves);
  }
}

#else

inline constexpr bool has_half = false;

#endif

}  // namespace simd
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
