// Which tiers this CPU and its operating system can run.
#pragma once

#include "restride/detail/cpu/cpuid.hpp"
#include "restride/tier.hpp"

#if defined(__arm__) && defined(__linux__)
#include <sys/auxv.h>
#endif

namespace restride::detail {

// The words in which an x86 CPU lists its instructions, and the registers that the system saves
// when it switches threads.
struct X86Features {
  unsigned leaf_1_c;
  unsigned leaf_7_b;
  unsigned leaf_7_c;
  unsigned saved_registers;
};

inline namespace RESTRIDE_ISA {

inline X86Features x86_features() {
  constexpr unsigned system_says_what_it_saves = 1U << 27;
  const unsigned leaf_1_c = cpuid(1).c;
  const CpuidLeaf leaf_7 = cpuid(7);
  return {leaf_1_c, leaf_7.b, leaf_7.c,
          (leaf_1_c & system_says_what_it_saves) != 0 ? saved_registers() : 0};
}

// Each tier needs all that a compiler may use when given that tier's flags. MSVC's /arch:AVX2
// brings FMA and BMI with it. Every CPU with AVX2 has those and F16C, but a virtual machine may
// hide any of them.
constexpr Tier best_x86_tier(const X86Features& cpu) {
  constexpr unsigned ssse3 = 1U << 9, fma = 1U << 12, sse4_1 = 1U << 19, sse4_2 = 1U << 20;
  constexpr unsigned avx = 1U << 28, f16c = 1U << 29;                 // Those are in leaf_1_c,
  constexpr unsigned bmi1 = 1U << 3, avx2 = 1U << 5, bmi2 = 1U << 8;  // these in leaf_7_b,
  constexpr unsigned avx512_f = 1U << 16, dq = 1U << 17, ifma = 1U << 21, cd = 1U << 28;
  constexpr unsigned bw = 1U << 30, vl = 1U << 31;
  constexpr unsigned vbmi = 1U << 1;  // and this in leaf_7_c.
  constexpr unsigned xmm_and_ymm = 0x06, masks_and_zmm = 0xE0;
  const auto has = [](unsigned word, unsigned bits) { return (word & bits) == bits; };

  if (!has(cpu.leaf_1_c, ssse3 | sse4_1)) return Tier::sse2;
  if (!has(cpu.leaf_1_c, sse4_2 | avx | fma | f16c) || !has(cpu.leaf_7_b, avx2 | bmi1 | bmi2) ||
      !has(cpu.saved_registers, xmm_and_ymm))
    return Tier::sse4;
  if (!has(cpu.leaf_7_b, avx512_f | dq | ifma | cd | bw | vl) || !has(cpu.leaf_7_c, vbmi) ||
      !has(cpu.saved_registers, masks_and_zmm))
    return Tier::avx2;
  return Tier::avx512;
}

// The best tier that can run here, whether or not it was built.
inline Tier best_runnable_tier() {
#if RESTRIDE_TARGET_IS_X86
  return best_x86_tier(x86_features());
#elif defined(__ARM_NEON)
  return Tier::neon;
#elif defined(__arm__) && defined(__linux__)
  constexpr unsigned long has_neon = 1U << 12;
  return (getauxval(AT_HWCAP) & has_neon) != 0 ? Tier::neon : Tier::portable;
#elif defined(__wasm__)
  return Tier::wasm;  // An engine without SIMD refuses the whole module, before any of it runs.
#else
  return Tier::portable;
#endif
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
