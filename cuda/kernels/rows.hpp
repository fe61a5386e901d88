// Rows: the kernel that needs no shared memory, and can do any work at all.
//
// Neighbouring threads write neighbouring elements of the destination, and each finds its own
// source. That is ideal where the innermost axis stays, as in a crop, a cast or a swap of outer
// axes. In a move an element is then as wide as the addresses allow, up to 16 bytes, and a
// conversion takes four elements to an access. Elsewhere the source is read in scattered pieces,
// and the L1 cache keeps the rest of each sector for the threads that need it.
//
// The strips never run along the channels or the padding, so all of a thread's elements have the
// same constants, and either all of them have a source or none has.
#pragma once

#include "cuda/kernels/codec.hpp"
#include "cuda/kernels/walk.hpp"

namespace restride::detail::gpu {

inline constexpr Index rows_cast_lanes = 4;

struct RowsJob {
  Address src;
  Address dst;
  Chunk padding;
  Divisor first_loop;  // The threads that lie along the first loop.
  Index data_count;    // How many of those have a source.
  Counter channel;
  int64_t channel_step_bytes;  // In the source.
  StripWalk walk;
};

template <class Codec>
struct RowsKernel {
  static constexpr Index most_threads = block_threads;
  using Table = typename Codec::template Table<max_group_channels>;
  using Value = typename Codec::Value;
  using Values = Value[Codec::steps * Codec::lanes];

  template <class AnyTable>
  RESTRIDE_DEVICE static void fetch(const RowsJob& job, const AnyTable& table, Index index,
                                    Steps src, Values& values) {
    const Index position = job.first_loop.divide(index).remainder;
    if (position >= job.data_count) return fill(values, Codec::padding_at(job.padding, position));
    Index channel = 0;
    if constexpr (Codec::converts) {
      channel = job.channel.at(index);
      const std::int32_t source = table.channels[channel].source;
      if (source < 0) return fill(values, table.channels[channel].addend);
      // The walk has led to the source's channel of the same number, which a map may replace.
      src.first = moved(src.first, (source - int64_t{channel}) * job.channel_step_bytes);
    }
    Codec::read(table, src, values);
    Codec::convert(table, channel, values);
  }

  // `shift` leads from the job's buffers to the thread's.
  template <class AnyTable>
  RESTRIDE_DEVICE static void run_thread(const RowsJob& job, const AnyTable& table, Index index,
                                         Offsets shift) {
    const StripWalk& walk = job.walk;
    if (index >= walk.threads.count()) return;
    const Offsets at = walk.threads.locate(index);
    const Address src = moved(moved(job.src, shift.src_bytes), at.src_bytes);
    const Address dst = moved(moved(job.dst, shift.dst_bytes), at.dst_bytes);
    const Index steps = walk.steps_at(index);
    Values values;
    fetch(job, table, index, {src, walk.src_step_bytes, steps}, values);
    Codec::write(table, Steps{dst, walk.dst_step_bytes, steps}, values);
  }

  RESTRIDE_DEVICE static void run(const RowsJob& job, const Table& table) {
    for_each_thread([&job, &table](Index thread) {
      run_thread(job, table, block_index() * block_threads + thread, {0, 0});
    });
  }
};

template <class Visit>
void with_kernel(const RowsJob& /*job*/, const Elements& elements, Visit visit) {
  const auto visit_with = [&](auto codec) { visit(RowsKernel<decltype(codec)>()); };
  if (elements.lanes == 1) return with_codec(elements, visit_with);
  with_cast_sizes(elements,
                  [&](auto from, auto to) { visit_with(Cast<from(), to(), rows_cast_lanes>()); });
}

}  // namespace restride::detail::gpu
