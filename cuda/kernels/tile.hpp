// Aligned tile: a transpose in which every access to global memory is 16 bytes.
//
// A thread loads one chunk from each of four neighbouring rows. In registers it turns them into
// pieces of columns, four elements high, and stores those to shared memory in the destination's
// order. After the barrier, whole chunks go from there to the destination.
//
//     a0 a1 a2 a3        a0 b0 c0 d0
//     b0 b1 b2 b3   ->   a1 b1 c1 d1      with bytes, inside each word
//     c0 c1 c2 c3        a2 b2 c2 d2
//     d0 d1 d2 d3        a3 b3 c3 d3
//
// A tile always has 16 KiB, but takes the shape of a matrix that is narrow. Threads that store
// together are a whole number of columns apart, so they would meet in one bank; their position
// across the tile is XORed into the chunk's number to part them.
#pragma once

#include "cuda/chunk.hpp"
#include "cuda/estimate.hpp"
#include "cuda/kernels/plane.hpp"

namespace restride::detail::gpu {

struct TileJob {
  PlaneJob plane;
  Index row_bits;  // A tile has 2^row_bits rows, each of tile_chunks / 2^row_bits chunks.
};

template <Index Bytes>
struct TileKernel {
  static constexpr Index shared_bytes = tile_bytes;
  static constexpr Index lanes = chunk_bytes / Bytes;

  struct Shape {
    Index row_bits;
    Index span_bits;  // Neighbouring threads take 2^span_bits chunks of a row: 128 bytes, or all.

    RESTRIDE_DEVICE Index swizzled(Index offset) const {
      const Index across = offset / chunk_bytes >> row_bits;
      return offset ^ (across << (3 - span_bits) & 7) * chunk_bytes;
    }
  };

  // Stores column `col` of four rows at `offset`.
  RESTRIDE_DEVICE static void store_column(const Chunk (&rows)[4], Index col, Shape shape,
                                           Index offset) {
    const Word halves = col % 2 == 0 ? 0x5410 : 0x7632;
    const auto pair = [&](Index row, Word selector) {
      return permute_bytes(rows[row].words[col * Bytes / 4], rows[row + 1].words[col * Bytes / 4],
                           selector);
    };
    if constexpr (Bytes == 1) {
      const Word zip = col % 4 < 2 ? 0x5140 : 0x7362;
      store_shared(shape.swizzled(offset), permute_bytes(pair(0, zip), pair(2, zip), halves));
    } else if constexpr (Bytes == 2) {
      store_shared(shape.swizzled(offset), std::uint64_t{pair(2, halves)} << 32 | pair(0, halves));
    } else {
      constexpr Index words = Bytes / 4;
      unrolled<words>([&](Index part) {
        Chunk chunk{};
        unrolled<4>([&](Index i) {
          chunk.words[i] = rows[(4 * part + i) / words].words[col * words + i % words];
        });
        store_shared(shape.swizzled(offset + part * chunk_bytes), chunk);
      });
    }
  }

  RESTRIDE_DEVICE static void run(const TileJob& tile_job) {
    const PlaneJob& job = tile_job.plane;
    const Index row_bits = tile_job.row_bits;
    const Shape shape{row_bits, least<Index>(10 - row_bits, 3)};
    const Divisor::Result tile = job.row_tiles.divide(block_index());
    const Index first_row = tile.remainder << row_bits;
    const Index first_col = tile.quotient * (tile_chunks >> row_bits) * lanes;

    for_each_thread([=, &job](Index thread) {
      const Index strip = thread >> shape.span_bits;
      const Index row = 4 * strip & ((1U << row_bits) - 1);
      const Index col = lanes * (4 * strip >> row_bits << shape.span_bits |
                                 (thread & ((1U << shape.span_bits) - 1)));
      if (first_row + row >= job.rows.count || first_col + col >= job.cols.count) return;
      const Place place = job.digits.locate(job.cols, first_col + col);
      Chunk rows[4];
      unrolled<4>([&](Index i) { rows[i] = job.load_at<chunk_bytes>(first_row + row + i, place); });
      unrolled<lanes>(
          [&](Index i) { store_column(rows, i, shape, (((col + i) << row_bits) + row) * Bytes); });
    });
    barrier();
    for_each_thread([=, &job](Index thread) {
      unrolled<loads_per_thread>([&](Index i) {
        const Index element = (i * block_threads + thread) * lanes;
        const Index row = first_row + (element & ((1U << row_bits) - 1));
        const Index col = first_col + (element >> row_bits);
        if (row >= job.rows.count || col >= job.cols.count) return;
        store(job.target_of(row, col), load_shared<Chunk>(shape.swizzled(element * Bytes)));
      });
    });
  }
};

template <class Visit>
void with_kernel(const TileJob& job, Visit visit) {
  with_bytes<chunk_bytes>(job.plane.element_bytes,
                          [&](auto bytes) { visit(TileKernel<bytes()>()); });
}

// Whether each chunk of a side's runs is aligned, wherever the other loops put the run.
inline bool has_whole_chunks(Address address, const Plane::Side& side, const Plane::Side& other,
                             int64_t Loop::*step, int64_t bytes) {
  WorkLoops others = other.loops;
  for (int i = side.run_loops; i < side.loops.size(); ++i) others.push_back(side.loops[i]);
  return side.run * bytes % chunk_bytes == 0 &&
         Work::is_aligned(address, others, step, chunk_bytes);
}

inline std::optional<Estimate> prepare(const Work& work, const Properties& gpu, TileJob& job) {
  const std::optional<Plane> plane = plane_of(work);
  const int64_t bytes = work.dst_bytes;
  if (!plane ||
      !has_whole_chunks(work.dst, plane->rows, plane->cols, &Loop::dst_step_bytes, bytes) ||
      !has_whole_chunks(work.src, plane->cols, plane->rows, &Loop::src_step_bytes, bytes)) {
    return {};
  }
  // About square, and then no higher and no wider than the matrix.
  const int64_t elements = tile_bytes / bytes;
  const int64_t square = bytes == 1 ? 128 : bytes <= 4 ? 64 : 32;
  const int64_t by_width =
      greater(square, elements / ceil_power_of_two(count_of(plane->cols.loops)));
  const int64_t rows = greater(lesser(by_width, ceil_power_of_two(count_of(plane->rows.loops))), 4);
  const int64_t cols = elements / rows;
  while (int64_t{1} << job.row_bits < rows) ++job.row_bits;
  const Effort effort{waste_of_run(plane->cols.run * bytes), waste_of_run(plane->rows.run * bytes),
                      1, true};
  return estimate(work, gpu, effort, job.plane.set(work, *plane, rows, cols), rows, cols);
}

}  // namespace restride::detail::gpu
