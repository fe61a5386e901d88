// Prepares kernels/rows.hpp.
#include "cuda/plan/strategies.hpp"
#include "cuda/plan/strips.hpp"

namespace restride::detail::gpu {
namespace {

// Whether the first loop is whole, aligned vectors of one channel on both sides.
bool can_cast_vectors(const PlacedWork& work, const Elements& elements) {
  const WorkLoop& first = work.loops[0];
  return work.converts() && elements.have_own_codec() && !first.is_channel &&
         first.src_step_bytes == work.src_bytes && first.count % rows_cast_lanes == 0 &&
         work.data_count % rows_cast_lanes == 0 &&
         is_aligned(work.src, work.loops, &Loop::src_step_bytes, rows_cast_lanes * work.src_bytes,
                    1) &&
         is_aligned(work.dst, work.loops, &Loop::dst_step_bytes, rows_cast_lanes * work.dst_bytes,
                    1) &&
         // A map can lead to any of the source's channels, even if the destination has only one.
         !work.maps_channels();
}

}  // namespace

std::optional<double> prepare_rows(const PlacedWork& work, Launch& launch) {
  return prepare_rows_of_lanes(work, can_cast_vectors(work, work.elements()) ? rows_cast_lanes : 1,
                               launch);
}

double prepare_rows_of_lanes(const PlacedWork& work, int64_t lanes, Launch& launch) {
  launch.elements = work.elements();
  launch.elements.lanes = static_cast<Index>(lanes);
  WorkLoops loops = work.loops;
  loops[0] = {{loops[0].count / lanes, loops[0].src_step_bytes * lanes, work.dst_bytes * lanes},
              loops[0].is_channel};
  const int64_t steps = launch.elements.steps();

  RowsJob& job = launch.job.emplace<RowsJob>();
  const bool is_padded = work.has_padding() && work.data_count != 0;
  const StripCounters counters = plan_strips(loops, is_padded, steps, job.walk);
  job.src = work.src;
  job.dst = work.dst;
  job.padding = work.padding;
  job.first_loop = counters.first_loop.count;
  job.data_count = static_cast<Index>(work.data_count / lanes);
  const int channels = work.channel_loop();
  job.channel = channels < 0 ? Counter{Divisor(1), Divisor(1)} : counters.channel;
  job.channel_step_bytes = channels < 0 ? 0 : work.loops[channels].src_step_bytes;

  launch.grid = {static_cast<Index>(divide_up(job.walk.threads.count(), block_threads)),
                 block_threads, 0};
  const Request load = request_of(loops, &Loop::src_step_bytes, work.src_bytes * lanes);
  const Request store = request_of(loops, &Loop::dst_step_bytes, work.dst_bytes * lanes);
  const int64_t needed_bytes = work.src_bytes * lanes * warp_threads;
  return estimate(
      work, launch.grid,
      {90 + steps * (4 + lanes * conversion_instructions(work)),
       steps * (load.lines() + store.lines()),
       static_cast<double>(load.sectors() * sector_bytes) / static_cast<double>(needed_bytes)});
}

}  // namespace restride::detail::gpu
