// Apart from choose.cpp, so that a program which links statically and resizes nothing has no
// filters.
#include "built.hpp"
#include "restride/detail/cpu/resize_tiers.hpp"

namespace restride::detail {

// AVX-512 has no kernels of its own, and takes those of the best tier below it.
const ResizeKernels& find_resizing([[maybe_unused]] Tier tier) {
#ifdef RESTRIDE_HAS_NEON
  if (tier == Tier::neon) return neon_resizing;
#endif
#ifdef RESTRIDE_HAS_WASM
  if (tier == Tier::wasm) return wasm_resizing;
#endif
#ifdef RESTRIDE_HAS_AVX2
  if (tier >= Tier::avx2) return avx2_resizing;
#endif
#ifdef RESTRIDE_HAS_SSE4
  if (tier >= Tier::sse4) return sse4_resizing;
#endif
#ifdef RESTRIDE_HAS_SSE2
  if (tier >= Tier::sse2) return sse2_resizing;
#endif
  return portable_resizing;
}

}  // namespace restride::detail
