// The vector vocabulary of the kernels. Each tier's header defines, in namespace simd:
//
//   Vector, lanes          a register of one, two or four 16-byte lanes
//   load, store            with no alignment
//   load_lanes,            each lane from or to `address(lane)`, which is called once for each
//   store_lanes            lane, in order
//   zip_low, zip_high      within each lane, a0 b0 a1 b1 ... from the low or the high halves
//   unzip_even, unzip_odd  within each lane, a0 a2 ... b0 b2 ... or a1 a3 ... b1 b3 ...
//   stream, stream_fence   an aligned store, in program order; past the cache if has_streaming
//
// and, where the condition on the same line holds:
//
//   has_byte_shuffle       shuffle_bytes (within each lane), permute_bytes (within each group of
//                          `permuted_bytes`), Mask, bytes_with_bit, select_bytes, and + - & ^ on
//                          bytes
//   has_masks              load_first, load_last, store_first, move_first (some of the bytes at an
//                          address)
//   max_structure_bytes    load_structures, store_structures (2 to 4 channels of up to that size)
//   lanes > 1              load_lines_by_lane
//   lanes == 2             join_lanes
//   lanes == 4             transpose_whole_lanes
//
// Where several tiers would define one of these in the same words, it is defined below instead.
#pragma once

#include "restride/detail/base/isa.hpp"
#include "restride/detail/cpu/simd/zip_patterns.hpp"

#if RESTRIDE_TIER_IS(portable)
#include "restride/detail/cpu/simd/portable.hpp"
#elif RESTRIDE_TIER_IS(neon)
#include "restride/detail/cpu/simd/neon.hpp"
#elif RESTRIDE_TIER_IS(wasm)
#include "restride/detail/cpu/simd/wasm.hpp"
#elif RESTRIDE_TIER_IS(avx512)
#include "restride/detail/cpu/simd/avx512.hpp"
#else
#include "restride/detail/cpu/simd/x86.hpp"
#endif

// For the kernels that cannot even be declared without one.
#define RESTRIDE_HAS_BYTE_SHUFFLE (!RESTRIDE_TIER_IS(portable) && !RESTRIDE_TIER_IS(sse2))

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace simd {

inline constexpr int lane_bytes = 16;
inline constexpr int vector_bytes = lanes * lane_bytes;

#if !RESTRIDE_TIER_IS(avx2) && !RESTRIDE_TIER_IS(avx512)

static_assert(lanes == 1);

template <class Address>
RESTRIDE_INLINE Vector load_lanes(Address address) {
  return load(address(0));
}

template <class Address>
RESTRIDE_INLINE void store_lanes(Address address, Vector vector) {
  store(address(0), vector);
}

#endif

#if RESTRIDE_TIER_IS(portable) || RESTRIDE_TIER_IS(neon) || RESTRIDE_TIER_IS(wasm)

static_assert(!has_streaming);

RESTRIDE_INLINE void stream(Byte* dst, Vector vector) { store(dst, vector); }
RESTRIDE_INLINE void stream_fence() {}

#endif

// These tiers give only pick_bytes, and leave the choice of instruction to the compiler.
#if RESTRIDE_TIER_IS(portable) || RESTRIDE_TIER_IS(wasm)

template <int Bytes>
RESTRIDE_INLINE Vector zip_low(Vector a, Vector b) {
  return pick_bytes<Zip<Bytes, 0>>(a, b, AllBytes());
}

template <int Bytes>
RESTRIDE_INLINE Vector zip_high(Vector a, Vector b) {
  return pick_bytes<Zip<Bytes, 1>>(a, b, AllBytes());
}

template <int Bytes>
RESTRIDE_INLINE Vector unzip_even(Vector a, Vector b) {
  return pick_bytes<Unzip<Bytes, 0>>(a, b, AllBytes());
}

template <int Bytes>
RESTRIDE_INLINE Vector unzip_odd(Vector a, Vector b) {
  return pick_bytes<Unzip<Bytes, 1>>(a, b, AllBytes());
}

#endif

// Whether the shortest loops get a second copy, without the tests for prefetching and streaming.
// In a cache those cost a fifth of the time with AVX2, and a tenth with AVX-512. WebAssembly has
// neither aid. Each copy adds to the library's size, so the tiers for old CPUs get none.
inline constexpr bool has_unaided_loops =
    RESTRIDE_TIER_IS(avx2) || RESTRIDE_TIER_IS(avx512) || RESTRIDE_TIER_IS(wasm);

// Whether the kernels take several vectors at a time where one would leave a loop mostly counting.
// That is for tiers whose vectors are narrow, and which are the best that their CPUs have.
inline constexpr bool batches_narrow_vectors = RESTRIDE_TIER_IS(neon) || RESTRIDE_TIER_IS(wasm);

// The same 16 bytes in every lane.
RESTRIDE_INLINE Vector load_repeated(const Byte* lane) {
  return load_lanes([=](int /*lane*/) RESTRIDE_INLINE_LAMBDA { return lane; });
}

// A table of `permuted_bytes` bytes, for each group of that many.
RESTRIDE_INLINE Vector load_table(const Byte* table) {
  return permuted_bytes == vector_bytes ? load(table) : load_repeated(table);
}

// Declared for every tier, so that `if constexpr` can discard the calls where a condition is false.
template <int Bytes, int Channels>
void load_structures(const Byte* src, Vector* planes);
template <int Bytes, int Channels>
void store_structures(Byte* dst, const Vector* planes);
template <int LaneOfA, int LaneOfB, class V>
V join_lanes(V a, V b);
template <class Address, class V>
void load_lines_by_lane(Address address, V* by_lane);
template <class Pointer>
Vector load_first(Pointer src, int64_t bytes);
template <class Pointer>
Vector load_last(Pointer src, int64_t bytes);
template <class V>
void transpose_whole_lanes(V* vectors);
template <class V>
void store_first(Byte* dst, int64_t bytes, V vector);
template <int Most, class Pointer>
void move_first(Byte* dst, Pointer src, int64_t bytes);

}  // namespace simd
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
