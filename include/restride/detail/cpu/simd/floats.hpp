// The vocabulary of the casts. Each tier's header defines, in namespace simd:
//
//   Floats, Words, float_lanes   as many f32 as 32-bit patterns, with the usual operators
//   as_words, as_floats          the same bits
//   to_floats, round_to_words    from and to signed integers, to nearest even
//   load_words<T>                integers of 1 to 4 bytes, extended as T's sign says
//   load_words_reversed<T>       the same, with the last first
//   store_words<T>               `batch` registers of values that T can hold, streamed if asked
//   gather_words                 with a byte shuffle: each word is the byte that its low byte
//                                indexes; its other three are 0x80
//   is_above                     all ones where a > b as signed integers
//   reversed                     the last lane first
//   min, max, divide             the last correctly rounded under any flags
//   hidden                       the same value, which the optimiser no longer knows
//   has_half                     whether load_half and store_halves (a batch) convert f16 in
//                                hardware
//
//   Doubles, Longs, double_lanes as many f64 as 64-bit patterns, with the usual operators and with
//                                min, max, divide and hidden
//   as_longs, as_doubles         the same bits
//   load_longs, store_longs      with no alignment
#pragma once

#include "restride/detail/cpu/simd/simd.hpp"
#include "restride/detail/element/small_floats.hpp"

// On 32-bit Arm, NEON flushes subnormal numbers to zero and cannot divide, so it would give other
// bits.
#if RESTRIDE_TIER_IS(portable) || (RESTRIDE_TIER_IS(neon) && !defined(__aarch64__))
#define RESTRIDE_HAS_FLOAT_VECTORS 0
#else
#define RESTRIDE_HAS_FLOAT_VECTORS 1
#endif

#if !RESTRIDE_HAS_FLOAT_VECTORS
#include "restride/detail/cpu/simd/portable_floats.hpp"
#elif RESTRIDE_TIER_IS(neon)
#include "restride/detail/cpu/simd/neon_floats.hpp"
#elif RESTRIDE_TIER_IS(wasm)
#include "restride/detail/cpu/simd/wasm_floats.hpp"
#elif RESTRIDE_TIER_IS(avx512)
#include "restride/detail/cpu/simd/avx512_floats.hpp"
#else
#include "restride/detail/cpu/simd/x86_floats.hpp"
#endif

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace simd {

#if !RESTRIDE_HAS_FLOAT_VECTORS
using Lanes = ScalarLanes;
#else
// As element/small_floats.hpp takes them.
struct Lanes {
  using Words = simd::Words;
  using Floats = simd::Floats;

  RESTRIDE_INLINE static Words as_words(Floats values) { return simd::as_words(values); }
  RESTRIDE_INLINE static Floats as_floats(Words bits) { return simd::as_floats(bits); }
  RESTRIDE_INLINE static Floats to_floats(Words integers) { return simd::to_floats(integers); }
  RESTRIDE_INLINE static Words is_above(Words a, Words b) { return simd::is_above(a, b); }
  RESTRIDE_INLINE static Floats hidden(Floats values) { return simd::hidden(values); }
};
#endif

// Declared for every tier, so that `if constexpr` can discard the calls.
template <class Pointer>
Floats load_half(Pointer src);
template <class F>
void store_halves(Byte* dst, const F* values, bool streams);

}  // namespace simd
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
