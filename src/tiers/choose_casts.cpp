// Apart from choose.cpp, so that a program which links statically and uses no transform has no
// casts.
#include "built.hpp"
#include "restride/detail/cpu/cast_tiers.hpp"

namespace restride::detail {

CastFinder find_casts([[maybe_unused]] Tier tier) {
#ifdef RESTRIDE_HAS_SSE2
  if (tier == Tier::sse2) return sse2_casts;
#endif
#ifdef RESTRIDE_HAS_SSE4
  if (tier == Tier::sse4) return sse4_casts;
#endif
#ifdef RESTRIDE_HAS_AVX2
  if (tier == Tier::avx2) return avx2_casts;
#endif
#ifdef RESTRIDE_HAS_AVX512
  if (tier == Tier::avx512) return avx512_casts;
#endif
#ifdef RESTRIDE_HAS_NEON
  if (tier == Tier::neon) return neon_casts;
#endif
#ifdef RESTRIDE_HAS_WASM
  if (tier == Tier::wasm) return wasm_casts;
#endif
  return portable_casts;
}

}  // namespace restride::detail
