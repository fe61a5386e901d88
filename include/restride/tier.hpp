#pragma once

#include "restride/detail/base/isa.hpp"

namespace restride {

/// A set of kernels for one instruction set. Later ones are preferred. `avx512` needs VBMI, as Ice
/// Lake, Zen 4 and later CPUs have. `wasm` is WebAssembly's 128-bit SIMD.
enum class Tier { portable, sse2, sse4, avx2, avx512, neon = 16, wasm = 32, best = 255 };

inline constexpr Tier all_tiers[] = {Tier::portable, Tier::sse2, Tier::sse4, Tier::avx2,
                                     Tier::avx512,   Tier::neon, Tier::wasm};

RESTRIDE_PER_ISA constexpr const char* tier_name(Tier tier) {
  switch (tier) {
    case Tier::portable: return "portable";
    case Tier::sse2: return "sse2";
    case Tier::sse4: return "sse4";
    case Tier::avx2: return "avx2";
    case Tier::avx512: return "avx512";
    case Tier::neon: return "neon";
    case Tier::wasm: return "wasm";
    case Tier::best: break;
  }
  return "best";
}

}  // namespace restride
