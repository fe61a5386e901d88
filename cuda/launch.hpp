// One kernel launch, complete and ready: a plain value that a runtime queues or an executor runs.
#pragma once

#include <variant>

#include "cuda/kernels/cast.hpp"
#include "cuda/kernels/elements.hpp"
#include "cuda/kernels/images.hpp"
#include "cuda/kernels/narrow.hpp"
#include "cuda/kernels/ragged.hpp"
#include "cuda/kernels/rows.hpp"
#include "cuda/kernels/scalar_tile.hpp"
#include "cuda/kernels/tile.hpp"

namespace restride::detail::gpu {

using Job =
    std::variant<RowsJob, ElementsJob<float>, ElementsJob<double>, TileJob, ScalarTileJob,
                 NarrowJob, RaggedJob, ImagesJob<float>, ImagesJob<double>, CastJob, GatherJob>;

// Every GPU and driver takes this much as a kernel's parameters.
static_assert(sizeof(Job) <= 4096);

struct Launch {
  const char* strategy;
  const char* reason;
  Estimate estimate;
  Job job;
};

// The cheapest strategy that fits, or `preferred` if that is not null and fits.
Launch choose(const Work& work, const Properties& gpu, const char* preferred);

// For tests and benchmarks.
inline constexpr const char* strategy_names[] = {"cast", "rows",        "elements",   "narrow",
                                                 "tile", "ragged tile", "scalar tile"};

}  // namespace restride::detail::gpu
