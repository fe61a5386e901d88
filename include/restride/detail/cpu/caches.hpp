// The sizes of the caches that one core can use.
//
// They do not come from sysconf(), which on AMD gives the sum of a whole socket's L3s.
#pragma once

#if defined(__APPLE__)
#include <sys/sysctl.h>
#elif defined(__linux__)
#include <fcntl.h>
#include <unistd.h>
#endif

#include <cstdlib>

#include "restride/cache_sizes.hpp"
#include "restride/detail/base/text.hpp"
#include "restride/detail/cpu/cpuid.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

// No CPU describes more caches than this.
inline constexpr int max_caches = 8;

#if RESTRIDE_HAS_CPUID

// Intel and AMD list their caches alike, in different leaves.
inline int64_t reported_cache_bytes(int level) {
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

#elif defined(__APPLE__)

inline int64_t reported_cache_bytes(int level) {
  constexpr const char* names[] = {"hw.l1dcachesize", "hw.l2cachesize", "hw.l3cachesize"};
  int64_t bytes = 0;
  std::size_t size = sizeof bytes;
  return sysctlbyname(names[level - 1], &bytes, &size, nullptr, 0) == 0 ? bytes : 0;
}

#elif defined(__linux__)

// By system calls, since the C library's files allocate.
inline Text read_cache_property(int index, const char* name) {
  Text value{};
  const int file = open(text("/sys/devices/system/cpu/cpu0/cache/index{}/{}", {index, name}).chars,
                        O_RDONLY | O_CLOEXEC);
  if (file < 0) return value;
  if (read(file, value.chars, sizeof value.chars - 1) < 0) value = {};
  close(file);
  return value;
}

// A size reads as "48K", and a type as "Data", "Instruction" or "Unified".
inline int64_t reported_cache_bytes(int level) {
  for (int index = 0; index < max_caches; ++index) {
    if (read_cache_property(index, "level").chars[0] == '0' + level &&
        read_cache_property(index, "type").chars[0] != 'I')
      return std::strtoll(read_cache_property(index, "size").chars, nullptr, 10) * 1024;
  }
  return 0;
}

#else

inline int64_t reported_cache_bytes(int /*level*/) { return 0; }

#endif

// `reported(level)` gives 0 or less where the system does not say.
inline CacheSizes cache_sizes_by(int64_t (*reported)(int level)) {
  constexpr int64_t kib = 1024;
  const auto size_or = [=](int level, int64_t typical) {
    const int64_t bytes = reported(level);
    return bytes >= 16 * kib ? bytes : typical;
  };
  const int64_t l2_bytes = size_or(2, 512 * kib);
  return {size_or(1, 32 * kib), l2_bytes, greater(size_or(3, 8192 * kib), l2_bytes)};
}

inline const CacheSizes& machine_caches() {
  static const CacheSizes sizes = cache_sizes_by(reported_cache_bytes);
  return sizes;
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
