// The NEON tier on AArch64. floats.hpp says what each function does.
#pragma once

#include <cstring>
#include <type_traits>

#include "restride/detail/cpu/simd/neon.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace simd {

using Floats = xsimd::batch<float, Arch>;
using Words = xsimd::batch<std::uint32_t, Arch>;
using Doubles = xsimd::batch<double, Arch>;
using Longs = xsimd::batch<std::uint64_t, Arch>;
using xsimd::max;
using xsimd::min;

inline constexpr int float_lanes = 4;
inline constexpr int double_lanes = 2;
inline constexpr int batch = 4;
inline constexpr bool has_half = true;

RESTRIDE_INLINE Words as_words(Floats values) { return vreinterpretq_u32_f32(values); }
RESTRIDE_INLINE Floats as_floats(Words bits) { return vreinterpretq_f32_u32(bits); }
RESTRIDE_INLINE Floats to_floats(Words integers) {
  return vcvtq_f32_s32(vreinterpretq_s32_u32(integers));
}
RESTRIDE_INLINE Words round_to_words(Floats values) {
  return vreinterpretq_u32_s32(vcvtnq_s32_f32(values));
}

RESTRIDE_INLINE Words is_above(Words a, Words b) {
  return vcgtq_s32(vreinterpretq_s32_u32(a), vreinterpretq_s32_u32(b));
}

RESTRIDE_INLINE Floats reversed(Floats values) {
  const float32x4_t swapped_pairs = vrev64q_f32(values);
  return vextq_f32(swapped_pairs, swapped_pairs, 2);
}

template <class Real>
RESTRIDE_INLINE xsimd::batch<Real, Arch> hidden(xsimd::batch<Real, Arch> values) {
  RESTRIDE_HIDE("+w", values.data);
  return values;
}

// A divisor that is seen twice could be replaced by its reciprocal.
RESTRIDE_INLINE Floats divide(Floats a, Floats b) { return vdivq_f32(a, hidden(b)); }
RESTRIDE_INLINE Doubles divide(Doubles a, Doubles b) { return vdivq_f64(a, hidden(b)); }

RESTRIDE_INLINE Longs as_longs(Doubles values) { return vreinterpretq_u64_f64(values); }
RESTRIDE_INLINE Doubles as_doubles(Longs bits) { return vreinterpretq_f64_u64(bits); }
RESTRIDE_INLINE Longs load_longs(const Byte* src) { return vreinterpretq_u64_u8(load(src)); }
RESTRIDE_INLINE void store_longs(Byte* dst, Longs bits) { store(dst, vreinterpretq_u8_u64(bits)); }

template <int Bytes>
RESTRIDE_INLINE uint8x8_t load_low(const Byte* src) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, src, Bytes);
  return vcreate_u8(bits);
}

template <class T>
RESTRIDE_INLINE Words load_words(const Byte* src) {
  if constexpr (sizeof(T) == 4) {
    return vreinterpretq_u32_u8(load(src));
  } else if constexpr (std::is_signed_v<T>) {
    const int8x8_t bytes = vreinterpret_s8_u8(load_low<4 * sizeof(T)>(src));
    return vreinterpretq_u32_s32(
        vmovl_s16(sizeof(T) == 1 ? vget_low_s16(vmovl_s8(bytes)) : vreinterpret_s16_s8(bytes)));
  } else {
    const uint8x8_t bytes = load_low<4 * sizeof(T)>(src);
    return vmovl_u16(sizeof(T) == 1 ? vget_low_u16(vmovl_u8(bytes)) : vreinterpret_u16_u8(bytes));
  }
}

template <class T>
RESTRIDE_INLINE Words load_words_reversed(const Byte* src) {
  return as_words(reversed(as_floats(load_words<T>(src))));
}

template <class T>
RESTRIDE_INLINE void store_words(Byte* dst, const Words* words, bool /*streams*/) {
  const auto bytes = [&](int i) { return Vector(vreinterpretq_u8_u32(words[i])); };
  if constexpr (sizeof(T) == 1) {
    store(dst, unzip_even<1>(unzip_even<2>(bytes(0), bytes(1)), unzip_even<2>(bytes(2), bytes(3))));
  } else if constexpr (sizeof(T) == 2) {
    store(dst, unzip_even<2>(bytes(0), bytes(1)));
    store(dst + sizeof(Vector), unzip_even<2>(bytes(2), bytes(3)));
  } else {
    RESTRIDE_UNROLL
    for (int i = 0; i < batch; ++i, dst += sizeof(Vector)) store(dst, bytes(i));
  }
}

RESTRIDE_INLINE Floats load_half(const Byte* src) {
  return vcvt_f32_f16(vreinterpret_f16_u8(vld1_u8(src)));
}

RESTRIDE_INLINE void store_halves(Byte* dst, const Floats* values, bool /*streams*/) {
  RESTRIDE_UNROLL
  for (int i = 0; i < batch; i += 2, dst += sizeof(Vector))
    store(dst, vreinterpretq_u8_f16(vcvt_high_f16_f32(vcvt_f16_f32(values[i]), values[i + 1])));
}

RESTRIDE_INLINE Words gather_words(Vector bytes, Vector indices) {
  return vreinterpretq_u32_u8(shuffle_bytes(bytes, indices));
}

}  // namespace simd
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
