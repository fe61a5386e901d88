// The vector vocabulary of the resizing kernels: integer arithmetic, beside simd.hpp's moves. The
// portable tier has none. Every other tier's header defines, in namespace fixed:
//
//   Vector, lanes, load, store, load_lanes, store_lanes, zip_*, unzip_*, shuffle_bytes
//                          as in simd.hpp, but with no more than two lanes
//   load_halves            each half of a lane from `address(half)`, counting through all lanes
//   widen_bytes            half a Vector of bytes from memory, as 16-bit numbers
//   store_as_bytes         the way back, clamped from 0 to 255
//   repeat<T>              the same T throughout
//   add<Bytes>             wrapping
//   shift_left, shift_right<Bytes>   by a constant; the second keeps the sign
//   subtract_bytes         stopping at 0
//   multiply               32-bit numbers
//   multiply_high          the upper halves of the products of signed 16-bit numbers
//   dot_pairs              a0 b0 + a1 b1, a2 b2 + a3 b3 ... from signed 16-bit numbers to 32 bits;
//                          kernels use it through DotSums
//   dot_byte_pairs         the same from bytes to 16 bits, where b is below 128; not in SSE2
//   narrow<Bytes>          within each lane a0 a1 ... b0 b1 ..., clamped from 32 bits to signed 16,
//                          or from 16 to unsigned 8
#pragma once

#include "restride/detail/cpu/simd/simd.hpp"

#if RESTRIDE_TIER_IS(neon)
#include "restride/detail/cpu/simd/neon_fixed_point.hpp"
#elif RESTRIDE_TIER_IS(wasm)
#include "restride/detail/cpu/simd/wasm_fixed_point.hpp"
#elif !RESTRIDE_TIER_IS(portable)
#include "restride/detail/cpu/simd/x86_fixed_point.hpp"
#endif

#if !RESTRIDE_TIER_IS(portable)

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace fixed {

inline constexpr int vector_bytes = 16 * lanes;

#if !RESTRIDE_TIER_IS(neon) || !defined(__aarch64__)

// Adds up the dot_pairs() of several pairs of vectors. AArch64 has a faster one of its own.
class DotSums {
 public:
  RESTRIDE_INLINE void start(Vector a, Vector b) { sums_ = dot_pairs(a, b); }
  RESTRIDE_INLINE void add(Vector a, Vector b) { sums_ = fixed::add<4>(sums_, dot_pairs(a, b)); }
  RESTRIDE_INLINE Vector total() const { return sums_; }

 private:
  Vector sums_;
};

#endif

#if RESTRIDE_HAS_BYTE_SHUFFLE

// The shuffles of a BytePicker, by its step and offset. Kernels are called for each row, and could
// not afford to work them out.
struct PickingPatterns {
  Byte words[4][4][16] = {};
  Byte pairs[4][4][16] = {};

  constexpr PickingPatterns() {
    constexpr Byte zero = 0x80;
    for (int step = 1; step <= 4; ++step) {
      for (int offset = 0; offset < 4; ++offset) {
        for (int byte = 0; byte < 16; ++byte) {
          const auto picked = [&](int i) { return static_cast<Byte>(offset + i * step); };
          words[step - 1][offset][byte] = byte % 4 != 0 ? zero : picked(byte / 4);
          pairs[step - 1][offset][byte] =
              byte % 2 != 0 ? zero : picked(byte / 8 * 2 + byte / 2 % 2);
        }
      }
    }
  }
};

// The same 16 bytes in every lane.
RESTRIDE_INLINE Vector load_pattern(const Byte* pattern) {
  return load_lanes([&](int /*lane*/) RESTRIDE_INLINE_LAMBDA { return pattern; });
}

// Takes four bytes a, b, c and d from each lane: those at offset + i * step. The step is at most 4,
// and the offset less.
class BytePicker {
 public:
  BytePicker() = default;

  RESTRIDE_INLINE BytePicker(int step, int offset) {
    static constexpr PickingPatterns patterns;
    words_ = load_pattern(patterns.words[step - 1][offset]);
    pairs_ = load_pattern(patterns.pairs[step - 1][offset]);
  }

  // a b c d, in 32 bits each.
  RESTRIDE_INLINE Vector words(Vector bytes) const { return shuffle_bytes(bytes, words_); }

  // a b a b c d c d, in 16 bits each.
  RESTRIDE_INLINE Vector pairs_twice(Vector bytes) const { return shuffle_bytes(bytes, pairs_); }

 private:
  Vector words_;
  Vector pairs_;
};

#endif

}  // namespace fixed
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail

#endif
