// The AVX-512 tier. floats.hpp says what each function does.
#pragma once

#include <type_traits>

#include "restride/detail/cpu/simd/avx512.hpp"

RESTRIDE_BEGIN_AVX512

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace simd {

using Floats = xsimd::batch<float, Arch>;
using Words = xsimd::batch<std::uint32_t, Arch>;
using Doubles = xsimd::batch<double, Arch>;
using Longs = xsimd::batch<std::uint64_t, Arch>;

inline constexpr int float_lanes = 16;
inline constexpr int double_lanes = 8;
inline constexpr int batch = 2;

RESTRIDE_INLINE Words as_words(Floats values) { return _mm512_castps_si512(values); }
RESTRIDE_INLINE Floats as_floats(Words bits) { return _mm512_castsi512_ps(bits); }
RESTRIDE_INLINE Longs as_longs(Doubles values) { return _mm512_castpd_si512(values); }
RESTRIDE_INLINE Doubles as_doubles(Longs bits) { return _mm512_castsi512_pd(bits); }

RESTRIDE_INLINE Floats min(Floats a, Floats b) { return _mm512_min_ps(a, b); }
RESTRIDE_INLINE Floats max(Floats a, Floats b) { return _mm512_max_ps(a, b); }
RESTRIDE_INLINE Doubles min(Doubles a, Doubles b) { return _mm512_min_pd(a, b); }
RESTRIDE_INLINE Doubles max(Doubles a, Doubles b) { return _mm512_max_pd(a, b); }

RESTRIDE_INLINE Floats reversed(Floats values) {
  return _mm512_permutexvar_ps(
      _mm512_set_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15), values);
}

RESTRIDE_INLINE Floats to_floats(Words integers) { return _mm512_cvtepi32_ps(integers); }
RESTRIDE_INLINE Words round_to_words(Floats values) { return _mm512_cvtps_epi32(values); }
RESTRIDE_INLINE Words is_above(Words a, Words b) {
  return _mm512_movm_epi32(_mm512_cmpgt_epi32_mask(a, b));
}

template <class Real>
RESTRIDE_INLINE xsimd::batch<Real, Arch> hidden(xsimd::batch<Real, Arch> values) {
  RESTRIDE_HIDE("+v", values.data);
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

template <class T>
RESTRIDE_INLINE Words load_words(const Byte* src) {
  if constexpr (sizeof(T) == 1) {
    return std::is_signed_v<T> ? _mm512_cvtepi8_epi32(load_lane(src))
                               : _mm512_cvtepu8_epi32(load_lane(src));
  } else if constexpr (sizeof(T) == 2) {
    return std::is_signed_v<T> ? _mm512_cvtepi16_epi32(load_half_line(src))
                               : _mm512_cvtepu16_epi32(load_half_line(src));
  } else {
    return load(src).data;
  }
}

RESTRIDE_INLINE Words gather_words(Vector bytes, Vector indices) {
  constexpr Mask low_bytes = 0x1111'1111'1111'1111;
  return _mm512_maskz_permutexvar_epi8(low_bytes, indices, bytes);
}

// For bytes, one permute both widens and reverses.
template <class T>
RESTRIDE_INLINE Words load_words_reversed(const Byte* src) {
  if constexpr (std::is_same_v<T, std::uint8_t>) {
    return gather_words(_mm512_castsi128_si512(load_lane(src)),
                        _mm512_set_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
  } else {
    return as_words(reversed(as_floats(load_words<T>(src))));
  }
}

// Where each byte of a narrowed batch comes from, in two registers of words.
template <int Bytes>
struct NarrowingPattern {
  Byte source_of[sizeof(Vector)] = {};

  constexpr NarrowingPattern() {
    for (int i = 0; i < batch * float_lanes * Bytes; ++i)
      source_of[i] = static_cast<Byte>(i / Bytes * 4 + i % Bytes);
  }
};

RESTRIDE_INLINE void store_or_stream(Byte* dst, Vector vector, bool streams) {
  streams ? stream(dst, vector) : store(dst, vector);
}

template <class T>
RESTRIDE_INLINE void store_words(Byte* dst, const Words* words, bool streams) {
  if constexpr (sizeof(T) == 4) {
    store_or_stream(dst, words[0].data, streams);
    store_or_stream(dst + sizeof(Vector), words[1].data, streams);
  } else {
    static constexpr NarrowingPattern<sizeof(T)> pattern;
    const __m512i packed = _mm512_permutex2var_epi8(words[0], load(pattern.source_of), words[1]);
    if constexpr (sizeof(T) == 2) return store_or_stream(dst, packed, streams);
    auto* into = reinterpret_cast<__m256i*>(dst);
    const __m256i bytes = _mm512_castsi512_si256(packed);
    streams ? _mm256_stream_si256(into, bytes) : _mm256_storeu_si256(into, bytes);
  }
}

inline constexpr bool has_half = true;

RESTRIDE_INLINE Floats load_half(const Byte* src) { return _mm512_cvtph_ps(load_half_line(src)); }

RESTRIDE_INLINE void store_halves(Byte* dst, const Floats* values, bool streams) {
  constexpr __mmask16 all = 0xFFFF;  // GCC's unmasked macro has a conversion that it warns of.
  const __m256i low = _mm512_maskz_cvtps_ph(all, values[0].data, _MM_FROUND_TO_NEAREST_INT);
  const __m256i high = _mm512_maskz_cvtps_ph(all, values[1].data, _MM_FROUND_TO_NEAREST_INT);
  store_or_stream(dst, _mm512_inserti64x4(_mm512_castsi256_si512(low), high, 1), streams);
}

}  // namespace simd
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail

RESTRIDE_END_AVX512
