// The GPU's strategy table. A new kernel is one file in kernels/, its job in launch.hpp, and a row.
#include <cstring>

#include "cuda/kernels/ragged_plan.hpp"
#include "cuda/launch.hpp"

namespace restride::detail::gpu {
namespace {

struct Strategy {
  const char* name;
  const char* reason;
  // Empty where it does not apply.
  std::optional<Estimate> (*prepare)(const Work& work, const Properties& gpu, Job& job);
};

template <class Own>
std::optional<Estimate> prepare_as(const Work& work, const Properties& gpu, Job& job) {
  return prepare(work, gpu, job.emplace<Own>());
}

// Between them, rows and elements take every work.
constexpr Strategy strategies[] = {
    {"cast", "one run that is converted alike, by CUB", prepare_as<CastJob>},
    {"rows", "there is little to gain from turning it in shared memory", prepare_as<RowsJob>},
    {"elements", "a transform that is small, scattered or misaligned",
     prepare_as<ElementsJob<float>>},
    {"elements", "a transform of wide types", prepare_as<ElementsJob<double>>},
    {"narrow", "a few channels, interleaved on one side", prepare_as<NarrowJob>},
    {"tile", "a transpose with 16-byte aligned pitches", prepare_as<TileJob>},
    {"ragged tile", "odd pitches or pointers, or a transform across many channels",
     prepare_as<RaggedJob>},
    {"scalar tile", "a transpose of wide elements with odd pitches", prepare_as<ScalarTileJob>},
};

}  // namespace

Launch choose(const Work& work, const Properties& gpu, const char* preferred) {
  Launch best{};
  Job job;
  for (const Strategy& strategy : strategies) {
    const std::optional<Estimate> estimate = strategy.prepare(work, gpu, job);
    if (!estimate) continue;
    const bool is_preferred = preferred != nullptr && std::strcmp(preferred, strategy.name) == 0;
    if (is_preferred || best.strategy == nullptr || estimate->cost < best.estimate.cost) {
      best = {strategy.name, strategy.reason, *estimate, job};
    }
    if (is_preferred) break;
  }
  return best;
}

}  // namespace restride::detail::gpu
