// One kernel launch, complete and ready: a plain value that a runtime queues or an executor runs.
#pragma once

#include <variant>

#include "cuda/kernels/byte_tile.hpp"
#include "cuda/kernels/frames.hpp"
#include "cuda/kernels/images.hpp"
#include "cuda/kernels/many_rows.hpp"
#include "cuda/kernels/narrow.hpp"
#include "cuda/kernels/nest.hpp"
#include "cuda/kernels/rows.hpp"
#include "cuda/kernels/scalar_tile.hpp"
#include "cuda/kernels/tile.hpp"

namespace restride::detail::gpu {

struct Grid {
  Index blocks;
  Index threads;  // In a block.
  Index shared_bytes;
};

struct Launch {
  const char* strategy;
  Grid grid;
  Elements elements;  // Its table must live until the launch has been queued.
  std::variant<std::monostate, RowsJob, TileJob, ByteTileJob, ScalarTileJob, NarrowJob, ImagesJob,
               FramesJob, NestJob, ManyRowsJob>
      job;
};

template <class Visit>
void with_kernel(std::monostate /*no job*/, const Elements& /*elements*/, Visit /*visit*/) {}

// Calls `visit(kernel, job, table)` with the kernel that runs a launch, and its two parameters.
template <class Visit>
void with_parameters(const Launch& launch, Visit visit) {
  const auto visit_job = [&](const auto& job) {
    with_kernel(job, launch.elements, [&](auto kernel) {
      typename decltype(kernel)::Table table;
      static_assert(sizeof job + sizeof table <= 4096, "more than every driver takes");
      copy_table(launch.elements.table, table);
      visit(kernel, job, table);
    });
  };
  std::visit(visit_job, launch.job);
}

}  // namespace restride::detail::gpu
