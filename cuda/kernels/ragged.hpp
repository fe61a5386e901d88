// Ragged tile: for odd pitches and pointers, and for transposes with a transform.
//
// Global memory is still touched 16 aligned bytes at a time. The chunks that cover a run of the
// source go to shared memory as they are, and a table notes where in them the run begins. Then each
// thread gathers the elements of one aligned chunk of the destination. Only the ends of the
// destination's runs, and of the source's buffer, take narrower accesses.
//
// A tile has three axes. Each run of the destination is `x` pixels of a few `slots`, and there is
// one for each `y`. Along one axis, or none, the source has separate runs; along the others it has
// any small step. ragged_plan.hpp chooses which loops play these parts.
#pragma once

#include "cuda/chunk.hpp"
#include "cuda/conversion.hpp"
#include "cuda/walk.hpp"

namespace restride::detail::gpu {

// A fifth load for each thread leaves room for the chunk that a misaligned run spills into.
inline constexpr Index ragged_loads = loads_per_thread + 1;
inline constexpr Index max_source_chunks = ragged_loads * block_threads;
inline constexpr Index max_source_runs = 256;

struct RaggedJob {
  // What one step along an axis does in the source: 1 run on, or some bytes within the run.
  struct Axis {
    Index runs;
    std::int32_t bytes;
    Index channels;
  };

  Address src;
  Address dst;
  Address readable_begin;
  Address readable_end;
  int64_t slot_step_bytes;  // In the source.
  Index src_bytes;
  Index dst_bytes;
  bool converts;
  Axis slot_axis;
  Axis x_axis;
  Axis y_axis;
  Axis channel_axis;  // A copy of one of those, if a channel map moves along it.
  Divisor slots;
  Index data_slots;
  Index source_slots;
  Index source_ys;  // 0 unless a map makes it differ from the destination's.
  Index tile_x;
  Index tile_y;
  Divisor x_tiles;
  Divisor y_tiles;
  Divisor src_run_chunks;  // The most that cover one run.
  Divisor dst_run_chunks;
  Swizzle swizzle;
  Chunk padding;
  Walk x;
  Walk y;
  Walk outer;
  Digits<> digits;
  Conversion<float> conversion;
};

template <Index SrcBytes, Index DstBytes, bool Converts>
struct RaggedKernel {
  static constexpr Index origins_offset = max_source_chunks * chunk_bytes;
  static constexpr Index channels_offset = origins_offset + max_source_runs * sizeof(Index);
  static constexpr Index shared_bytes =
      channels_offset + (Converts ? max_group_channels * sizeof(Channel<float>) : 0);
  static constexpr Index lanes = chunk_bytes / DstBytes;
  using Value = std::conditional_t<Converts, Word, Bits<DstBytes>>;

  struct Tile {
    Index first_x;
    Index first_y;
    Index xs;
    Index ys;
    Place outer;
  };

  // An element of the tile.
  struct Cursor {
    Index slot;
    Index x;
    Index y;
    Index first_channel;
  };

  RESTRIDE_DEVICE static void load_runs(const RaggedJob& job, const Tile& tile, Index thread) {
    // A run reaches from `low` to `high` around the element whose other indices are 0.
    int64_t low = 0;
    int64_t high = SrcBytes;
    Index runs = 1;
    const auto add_axis = [&](const RaggedJob::Axis& axis, Index count) {
      const int64_t reach = static_cast<std::int32_t>(count - 1) * axis.bytes;
      low += lesser(reach, 0);
      high += greater(reach, 0);
      runs += (count - 1) * axis.runs;
    };
    add_axis(job.slot_axis, job.source_slots);
    add_axis(job.x_axis, tile.xs);
    add_axis(job.y_axis, job.source_ys != 0 ? job.source_ys : tile.ys);

    Chunk chunks[ragged_loads] = {};
    bool is_needed[ragged_loads] = {};
    unrolled<ragged_loads>([&](Index i) {
      const Divisor::Result at = job.src_run_chunks.divide(i * block_threads + thread);
      const Index run = at.quotient;
      if (run >= runs) return;
      const Address origin = moved(
          job.src, tile.outer.src_bytes + run * job.slot_axis.runs * job.slot_step_bytes +
                       job.digits.locate(job.x, tile.first_x + run * job.x_axis.runs).src_bytes +
                       job.digits.locate(job.y, tile.first_y + run * job.y_axis.runs).src_bytes);
      const Address address = (moved(origin, low) / chunk_bytes + at.remainder) * chunk_bytes;
      if (at.remainder == 0) {
        store_shared(origins_offset + run * 4, (i * block_threads + thread) * chunk_bytes +
                                                   static_cast<Index>(origin - address));
      }
      is_needed[i] = address < moved(origin, high);
      if (is_needed[i]) chunks[i] = load_within(address, job.readable_begin, job.readable_end);
    });
    unrolled<ragged_loads>([&](Index i) {
      if (is_needed[i])
        job.swizzle.store_chunk((i * block_threads + thread) * chunk_bytes, chunks[i]);
    });
    // Neighbouring threads need different channels, which constant memory would serve in turn.
    if (Converts && thread < job.conversion.channel_count) {
      store_shared(channels_offset + thread * chunk_bytes,
                   bit_cast<Chunk>(job.conversion.channels[thread]));
    }
  }

