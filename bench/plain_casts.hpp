// Casts as one would write them by hand, for the limit and the naive loop.
#pragma once

#include <algorithm>
#include <cmath>
#include <restride/detail/element/codec.hpp>
#include <stdexcept>

#ifdef __SSE2__
#include <immintrin.h>
#endif

#include "workload.hpp"

namespace restride::bench {

// Calls `visit` with a value of each side's type.
template <class Visit>
auto with_types(const Workload& workload, Visit visit) {
  const auto is = [&](DType from, DType to) {
    return workload.from.dtype() == from && workload.to.dtype() == to;
  };
  if (is(dtype::u8, dtype::f32)) return visit(std::uint8_t{}, float{});
  if (is(dtype::i8, dtype::f32)) return visit(std::int8_t{}, float{});
  if (is(dtype::u8, dtype::f16)) return visit(std::uint8_t{}, Float16{});
  if (is(dtype::f32, dtype::u8)) return visit(float{}, std::uint8_t{});
  if (is(dtype::f32, dtype::f16)) return visit(float{}, Float16{});
  throw std::runtime_error(workload.name +
                           ": the benchmark has no plain loop for this pair of dtypes");
}

// C++17 has no f16, so only a machine without any instruction for it uses the library's function.
inline Float16 to_half(float value) {
  Float16 half{};
#if defined(__F16C__)
  half.bits = _cvtss_sh(value, _MM_FROUND_TO_NEAREST_INT);
#elif defined(__aarch64__)
  half.bits = detail::bit_cast<std::uint16_t>(static_cast<__fp16>(value));
#else
  half.bits = static_cast<std::uint16_t>(detail::SoftwareHalves::to_half(value));
#endif
  return half;
}

template <class To>
To from_float(float value) {
  if constexpr (std::is_same_v<To, Float16>) {
    return to_half(value);
  } else if constexpr (std::is_integral_v<To>) {
    return static_cast<To>(std::nearbyint(std::min(std::max(value, 0.0F), 255.0F)));
  } else {
    return value;
  }
}

// No arithmetic, no saturation, and whatever rounding is cheapest.
template <class From, class To>
[[gnu::always_inline]] inline void cast_barely(const From* __restrict src, To* __restrict dst,
                                               int64_t count) {
  int64_t i = 0;
  if constexpr (std::is_same_v<To, Float16>) {
#if defined(__AVX512F__)
    for (; i + 32 <= count; i += 32) {
      const auto sixteen = [=](int64_t first) {
        if constexpr (std::is_same_v<From, float>) {
          return _mm512_maskz_cvtps_ph(0xFFFF, _mm512_loadu_ps(src + first),
                                       _MM_FROUND_TO_NEAREST_INT);
        } else {
          const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(src + first));
          return _mm512_maskz_cvtps_ph(0xFFFF, _mm512_cvtepi32_ps(_mm512_cvtepu8_epi32(bytes)),
                                       _MM_FROUND_TO_NEAREST_INT);
        }
      };
      _mm512_storeu_si512(
          dst + i, _mm512_inserti64x4(_mm512_castsi256_si512(sixteen(i)), sixteen(i + 16), 1));
    }
#elif defined(__F16C__) && defined(__AVX2__)
    for (; i + 8 <= count; i += 8) {
      __m256 floats;
      if constexpr (std::is_same_v<From, float>) {
        floats = _mm256_loadu_ps(src + i);
      } else {
        const __m128i bytes = _mm_loadl_epi64(reinterpret_cast<const __m128i*>(src + i));
        floats = _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(bytes));
      }
      _mm_storeu_si128(reinterpret_cast<__m128i*>(dst + i),
                       _mm256_cvtps_ph(floats, _MM_FROUND_TO_NEAREST_INT));
    }
#endif
    for (; i < count; ++i) dst[i] = to_half(static_cast<float>(src[i]));
  } else {
    using Between = std::conditional_t<std::is_integral_v<To>, int, To>;
#ifdef __AVX512F__
    // GCC has no vector code for as few bytes as make one line of floats.
    for (; sizeof(From) == 1 && i + 16 <= count; i += 16) {
      const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(src + i));
      _mm512_storeu_ps(dst + i,
                       _mm512_cvtepi32_ps(std::is_signed_v<From> ? _mm512_cvtepi8_epi32(bytes)
                                                                 : _mm512_cvtepu8_epi32(bytes)));
    }
#elif defined(__AVX2__)
    for (; sizeof(From) == 1 && i + 8 <= count; i += 8) {
      const __m128i bytes = _mm_loadl_epi64(reinterpret_cast<const __m128i*>(src + i));
      _mm256_storeu_ps(reinterpret_cast<float*>(dst + i),
                       _mm256_cvtepi32_ps(std::is_signed_v<From> ? _mm256_cvtepi8_epi32(bytes)
                                                                 : _mm256_cvtepu8_epi32(bytes)));
    }
#endif
    for (; i < count; ++i) dst[i] = static_cast<To>(static_cast<Between>(src[i]));
  }
}

}  // namespace restride::bench
