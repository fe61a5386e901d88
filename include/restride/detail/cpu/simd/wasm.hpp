// The tier for WebAssembly's 128-bit SIMD. simd.hpp says what each function does.
#pragma once

#include <utility>

#include "restride/detail/base/integers.hpp"
#include "restride/detail/cpu/simd/wasm_batch.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace simd {

using Vector = Batch<Byte>;

inline constexpr int lanes = 1;
inline constexpr bool has_streaming = false;
inline constexpr bool has_byte_shuffle = true;
inline constexpr int permuted_bytes = 16;
inline constexpr bool has_masks = false;
inline constexpr int max_structure_bytes = 0;

RESTRIDE_INLINE Vector load(const Byte* src) { return wasm_v128_load(src); }
RESTRIDE_INLINE void store(Byte* dst, Vector vector) { wasm_v128_store(dst, vector); }

// An engine has one or two instructions for each zip and unzip, but up to a dozen for any other
// pattern. So the result is hidden, or the compiler would merge two of the first kind into one of
// the second.
template <class Pick, int... Bytes>
RESTRIDE_INLINE Vector pick_bytes(Vector a, Vector b,
                                  std::integer_sequence<int, Bytes...> /*all*/) {
  Vector::Elements picked = RESTRIDE_SHUFFLE(a.elements, b.elements, Pick::source_of(Bytes)...);
  RESTRIDE_HIDE("+r", picked);
  return Vector::of(picked);
}

RESTRIDE_INLINE Vector shuffle_bytes(Vector bytes, Vector indices) {
  return wasm_i8x16_swizzle(bytes, indices);
}

RESTRIDE_INLINE Vector permute_bytes(Vector bytes, Vector indices) {
  return shuffle_bytes(bytes, indices);
}

using Mask = Vector;

template <int Bit>
RESTRIDE_INLINE Mask bytes_with_bit(Vector bytes) {
  return wasm_i8x16_shr(bytes << (7 - Bit), 7);
}

RESTRIDE_INLINE Vector select_bytes(Mask mask, Vector if_set, Vector if_clear) {
  return wasm_v128_bitselect(if_set, if_clear, mask);
}

}  // namespace simd
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
