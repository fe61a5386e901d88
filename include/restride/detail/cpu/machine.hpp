// What the back end knows about the CPU's caches, and what follows from that.
#pragma once

#if defined(__APPLE__)
#include <sys/sysctl.h>
#elif defined(__linux__)
#include <unistd.h>
#endif

#include "restride/cache_sizes.hpp"
#include "restride/detail/cpu/move/conditions.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

// 0 or less where the system does not say.
inline int64_t reported_cache_bytes([[maybe_unused]] int level) {
#if defined(__APPLE__)
  constexpr const char* names[] = {"hw.l1dcachesize", "hw.l2cachesize", "hw.l3cachesize"};
  int64_t bytes = 0;
  std::size_t size = sizeof bytes;
  return sysctlbyname(names[level - 1], &bytes, &size, nullptr, 0) == 0 ? bytes : 0;
#elif defined(__linux__) && defined(_SC_LEVEL1_DCACHE_SIZE)
  constexpr int names[] = {_SC_LEVEL1_DCACHE_SIZE, _SC_LEVEL2_CACHE_SIZE, _SC_LEVEL3_CACHE_SIZE};
  return sysconf(names[level - 1]);
#else
  return 0;
#endif
}

inline CacheSizes detect_cache_sizes() {
  constexpr int64_t kib = 1024;
  const auto size_or = [](int level, int64_t typical) {
    const int64_t reported = reported_cache_bytes(level);
    return reported >= 16 * kib ? reported : typical;
  };
  const int64_t l2_bytes = size_or(2, 512 * kib);
  return {size_or(1, 32 * kib), l2_bytes, greater(size_or(3, 8192 * kib), l2_bytes)};
}

inline const CacheSizes& machine_caches() {
  static const CacheSizes sizes = detect_cache_sizes();
  return sizes;
}

// A little more than L2 still mostly hits.
inline bool is_beyond_l2(int64_t bytes, const CacheSizes& caches) {
  return bytes > caches.l2_bytes + caches.l2_bytes / 4;
}

// So much that a core mostly waits for memory, or for a shared cache that is hardly faster.
inline bool is_far_beyond_l2(int64_t bytes, const CacheSizes& caches) {
  return bytes > 8 * caches.l2_bytes;
}

// Streaming starts where it would pay even if the destination were read straight afterwards.
inline Streaming streaming_for(int64_t dst_bytes, const CacheSizes& caches) {
  if (dst_bytes <= caches.l2_bytes) return Streaming::none;
  const bool has_avx512 = RESTRIDE_CPU_SUPPORTS("avx512f");
  // A core of a Skylake Xeon streams more slowly than it writes runs through the cache, at any
  // size.
  if (has_avx512 && !RESTRIDE_CPU_SUPPORTS("avx512vbmi"))
    return dst_bytes > caches.last_level_bytes / 3 ? Streaming::scattered : Streaming::none;
  // Those of later Xeons gain little from the shared cache. Few others have AVX-512 and such an L2.
  const bool is_later_xeon = has_avx512 && caches.l2_bytes > 1 << 20;
  const bool pays = dst_bytes > caches.last_level_bytes / 4 ||
                    (is_later_xeon && is_far_beyond_l2(2 * dst_bytes, caches));
  return pays ? Streaming::all : Streaming::none;
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
