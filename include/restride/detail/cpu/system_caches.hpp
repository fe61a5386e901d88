// What the operating system says about the caches. Each function gives the bytes of one level's
// data cache, or 0 if the system does not say. None allocates.
//
// Where a chip has large and small cores, these are the large ones', since those run the engine.
#pragma once

#if defined(__APPLE__)
#include <sys/sysctl.h>
#elif defined(__linux__)
#include <fcntl.h>
#include <unistd.h>
#endif

#include <cstdlib>

#include "restride/detail/base/text.hpp"

#if defined(_WIN32)
// As <windows.h> declares it. That header would give a header-only user thousands of macros.
struct _SYSTEM_LOGICAL_PROCESSOR_INFORMATION;
extern "C" __declspec(dllimport) int __stdcall GetLogicalProcessorInformation(
    _SYSTEM_LOGICAL_PROCESSOR_INFORMATION*, unsigned long*);
#endif

namespace restride::detail {
inline namespace RESTRIDE_ISA {

// No CPU describes more caches than this.
inline constexpr int max_caches = 8;

#if defined(__APPLE__)

inline int64_t sysctl_number(const char* name) {
  int64_t number = 0;  // Some have only four bytes, which are the low ones.
  std::size_t size = sizeof number;
  return sysctlbyname(name, &number, &size, nullptr, 0) == 0 ? number : 0;
}

// `cores` is "hw.perflevel0" for the large ones, or "hw" for the smallest.
inline int64_t sysctl_cache_bytes(const char* cores, int level) {
  return sysctl_number(text("{}.l{}{}cachesize", {cores, level, level == 1 ? "d" : ""}).chars);
}

// Before version 12, macOS does not tell the kinds of core apart.
inline int64_t system_cache_bytes(int level) {
  return greater(sysctl_cache_bytes("hw.perflevel0", level), sysctl_cache_bytes("hw", level));
}

#elif defined(__linux__)  // And Android.

// Empty if there is no such file. It makes system calls, since the C library's files allocate.
inline Text read_short_file(const Text& path) {
  Text content{};
  const int file = open(path.chars, O_RDONLY | O_CLOEXEC);
  if (file < 0) return content;
  if (read(file, content.chars, Text::capacity) < 0) content = {};
  close(file);
  return content;
}

// The first core with the highest capacity. Only chips for phones and laptops mix their cores, so
// the search need not go through all of a server's.
inline int largest_core(const char* cpus_folder) {
  constexpr int searched_cores = 24;
  int largest = 0;
  long highest = 0;
  for (int core = 0; core < searched_cores; ++core) {
    const Text capacity = read_short_file(text("{}/cpu{}/cpu_capacity", {cpus_folder, core}));
    const long number = std::strtol(capacity.chars, nullptr, 10);
    if (number > highest) largest = core;
    if (number > highest) highest = number;
  }
  return largest;
}

// A size reads as "48K", and a type as "Data", "Instruction" or "Unified". Many phones list their
// caches without sizes.
inline int64_t sysfs_cache_bytes(const char* cpus_folder, int core, int level) {
  for (int index = 0; index < max_caches; ++index) {
    const auto property = [&](const char* name) {
      return read_short_file(text("{}/cpu{}/cache/index{}/{}", {cpus_folder, core, index, name}));
    };
    if (property("level").chars[0] == '0' + level && property("type").chars[0] != 'I')
      return std::strtoll(property("size").chars, nullptr, 10) * 1024;
  }
  return 0;
}

inline int64_t system_cache_bytes(int level) {
  constexpr const char* cpus_folder = "/sys/devices/system/cpu";
  static const int core = largest_core(cpus_folder);
  return sysfs_cache_bytes(cpus_folder, core, level);
}

#elif defined(_WIN32)

// SYSTEM_LOGICAL_PROCESSOR_INFORMATION, as it is for a cache.
struct ProcessorRecord {
  std::uintptr_t processors;
  int relationship;
  alignas(8) unsigned char level;
  unsigned char ways;
  unsigned short line_bytes;
  unsigned long bytes;
  int type;
};

// Not inlined, so that its table leaves the stack again before a conversion starts.
RESTRIDE_NOINLINE inline int64_t system_cache_bytes(int level) {
  constexpr int is_about_a_cache = 2;
  constexpr int instruction_cache = 1;
  // Windows lists at most 64 cores, each with a record of its own and three for its caches.
  ProcessorRecord records[5 * 64];
  unsigned long used_bytes = sizeof records;
  if (GetLogicalProcessorInformation(
          reinterpret_cast<_SYSTEM_LOGICAL_PROCESSOR_INFORMATION*>(records), &used_bytes) == 0)
    return 0;
  int64_t largest = 0;
  for (std::size_t i = 0; i < used_bytes / sizeof(ProcessorRecord); ++i) {
    const ProcessorRecord& record = records[i];
    if (record.relationship == is_about_a_cache && record.level == level &&
        record.type != instruction_cache)
      largest = greater(largest, int64_t{record.bytes});
  }
  return largest;
}

#else

inline int64_t system_cache_bytes(int /*level*/) { return 0; }

#endif

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
