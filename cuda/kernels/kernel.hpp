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

#include "restride/detail/base/bits.hpp"

namespace restride::detail::gpu {

using Address = std::uint64_t;
using Word = std::uint32_t;
// Counts within one launch. The host splits work to keep them below 2^31; offsets have 64 bits.
using Index = std::uint32_t;

inline constexpr Index block_threads = 256;
inline constexpr Index warp_threads = 32;
inline constexpr Index chunk_bytes = 16;
// A thread asks for this much of the source before it waits for any of it. With much less in
// flight, the memory's latency limits a kernel before its bandwidth does.
inline constexpr Index bytes_in_flight = 64;

// The widest access that a thread can make.
struct alignas(chunk_bytes) Chunk {
  Word words[4];
};

template <Index Bytes>
using Bits = std::conditional_t<
    Bytes <= 2, std::conditional_t<Bytes == 1, std::uint8_t, std::uint16_t>,
    std::conditional_t<Bytes == 4, Word, std::conditional_t<Bytes == 8, std::uint64_t, Chunk>>>;

// What holds so many bytes in registers, which are at least a word wide.
template <Index Bytes>
using Register = Bits<(Bytes < 4 ? 4 : Bytes)>;

}  // namespace restride::detail::gpu

#ifdef __CUDACC__
#include "cuda/kernels/primitives_device.cuh"
#else
#include "cuda/kernels/primitives_host.hpp"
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

// Calls step(i, i < count) for each of Most steps. Nearly all threads take every step, and they get
// a copy of the code that has no tests.
template <Index Most, class Step>
RESTRIDE_DEVICE void unrolled_up_to(Index count, Step step) {
  if (count >= Most) return unrolled<Most>([&](Index i) { step(i, true); });
  unrolled<Most>([&](Index i) { step(i, i < count); });
}

template <class T>
RESTRIDE_DEVICE T least(T a, T b) {
  return b < a ? b : a;
}

template <class T>
RESTRIDE_DEVICE T most(T a, T b) {
  return a < b ? b : a;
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
