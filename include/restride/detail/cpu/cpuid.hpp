// What an x86 CPU says about itself.
#pragma once

#include <cstring>

#include "restride/detail/base/isa.hpp"

namespace restride::detail {

struct CpuidLeaf {
  unsigned a;
  unsigned b;
  unsigned c;
  unsigned d;
};

enum class Vendor { other, intel, amd };

// As the vendors' manuals and /proc/cpuinfo number them.
struct CpuModel {
  Vendor vendor;
  unsigned family;
  unsigned model;
  bool has_amx;
};

inline namespace RESTRIDE_ISA {

// The header <cpuid.h> would give a header-only user some hundred macros.
inline CpuidLeaf unchecked_cpuid([[maybe_unused]] unsigned leaf, [[maybe_unused]] unsigned index) {
  CpuidLeaf result{};
#if RESTRIDE_TARGET_IS_X86 && defined(_MSC_VER) && !defined(__clang__)
  int words[4];
  __cpuidex(words, static_cast<int>(leaf), static_cast<int>(index));
  std::memcpy(&result, words, sizeof result);
#elif RESTRIDE_TARGET_IS_X86
  __asm__("cpuid"
          : "=a"(result.a), "=b"(result.b), "=c"(result.c), "=d"(result.d)
          : "a"(leaf), "c"(index));
#endif
  return result;
}

// All zeros for a leaf that the CPU lacks, and on other architectures.
inline CpuidLeaf cpuid(unsigned leaf, unsigned index = 0) {
  const unsigned last_of_range = unchecked_cpuid(leaf & 0x8000'0000U, 0).a;
  return leaf <= last_of_range ? unchecked_cpuid(leaf, index) : CpuidLeaf{};
}

// A bit for each kind of register that the system saves. This faults unless leaf 1 says that the
// system has set them.
inline unsigned saved_registers() {
  unsigned low = 0;
#if RESTRIDE_TARGET_IS_X86 && defined(_MSC_VER) && !defined(__clang__)
  low = static_cast<unsigned>(_xgetbv(0));
#elif RESTRIDE_TARGET_IS_X86
  __asm__ volatile("xgetbv" : "=a"(low) : "c"(0) : "edx");
#endif
  return low;
}

inline CpuModel cpu_model() {
  constexpr unsigned genu = 0x756E'6547;  // The first letters of "GenuineIntel",
  constexpr unsigned auth = 0x6874'7541;  // and of "AuthenticAMD".
  const unsigned name = cpuid(0).b;
  const unsigned signature = cpuid(1).a;
  return {name == genu   ? Vendor::intel
          : name == auth ? Vendor::amd
                         : Vendor::other,
          (signature >> 8 & 0xF) + (signature >> 20 & 0xFF),
          (signature >> 4 & 0xF) | (signature >> 12 & 0xF0), (cpuid(7).d >> 24 & 1) != 0};
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
