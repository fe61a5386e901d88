// Rearranging arrays of registers: transposes, and pixels to planes and back.
//
// Read N registers of K elements as one sequence. A zip round, which interleaves its two halves,
// sends position x to 2x modulo NK - 1; an unzip round undoes that. Pixels of C channels turn into
// planes of P pixels when position pC + c goes to cP + p, which is xP modulo CP - 1. So log2(P) zip
// rounds do it for any C, log2(C) unzip rounds do it when C is a power of two, and a square
// transpose is the case C = P.
#pragma once

#include "restride/detail/cpu/simd/simd.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace simd {

template <int Bytes>
inline constexpr int lane_elements = lane_bytes / Bytes;

// Multiplies positions by Factor, a power of two.
template <int Bytes, int Count, int Factor>
RESTRIDE_INLINE void zip_rounds(Vector* vectors) {
  if constexpr (Factor > 1) {
    Vector zipped[to_size(Count)];
    RESTRIDE_UNROLL
    for (int i = 0; i < Count; i += 2) {
      zipped[i] = zip_low<Bytes>(vectors[i / 2], vectors[(i + Count) / 2]);
      zipped[i + 1] = zip_high<Bytes>(vectors[i / 2], vectors[(i + Count) / 2]);
    }
    RESTRIDE_UNROLL
    for (int i = 0; i < Count; ++i) vectors[i] = zipped[i];
    zip_rounds<Bytes, Count, Factor / 2>(vectors);
  }
}

// Divides positions by Factor, a power of two.
template <int Bytes, int Count, int Factor>
RESTRIDE_INLINE void unzip_rounds(Vector* vectors) {
  if constexpr (Factor > 1) {
    Vector unzipped[to_size(Count)];
    RESTRIDE_UNROLL
    for (int i = 0; i < Count; i += 2) {
      unzipped[i / 2] = unzip_even<Bytes>(vectors[i], vectors[i + 1]);
      unzipped[(i + Count) / 2] = unzip_odd<Bytes>(vectors[i], vectors[i + 1]);
    }
    RESTRIDE_UNROLL
    for (int i = 0; i < Count; ++i) vectors[i] = unzipped[i];
    unzip_rounds<Bytes, Count, Factor / 2>(vectors);
  }
}

// Transposes the square of elements that each lane of the registers holds.
template <int Bytes>
RESTRIDE_INLINE void transpose_lanes(Vector* vectors) {
  zip_rounds<Bytes, lane_elements<Bytes>, lane_elements<Bytes>>(vectors);
}

// Each group of `permuted_bytes`, or else each lane, gets its own stretch of consecutive bytes,
// spread over `Count` registers.
template <int Count>
RESTRIDE_INLINE void load_by_group(const Byte* src, Vector* vectors) {
  RESTRIDE_UNROLL
  for (int64_t i = 0; i < Count; ++i) {
    const auto address = [=](int lane) RESTRIDE_INLINE_LAMBDA {
      return src + (i + lane * Count) * lane_bytes;
    };
    vectors[i] =
        permuted_bytes == vector_bytes ? load(src + i * vector_bytes) : load_lanes(address);
  }
}

// The inverse of load_by_group(), with whole-register stores.
template <int Count, auto Store, int Index = 0>
RESTRIDE_INLINE void store_by_group(Byte* dst, const Vector* vectors) {
  if constexpr (Index < Count) {
    constexpr int low = 2 * Index;
    constexpr int high = low + 1;
    if constexpr (lanes != 2) {
      Store(dst, vectors[Index]);
    } else {
      Store(dst,
            join_lanes<low / Count, high / Count>(vectors[low % Count], vectors[high % Count]));
    }
    store_by_group<Count, Store, Index + 1>(dst + vector_bytes, vectors);
  }
}

}  // namespace simd
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
