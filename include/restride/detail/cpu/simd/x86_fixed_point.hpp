// fixed_point.hpp's vocabulary on x86. That header says what each function does.
#pragma once

#include "restride/detail/base/bits.hpp"
#include "restride/detail/cpu/simd/x86.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace fixed {

using namespace RESTRIDE_X86_SIMD;

template <class T>
RESTRIDE_INLINE Vector repeat(T value) {
  return xsimd::batch<T, Arch>(value).data;
}

template <int Bytes>
RESTRIDE_INLINE Vector add(Vector a, Vector b) {
  return Bytes == 2 ? RESTRIDE_MM(add_epi16)(a, b) : RESTRIDE_MM(add_epi32)(a, b);
}

template <int Bits>
RESTRIDE_INLINE Vector shift_left(Vector words) {
  return RESTRIDE_MM(slli_epi32)(words, Bits);
}

template <int Bytes, int Bits>
RESTRIDE_INLINE Vector shift_right(Vector a) {
  return Bytes == 2 ? RESTRIDE_MM(srai_epi16)(a, Bits) : RESTRIDE_MM(srai_epi32)(a, Bits);
}

RESTRIDE_INLINE Vector subtract_bytes(Vector a, Vector b) { return RESTRIDE_MM(subs_epu8)(a, b); }
RESTRIDE_INLINE Vector multiply_high(Vector a, Vector b) { return RESTRIDE_MM(mulhi_epi16)(a, b); }
RESTRIDE_INLINE Vector dot_pairs(Vector a, Vector b) { return RESTRIDE_MM(madd_epi16)(a, b); }

template <int Bytes>
RESTRIDE_INLINE Vector narrow(Vector a, Vector b) {
  return Bytes == 2 ? RESTRIDE_MM(packus_epi16)(a, b) : RESTRIDE_MM(packs_epi32)(a, b);
}

#if RESTRIDE_X86_HAS_256_BITS

// A broadcast from memory is only a load, and a blend runs on any port.
template <class Address>
RESTRIDE_INLINE Vector load_halves(Address address) {
  const auto everywhere = [&](int half) RESTRIDE_INLINE_LAMBDA {
    return _mm256_set1_epi64x(read_element<long long>(address(half)));
  };
  return _mm256_blend_epi32(_mm256_blend_epi32(everywhere(0), everywhere(1), 0x0C),
                            _mm256_blend_epi32(everywhere(2), everywhere(3), 0xC0), 0xF0);
}

RESTRIDE_INLINE Vector widen_bytes(const Byte* src) {
  return _mm256_cvtepu8_epi16(_mm_loadu_si128(reinterpret_cast<const __m128i*>(src)));
}

RESTRIDE_INLINE void store_as_bytes(Byte* dst, Vector shorts) {
  _mm_storeu_si128(
      reinterpret_cast<__m128i*>(dst),
      _mm_packus_epi16(_mm256_castsi256_si128(shorts), _mm256_extracti128_si256(shorts, 1)));
}

#else

RESTRIDE_INLINE Vector load_half(const Byte* src) {
  return _mm_loadl_epi64(reinterpret_cast<const __m128i*>(src));
}

template <class Address>
RESTRIDE_INLINE Vector load_halves(Address address) {
  return zip_low<8>(load_half(address(0)), load_half(address(1)));
}

RESTRIDE_INLINE Vector widen_bytes(const Byte* src) {
  return zip_low<1>(load_half(src), _mm_setzero_si128());
}

RESTRIDE_INLINE void store_as_bytes(Byte* dst, Vector shorts) {
  _mm_storel_epi64(reinterpret_cast<__m128i*>(dst), narrow<2>(shorts, shorts));
}

#endif

#if RESTRIDE_TIER_IS(sse2)

// SSE2 multiplies only the even numbers, to 64 bits each.
RESTRIDE_INLINE Vector multiply(Vector a, Vector b) {
  const Vector even = _mm_mul_epu32(a, b);
  const Vector odd = _mm_mul_epu32(_mm_srli_epi64(a, 32), _mm_srli_epi64(b, 32));
  return zip_low<8>(zip_low<4>(even, odd), zip_high<4>(even, odd));
}

// fixed_point.hpp's class of this name, for a CPU without a byte shuffle.
class BytePicker {
 public:
  BytePicker() = default;
  RESTRIDE_INLINE BytePicker(int step, int offset) : step_(step), offset_(offset) {}

  RESTRIDE_INLINE Vector words(Vector bytes) const {
    const Vector shifted = _mm_srl_epi32(spread(bytes), _mm_cvtsi32_si128(8 * offset_));
    return shifted & repeat<std::int32_t>(0xFF);
  }

  RESTRIDE_INLINE Vector pairs_twice(Vector bytes) const {
    const Vector shorts = narrow<4>(words(bytes), words(bytes));
    return zip_low<4>(shorts, shorts);
  }

 private:
  // Each 32-bit word starts with the bytes of one step.
  RESTRIDE_INLINE Vector spread(Vector bytes) const {
    if (step_ == 4) return bytes;
    if (step_ == 3) {
      return zip_low<8>(zip_low<4>(bytes, _mm_srli_si128(bytes, 3)),
                        zip_low<4>(_mm_srli_si128(bytes, 6), _mm_srli_si128(bytes, 9)));
    }
    const Vector shorts = step_ == 2 ? bytes : zip_low<1>(bytes, bytes);
    return zip_low<2>(shorts, shorts);
  }

  int step_;
  int offset_;
};

#else

RESTRIDE_INLINE Vector multiply(Vector a, Vector b) { return RESTRIDE_MM(mullo_epi32)(a, b); }

RESTRIDE_INLINE Vector dot_byte_pairs(Vector a, Vector b) {
  return RESTRIDE_MM(maddubs_epi16)(a, b);
}

#endif

}  // namespace fixed
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
