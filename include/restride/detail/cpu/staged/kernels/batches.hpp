// The loop that all cast kernels share: along each run, a fixed number of elements at a time.
#pragma once

#include "restride/detail/cpu/move/matrix.hpp"
#include "restride/detail/cpu/simd/simd.hpp"
#include "restride/detail/cpu/staged/cast_kernel.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace casts {

template <int64_t Bytes>
RESTRIDE_INLINE void prefetch(const Byte* address, std::uintptr_t ahead_bytes) {
  if (ahead_bytes == 0) return;
  const std::uintptr_t lines = reinterpret_cast<std::uintptr_t>(address) + ahead_bytes;
  RESTRIDE_UNROLL
  for (std::uintptr_t i = 0; i < Bytes; i += line_bytes) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it is only a hint, and may be out of bounds.
    RESTRIDE_PREFETCH_L2(lines + i);
  }
}

// Calls `convert(src, dst)` for each batch, with the address of its first element on each side. A
// run is one series of whole batches and, if elements are left over, a second series of one batch,
// which is shifted back over the one before. `start(first)` is told where in its run each series
// starts.
template <int64_t MostSrcBytes, class To, int64_t Batch, class Start, class Convert>
RESTRIDE_INLINE void for_each_batch(const Runs& runs, int64_t src_step_bytes, Start start,
                                    Convert convert) {
  static_assert(Batch <= min_cast_run);
  RESTRIDE_ASSERT(runs.count >= min_cast_run);
  constexpr int64_t to_bytes = sizeof(To);
  const std::uintptr_t src_ahead_bytes = runs.src_ahead_bytes;
  const std::uintptr_t dst_ahead_bytes = runs.dst_ahead_bytes;
  const int64_t last = runs.count - Batch;
  const int64_t overlap = -runs.count & (Batch - 1);
  const int64_t whole_bytes = (runs.count & -Batch) * to_bytes;
  for (int64_t i = 0; i < runs.repeat.count; ++i) {
    const Byte* src = runs.src + i * runs.repeat.src_step_bytes;
    Byte* dst = runs.dst + i * runs.repeat.dst_step_bytes;
    const Byte* end = dst + whole_bytes;
    start(0);
    for (bool has_rest = overlap != 0;; has_rest = false) {
      do {
        // A loop that waits for memory has time for a jump, and one in a cache does not.
        if (RESTRIDE_SELDOM((src_ahead_bytes | dst_ahead_bytes) != 0)) {
          prefetch<Batch * MostSrcBytes>(src, src_ahead_bytes);
          prefetch<Batch * to_bytes>(dst, dst_ahead_bytes);
        }
        convert(src, dst);
        src += Batch * src_step_bytes;
        dst += Batch * to_bytes;
        // Or the compiler gives each access an offset of its own, and runs out of registers.
        RESTRIDE_HIDE("+r", src);
      } while (dst != end);
      if (RESTRIDE_USUALLY(!has_rest)) break;
      src -= overlap * src_step_bytes;
      dst -= overlap * to_bytes;
      end = dst + Batch * to_bytes;
      start(last);
    }
  }
}

template <class From, class To, class Convert>
RESTRIDE_INLINE void for_each_batch(const Runs& runs, Convert convert) {
  for_each_batch<sizeof(From), To, min_cast_run>(
      runs, sizeof(From), [](int64_t /*first*/) {}, convert);
}

// A fixed count and no aliasing are what lets compilers vectorise this at -O2.
template <class From, class To, std::size_t Count, class Function>
RESTRIDE_INLINE void map_piece(const Byte* __restrict src, Byte* __restrict dst,
                               Function function) {
  for (std::size_t i = 0; i < Count; ++i)
    write_element<To>(dst + i * sizeof(To), function(read_element<From>(src + i * sizeof(From))));
}

// For casts that are so plain that the compiler finds the best instructions for every tier, and
// that no compiler flag can change the meaning of.
template <class From, class To, class Function>
RESTRIDE_INLINE void map_elements(const Runs& runs, Function function) {
  // With two lanes, widening this much would be mostly moves between them, which can be slow. Given
  // one lane of the source at a time, compilers stay within it.
  constexpr bool by_lanes = simd::lanes == 2 && sizeof(To) >= 4 * sizeof(From);
  constexpr std::size_t batch = min_cast_run;
  constexpr std::size_t piece = by_lanes ? simd::lane_bytes / sizeof(From) : batch;
  for_each_batch<From, To>(runs, [=](const Byte* src, Byte* dst) RESTRIDE_INLINE_LAMBDA {
    RESTRIDE_UNROLL
    for (std::size_t i = 0; i < batch; i += piece) {
      if (by_lanes) RESTRIDE_HIDE("+r", src);
      map_piece<From, To, piece>(src + i * sizeof(From), dst + i * sizeof(To), function);
    }
  });
}

}  // namespace casts
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
