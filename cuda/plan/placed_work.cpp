#include "cuda/plan/placed_work.hpp"

#include <algorithm>

#include "cuda/plan/host_table.hpp"
#include "restride/detail/lower/fill.hpp"

namespace restride::detail::gpu {
namespace {

// Halves the outermost loop until indices fit in 32 bits. A long loop is cut at a round count,
// which keeps the second half as well aligned as the first.
bool split(const PlacedWork& work, int64_t most_elements, Sink<PlacedWork> sink) {
  if (work.count() <= most_elements) return sink(work);
  int cut = work.loops.size() - 1;
  while (work.loops[cut].count == 1 || work.loops[cut].is_channel) --cut;
  const WorkLoop& loop = work.loops[cut];
  const int64_t half = round_up(loop.count / 2, loop.count > 512 ? 256 : loop.count > 32 ? 16 : 1);
  PlacedWork head = work;
  PlacedWork rest = work;
  head.loops[cut].count = half;
  rest.loops[cut].count -= half;
  rest.src = moved(rest.src, half * loop.src_step_bytes);
  rest.dst = moved(rest.dst, half * loop.dst_step_bytes);
  if (cut == 0) {
    head.data_count = lesser(work.data_count, half);
    rest.data_count -= head.data_count;
  }
  return split(head, most_elements, sink) && split(rest, most_elements, sink);
}

// Takes the tail off a box, as a box of its own.
Box detach_tail(Box& box) {
  Box tail = box;
  const int64_t run_bytes = take_run(tail);
  for (Loop& loop : tail.loops) loop.src_step_bytes = 0;
  tail.src_offset_bytes = 0;
  tail.dst_offset_bytes += run_bytes;
  tail.unit_bytes = box.tail_bytes;
  tail.fills = true;
  tail.tail_bytes = box.tail_bytes = 0;
  simplify(tail);
  return tail;
}

// The same work, so many channels further on.
Work shifted(Work work, const ChannelLoop& loop, int64_t steps) {
  work.box.src_offset_bytes += steps * loop.src_step_bytes;
  work.box.dst_offset_bytes += steps * loop.dst_step_bytes;
  work.channels.first += steps * loop.channel_step;
  work.channels.src_first += steps * loop.channel_step;
  return work;
}

}  // namespace

ByteRange exact_span_of(const Geometry& geometry) {
  const auto is_whole = [](const Axis& axis) { return padded_extent(axis) == slot_count(axis); };
  if (element_count(geometry) == 0 ||
      std::all_of(geometry.axes.begin(), geometry.axes.end(), is_whole))
    return byte_span_of(geometry);
  ByteRange span{INT64_MAX, INT64_MIN};
  for_each_box(geometry, true, [&](const Box& box) {
    int64_t end = box.dst_offset_bytes + box.unit_bytes;
    for (const Loop& loop : box.loops) end += (loop.count - 1) * loop.dst_step_bytes;
    span = {lesser(span.begin, box.dst_offset_bytes), greater(span.end, end)};
    return true;
  });
  return in_whole_bytes(span, geometry.dtype);
}

WorkPlacer::WorkPlacer(const Conversion& conversion, Address src, Address dst,
                       const LaunchChoices& choices, Sink<PlacedWork> sink)
    : conversion_(conversion),
      src_(src),
      dst_(dst),
      readable_end_(moved(src, exact_span_of(conversion.from).end)),
      max_launch_elements_(choices.max_launch_elements),
      sink_(sink) {}

bool WorkPlacer::operator()(const Work& work) const {
  if (work.converts()) return convert(work, work.channels.more_groups.size());
  return work.box.fills ? fill(work.box) : move(work.box);
}

bool WorkPlacer::move(const Box& box) const {
  PlacedWork work = start(box);
  Address all_bits = chunk_bytes | work.dst | static_cast<Address>(box.unit_bytes | box.tail_bytes);
  if (!box.fills) all_bits |= work.src;
  for (const Loop& loop : box.loops)
    all_bits |= static_cast<Address>(loop.src_step_bytes | loop.dst_step_bytes);
  const auto bytes = static_cast<int64_t>(all_bits & ~(all_bits - 1));
  work.src_bytes = work.dst_bytes = bytes;
  if (bytes == box.unit_bytes) return finish(work, box.tail_bytes / bytes, box.fills);

  // These addresses need the unit as the first loop. A tail that follows several units cannot
  // follow that.
  if (box.tail_bytes != 0 && !box.loops.empty() && box.loops[0].dst_step_bytes == box.unit_bytes) {
    Box data = box;
    const Box tail = detach_tail(data);
    return move(data) && fill(tail);
  }
  work.loops.insert(0, {{box.unit_bytes / bytes, bytes, bytes}, false});
  return finish(work, box.tail_bytes / bytes, box.fills);
}

bool WorkPlacer::fill(Box box) const {
  box.unit_bytes = take_run(box);
  return move(box);
}

// A launch has one table of constants, so each group gets its own, and a long group several.
bool WorkPlacer::convert(const Work& work, int outer_loops) const {
  if (outer_loops != 0) {
    const ChannelLoop& loop = work.channels.more_groups[outer_loops - 1];
    for (int64_t i = 0; i < loop.count; ++i) {
      if (!convert(shifted(work, loop, i), outer_loops - 1)) return false;
    }
    return true;
  }
  const Loop& group = work.channels.group;
  const int64_t most = max_table_channels(*conversion_.recipe);
  if (group.count <= most) return convert_group(work);
  for (int64_t done = 0; done < group.count; done += most) {
    Work part = shifted(work, {group, 1}, done);
    part.channels.src_count = part.channels.group.count = lesser(most, group.count - done);
    if (done + most < group.count) part.box.tail_bytes = 0;
    if (!convert_group(part)) return false;
  }
  return true;
}

bool WorkPlacer::convert_group(const Work& work) const {
  HostTable table;
  fill_table(*conversion_.recipe, work.channels, table);
  PlacedWork placed = start(work.box);
  placed.src_bytes = conversion_.from.dtype.bytes;
  placed.dst_bytes = conversion_.to.dtype.bytes;
  placed.table = &table;
  if (work.channels.group.count > 1) {
    placed.loops.insert_sorted({work.channels.group, true}, [](const Loop& a, const Loop& b) {
      return magnitude(a.dst_step_bytes) < magnitude(b.dst_step_bytes);
    });
  }
  return finish(placed, work.box.tail_bytes / placed.dst_bytes, false);
}

PlacedWork WorkPlacer::start(const Box& box) const {
  PlacedWork work{};
  work.src = moved(src_, box.src_offset_bytes);
  work.dst = moved(dst_, box.dst_offset_bytes);
  work.readable_end = readable_end_;
  work.padding = read_element<Chunk>(conversion_.padding.bytes);
  for (const Loop& loop : box.loops) work.loops.push_back({loop, false});
  return work;
}

bool WorkPlacer::finish(PlacedWork work, int64_t tail_slots, bool fills) const {
  if (work.loops.empty() || work.loops[0].dst_step_bytes != work.dst_bytes)
    work.loops.insert(0, {{1, 0, work.dst_bytes}, false});
  work.data_count = fills ? 0 : work.loops[0].count;
  work.loops[0].count += tail_slots;
  return split(work, max_launch_elements_, sink_);
}

}  // namespace restride::detail::gpu
