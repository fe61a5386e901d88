// From the boxes that the CPU would get to works.
#include "cuda/plan/work.hpp"

#include <algorithm>

#include "restride/detail/cpu/cast_tiers.hpp"
#include "restride/detail/cpu/staged/run_caster.hpp"
#include "restride/detail/lower/fill.hpp"

namespace restride::detail::gpu {
namespace {

// Halves the outermost loop until indices fit in 32 bits. A long loop is cut at a round count,
// which keeps the second half as well aligned as the first.
bool split(const Work& work, int64_t most_elements, WorkSink sink) {
  if (work.count() <= most_elements) return sink(work);
  int cut = work.loops.size() - 1;
  while (work.loops[cut].count == 1 || work.loops[cut].is_channel) --cut;
  const WorkLoop& loop = work.loops[cut];
  const int64_t half = round_up(loop.count / 2, loop.count > 512 ? 256 : loop.count > 32 ? 16 : 1);
  Work head = work;
  Work rest = work;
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

// Whether (x / divisor - offset) / scale, and the remainders of its two divisions, are 0 or normal
// floats for every x. With small integers and these constants, all lie between 2^-105 and 2^62.
bool stays_in_range(DType from, const Arithmetic& arithmetic) {
  const auto is_moderate = [](double value) {
    return std::abs(value) >= 0x1p-30 && std::abs(value) <= 0x1p30;
  };
  return is_integer(from) && from.bytes <= 2 && is_moderate(arithmetic.scale) &&
         (arithmetic.offset == 0 || is_moderate(arithmetic.offset));
}

class WorkMaker {
 public:
  WorkMaker(const PlanState& plan, Address src, Address dst, WorkSink sink)
      : plan_(plan), src_(src), dst_(dst), sink_(sink) {}

  bool move(const Box& box) const {
    Work work = start(box);
    Address all_bits =
        chunk_bytes | work.dst | static_cast<Address>(box.unit_bytes | box.tail_bytes);
    if (!box.fills) all_bits |= work.src;
    for (const Loop& loop : box.loops)
      all_bits |= static_cast<Address>(loop.src_step_bytes | loop.dst_step_bytes);
    const auto bytes = static_cast<int64_t>(all_bits & ~(all_bits - 1));
    work.src_bytes = work.dst_bytes = bytes;
    if (bytes == box.unit_bytes) return finish(work, box.tail_bytes / bytes, box.fills);

    // The unit becomes the first loop. A tail that follows several units cannot follow that.
    if (box.tail_bytes != 0 && !box.loops.empty() &&
        box.loops[0].dst_step_bytes == box.unit_bytes) {
      Box data = box;
      const Box tail = detach_tail(data);
      return move(data) && fill(tail);
    }
    work.loops.insert(0, {{box.unit_bytes / bytes, bytes, bytes}, false});
    return finish(work, box.tail_bytes / bytes, box.fills);
  }

  bool fill(Box box) const {
    box.unit_bytes = take_run(box);
    return move(box);
  }

  // A transform that treats all channels alike needs no channel loop, and so no groups.
  bool convert_alike(bool with_tails) const {
    const Conversion<double> conversion =
        conversion_of(plan_, spec(), plan_.from.dtype, {{0, 1, 0, 0}, {0, 1, 0, 0}, 0});
    return lower_elements(plan_.from, plan_.to, 0, with_tails, [&](const Box& box) {
      return finish(start_converting(box, conversion), box.tail_bytes / plan_.to.dtype.bytes,
                    false);
    });
  }

  bool convert_groups(const ChannelLowering& channels) const {
    for (int64_t first = 0; first < channels.channels();) {
      const ChannelGroup group = channels.group_at(first, max_group_channels);
      const Conversion<double> conversion = conversion_of(plan_, spec(), plan_.from.dtype, group);
      if (!channels.for_each_pixel_box(
              [&](const Box& pixels) { return convert_group(pixels, group, conversion); }))
        return false;
      first += group.dst.count;
    }
    return true;
  }

 private:
  const TransformSpec& spec() const { return plan_.transform.spec; }

  Work start(const Box& box) const {
    Work work{};
    work.src = moved(src_, box.src_offset_bytes);
    work.dst = moved(dst_, box.dst_offset_bytes);
    work.readable_end = moved(src_, plan_.src_span.end);
    work.padding = read_element<Chunk>(plan_.fill);
    for (const Loop& loop : box.loops) work.loops.push_back({loop, false});
    return work;
  }

  Work start_converting(const Box& box, const Conversion<double>& conversion) const {
    Work work = start(box);
    work.src_bytes = plan_.from.dtype.bytes;
    work.dst_bytes = plan_.to.dtype.bytes;
    work.conversion = &conversion;
    return work;
  }

  bool convert_group(const Box& pixels, const ChannelGroup& group,
                     const Conversion<double>& conversion) const {
    Work work = start_converting(pixels, conversion);
    work.src = moved(work.src, group.src.offset_bytes);
    work.dst = moved(work.dst, group.dst.offset_bytes);
    if (group.dst.count > 1) {
      work.loops.insert_sorted(
          {{group.dst.count, group.src.step_bytes, group.dst.step_bytes}, true},
          [](const Loop& a, const Loop& b) {
            return magnitude(a.dst_step_bytes) < magnitude(b.dst_step_bytes);
          });
    }
    return finish(work, group.tail_slots, false);
  }

  bool finish(Work work, int64_t tail_slots, bool fills) const {
    if (work.loops.empty() || work.loops[0].dst_step_bytes != work.dst_bytes) {
      work.loops.insert(0, {{1, 0, work.dst_bytes}, false});
    }
    work.data_count = fills ? 0 : work.loops[0].count;
    work.loops[0].count += tail_slots;
    return split(work, plan_.gpu.max_launch_elements, sink_);
  }

  const PlanState& plan_;
  Address src_;
  Address dst_;
  WorkSink sink_;
};

}  // namespace

ByteRange exact_span_of(const Geometry& geometry) {
  const auto is_whole = [](const Axis& axis) { return padded_extent(axis) == slot_count(axis); };
  if (element_count(geometry) == 0 ||
      std::all_of(geometry.axes.begin(), geometry.axes.end(), is_whole))
    return span_of(geometry);
  ByteRange span{INT64_MAX, INT64_MIN};
  const auto include = [&](const Box& box) {
    int64_t end = box.dst_offset_bytes + box.unit_bytes;
    for (const Loop& loop : box.loops) end += (loop.count - 1) * loop.dst_step_bytes;
    span = {lesser(span.begin, box.dst_offset_bytes), greater(span.end, end)};
    return true;
  };
  lower(geometry, geometry, false, include);
  lower_padding(geometry, false, include);
  return span;
}

Conversion<double> conversion_of(const PlanState& plan, const TransformSpec& spec, DType from,
                                 const ChannelGroup& group) {
  const DType to = plan.to.dtype;
  Conversion<double> conversion;
  conversion.formula = {
      from, to, way_of(spec, from, to), Scaling::multiply, 1, lowest_of(to), highest_of(to), 1};
  conversion.channel_count = static_cast<Index>(group.dst.count);
  conversion.source_count = static_cast<Index>(group.src.count);
  for (int64_t i = 0; i < group.dst.count; ++i) {
    const int64_t channel = group.dst.first + i;
    const int64_t source = source_channel(spec, channel);
    Channel<double>& result = conversion.channels[i];
    if (source == Transform::constant_channel) {
      result = {0, 1, 0, Transform::constant_channel, 1};
      RunCaster::write_constant_channel(spec, from, to, channel, find_casts(plan.tier),
                                        reinterpret_cast<Byte*>(&result.addend));
      continue;
    }
    const Arithmetic arithmetic =
        arithmetic_of(spec, from, to, spec.describes_source ? source : channel);
    result = {arithmetic.offset, arithmetic.scale,
              static_cast<std::uint64_t>(arithmetic.zero_point),
              static_cast<std::int32_t>(source - group.src.first), 1};
    if (arithmetic.divides && conversion.formula.scaling != Scaling::divide) {
      conversion.formula.scaling =
          stays_in_range(from, arithmetic) ? Scaling::divide_in_range : Scaling::divide;
    }
    if (conversion.formula.scaling == Scaling::divide_in_range) {
      result.per_scale = 1 / static_cast<float>(arithmetic.scale);
      conversion.formula.per_divisor = 1 / static_cast<float>(arithmetic.divisor);
    }
    conversion.formula.divisor = arithmetic.divisor;
  }
  return conversion;
}

bool for_each_padding_work(const PlanState& plan, Address dst, bool without_tails, WorkSink sink) {
  const WorkMaker maker(plan, 0, dst, sink);
  return !plan.fills_padding ||
         lower_padding(plan.to, without_tails, [&](const Box& box) { return maker.fill(box); });
}

bool for_each_work(const PlanState& plan, Address src, Address dst, WorkSink sink) {
  if (element_count(plan.to) == 0) return true;
  const WorkMaker maker(plan, src, dst, sink);
  bool with_tails = takes_tails(plan.to, plan.fills_padding);
  bool go_on = true;
  if (!plan.has_transform()) {
    go_on = lower_elements(plan.from, plan.to, plan.to.dtype.bytes, with_tails,
                           [&](const Box& box) { return maker.move(box); });
  } else if (const TransformSpec& spec = plan.transform.spec;
             is_per_channel(spec) || spec.map.is_set) {
    const ChannelLowering channels(spec, plan.from, plan.to, plan.fills_padding);
    with_tails = channels.writes_tails();
    go_on = maker.convert_groups(channels);
  } else {
    go_on = maker.convert_alike(with_tails);
  }
  return go_on && for_each_padding_work(plan, dst, with_tails, sink);
}

}  // namespace restride::detail::gpu
