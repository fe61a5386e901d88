// What a strategy sees: a box with its addresses, counted in elements, small enough for one launch.
#pragma once

#include "cuda/conversion.hpp"
#include "cuda/walk.hpp"
#include "restride/plan.hpp"

namespace restride::detail::gpu {

struct Work {
  Address src;
  Address dst;
  // The source's span. Gaps inside it may be read.
  Address readable_begin;
  Address readable_end;
  // Of one element. In a plain move that is the widest access, up to a chunk, which the unit, the
  // steps and the addresses allow.
  int64_t src_bytes;
  int64_t dst_bytes;
  // By destination step. The first one's is one element, even if its count is then 1.
  WorkLoops loops;
  // The first loop's iterations that have a source. The rest write padding.
  int64_t data_count;
  Chunk padding;                         // The value, repeated.
  const Conversion<double>* conversion;  // Null for a plain move.

  int64_t count() const { return count_of(loops); }
  bool has_padding() const { return data_count != loops[0].count; }
  bool converts() const { return conversion != nullptr; }

  // The position of the channel loop, or -1.
  int channel_loop() const {
    for (int i = 0; i < loops.size(); ++i) {
      if (loops[i].is_channel) return i;
    }
    return -1;
  }

  // How many of a loop's positions the source has.
  int64_t source_count(int loop) const {
    if (loops[loop].is_channel) return conversion->source_count;
    return loop == 0 ? data_count : loops[loop].count;
  }

  // Whether the kernels that go through shared memory can take its elements.
  bool is_stageable() const {
    if (data_count == 0) return false;
    if (!converts()) return src_bytes <= 8;
    return fits_in_f32(conversion->formula) && conversion->source_count != 0 &&
           is_aligned(src, loops, &Loop::src_step_bytes, src_bytes) &&
           is_aligned(dst, loops, &Loop::dst_step_bytes, dst_bytes);
  }

  static bool is_aligned(Address address, const WorkLoops& loops, int64_t Loop::*step,
                         int64_t bytes) {
    for (const WorkLoop& loop : loops)
      address |= loop.count > 1 ? static_cast<Address>(loop.*step) : 0;
    return address % static_cast<Address>(bytes) == 0;
  }
};

// A non-owning reference to a callable that takes works, and returns false to stop.
using WorkSink = Sink<Work>;

// From the first to the last byte of the elements and their padding. span_of() also covers the
// slots that a crop leaves out of a block.
ByteRange exact_span_of(const Geometry& geometry);

// Hands over works that together do what a plan within one GPU says.
bool for_each_work(const PlanState& plan, Address src, Address dst, WorkSink sink);

// Only those for the destination's padding, with or without the short tails.
bool for_each_padding_work(const PlanState& plan, Address dst, bool without_tails, WorkSink sink);

// For the channels of a group, whose sources are counted from the group's first.
Conversion<double> conversion_of(const PlanState& plan, const TransformSpec& spec, DType from,
                                 const ChannelGroup& group);

}  // namespace restride::detail::gpu
