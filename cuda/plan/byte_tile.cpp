// Prepares kernels/byte_tile.hpp.
#include "cuda/plan/strategies.hpp"

namespace restride::detail::gpu {

std::optional<double> prepare_byte_tile(const PlacedWork& work, Launch& launch) {
  if (work.converts() || work.src_bytes != 1 || work.has_padding()) return {};
  WorkLoops outer = work.loops;
  const WorkLoop rows = outer.remove(0);
  const WorkLoop* along_source = std::find_if(
      outer.begin(), outer.end(), [](const Loop& loop) { return loop.src_step_bytes == 1; });
  if (along_source == outer.end()) return {};
  const WorkLoop cols = outer.remove(static_cast<int>(along_source - outer.begin()));

  ByteTileJob& job = launch.job.emplace<ByteTileJob>();
  const auto axis_of = [&](const Loop& loop) {
    const int64_t length = lesser(byte_tile_side, loop.count);
    return ByteTileJob::Axis{
        static_cast<Index>(loop.count),
        job.tiles.add({divide_up(loop.count, length), length * loop.src_step_bytes,
                       length * loop.dst_step_bytes})};
  };
  job.rows = axis_of(rows);
  job.cols = axis_of(cols);
  for (const WorkLoop& loop : outer) job.tiles.add(loop);
  job.src = work.src;
  job.dst = work.dst;
  job.src_row_step_bytes = rows.src_step_bytes;
  job.dst_col_step_bytes = cols.dst_step_bytes;

  launch.elements = work.elements();
  launch.grid = {job.tiles.count(), block_threads, byte_tile_side * byte_tile_pitch};
  constexpr int64_t thread_bytes = int64_t{byte_tile_side} * byte_tile_side / block_threads;
  return estimate(work, launch.grid, {100 + thread_bytes * 8, thread_bytes * 4});
}

}  // namespace restride::detail::gpu
