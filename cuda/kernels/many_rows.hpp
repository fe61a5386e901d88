// The rows kernel over many pairs of buffers, such as the pages of a cache. Each pair gets the same
// number of blocks.
#pragma once

#include "cuda/kernels/rows.hpp"

namespace restride::detail::gpu {

// With more of either, they would not fit among a launch's parameters.
inline constexpr Index max_launch_buffers = 128;
inline constexpr Index max_many_channels = 32;

struct ManyRowsJob {
  RowsJob first;  // For the first pair.
  Divisor buffer_blocks;
  Offsets from_first[max_launch_buffers];
};

template <class Codec>
struct ManyRowsKernel {
  static constexpr Index most_threads = block_threads;
  using Table = typename Codec::template Table<max_many_channels>;

  RESTRIDE_DEVICE static void run(const ManyRowsJob& job, const Table& table) {
    for_each_thread([&job, &table](Index thread) {
      const auto [buffer, block] = job.buffer_blocks.divide(block_index());
      RowsKernel<Codec>::run_thread(job.first, table, block * block_threads + thread,
                                    job.from_first[buffer]);
    });
  }
};

// Each cast takes one element to an access.
inline bool can_take_many(const Elements& elements) {
  return elements.have_own_codec() &&
         (elements.table == nullptr || elements.table->channel_count <= max_many_channels);
}

template <class Visit>
void with_kernel(const ManyRowsJob& /*job*/, const Elements& elements, Visit visit) {
  with_own_codec<chunk_bytes>(elements,
                              [&](auto codec) { visit(ManyRowsKernel<decltype(codec)>()); });
}

}  // namespace restride::detail::gpu
