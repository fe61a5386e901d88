// Rows: for moves that keep the inner axis, for padding, and for any move that nothing else takes.
//
// Threads take consecutive elements of the destination, and each finds its own source. An element
// is as wide as the pointers, strides and run length allow, so aligned rows go 16 bytes at a time.
#pragma once

#include "cuda/chunk.hpp"
#include "cuda/estimate.hpp"

namespace restride::detail::gpu {

struct RowsJob {
  Address src;
  Address dst;
  Index element_bytes;
  Index data_count;
  Chunk padding;
  Walk elements;
  Digits<> digits;
};

template <Index Bytes>
struct RowsKernel {
  static constexpr Index shared_bytes = 0;

  RESTRIDE_DEVICE static void run(const RowsJob& job) {
    const Index first = block_index() * tile_chunks;
    for_each_thread([=, &job](Index thread) {
      Bits<Bytes> values[loads_per_thread];
      Address targets[loads_per_thread];
      const auto index_of = [&](Index i) { return first + i * block_threads + thread; };
      unrolled<loads_per_thread>([&](Index i) {
        const Place place = job.digits.locate(job.elements, index_of(i));
        const bool has_source =
            index_of(i) < job.elements.count && place.innermost < job.data_count;
        targets[i] = moved(job.dst, place.dst_bytes);
        // Not one conditional expression, which nvcc 13.0 never finishes compiling.
        values[i] = piece_of<Bytes>(job.padding, place.innermost * Bytes);
        if (has_source) values[i] = load<Bits<Bytes>>(moved(job.src, place.src_bytes));
      });
      unrolled<loads_per_thread>([&](Index i) {
        if (index_of(i) < job.elements.count) store(targets[i], values[i]);
      });
    });
  }
};

template <class Visit>
void with_kernel(const RowsJob& job, Visit visit) {
  with_bytes<chunk_bytes>(job.element_bytes, [&](auto bytes) { visit(RowsKernel<bytes()>()); });
}

inline std::optional<Estimate> prepare(const Work& work, const Properties& gpu, RowsJob& job) {
  if (work.converts()) return {};
  job.src = work.src;
  job.dst = work.dst;
  job.element_bytes = static_cast<Index>(work.dst_bytes);
  job.data_count = static_cast<Index>(work.data_count);
  job.padding = work.padding;
  job.elements = job.digits.add(work.loops);
  return estimate(work, gpu, effort_in_destination_order(work, 10),
                  divide_up(work.count(), tile_chunks), tile_chunks, 1);
}

}  // namespace restride::detail::gpu
