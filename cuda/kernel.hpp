// The vocabulary that kernels are written in.
//
// A kernel is a sequence of phases, for_each_thread(...), with barrier() between them, and touches
// memory only through the functions here. Under nvcc they are the plain operations. Under any other
// compiler they call an executor, which is how the tests run this same source without a GPU.
// Phases capture by value, so that threads cannot share a variable there which they would not share
// on the device.
#pragma once

#include <cstdint>
#include <type_traits>

#include "restride/detail/bits.hpp"

namespace restride::detail::gpu {

using Address = std::uint64_t;
using Word = std::uint32_t;
// Counts within one launch. The host splits work to keep them below 2^31; offsets have 64 bits.
using Index = std::uint32_t;

inline constexpr Index block_threads = 256;
inline constexpr Index warp_threads = 32;
inline constexpr Index chunk_bytes = 16;
// So many loads are in flight in each thread before it needs the first.
inline constexpr Index loads_per_thread = 4;
inline constexpr Index tile_chunks = block_threads * loads_per_thread;
inline constexpr Index tile_bytes = tile_chunks * chunk_bytes;

// The widest access that a thread can make.
struct alignas(chunk_bytes) Chunk {
  Word words[4];
};

template <Index Bytes>
using Bits = std::conditional_t<
    Bytes <= 2, std::conditional_t<Bytes == 1, std::uint8_t, std::uint16_t>,
    std::conditional_t<Bytes == 4, Word, std::conditional_t<Bytes == 8, std::uint64_t, Chunk>>>;

}  // namespace restride::detail::gpu

#ifdef __CUDACC__
#include "cuda/primitives_device.cuh"
#else
#include "cuda/primitives_host.hpp"
#endif

namespace restride::detail::gpu {

// Calls step(0) to step(count - 1). Threads that are at the same step share its memory requests.
template <class Step>
RESTRIDE_DEVICE void looped(Index count, Step step) {
  RESTRIDE_DEVICE_ROLLED
  for (Index i = 0; i < count; ++i) in_step(i, step);
}

// The same, with arrays that the steps index kept in registers.
template <Index Count, class Step>
RESTRIDE_DEVICE void unrolled(Step step) {
  RESTRIDE_DEVICE_UNROLLED
  for (Index i = 0; i < Count; ++i) in_step(i, step);
}

template <class T>
RESTRIDE_DEVICE T least(T a, T b) {
  return b < a ? b : a;
}

RESTRIDE_ANYWHERE inline Address moved(Address address, int64_t bytes) {
  return address + static_cast<Address>(bytes);
}

// Calls `visit` with `bytes` as a compile-time constant. It is a power of two up to Most.
template <Index Most, class Visit>
void with_bytes(int64_t bytes, Visit visit) {
  if constexpr (Most > 1) {
    if (bytes != Most) return with_bytes<Most / 2>(bytes, visit);
  }
  visit(std::integral_constant<Index, Most>());
}

}  // namespace restride::detail::gpu
