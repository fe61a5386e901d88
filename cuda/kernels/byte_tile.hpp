// Byte tile: a transpose of single bytes through shared memory, at any pitches.
//
// A warp's 32 bytes fill one sector only if they start where it does, and otherwise touch two. So a
// warp goes along a line of the tile in steps that start on sectors, and its first step takes both
// ends of the line. With sectors of 4 bytes, and a line of 16 that starts 1 byte into a sector:
//
//     sectors    |. a a a|b b b b|c c c c|d d d d|a . . .|      a, b, c and d are the steps
//
// Lines that are 32 apart start at the same place in their sectors, whatever the pitch. A thread
// takes four such lines together, and works out its places in them only once.
#pragma once

#include "cuda/kernels/codec.hpp"
#include "cuda/kernels/walk.hpp"

namespace restride::detail::gpu {

inline constexpr Index byte_tile_side = 128;
// An odd number of words, so that the bytes of a column are in different banks.
inline constexpr Index byte_tile_pitch = byte_tile_side + 4;

// Neighbouring rows are neighbours in the destination, and neighbouring columns in the source.
struct ByteTileJob {
  struct Axis {
    Index count;
    Counter tile;  // From a block's index to its tile along this axis.

    RESTRIDE_DEVICE Index length_in_tile() const {
      return least(Index{byte_tile_side}, count - tile.at(block_index()) * byte_tile_side);
    }
  };

  Address src;
  Address dst;
  int64_t src_row_step_bytes;
  int64_t dst_col_step_bytes;
  Axis rows;
  Axis cols;
  Walk<max_walk_loops> tiles;
};

struct ByteTileKernel {
  static constexpr Index most_threads = block_threads;
  using Table = NoTable;

  static constexpr Index warps = block_threads / warp_threads;
  static constexpr Index steps = byte_tile_side / warp_threads;  // Along a line, and across lines.
  static constexpr Index round_groups = 2;  // Their loads are in flight together.
  static constexpr Index rounds = warp_threads / warps / round_groups;
  static constexpr Index round_bytes = round_groups * steps * steps;

  // The rows of a tile in the source, or its columns in the destination.
  struct Lines {
    Address first;
    int64_t step_bytes;
    Index count;
    Index length;

    // Shared memory has room for a whole tile, so accesses to it need no tests.
    RESTRIDE_DEVICE Lines as_whole() const {
      return {first, step_bytes, byte_tile_side, byte_tile_side};
    }
  };

  // Calls `visit(i, address, line, place)` for each byte that a thread has in one round.
  template <class Visit>
  RESTRIDE_DEVICE static void for_each_byte(const Lines& lines, Index thread, Index round,
                                            Visit visit) {
    const auto visit_all = [&](bool is_whole) {
      unrolled<round_groups>([&](Index group) {
        const Index first_line = thread / warp_threads + (round * round_groups + group) * warps;
        const Address start = moved(lines.first, first_line * lines.step_bytes);
        const Index second =
            warp_threads + thread % warp_threads - static_cast<Index>(start) % warp_threads;
        const Index wrapped = (second - warp_threads) % byte_tile_side;
        Address ends = start + wrapped;
        Address middle = start + second;
        unrolled<steps>([&](Index y) {
          const Index line = first_line + y * warp_threads;
          unrolled<steps>([&](Index x) {
            const Index place = x == 0 ? wrapped : second + (x - 1) * warp_threads;
            if (is_whole || (line < lines.count && place < lines.length)) {
              visit((group * steps + y) * steps + x,
                    x == 0 ? ends : middle + (x - 1) * warp_threads, line, place);
            }
          });
          ends = moved(ends, warp_threads * lines.step_bytes);
          middle = moved(middle, warp_threads * lines.step_bytes);
        });
      });
    };
    // Most tiles get a copy of the code that has no tests.
    least(lines.count, lines.length) == byte_tile_side ? visit_all(true) : visit_all(false);
  }

  RESTRIDE_DEVICE static void load_rows(const Lines& rows, Index thread) {
    looped(rounds, [&](Index round) {
      Word bytes[round_bytes] = {};
      for_each_byte(rows, thread, round, [&](Index i, Address at, Index /*row*/, Index /*col*/) {
        bytes[i] = load<Byte>(at);
      });
      for_each_byte(rows.as_whole(), thread, round,
                    [&](Index i, Address /*at*/, Index row, Index col) {
                      store_shared(row * byte_tile_pitch + col, static_cast<Byte>(bytes[i]));
                    });
    });
  }

  RESTRIDE_DEVICE static void store_cols(const Lines& cols, Index thread) {
    looped(rounds, [&](Index round) {
      Word bytes[round_bytes];
      for_each_byte(cols.as_whole(), thread, round,
                    [&](Index i, Address /*at*/, Index col, Index row) {
                      bytes[i] = load_shared<Byte>(row * byte_tile_pitch + col);
                    });
      for_each_byte(cols, thread, round, [&](Index i, Address at, Index /*col*/, Index /*row*/) {
        store(at, static_cast<Byte>(bytes[i]));
      });
    });
  }

  RESTRIDE_DEVICE static void run(const ByteTileJob& job, const Table& /*table*/) {
    const Offsets corner = job.tiles.locate(block_index());
    const Index height = job.rows.length_in_tile();
    const Index width = job.cols.length_in_tile();
    const Lines rows{moved(job.src, corner.src_bytes), job.src_row_step_bytes, height, width};
    const Lines cols{moved(job.dst, corner.dst_bytes), job.dst_col_step_bytes, width, height};
    for_each_thread([=](Index thread) { load_rows(rows, thread); });
    barrier();
    for_each_thread([=](Index thread) { store_cols(cols, thread); });
  }
};

template <class Visit>
void with_kernel(const ByteTileJob& /*job*/, const Elements& /*elements*/, Visit visit) {
  visit(ByteTileKernel());
}

}  // namespace restride::detail::gpu
