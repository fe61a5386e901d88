// The GPU's strategy table. A new kernel is a file in kernels/, its job in kernels/launch.hpp, a
// file here that prepares it, and a row.
#include "cuda/plan/strategies.hpp"

#include <cstring>

namespace restride::detail::gpu {
namespace {

struct Strategy {
  const char* name;
  const char* purpose;
  std::optional<double> (*prepare)(const PlacedWork& work, Launch& launch);
};

// The most specialised come first. The last takes every work.
constexpr Strategy strategies[] = {
    {"tile", "a transpose with 16-byte aligned pitches", prepare_tile},
    {"narrow", "a few channels, interleaved on one side", prepare_narrow},
    {"byte tile", "a transpose of single bytes with odd pitches", prepare_byte_tile},
    {"scalar tile", "a transpose with odd pitches or a transform", prepare_scalar_tile},
    {"rows", "there is little to gain from turning it in shared memory", prepare_rows},
};

// Preparing a launch takes the host's time on every run, so the search ends at one whose estimate
// is this close to a copy's.
constexpr double good_enough_over_copy = 1.15;

}  // namespace

void choose(const PlacedWork& work, const char* preferred, Launch& launch) {
  const auto prepare = [&](const Strategy& strategy) {
    const std::optional<double> cost = strategy.prepare(work, launch);
    launch.strategy = cost ? strategy.name : nullptr;
    return cost;
  };
  for (const Strategy& strategy : strategies) {
    if (preferred != nullptr && std::strcmp(preferred, strategy.name) == 0 && prepare(strategy))
      return;
  }
  const Strategy* best = nullptr;
  double best_cost = 0;
  for (const Strategy& strategy : strategies) {
    const std::optional<double> cost = prepare(strategy);
    if (!cost || (best != nullptr && *cost >= best_cost)) continue;
    if (*cost <= good_enough_over_copy * copy_cost(work)) return;
    best = &strategy;
    best_cost = *cost;
  }
  if (best != nullptr && best->name != launch.strategy) prepare(*best);
}

const char* purpose_of(const char* strategy) {
  for (const Strategy& known : strategies) {
    if (std::strcmp(strategy, known.name) == 0) return known.purpose;
  }
  return "";
}

}  // namespace restride::detail::gpu
