// The loop that all cast kernels share: along each run, a fixed number of elements at a time.
#pragma once

#include "restride/detail/cpu/move/matrix.hpp"
#include "restride/detail/cpu/staged/cast_kernel.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace casts {

RESTRIDE_INLINE std::uintptr_t address_of(const Byte* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

template <int64_t Bytes>
RESTRIDE_INLINE void prefetch(std::uintptr_t address) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the address is only a hint, in another buffer.
  const auto* lines = reinterpret_cast<const Byte*>(address);
  RESTRIDE_UNROLL
  for (int64_t i = 0; i < Bytes; i += line_bytes) RESTRIDE_PREFETCH_L2(lines + i);
}

// Calls `convert(src, dst)` for each batch. A run is one series of whole batches and, if elements
// are left over, a second series of one batch, which is shifted back over the one before.
// `start(first)` is told where in its run each series starts.
template <class From, class To, int64_t Batch, class Start, class Convert>
RESTRIDE_INLINE void for_each_batch(const Runs& runs, bool backwards, Start start,
                                    Convert convert) {
  static_assert(Batch <= min_cast_run);
  RESTRIDE_ASSERT(runs.count >= min_cast_run);
  constexpr int64_t from_bytes = sizeof(From);
  constexpr int64_t to_bytes = sizeof(To);
  const int64_t last = runs.count - Batch;
  const int64_t src_step_bytes = backwards ? -Batch * from_bytes : Batch * from_bytes;
  const bool prefetches = runs.prefetches;
  const std::uintptr_t to_later_src = address_of(runs.later_src) - address_of(runs.src);
  const std::uintptr_t to_later_dst = address_of(runs.later_dst) - address_of(runs.dst);
  const int64_t overlap = -runs.count & (Batch - 1);
  const int64_t whole_bytes = (runs.count & -Batch) * to_bytes;
  const Byte* const first_src = runs.src + (backwards ? last * from_bytes : 0);
  for (int64_t i = 0; i < runs.repeat.count; ++i) {
    const Byte* src = first_src + i * runs.repeat.src_step_bytes;
    Byte* dst = runs.dst + i * runs.repeat.dst_step_bytes;
    const Byte* end = dst + whole_bytes;
    start(0);
    for (bool has_rest = overlap != 0;; has_rest = false) {
      do {
        if (RESTRIDE_USUALLY(prefetches)) {
          prefetch<Batch * from_bytes>(address_of(src) + to_later_src);
          prefetch<Batch * to_bytes>(address_of(dst) + to_later_dst);
        }
        convert(src, dst);
        src += src_step_bytes;
        dst += Batch * to_bytes;
        // Or the compiler gives each access an offset of its own, and runs out of registers.
        RESTRIDE_HIDE("+r", src);
      } while (dst != end);
      if (RESTRIDE_USUALLY(!has_rest)) break;
      src -= (backwards ? -overlap : overlap) * from_bytes;
      dst -= overlap * to_bytes;
      end = dst + Batch * to_bytes;
      start(last);
    }
  }
}

template <class From, class To, class Convert>
RESTRIDE_INLINE void for_each_batch(const Runs& runs, Convert convert) {
  for_each_batch<From, To, min_cast_run>(
      runs, false, [](int64_t /*first*/) {}, convert);
}

// A fixed count and no aliasing are what lets compilers vectorise this at -O2.
template <class From, class To, class Function>
RESTRIDE_INLINE void map_batch(const Byte* __restrict src, Byte* __restrict dst,
                               Function function) {
  for (std::size_t i = 0; i < to_size(min_cast_run); ++i)
    write_element<To>(dst + i * sizeof(To), function(read_element<From>(src + i * sizeof(From))));
}

// For casts that are so plain that the compiler finds the best instructions for every tier, and
// that no compiler flag can change the meaning of.
template <class From, class To, class Function>
RESTRIDE_INLINE void map_elements(const Runs& runs, Function function) {
  for_each_batch<From, To>(runs, [=](const Byte* src, Byte* dst) RESTRIDE_INLINE_LAMBDA {
    map_batch<From, To>(src, dst, function);
  });
}

}  // namespace casts
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
