// Chooses among the compiled library's tiers at run time.
#include "restride/detail/cpu/tiers.hpp"

#include <array>
#include <cstdlib>
#include <string_view>

#include "built_tier.hpp"
#include "restride/detail/cpu/cast_tiers.hpp"

#ifdef RESTRIDE_HAS_AVX2
#include <cpuid.h>
#endif

namespace restride::detail {
namespace {

#ifdef RESTRIDE_HAS_AVX2
// Every CPU with AVX2 has it, but a virtual machine may hide it.
bool has_f16c() {
  unsigned registers[4] = {};
  __get_cpuid(1, &registers[0], &registers[1], &registers[2], &registers[3]);
  return (registers[2] & bit_F16C) != 0;
}
#endif

const BuiltTier* detect_tier(Tier tier) {
  if (tier == Tier::portable) return &portable_tier;
#ifdef RESTRIDE_HAS_SSE2
  if (tier == Tier::sse2) return &sse2_tier;
#endif
#ifdef RESTRIDE_HAS_SSE4
  if (tier == Tier::sse4 && RESTRIDE_CPU_SUPPORTS("sse4.1")) return &sse4_tier;
#endif
#ifdef RESTRIDE_HAS_AVX2
  if (tier == Tier::avx2 && RESTRIDE_CPU_SUPPORTS("avx2") && has_f16c()) return &avx2_tier;
#endif
#ifdef RESTRIDE_HAS_NEON
  if (tier == Tier::neon) return &neon_tier;
#endif
  return nullptr;
}

const BuiltTier* find_built_tier(Tier tier) {
  static const auto built = [] {
    std::array<const BuiltTier*, static_cast<std::size_t>(Tier::best) + 1> found{};
    for (const Tier each : all_tiers) found[static_cast<std::size_t>(each)] = detect_tier(each);
    return found;
  }();
  const auto index = static_cast<std::size_t>(tier);
  return index < built.size() ? built[index] : nullptr;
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

const TierTable* find_tier(Tier tier) {
  const BuiltTier* built = find_built_tier(tier);
  return built != nullptr ? &built->kernels : nullptr;
}

CastFinder find_casts(Tier tier) {
  const BuiltTier* built = find_built_tier(tier);
  return (built != nullptr ? built : &portable_tier)->casts;
}

Status choose_tier(Tier max_tier, Tier& tier) {
  static const Cap environment = read_environment_cap();
  if (!environment.status.ok()) return environment.status;
  tier = Tier::portable;
  for (const Tier candidate : all_tiers) {
    const bool allowed = candidate <= max_tier && candidate <= environment.tier;
    if (allowed && find_tier(candidate) != nullptr) tier = candidate;
  }
  return {};
}

}  // namespace restride::detail
