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

#include "cuda/kernels/codec.hpp"
#include "cuda/kernels/walk.hpp"

namespace restride::detail::gpu {

inline constexpr Index tile_loads = bytes_in_flight / chunk_bytes;  // In each thread.
inline constexpr Index tile_chunks = block_threads * tile_loads;
inline constexpr Index tile_bytes = tile_chunks * chunk_bytes;
// Each access locates itself in one of the tile's sides, so their walks are kept short.
inline constexpr Index max_side_loops = 6;

// Neighbouring rows are neighbours in the destination, and neighbouring columns in the source.
struct TileJob {
  Address src;
  Address dst;
  Chunk padding;
  Divisor first_loop;  // Of the rows.
  Index data_count;    // How many of its iterations have a source.
  Index row_bits;      // A tile has 2^row_bits rows, each of tile_chunks / 2^row_bits chunks.
  Divisor row_tiles;   // Blocks run along the destination first.
  Walk<max_side_loops> rows;
  Walk<max_side_loops> cols;
};

template <Index Bytes>
struct TileKernel {
  static constexpr Index most_threads = block_threads;
  static constexpr Index lanes = chunk_bytes / Bytes;
  using Table = NoTable;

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

  RESTRIDE_DEVICE static void run(const TileJob& job, const Table& /*table*/) {
    const Index row_bits = job.row_bits;
    const Shape shape{row_bits, least<Index>(10 - row_bits, 3)};
    const Divisor::Result tile = job.row_tiles.divide(block_index());
    const Index first_row = tile.remainder << row_bits;
    const Index first_col = tile.quotient * (tile_chunks >> row_bits) * lanes;

    for_each_thread([=, &job](Index thread) {
      const Index strip = thread >> shape.span_bits;
      const Index row = 4 * strip & ((1U << row_bits) - 1);
      const Index col = lanes * (4 * strip >> row_bits << shape.span_bits |
                                 (thread & ((1U << shape.span_bits) - 1)));
      if (first_row + row >= job.rows.count() || first_col + col >= job.cols.count()) return;
      const Address column = moved(job.src, job.cols.locate(first_col + col).src_bytes);
      Chunk rows[4];
      unrolled<4>([&](Index i) {
        const Index own_row = first_row + row + i;
        const Address address = moved(column, job.rows.locate(own_row).src_bytes);
        rows[i] = job.padding;
        if (own_row < job.rows.count() && job.first_loop.divide(own_row).remainder < job.data_count)
          rows[i] = load<Chunk>(address);
      });
      unrolled<lanes>(
          [&](Index i) { store_column(rows, i, shape, (((col + i) << row_bits) + row) * Bytes); });
    });
    barrier();
    for_each_thread([=, &job](Index thread) {
      unrolled<tile_loads>([&](Index i) {
        const Index element = (i * block_threads + thread) * lanes;
        const Index row = first_row + (element & ((1U << row_bits) - 1));
        const Index col = first_col + (element >> row_bits);
        if (row >= job.rows.count() || col >= job.cols.count()) return;
        store(moved(job.dst, job.rows.locate(row).dst_bytes + job.cols.locate(col).dst_bytes),
              load_shared<Chunk>(shape.swizzled(element * Bytes)));
      });
    });
  }
};

template <class Visit>
void with_kernel(const TileJob& /*job*/, const Elements& elements, Visit visit) {
  with_bytes<chunk_bytes>(elements.src_bytes, [&](auto bytes) { visit(TileKernel<bytes()>()); });
}

}  // namespace restride::detail::gpu
