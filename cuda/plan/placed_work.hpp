// What a strategy sees: a work with its addresses, counted in elements, small enough for one
// launch.
#pragma once

#include "cuda/kernels/codec.hpp"
#include "restride/detail/lower/lower.hpp"

namespace restride::detail::gpu {

// A loop of a box. The one that counts a transform's channels says so.
struct WorkLoop : Loop {
  bool is_channel;
};

using WorkLoops = FixedVector<WorkLoop, max_loops>;

inline int64_t count_of(const WorkLoops& loops) {
  int64_t count = 1;
  for (const WorkLoop& loop : loops) count *= loop.count;
  return count;
}

// Whether an address, and all that the loops reach from it, are multiples of a power of two.
inline bool is_aligned(Address address, const WorkLoops& loops, int64_t Loop::*step, int64_t bytes,
                       int first_loop = 0) {
  for (int i = first_loop; i < loops.size(); ++i)
    address |= loops[i].count > 1 ? static_cast<Address>(loops[i].*step) : 0;
  return (address & static_cast<Address>(bytes - 1)) == 0;
}

struct PlacedWork {
  Address src;
  Address dst;
  // Of the source's span. Gaps before it may be read.
  Address readable_end;
  // Of one element. In a plain move that is the widest access, up to a chunk, which the unit, the
  // steps and the addresses allow.
  int64_t src_bytes;
  int64_t dst_bytes;
  // By destination step. The first one's is one element, even if its count is then 1.
  WorkLoops loops;
  // The first loop's iterations that have a source. The rest write padding.
  int64_t data_count;
  Chunk padding;           // The value, repeated.
  const HostTable* table;  // Null for a plain move.

  int64_t count() const { return count_of(loops); }
  bool has_padding() const { return data_count != loops[0].count; }
  bool converts() const { return table != nullptr; }

  // The position of the channel loop, or -1.
  int channel_loop() const {
    for (int i = 0; i < loops.size(); ++i) {
      if (loops[i].is_channel) return i;
    }
    return -1;
  }

  // How many of a loop's positions the source has.
  int64_t source_count(int loop) const {
    if (loops[loop].is_channel) return table->source_count;
    return loop == 0 ? data_count : loops[loop].count;
  }

  // Whether a channel of the destination comes from another one of the source, or from none.
  bool maps_channels() const {
    for (Index i = 0; converts() && i < table->channel_count; ++i) {
      if (table->channels[i].source != static_cast<std::int32_t>(i)) return true;
    }
    return false;
  }

  Elements elements() const {
    return {static_cast<Index>(src_bytes), static_cast<Index>(dst_bytes), 1,
            !converts() || (is_aligned(src, loops, &Loop::src_step_bytes, src_bytes) &&
                            is_aligned(dst, loops, &Loop::dst_step_bytes, dst_bytes)),
            table};
  }

  // Whether the kernels that put single elements in shared memory can take it.
  bool is_stageable() const {
    return data_count != 0 && src_bytes <= 8 && elements().have_own_codec() &&
           (!converts() || table->source_count != 0);
  }
};

// Tests and benchmarks change these, to reach every kernel and the splitting of launches.
struct LaunchChoices {
  const char* preferred_strategy = nullptr;
  int64_t max_launch_elements = int64_t{1} << 30;
};

// From the first to the last byte of the elements and their padding. span_of() also covers the
// slots that a crop leaves out of a block.
ByteRange exact_span_of(const Geometry& geometry);

// Gives the works of a conversion within one GPU their addresses, and splits them into launches.
class WorkPlacer {
 public:
  WorkPlacer(const Conversion& conversion, Address src, Address dst, const LaunchChoices& choices,
             Sink<PlacedWork> sink);

  // Returns false if the sink asked to stop.
  bool operator()(const Work& work) const;

 private:
  bool move(const Box& box) const;
  bool fill(Box box) const;
  bool convert(const Work& work, int outer_loops) const;
  bool convert_group(const Work& work) const;
  PlacedWork start(const Box& box) const;
  bool finish(PlacedWork work, int64_t tail_slots, bool fills) const;

  const Conversion& conversion_;
  Address src_;
  Address dst_;
  Address readable_end_;
  int64_t max_launch_elements_;
  Sink<PlacedWork> sink_;
};

}  // namespace restride::detail::gpu
