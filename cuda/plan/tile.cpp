// Prepares kernels/tile.hpp.
#include "cuda/plan/strategies.hpp"
#include "cuda/plan/transpose.hpp"

namespace restride::detail::gpu {
namespace {

// Whether each chunk of a side's runs is aligned, wherever the other loops put the run.
bool has_whole_chunks(Address address, const Transpose::Side& side, const Transpose::Side& other,
                      int64_t Loop::*step, int64_t bytes) {
  return side.run * bytes % chunk_bytes == 0 && side.loops.size() <= int{max_side_loops} &&
         is_aligned(address, side.loops, step, chunk_bytes, side.run_loops) &&
         is_aligned(address, other.loops, step, chunk_bytes);
}

// About square, and then no higher and no wider than the matrix.
int64_t rows_in_tile(const Transpose& transpose, int64_t bytes) {
  const int64_t square = bytes == 1 ? 128 : bytes <= 4 ? 64 : 32;
  const int64_t by_width =
      greater(square, tile_bytes / bytes / ceil_power_of_two(count_of(transpose.cols.loops)));
  return greater(lesser(by_width, ceil_power_of_two(count_of(transpose.rows.loops))), 4);
}

}  // namespace

std::optional<double> prepare_tile(const PlacedWork& work, Launch& launch) {
  const std::optional<Transpose> transpose = transpose_of(work);
  const int64_t bytes = work.dst_bytes;
  if (!transpose ||
      !has_whole_chunks(work.dst, transpose->rows, transpose->cols, &Loop::dst_step_bytes, bytes) ||
      !has_whole_chunks(work.src, transpose->cols, transpose->rows, &Loop::src_step_bytes, bytes)) {
    return {};
  }
  TileJob& job = launch.job.emplace<TileJob>();
  job.src = work.src;
  job.dst = work.dst;
  job.padding = work.padding;
  job.first_loop = Divisor(work.loops[0].count);
  job.data_count = static_cast<Index>(work.data_count);
  for (const WorkLoop& loop : transpose->rows.loops) job.rows.add(loop);
  for (const WorkLoop& loop : transpose->cols.loops) job.cols.add(loop);
  const int64_t rows = rows_in_tile(*transpose, bytes);
  while (int64_t{1} << job.row_bits < rows) ++job.row_bits;
  job.row_tiles = Divisor(divide_up(job.rows.count(), rows));

  const int64_t col_tiles = divide_up(job.cols.count(), tile_bytes / bytes / rows);
  launch.elements = work.elements();
  launch.grid = {static_cast<Index>(job.row_tiles.value() * col_tiles), block_threads, tile_bytes};
  // A request has four lines if the runs on its side are long, and up to one for each thread.
  const auto lines = [&](const Transpose::Side& side) {
    return clamp(divide_up(warp_threads * chunk_bytes, side.run * bytes), 4, warp_threads);
  };
  return estimate(work, launch.grid,
                  {250, tile_loads * (lines(transpose->rows) + lines(transpose->cols) + 8)});
}

}  // namespace restride::detail::gpu
