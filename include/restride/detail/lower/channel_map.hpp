// Divides the channels of a conversion that has a channel map into groups.
//
// A group is as long as the blocks of both sides allow, so that an interleaved pixel is visited
// once, whatever the order in which its channels are wanted.
#pragma once

#include "restride/detail/element/recipe.hpp"
#include "restride/detail/lower/work.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

// The slots from a channel to the end of its innermost block.
inline int64_t room_in_block(const Axis& axis, int64_t channel) {
  return axis.digits[0].size - (axis.first + channel) % axis.digits[0].size;
}

// Finds the range of sources of a group. False if that is too long, or crosses a block.
inline bool find_sources(const Recipe& recipe, const Axis& src, Channels& channels) {
  int64_t begin = src.extent;
  int64_t end = 0;
  for (int64_t i = 0; i < channels.group.count; ++i) {
    const int64_t source = source_channel(recipe, channels.first + i);
    if (source == Transform::constant_channel) continue;
    begin = lesser(begin, source);
    end = greater(end, source + 1);
  }
  channels.src_first = begin;
  channels.src_count = greater(end - begin, 0);
  return end == 0 || end - begin <= lesser(max_group_channels, room_in_block(src, begin));
}

// Gives a work the group that starts at a channel of the destination, and adds that group's
// offsets.
inline void take_mapped_group(const Recipe& recipe, const Axis& src, const Axis& dst, int64_t first,
                              Work& work) {
  Channels& channels = work.channels;
  channels.first = first;
  channels.group = {lesser(dst.extent - first, room_in_block(dst, first)),
                    src.digits[0].stride_bytes, dst.digits[0].stride_bytes};
  while (!find_sources(recipe, src, channels)) --channels.group.count;
  if (channels.src_count != 0)
    work.box.src_offset_bytes += slot_offset_bytes(src, src.first + channels.src_first);
  work.box.dst_offset_bytes += slot_offset_bytes(dst, dst.first + first);
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
