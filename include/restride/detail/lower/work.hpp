// The output of the lowering, and all that a back end needs to know about axes and formats.
#pragma once

#include "restride/detail/base/sink.hpp"
#include "restride/detail/layout/geometry.hpp"
#include "restride/detail/lower/box.hpp"
#include "restride/detail/lower/share.hpp"

namespace restride::detail {

// A back end works out the constants of at most this many channels at a time. So no more than this
// lie before a tail, or between the first and the last source of a group with a channel map.
inline constexpr int64_t max_group_channels = 64;

// A loop that also steps through the destination's channels.
struct ChannelLoop : Loop {
  int64_t channel_step;
};

// An axis has a loop for each block on either side, besides its innermost.
using ChannelLoops = FixedVector<ChannelLoop, 2 * (max_digits - 1)>;

// The channels that a work converts at each position of its box. C = 43 from NCHW16c to NCHW is two
// works: a group of 16 with a loop of 2 around it, and a group of 11.
struct Channels {
  // The group: consecutive channels of the destination, evenly spaced on each side.
  int64_t first = 0;
  Loop group = {1, 0, 0};
  // The channels of the source that it reads. Without a channel map they are the same ones.
  int64_t src_first = 0;
  int64_t src_count = 1;
  ChannelLoops more_groups;
};

// A box, and what happens to the elements in it. They are copied, or filled with padding, or
// converted by the conversion's recipe.
struct Work {
  // If it converts, the unit is 0 bytes, since the two sides' elements differ in size. The offsets
  // then lead to the first channels, and a tail follows the group; or, where all channels are
  // treated alike and the group is of one, the box's own contiguous run.
  Box box;
  Channels channels;
  Portion portion = whole_work;  // How much of it falls to the part of the run that was lowered.

  RESTRIDE_PER_ISA bool converts() const { return box.unit_bytes == 0; }
};

}  // namespace restride::detail
