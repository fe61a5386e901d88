// Scalar tile: a transpose through shared memory with one element to an access. It asks nothing of
// pitches or pointers, and can convert on the way.
//
// Neighbouring rows of a tile are neighbours in the destination, and neighbouring columns in the
// source. To load, the threads lie along a few whole rows and step down the tile. To store, they
// lie along a few whole columns and step across it. With 8 threads and a tile of 4 x 4:
//
//     loading   0 1 2 3        storing   0 4 0 4
//               4 5 6 7                  1 5 1 5
//               0 1 2 3                  2 6 2 6
//               4 5 6 7                  3 7 3 7
//
// A cell of the tile may have several slots that stay together, such as the channels of a pixel in
// a quarter turn. Neighbouring threads then take the slots of a cell.
#pragma once

#include "cuda/kernels/codec.hpp"
#include "cuda/kernels/walk.hpp"

namespace restride::detail::gpu {

struct ScalarTileJob {
  // The rows or the columns.
  struct Axis {
    Index count;
    Counter tile;  // From a block's index to its tile along this axis.
    Divisor tile_length;
    Divisor lines_at_once;  // When the threads step along this axis, they start so many apart.
    Index shared_step_bytes;
    int64_t src_step_bytes;
    int64_t dst_step_bytes;
  };

  enum class ChannelAxis { outer, slots, rows, cols };

  Address src;
  Address dst;
  Chunk padding;
  Divisor slots;
  Index src_slot_bytes;
  Index dst_slot_bytes;
  Index data_slots;  // The slots and the rows after these are padding.
  Index data_rows;
  Axis rows;
  Axis cols;
  ChannelAxis channel_axis;
  Counter outer_channel;
  Walk<max_walk_loops> tiles;
};

template <class Codec>
struct ScalarTileKernel {
  static constexpr Index most_threads = block_threads;
  using Table = typename Codec::template Table<max_group_channels>;
  using Value = typename Codec::Value;
  using Axis = ScalarTileJob::Axis;
  using ChannelAxis = ScalarTileJob::ChannelAxis;

  // The part of an axis that the block's tile covers.
  struct Span {
    Index first;
    Index length;
  };

  RESTRIDE_DEVICE static Span span_of(const Axis& axis) {
    const Index first = axis.tile.at(block_index()) * axis.tile_length.value();
    return {first, least(axis.tile_length.value(), axis.count - first)};
  }

  // A thread's first cell, and how many it visits.
  struct Start {
    Index slot;
    Index along;  // The axis that the threads lie along.
    Index line;   // The axis that they step along.
    Index steps;
  };

  RESTRIDE_DEVICE static Start start_of(const ScalarTileJob& job, Index thread, const Axis& along,
                                        Index length, const Axis& stepping, Index lines) {
    const Divisor::Result cell = job.slots.divide(thread);
    const Divisor::Result at = along.tile_length.divide(cell.quotient);
    const bool is_inside =
        at.remainder < length && at.quotient < least(lines, stepping.lines_at_once.value());
    return {cell.remainder, at.remainder, at.quotient,
            is_inside ? stepping.lines_at_once.quotient_rounded_up(lines - at.quotient) : 0};
  }

  RESTRIDE_DEVICE static int64_t stride_of(const Axis& axis, int64_t step_bytes) {
    return axis.lines_at_once.value() * step_bytes;
  }

  // Calls `visit(i, offset)` with the place in shared memory of each cell that a thread visits.
  template <class Visit>
  RESTRIDE_DEVICE static void for_each_cell(const Start& start, const Axis& along,
                                            const Axis& stepping, Visit visit) {
    const Index first = start.slot * Index{sizeof(Value)} + start.along * along.shared_step_bytes +
                        start.line * stepping.shared_step_bytes;
    const Index stride = stepping.lines_at_once.value() * stepping.shared_step_bytes;
    unrolled_up_to<Codec::steps>(start.steps, [&](Index i, bool is_taken) {
      if (is_taken) visit(i, first + i * stride);
    });
  }

  RESTRIDE_DEVICE static void load_tile(const ScalarTileJob& job, const Table& table, Address src,
                                        Span rows, Span cols, Index thread) {
    const Index data_rows = least(rows.length, job.data_rows - least(rows.first, job.data_rows));
    const Start start = start_of(job, thread, job.cols, cols.length, job.rows, data_rows);
    if (start.steps == 0 || start.slot >= job.data_slots) return;
    const Address first =
        moved(src + start.slot * job.src_slot_bytes,
              start.along * job.cols.src_step_bytes + start.line * job.rows.src_step_bytes);
    Value values[Codec::steps];
    Codec::read(table, Steps{first, stride_of(job.rows, job.rows.src_step_bytes), start.steps},
                values);
    // A thread converts in the phase in which all of its elements belong to one channel.
    if (job.channel_axis == ChannelAxis::cols)
      Codec::convert(table, cols.first + start.along, values);
    for_each_cell(start, job.cols, job.rows,
                  [&](Index i, Index offset) { store_shared(offset, values[i]); });
  }

  RESTRIDE_DEVICE static void store_tile(const ScalarTileJob& job, const Table& table, Address dst,
                                         Span rows, Span cols, Index thread) {
    const Start start = start_of(job, thread, job.rows, rows.length, job.cols, cols.length);
    if (start.steps == 0) return;
    const Index row = rows.first + start.along;
    Value values[Codec::steps] = {};
    if (start.slot >= job.data_slots || row >= job.data_rows) {
      fill(values, Codec::padding_at(job.padding, row * job.slots.value() + start.slot));
    } else {
      for_each_cell(start, job.rows, job.cols,
                    [&](Index i, Index offset) { values[i] = load_shared<Value>(offset); });
      const Index channel = job.channel_axis == ChannelAxis::rows ? row
                            : job.channel_axis == ChannelAxis::slots
                                ? start.slot
                                : job.outer_channel.at(block_index());
      if (job.channel_axis != ChannelAxis::cols) Codec::convert(table, channel, values);
    }
    const Address first =
        moved(dst + start.slot * job.dst_slot_bytes,
              start.along * job.rows.dst_step_bytes + start.line * job.cols.dst_step_bytes);
    Codec::write(table, Steps{first, stride_of(job.cols, job.cols.dst_step_bytes), start.steps},
                 values);
  }

  RESTRIDE_DEVICE static void run(const ScalarTileJob& job, const Table& table) {
    const Offsets corner = job.tiles.locate(block_index());
    const Span rows = span_of(job.rows);
    const Span cols = span_of(job.cols);
    for_each_thread([=, &job, &table](Index thread) {
      load_tile(job, table, moved(job.src, corner.src_bytes), rows, cols, thread);
    });
    barrier();
    for_each_thread([=, &job, &table](Index thread) {
      store_tile(job, table, moved(job.dst, corner.dst_bytes), rows, cols, thread);
    });
  }
};

template <class Visit>
void with_kernel(const ScalarTileJob& /*job*/, const Elements& elements, Visit visit) {
  if (!elements.have_own_codec()) return visit(ScalarTileKernel<AnyCast<double>>());
  with_own_codec<8>(elements, [&](auto codec) { visit(ScalarTileKernel<decltype(codec)>()); });
}

}  // namespace restride::detail::gpu
