// Scalar tile: the textbook transpose, one element to an access, through 32 x 32 slots of shared
// memory with a spare one after each row. It asks nothing of pitches, and has few instructions, so
// it is the ragged tile's rival for wide elements.
#pragma once

#include "cuda/chunk.hpp"
#include "cuda/estimate.hpp"
#include "cuda/kernels/plane.hpp"

namespace restride::detail::gpu {

struct ScalarTileJob {
  PlaneJob plane;
};

template <Index Bytes>
struct ScalarTileKernel {
  static constexpr Index side = warp_threads;
  static constexpr Index warps = block_threads / warp_threads;
  static constexpr Index slot_bytes = Bytes < 4 ? 4 : Bytes;
  static constexpr Index shared_bytes = side * (side + 1) * slot_bytes;

  RESTRIDE_DEVICE static Index slot(Index row, Index col) {
    return (row * (side + 1) + col) * slot_bytes;
  }

  RESTRIDE_DEVICE static void run(const ScalarTileJob& tile_job) {
    const PlaneJob& job = tile_job.plane;
    const Divisor::Result tile = job.row_tiles.divide(block_index());
    const Index first_row = tile.remainder * side;
    const Index first_col = tile.quotient * side;

    for_each_thread([=, &job](Index thread) {
      const Index col = thread % side;
      if (first_col + col >= job.cols.count) return;
      const Place place = job.digits.locate(job.cols, first_col + col);
      Bits<Bytes> values[side / warps];
      unrolled<side / warps>([&](Index i) {
        values[i] = job.load_at<Bytes>(first_row + i * warps + thread / side, place);
      });
      unrolled<side / warps>(
          [&](Index i) { store_shared(slot(i * warps + thread / side, col), values[i]); });
    });
    barrier();
    for_each_thread([=, &job](Index thread) {
      const Index row = thread % side;
      unrolled<side / warps>([&](Index i) {
        const Index col = i * warps + thread / side;
        if (first_row + row >= job.rows.count || first_col + col >= job.cols.count) return;
        store(job.target_of(first_row + row, first_col + col),
              load_shared<Bits<Bytes>>(slot(row, col)));
      });
    });
  }
};

template <class Visit>
void with_kernel(const ScalarTileJob& job, Visit visit) {
  with_bytes<8>(job.plane.element_bytes, [&](auto bytes) { visit(ScalarTileKernel<bytes()>()); });
}

inline std::optional<Estimate> prepare(const Work& work, const Properties& gpu,
                                       ScalarTileJob& job) {
  const std::optional<Plane> plane = plane_of(work);
  if (!plane || !work.is_stageable()) return {};
  // A warp's elements may start anywhere in a sector.
  const auto waste = [&](const Plane::Side& side) {
    return 1 + static_cast<double>(sector_bytes - work.dst_bytes) /
                   static_cast<double>(lesser(side.run, warp_threads) * work.dst_bytes);
  };
  return estimate(work, gpu, {waste(plane->cols), waste(plane->rows), 12, true},
                  job.plane.set(work, *plane, warp_threads, warp_threads), warp_threads,
                  warp_threads);
}

}  // namespace restride::detail::gpu
