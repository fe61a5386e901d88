// The profiles that are built in: one for each CPU family that has been looked at, and a default.
#pragma once

#include "restride/detail/cpu/caches.hpp"
#include "restride/detail/cpu/profile.hpp"

namespace restride::detail {

inline constexpr int64_t mib = 1 << 20;

// In place of the caches, a row has zeros: they are those that the CPU reports. Crowded stores have
// been measured only on Zen 3 and 5. In the other rows they stream no sooner than any scattered
// ones.
// clang-format off
//                                                     prefetching from:          streaming from:                                     followed  cached         streamed  staged       whole tiles
//                                                     blocks       stores        runs         scattered    staged       crowded      streams   run     sweep  run       pitch        from
// The medians of several runs of `restride profile`.
inline constexpr MachineProfile zen_1          {0, 0,  7 * mib,     7 * mib,      7 * mib / 2, 5 * mib / 2, 5 * mib,     never_bytes, 16,       256,    256,   256,      never_bytes, never_bytes};
inline constexpr MachineProfile ice_lake       {0, 0,  10 * mib,    always_bytes, 5 * mib,     7 * mib / 2, 7 * mib,     never_bytes, 32,       256,    256,   64,       1024,        always_bytes};
inline constexpr MachineProfile emerald_rapids {0, 0,  never_bytes, always_bytes, 7 * mib / 2, 14 * mib,    40 * mib,    never_bytes, 64,       256,    256,   256,      never_bytes, always_bytes};
// The first five numbers here lie between those of a quiet host and those of a busy one.
inline constexpr MachineProfile zen_3          {0, 0,  14 * mib,    14 * mib,     10 * mib,    7 * mib,     14 * mib,    28 * mib,    16,       256,    256,   256,      1024,        always_bytes};
// The first four numbers here are the lower quartiles of 16 runs, on a host whose other guests take
// much of L3 at times. Starting too soon costs up to a quarter, and too late two or three times.
inline constexpr MachineProfile zen_5          {0, 0,  10 * mib,    10 * mib,     7 * mib,     5 * mib,     10 * mib,    3 * mib / 8, 16,       256,    256,   256,      never_bytes, always_bytes};
// For this Xeon, the second number and the run and sweep sizes come from timings of the
// benchmark, the last two are Ice Lake's, and the others come from `restride profile`.
inline constexpr MachineProfile sapphire_rapids{0, 0,  5 * mib / 2, always_bytes, 7 * mib,     5 * mib,     10 * mib,    never_bytes, 32,       1024,   64,    64,       1024,        always_bytes};
// These two are derived from timings of other kernels on those CPUs. A Skylake Xeon writes runs
// through the cache faster than it streams them, at any size.
inline constexpr MachineProfile skylake        {0, 0,  8 * mib,     always_bytes, never_bytes, 12 * mib,    never_bytes, never_bytes, 24,       1024,   64,    64,       1024,        always_bytes};
inline constexpr MachineProfile zen_4          {0, 0,  10 * mib,    10 * mib,     8 * mib,     8 * mib,     8 * mib,     never_bytes, 16,       64,     256,   64,       1024,        always_bytes};
// clang-format on

struct Family {
  Vendor vendor;
  unsigned family;
  unsigned first_model;
  unsigned last_model;
  bool needs_amx;
  const MachineProfile& profile;
};

inline constexpr Family families[] = {
    {Vendor::intel, 6, 0xCF, 0xCF, false, emerald_rapids},
    // A virtual machine may give an older model's number, but only these Xeons and their
    // successors have the matrix extensions.
    {Vendor::intel, 6, 0, 0xFF, true, sapphire_rapids},
    {Vendor::intel, 6, 0x8F, 0x8F, false, sapphire_rapids},
    {Vendor::intel, 6, 0x6A, 0x6C, false, ice_lake},
    {Vendor::intel, 6, 0x55, 0x55, false, skylake},  // And Cascade Lake.
    {Vendor::amd, 0x17, 0x00, 0x0F, false, zen_1},   // And Zen+, but not the laptop models.
    {Vendor::amd, 0x19, 0x00, 0x0F, false, zen_3},
    {Vendor::amd, 0x19, 0x20, 0x5F, false, zen_3},
    {Vendor::amd, 0x19, 0x10, 0x1F, false, zen_4},
    {Vendor::amd, 0x19, 0x60, 0x7F, false, zen_4},
    {Vendor::amd, 0x19, 0xA0, 0xAF, false, zen_4},
    {Vendor::amd, 0x1A, 0x00, 0xFF, false, zen_5},
};

inline namespace RESTRIDE_ISA {

// For a CPU without a row. A core gets only some of a shared cache. A very large one is a server's,
// which many cores share and which is far from each. Going without a stage at a round pitch
// costs more where one is needed than using one does where it is not.
inline MachineProfile default_profile(const CacheSizes& caches) {
  const bool is_very_large = caches.last_level_bytes > 40 * mib;
  const int64_t share_bytes =
      greater(is_very_large ? 5 * mib : caches.last_level_bytes / 4, caches.l2_bytes);
  MachineProfile profile{};
  profile.l1_bytes = caches.l1_bytes;
  profile.own_cache_bytes = caches.l2_bytes;
  profile.prefetch_from_bytes = 2 * share_bytes;
  profile.prefetch_stores_from_bytes = is_very_large ? always_bytes : share_bytes;
  profile.stream_runs_from_bytes = profile.stream_scattered_from_bytes = share_bytes;
  profile.stream_staged_from_bytes = 2 * share_bytes;
  profile.stream_crowded_from_bytes = lesser(2 * caches.l2_bytes, share_bytes);
  profile.followed_streams = 16;
  profile.cached_run_bytes = profile.sweep_bytes = profile.streamed_run_bytes = 256;
  profile.staged_pitch_bytes = 1024;
  profile.whole_tiles_from_bytes = always_bytes;
#if defined(__wasm__)  // It has no instruction for prefetching.
  profile.prefetch_from_bytes = profile.prefetch_stores_from_bytes = never_bytes;
#endif
  return profile;
}

inline MachineProfile profile_of(const CpuModel& cpu, const CacheSizes& caches) {
  for (const Family& row : families) {
    if (row.vendor != cpu.vendor || row.family != cpu.family || cpu.model < row.first_model ||
        cpu.model > row.last_model || (row.needs_amx && !cpu.has_amx))
      continue;
    MachineProfile profile = row.profile;
    profile.l1_bytes = caches.l1_bytes;
    profile.own_cache_bytes = caches.l2_bytes;
    return profile;
  }
  return default_profile(caches);
}

inline const MachineProfile& built_in_profile() {
  static const MachineProfile profile = profile_of(cpu_model(), machine_caches());
  return profile;
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
