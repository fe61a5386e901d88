// From a conversion to its works. For every device, this alone decides which elements and which
// padding go together, and whether there is a channel axis.
//
// Padding that directly follows a short run of elements is that run's tail, and is written with it,
// so that a cache line which holds both is visited once. Other padding gets works of its own.
#pragma once

#include "restride/detail/lower/channel_map.hpp"
#include "restride/detail/lower/conversion.hpp"
#include "restride/detail/lower/cut.hpp"

namespace restride::detail {

// A run with a tail is not divided among threads. After a longer run than this, a second visit to
// its last line hardly counts.
inline constexpr int64_t max_tailed_run_bytes = 1024;

// The axis whose last element is followed by a tail, if there is one.
struct Tail {
  char axis;
  int64_t slots;
};

inline constexpr Tail no_tail{'\0', 0};

inline namespace RESTRIDE_ISA {

// A transform that treats all channels alike needs none, and gets longer loops without one.
inline char channel_axis_of(const Conversion& conversion) {
  const Recipe* recipe = conversion.recipe;
  return recipe != nullptr && has_channel_axis(recipe->spec) ? recipe->spec.axis : '\0';
}

// A tail is written beside elements only, so it suits a layout with one padded axis.
inline Tail tail_within(const Geometry& to, int64_t max_run_slots) {
  const Axis* padded = nullptr;
  for (const Axis& axis : to.axes) {
    if (padded_extent(axis) == axis.extent) continue;
    if (padded != nullptr) return no_tail;
    padded = &axis;
  }
  if (padded == nullptr || padded->digits[0].stride_bytes != to.dtype.bytes) return no_tail;
  const int64_t block = padded->digits[0].size;
  const int64_t run_slots = (padded->first + padded->extent - 1) % block + 1;
  const int64_t slots = lesser(padded->pad_after, block - run_slots);
  const bool is_short = run_slots <= max_run_slots && slots * to.dtype.bytes <= max_tail_bytes &&
                        run_slots * to.dtype.bytes <= max_tailed_run_bytes;
  return is_short && slots != 0 ? Tail{padded->name, slots} : no_tail;
}

// For converted elements whose channels lie along `channel_axis`, or along none.
inline Tail tail_of_converted(const Geometry& to, const Fill& padding, char channel_axis) {
  const Tail tail = padding.is_written ? tail_within(to, max_group_channels) : no_tail;
  return channel_axis == '\0' || channel_axis == tail.axis ? tail : no_tail;
}

inline Tail tail_of(const Conversion& conversion) {
  if (conversion.recipe != nullptr)
    return tail_of_converted(conversion.to, conversion.padding, channel_axis_of(conversion));
  return conversion.padding.is_written ? tail_within(conversion.to, max_bytes) : no_tail;
}

// `ranges` has every axis but that of the channels.
inline bool lower_mapped_groups(const Conversion& conversion, const AxisRanges& ranges,
                                int64_t tail_bytes, Work& seed, Part part, Sink<Work> sink) {
  const Recipe& recipe = *conversion.recipe;
  const Axis& src = axis_or_constant(conversion.from, recipe.spec.axis);
  const Axis& dst = axis_or_constant(conversion.to, recipe.spec.axis);
  const int64_t src_offset_bytes = seed.box.src_offset_bytes;
  const int64_t dst_offset_bytes = seed.box.dst_offset_bytes;
  for (int64_t first = 0; first < dst.extent;) {
    seed.box.src_offset_bytes = src_offset_bytes;
    seed.box.dst_offset_bytes = dst_offset_bytes;
    take_mapped_group(recipe, src, dst, first, seed);
    first += seed.channels.group.count;
    seed.box.tail_bytes = first == dst.extent ? tail_bytes : 0;
    if (!cut(ranges, seed, part, sink)) return false;
  }
  return true;
}

inline bool lower_elements(const Conversion& conversion, Tail tail, Part part, Sink<Work> sink) {
  const Geometry& from = conversion.from;
  const Geometry& to = conversion.to;
  const char channel_axis = channel_axis_of(conversion);
  const bool has_map = channel_axis != '\0' && conversion.recipe->spec.map.is_set;
  const char mapped_axis = has_map ? channel_axis : '\0';
  const auto tail_bytes = [&](char axis) {
    return axis == tail.axis ? tail.slots * to.dtype.bytes : 0;
  };

  Work seed;
  seed.box.src_offset_bytes = from.offset_bytes;
  seed.box.dst_offset_bytes = to.offset_bytes;
  seed.box.unit_bytes = conversion.recipe != nullptr ? 0 : to.dtype.bytes;
  for (const Axis& axis : from.axes) {
    if (axis.first != 0 && axis.name != mapped_axis && find_axis(to, axis.name) < 0)
      seed.box.src_offset_bytes += slot_offset_bytes(axis, axis.first);
  }
  AxisRanges ranges;
  for (const Axis& axis : to.axes) {
    if (axis.name == mapped_axis) continue;
    const Axis& source = axis_or_constant(from, axis.name);
    ranges.push_back({&source, &axis, source.first, axis.first, axis.extent, tail_bytes(axis.name),
                      axis.name == channel_axis});
  }
  if (!has_map) return cut(ranges, seed, part, sink);
  return lower_mapped_groups(conversion, ranges, tail_bytes(mapped_axis), seed, part, sink);
}

// Fills some slots of one axis. Earlier axes cover their elements and later ones all of their
// slots, so that corners are filled once.
inline bool lower_slab(const Geometry& to, int padded, Interval slots, Part part, Sink<Work> sink) {
  Work seed;
  seed.box.dst_offset_bytes = to.offset_bytes;
  seed.box.unit_bytes = to.dtype.bytes;
  seed.box.fills = true;
  AxisRanges ranges;
  for (int i = 0; i < to.axes.size(); ++i) {
    const Axis& axis = to.axes[i];
    const Interval covered = i == padded ? slots
                             : i < padded
                                 ? Interval{axis.first, axis.extent}
                                 : Interval{axis.first - axis.pad_before, padded_extent(axis)};
    ranges.push_back({&constant_axis, &axis, 0, covered.begin, covered.count, 0, false});
  }
  return cut(ranges, seed, part, sink);
}

// All the padding of a layout that has elements, apart from the tail.
inline bool lower_padding(const Geometry& to, Tail tail, Part part, Sink<Work> sink) {
  for (int i = 0; i < to.axes.size(); ++i) {
    const Axis& axis = to.axes[i];
    const int64_t in_tail = axis.name == tail.axis ? tail.slots : 0;
    const Interval before{axis.first - axis.pad_before, axis.pad_before};
    const Interval after{axis.first + axis.extent + in_tail, axis.pad_after - in_tail};
    if (before.count != 0 && !lower_slab(to, i, before, part, sink)) return false;
    if (after.count != 0 && !lower_slab(to, i, after, part, sink)) return false;
  }
  return true;
}

// Hands `sink` one part's works. Over all parts, they write each element of the destination once,
// and each slot of its padding once if that is written. Works that fill come last. Returns false if
// the sink asked to stop.
inline bool lower(const Conversion& conversion, Part part, Sink<Work> sink) {
  if (element_count(conversion.to) == 0) return true;
  const Tail tail = tail_of(conversion);
  return lower_elements(conversion, tail, part, sink) &&
         (!conversion.padding.is_written || lower_padding(conversion.to, tail, part, sink));
}

// Lists the bytes of a layout, as the destination side of some boxes.
inline bool for_each_box(const Geometry& geometry, bool with_padding, Sink<Box> sink) {
  const auto take_box = [&](const Work& work) { return sink(work.box); };
  if (element_count(geometry) == 0) return true;
  return lower_elements({geometry, geometry, untouched_padding, nullptr}, no_tail, whole_run,
                        take_box) &&
         (!with_padding || lower_padding(geometry, no_tail, whole_run, take_box));
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
