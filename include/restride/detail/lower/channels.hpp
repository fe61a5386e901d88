// Lowers a conversion with a transform: boxes of pixels, times groups of channels.
//
// The channel axis is kept apart, because each channel has constants of its own and may come from
// any of the source's. A pixel is whatever the other axes address.
#pragma once

#include "restride/detail/lower/check_transform.hpp"

namespace restride::detail {

inline constexpr int64_t max_group_channels = 64;

// Channels that are evenly spaced on each side, and so can be converted together.
struct ChannelGroup {
  struct Range {
    int64_t first;
    int64_t count;
    int64_t offset_bytes;  // Of the first.
    int64_t step_bytes;
  };
  Range src;
  Range dst;
  int64_t
      tail_slots;  // Padding that follows the destination's last channel, to be written with it.
};

inline namespace RESTRIDE_ISA {

// The source channel of a destination channel, or Transform::constant_channel.
inline int64_t source_channel(const TransformSpec& spec, int64_t channel) {
  return spec.map.is_set ? spec.map.sources[static_cast<int>(channel)] : channel;
}

class ChannelLowering {
 public:
  ChannelLowering(const TransformSpec& spec, const Geometry& from, const Geometry& to,
                  bool fill_padding)
      : spec_(spec),
        name_(choose_axis(spec, to, fill_padding)),
        from_(from),
        to_(to),
        src_(axis_or_constant(from, name_)),
        dst_(axis_or_constant(to, name_)),
        tail_slots_(takes_tails(to, fill_padding) ? tail_slots(dst_, to.dtype.bytes) : 0) {}

  // Whether the groups write the short padding, which lower_padding() must then leave out.
  bool writes_tails() const { return tail_slots_ != 0; }

  // The boxes have a unit of 0 bytes, since their two sides' elements differ in size.
  bool for_each_pixel_box(BoxSink sink) const {
    return element_count(to_) == 0 ||
           lower_elements(without_axis(from_, name_), without_axis(to_, name_), 0, false, sink);
  }

  int64_t channels() const { return dst_.extent; }
  int64_t src_step_bytes() const { return src_.digits[0].stride_bytes; }
  int64_t dst_step_bytes() const { return dst_.digits[0].stride_bytes; }

  // The group that starts at a channel of the destination. Without a map it has at most `most`.
  ChannelGroup group_at(int64_t first, int64_t most) const {
    int64_t count = lesser(dst_.extent - first, room(dst_, first));
    int64_t src_first = first;
    int64_t src_count = 0;
    if (spec_.map.is_set) {
      // A map's channels go together, so that interleaved pixels are visited once.
      while (!find_sources(first, count, src_first, src_count)) --count;
    } else {
      src_count = count = lesser(lesser(count, most), room(src_, first));
    }
    return {range(src_, src_first, src_count), range(dst_, first, count),
            first + count == dst_.extent ? tail_slots_ : 0};
  }

 private:
  // A transform that treats all channels alike needs no channel axis, unless for the sake of a
  // tail.
  static char choose_axis(const TransformSpec& spec, const Geometry& to, bool fill_padding) {
    if (is_per_channel(spec) || spec.map.is_set) return spec.axis;
    for (const Axis& axis : to.axes) {
      if (takes_tails(to, fill_padding) && tail_slots(axis, to.dtype.bytes) != 0) return axis.name;
    }
    return '\0';
  }

  // The slots from a channel to the end of its innermost block.
  static int64_t room(const Axis& axis, int64_t channel) {
    return axis.digits[0].size - (axis.first + channel) % axis.digits[0].size;
  }

  static ChannelGroup::Range range(const Axis& axis, int64_t first, int64_t count) {
    return {first, count, count == 0 ? 0 : slot_offset_bytes(axis, axis.first + first),
            axis.digits[0].stride_bytes};
  }

  // The range of channels that these come from. False if it is too long or crosses a block.
  bool find_sources(int64_t first, int64_t count, int64_t& src_first, int64_t& src_count) const {
    src_first = src_.extent;
    int64_t src_end = 0;
    for (int64_t channel = first; channel < first + count; ++channel) {
      const int64_t source = source_channel(spec_, channel);
      if (source == Transform::constant_channel) continue;
      src_first = lesser(src_first, source);
      src_end = greater(src_end, source + 1);
    }
    src_count = greater(src_end - src_first, 0);
    return src_count == 0 || src_count <= lesser(max_group_channels, room(src_, src_first));
  }

  const TransformSpec& spec_;
  char name_;
  const Geometry& from_;
  const Geometry& to_;
  const Axis& src_;
  const Axis& dst_;
  int64_t tail_slots_;
};

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
