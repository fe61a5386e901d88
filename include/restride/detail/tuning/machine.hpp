// How a tuning file names its machine. A file opens only where the name matches, so each version's
// way of making it must stay as it is.
#pragma once

#include <cstdio>
#include <cstring>

#include "restride/detail/cpu/caches.hpp"
#include "restride/detail/tuning/lines.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

inline Text cpu_name_from_system() {
  Text name = text("unknown");
#if !defined(_WIN32)
  char line[200] = {};
#if defined(__APPLE__)
  std::size_t size = sizeof line - 1;
  if (sysctlbyname("machdep.cpu.brand_string", line, &size, nullptr, 0) == 0)
    return text("{}", {+line});
#endif
  std::FILE* file = std::fopen("/proc/cpuinfo", "r");
  if (file == nullptr) return name;
  while (std::fgets(line, sizeof line, file) != nullptr) {
    std::string_view rest = line;
    if (!take_prefix(rest, "model name") && !take_prefix(rest, "CPU part")) continue;
    take_until(rest, ':');
    take_prefix(rest, " ");
    name = text("{}", {take_line(rest)});
    break;
  }
  std::fclose(file);
#endif
  return name;
}

// Three leaves spell it, padded with spaces at either end. Empty on other architectures.
inline Text cpu_name_from_cpuid() {
  const CpuidLeaf leaves[] = {cpuid(0x8000'0002U), cpuid(0x8000'0003U), cpuid(0x8000'0004U)};
  char letters[sizeof leaves + 1] = {};
  std::memcpy(letters, leaves, sizeof leaves);
  std::string_view padded = letters + std::strspn(letters, " ");
  return text("{}", {take_trimmed_line(padded)});
}

inline int64_t cache_bytes_in_version_one([[maybe_unused]] int level) {
#if defined(__APPLE__)
  return sysctl_cache_bytes("hw", level);
#elif defined(__linux__) && defined(_SC_LEVEL1_DCACHE_SIZE)
  constexpr int names[] = {_SC_LEVEL1_DCACHE_SIZE, _SC_LEVEL2_CACHE_SIZE, _SC_LEVEL3_CACHE_SIZE};
  return sysconf(names[level - 1]);
#else
  return 0;
#endif
}

inline Text machine_identity(int version) {
  const CacheSizes caches =
      version == 1 ? plausible_caches(cache_bytes_in_version_one(1), cache_bytes_in_version_one(2),
                                      cache_bytes_in_version_one(3))
                   : machine_caches();
  Text name = cpu_name_from_system();
  if (version > 1 && RESTRIDE_TARGET_IS_X86 && view_of(name) == "unknown")
    name = cpu_name_from_cpuid();
  return text("{}, caches {} {} {}",
              {name, caches.l1_bytes, caches.l2_bytes, caches.last_level_bytes});
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
