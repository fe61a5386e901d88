// From two layouts to the boxes that copy the elements and fill the destination's padding.
#pragma once

#include "restride/detail/lower/cut.hpp"

namespace restride::detail {

// Stands in for an axis that the source lacks, and for the source of padding.
inline constexpr Axis constant_axis = plain_axis('?', 1, 0);

inline namespace RESTRIDE_ISA {

// The slots of padding that directly follow the axis's last element in memory, if they are few.
inline int64_t tail_slots(const Axis& axis, int64_t element_bytes) {
  const Digit& inner = axis.digits[0];
  if (axis.pad_after == 0 || inner.stride_bytes != element_bytes) return 0;
  const int64_t room = inner.size - 1 - (axis.first + axis.extent - 1) % inner.size;
  const int64_t slots = lesser(axis.pad_after, room);
  return slots * element_bytes <= max_tail_bytes ? slots : 0;
}

inline bool lower_elements(const Geometry& from, const Geometry& to, int64_t unit_bytes,
                           bool with_tails, BoxSink sink) {
  Box seed;
  seed.src_offset_bytes = from.offset_bytes;
  seed.dst_offset_bytes = to.offset_bytes;
  seed.unit_bytes = unit_bytes;
  for (const Axis& axis : from.axes) {
    if (find_axis(to, axis.name) < 0) seed.src_offset_bytes += slot_offset_bytes(axis, axis.first);
  }
  AxisRanges ranges;
  for (const Axis& axis : to.axes) {
    const int index = find_axis(from, axis.name);
    const Axis* source = index < 0 ? &constant_axis : &from.axes[index];
    const int64_t tail = with_tails ? tail_slots(axis, to.dtype.bytes) : 0;
    ranges.push_back(
        {source, &axis, source->first, axis.first, axis.extent, tail * to.dtype.bytes});
  }
  return Cutter(ranges, seed, sink).run();
}

// Fills `count` slots of one axis. Earlier axes cover their elements and later ones all of their
// slots, so that corners are filled once.
inline bool lower_slab(const Geometry& to, int padded, int64_t first, int64_t count, BoxSink sink) {
  Box seed;
  seed.dst_offset_bytes = to.offset_bytes;
  seed.unit_bytes = to.dtype.bytes;
  seed.fills = true;
  AxisRanges ranges;
  for (int i = 0; i < to.axes.size(); ++i) {
    const Axis& axis = to.axes[i];
    AxisRange range{&constant_axis, &axis, 0, axis.first, axis.extent, 0};
    if (i == padded) {
      range.dst_slot = first;
      range.count = count;
    } else if (i > padded) {
      range.dst_slot -= axis.pad_before;
      range.count = padded_extent(axis);
    }
    ranges.push_back(range);
  }
  return Cutter(ranges, seed, sink).run();
}

// A tail is filled beside elements only, so it suits a layout with one padded axis.
inline bool takes_tails(const Geometry& to, bool fill_padding) {
  int padded_axes = 0;
  for (const Axis& axis : to.axes) padded_axes += padded_extent(axis) != axis.extent ? 1 : 0;
  return fill_padding && padded_axes == 1;
}

inline bool lower_padding(const Geometry& to, bool without_tails, BoxSink sink) {
  bool go_on = true;
  for (int i = 0; go_on && i < to.axes.size() && element_count(to) != 0; ++i) {
    const Axis& axis = to.axes[i];
    const int64_t tail = without_tails ? tail_slots(axis, to.dtype.bytes) : 0;
    const int64_t before = axis.first - axis.pad_before;
    const int64_t after = axis.first + axis.extent + tail;
    if (axis.pad_before > 0) go_on = lower_slab(to, i, before, axis.pad_before, sink);
    if (go_on && axis.pad_after > tail)
      go_on = lower_slab(to, i, after, axis.pad_after - tail, sink);
  }
  return go_on;
}

// Hands `sink` boxes that write each element of `to` once, and each slot of its padding if asked.
// The pair has passed check_match(). Returns false if the sink asked to stop.
inline bool lower(const Geometry& from, const Geometry& to, bool fill_padding, BoxSink sink) {
  if (element_count(to) == 0) return true;
  const bool with_tails = takes_tails(to, fill_padding);
  return lower_elements(from, to, to.dtype.bytes, with_tails, sink) &&
         (!fill_padding || lower_padding(to, with_tails, sink));
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