  // The source of an element, and in a transform its channel.
  RESTRIDE_DEVICE static Value fetch(const RaggedJob& job, const Cursor& at,
                                     Channel<float>& channel) {
    if (at.slot >= job.data_slots)
      return piece_of<sizeof(Value)>(job.padding, Converts ? 0 : at.slot * DstBytes);
    Index detour = 0;
    if constexpr (Converts) {
      const Index own =
          at.first_channel + at.slot * job.slot_axis.channels + at.x * job.x_axis.channels;
      channel = bit_cast<Channel<float>>(load_shared<Chunk>(channels_offset + own * chunk_bytes));
      if (channel.source < 0) return 0;
      detour = static_cast<Index>(channel.source) - own;
    }
    const auto sum = [&](auto part) {
      return at.slot * part(job.slot_axis) + at.x * part(job.x_axis) + at.y * part(job.y_axis) +
             detour * part(job.channel_axis);
    };
    const Index run = sum([](const RaggedJob::Axis& axis) { return axis.runs; });
    const Index offset =
        sum([](const RaggedJob::Axis& axis) { return static_cast<Index>(axis.bytes); });
    return job.swizzle.load_element<Bits<SrcBytes>>(load_shared<Index>(origins_offset + run * 4) +
                                                    offset);
  }

  // The bytes [begin, end) of a chunk, whose first element is `at`.
  RESTRIDE_DEVICE static Chunk gather(const RaggedJob& job, Cursor at, Index begin, Index end) {
    constexpr Index together = lanes < 4 ? lanes : 4;
    Chunk chunk{};
    unrolled<lanes / together>([&](Index round) {
      Value values[together] = {};
      Channel<float> channels[together];
      const auto offset_of = [&](Index i) { return (round * together + i) * DstBytes; };
      unrolled<together>([&](Index i) {
        channels[i] = {0, 1, job.padding.words[0], -1};
        if (offset_of(i) < begin || offset_of(i) >= end) return;
        values[i] = fetch(job, at, channels[i]);
        if (++at.slot == job.slots.value()) at = {0, at.x + 1, at.y, at.first_channel};
      });
      if constexpr (Converts) {
        convert(job.conversion.formula, SrcBytes, DstBytes, values,
                [&](Index i) { return channels[i]; });
      }
      unrolled<together>([&](Index i) { set_piece<DstBytes>(chunk, offset_of(i), values[i]); });
    });
    return chunk;
  }

  RESTRIDE_DEVICE static void store_chunk(const RaggedJob& job, const Tile& tile, Index index) {
    const Divisor::Result at = job.dst_run_chunks.divide(index);
    if (at.quotient >= tile.ys) return;
    const Place y = job.digits.locate(job.y, tile.first_y + at.quotient);
    const Index pixel_bytes = job.slots.value() * DstBytes;
    const Address start =
        moved(job.dst, tile.outer.dst_bytes + y.dst_bytes + int64_t{tile.first_x} * pixel_bytes);
    // From here on, bytes count from the run's first chunk.
    const auto run_begin = static_cast<Index>(start % chunk_bytes);
    const Index run_end = run_begin + tile.xs * pixel_bytes;
    const Index offset = at.remainder * chunk_bytes;
    if (offset >= run_end) return;
    Index begin = offset == 0 ? run_begin : 0;
    const Index end = least(run_end - offset, Index{chunk_bytes});
    const Divisor::Result element = job.slots.divide((offset + begin - run_begin) / DstBytes);
    const Index first_channel = tile.outer.channel + y.channel + tile.first_x * job.x_axis.channels;
    const Chunk chunk =
        gather(job, {element.remainder, element.quotient, at.quotient, first_channel}, begin, end);
    const Address address = start - run_begin + offset;
    if (end - begin == chunk_bytes) return store(address, chunk);
    store_between<DstBytes>(address, chunk, begin, end);
  }

  RESTRIDE_DEVICE static void run(const RaggedJob& job) {
    const Divisor::Result x_tile = job.x_tiles.divide(block_index());
    const Divisor::Result y_tile = job.y_tiles.divide(x_tile.quotient);
    const Index first_x = x_tile.remainder * job.tile_x;
    const Index first_y = y_tile.remainder * job.tile_y;
    const Tile tile{first_x, first_y, least(job.tile_x, job.x.count - first_x),
                    least(job.tile_y, job.y.count - first_y),
                    job.digits.locate(job.outer, y_tile.quotient)};
    for_each_thread([=, &job](Index thread) { load_runs(job, tile, thread); });
    barrier();
    const Index rounds = (tile.ys * job.dst_run_chunks.value() + block_threads - 1) / block_threads;
    for_each_thread([=, &job](Index thread) {
      looped(rounds, [&](Index i) { store_chunk(job, tile, i * block_threads + thread); });
    });
  }
};

template <class Visit>
void with_kernel(const RaggedJob& job, Visit visit) {
  if (!job.converts) {
    return with_bytes<8>(job.dst_bytes,
                         [&](auto bytes) { visit(RaggedKernel<bytes(), bytes(), false>()); });
  }
  with_bytes<4>(job.src_bytes, [&](auto from) {
    with_bytes<4>(job.dst_bytes,
                  [&](auto to) { visit(RaggedKernel<decltype(from)::value, to(), true>()); });
  });
}

}  // namespace restride::detail::gpu
