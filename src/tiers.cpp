// Chooses among the compiled library's tiers at run time.
#include "restride/impl/tiers.hpp"

#include <cstdlib>
#include <string_view>

namespace restride::detail {

extern const TierTable portable_table, sse2_table, sse4_table, avx2_table, neon_table;

const TierTable* find_tier(Tier tier) {
  if (tier == Tier::portable) return &portable_table;
#ifdef RESTRIDE_HAS_SSE2
  __builtin_cpu_init();  // A plan may be made from another file's static initialiser.
  if (tier == Tier::sse2) return &sse2_table;
  if (tier == Tier::sse4 && __builtin_cpu_supports("sse4.1")) return &sse4_table;
  if (tier == Tier::avx2 && __builtin_cpu_supports("avx2")) return &avx2_table;
#endif
#ifdef RESTRIDE_HAS_NEON
  if (tier == Tier::neon) return &neon_table;
#endif
  return nullptr;
}

namespace {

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
