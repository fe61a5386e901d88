// The vector vocabulary of the kernels. Each tier's header defines, in namespace simd:
//
//   Vector, lanes          a register of one or two 16-byte lanes
//   load, store            with no alignment
//   load_lanes,            each lane from or to its own address, the first lane first;
//   store_lanes            a tier with one lane ignores the second address
//   zip_low, zip_high      within each lane, a0 b0 a1 b1 ... from the low or the high halves
//   unzip_even, unzip_odd  within each lane, a0 a2 ... b0 b2 ... or a1 a3 ... b1 b3 ...
//   stream, stream_fence   an aligned store, in program order; past the cache if has_streaming
//
// and, where the flag of the same line is true:
//
//   has_byte_shuffle       shuffle_bytes (within each lane), select_bytes
//   has_structures         load_structures, store_structures (2 to 4 channels)
//   lanes == 2             join_lanes
//
// Nothing crosses lanes, so a two-lane tier runs the 16-byte algorithm twice over.
#pragma once

#include "restride/detail/base/isa.hpp"

#if RESTRIDE_TIER_IS(portable)
#include "restride/detail/cpu/simd/portable.hpp"
#elif RESTRIDE_TIER_IS(neon)
#include "restride/detail/cpu/simd/neon.hpp"
#else
#include "restride/detail/cpu/simd/x86.hpp"
#endif

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace simd {

static_assert(lanes <= 2, "load_lanes() and store_lanes() have an address for only two lanes");

inline constexpr int lane_bytes = 16;
inline constexpr int vector_bytes = lanes * lane_bytes;

// Declared for every tier, so that `if constexpr` can discard the calls where a flag is false.
template <int Bytes, int Channels>
void load_structures(const Byte* src, Vector* planes);
template <int Bytes, int Channels>
void store_structures(Byte* dst, const Vector* planes);
template <int LaneOfA, int LaneOfB, class V>
V join_lanes(V a, V b);
template <class V>
V shuffle_bytes(V bytes, V indices);
template <class V>
V select_bytes(V mask, V if_set, V if_clear);

}  // namespace simd
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
