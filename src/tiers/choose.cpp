// Chooses among the compiled library's tiers at run time.
#include "restride/detail/cpu/tiers.hpp"

#include <array>
#include <cstdlib>
#include <string_view>

#include "built.hpp"
#include "restride/detail/cpu/features.hpp"

namespace restride::detail {
namespace {

// For a tier that can run here. Null if it was not built.
const MoveKernels* built_moves(Tier tier) {
  if (tier == Tier::portable) return &portable_moves;
#ifdef RESTRIDE_HAS_SSE2
  if (tier == Tier::sse2) return &sse2_moves;
#endif
#ifdef RESTRIDE_HAS_SSE4
  if (tier == Tier::sse4) {
    static MoveKernels sse4_moves = sse2_moves;  // Only find_moves() comes here, once.
    add_sse4_moves(sse4_moves);
    return &sse4_moves;
  }
#endif
#ifdef RESTRIDE_HAS_AVX2
  if (tier == Tier::avx2) return &avx2_moves;
#endif
#ifdef RESTRIDE_HAS_AVX512
  if (tier == Tier::avx512) return &avx512_moves;
#endif
#ifdef RESTRIDE_HAS_NEON
  if (tier == Tier::neon) return &neon_moves;
#endif
#ifdef RESTRIDE_HAS_WASM
  if (tier == Tier::wasm) return &wasm_moves;
#endif
  return nullptr;
}

struct Cap {
  Tier tier;
  Status status;
};

Cap read_environment_cap() {
  const char* value = std::getenv("RESTRIDE_MAX_TIER");
  const std::string_view name = value != nullptr ? value : "";
  if (name.empty() || name == tier_name(Tier::best)) return {Tier::best, {}};
  Text names{};
  for (const Tier tier : all_tiers) {
    if (name == tier_name(tier)) return {tier, {}};
    append(names, "{}, ", {tier_name(tier)});
  }
  return {Tier::best,
          fail(StatusCode::invalid_argument, "RESTRIDE_MAX_TIER is \"{}\"; use {}or best",
               {name.substr(0, 32), names})};
}

}  // namespace

const MoveKernels* find_moves(Tier tier) {
  static const auto built = [] {
    std::array<const MoveKernels*, static_cast<std::size_t>(Tier::best) + 1> found{};
    const Tier best = best_runnable_tier();
    for (const Tier each : all_tiers) {
      if (each <= best) found[static_cast<std::size_t>(each)] = built_moves(each);
    }
    return found;
  }();
  const auto index = static_cast<std::size_t>(tier);
  return index < built.size() ? built[index] : nullptr;
}

Status choose_tier(Tier max_tier, Tier& tier) {
  static const Cap environment = read_environment_cap();
  if (!environment.status.ok()) return environment.status;
  const auto* candidate = std::end(all_tiers);
  do {
    tier = *--candidate;
  } while (tier != Tier::portable &&
           (tier > max_tier || tier > environment.tier || find_moves(tier) == nullptr));
  return {};
}

}  // namespace restride::detail
