// All that the policy knows about a machine.
#pragma once

#include "restride/detail/base/integers.hpp"

namespace restride::detail {

// The sizes from which something pays that always does, and that never does.
inline constexpr int64_t always_bytes = 1;
inline constexpr int64_t never_bytes = int64_t{1} << 40;

struct MachineProfile {
  int64_t l1_bytes;
  int64_t own_cache_bytes;  // The largest cache that a core has to itself, which is usually L2.
  // The sizes of both sides together from which it pays to prefetch the next block, and the lines
  // that a kernel is about to store to.
  int64_t prefetch_from_bytes;
  int64_t prefetch_stores_from_bytes;
  // The sizes of one side from which streaming stores pay, if half of all results are read
  // straight away: for a few long runs, for lines that are scattered, and for runs by way of a
  // stage.
  int64_t stream_runs_from_bytes;
  int64_t stream_scattered_from_bytes;
  int64_t stream_staged_from_bytes;
  // The same for lines whose addresses are a whole number of pages apart. They compete for one set
  // of each cache, which makes ordinary stores to them several times slower on some CPUs. It
  // applies only to those that can stream without a stage.
  int64_t stream_crowded_from_bytes;
  // How many runs the hardware's prefetcher follows at once, when they are read by turns.
  int64_t followed_streams;
  // How much of each column a transpose best writes in one block, with the data in a shared cache.
  // Less of it means fewer rows at a time, which are read in longer runs.
  int64_t cached_run_bytes;
  // How far along the rows a transpose best goes before it starts on the next rows. Less of it
  // keeps fewer columns open, and so favours the stores over the loads.
  int64_t sweep_bytes;
  // How much of each column must be streamed at a time, where columns are a round number apart.
  int64_t streamed_run_bytes;
  // Where the pitch is a multiple of this, those runs must go through a stage as well. It is a
  // power of two, and any above 4096 means never.
  int64_t staged_pitch_bytes;
  // The size of one side from which whole tiles are faster than panels, where L1 could keep the
  // lines of either. Whole tiles save loads by exchanging the halves of registers, which some
  // CPUs do slowly. Only the AVX2 tier has this choice.
  int64_t whole_tiles_from_bytes;
};

}  // namespace restride::detail
