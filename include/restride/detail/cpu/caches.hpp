// The sizes of the caches that one core can use.
//
// They do not come from sysconf(), which on AMD gives the sum of a whole socket's L3s, and on Arm
// or with musl gives nothing.
#pragma once

#include "restride/cache_sizes.hpp"
#include "restride/detail/cpu/cpuid.hpp"
#include "restride/detail/cpu/system_caches.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

// Intel and AMD list their caches alike, in different leaves. Other CPUs give 0.
inline int64_t cpuid_cache_bytes(int level) {
  constexpr unsigned instruction_cache = 2;
  for (const unsigned leaf : {4U, 0x8000'001DU}) {
    for (unsigned index = 0; index < max_caches; ++index) {
      const CpuidLeaf cache = cpuid(leaf, index);
      const unsigned type = cache.a & 31;
      if (type == 0) break;
      if (type == instruction_cache || static_cast<int>(cache.a >> 5 & 7) != level) continue;
      const int64_t ways = (cache.b >> 22) + 1;
      const int64_t partitions = (cache.b >> 12 & 0x3FF) + 1;
      const int64_t sets = int64_t{cache.c} + 1;
      return ways * partitions * ((cache.b & 0xFFF) + 1) * sets;
    }
  }
  return 0;
}

// Typical sizes stand in for those that were not reported.
inline CacheSizes plausible_caches(int64_t l1_bytes, int64_t l2_bytes, int64_t l3_bytes) {
  constexpr int64_t kib = 1024;
  const auto or_else = [](int64_t bytes, int64_t typical) {
    return bytes >= 16 * kib ? bytes : typical;
  };
  const int64_t own_bytes = or_else(l2_bytes, 512 * kib);
  return {or_else(l1_bytes, 32 * kib), own_bytes,
          greater(or_else(l3_bytes, 8192 * kib), own_bytes)};
}

// Whoever knows of an L2 and not of an L3 is believed: many Arm chips have none.
inline CacheSizes cache_sizes_by(int64_t (*reported_bytes)(int level)) {
  const int64_t l2_bytes = reported_bytes(2);
  return plausible_caches(reported_bytes(1), l2_bytes, greater(reported_bytes(3), l2_bytes));
}

inline const CacheSizes& machine_caches() {
  static const CacheSizes sizes =
      cache_sizes_by(RESTRIDE_TARGET_IS_X86 ? cpuid_cache_bytes : system_cache_bytes);
  return sizes;
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
