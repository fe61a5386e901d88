// Cuts a work that converts into slices that fit L1, and says how each gets to the cast and back.
//
// Runs follow the side with the wider elements, called the leading side, so it is the narrower ones
// that get rearranged: u8 pixels are deinterleaved and then widened, and f32 planes are narrowed
// and then interleaved.
#pragma once

#include "restride/detail/cpu/staged/caster.hpp"
#include "restride/detail/cpu/staged/staged_step.hpp"
#include "restride/detail/element/recipe.hpp"
#include "restride/detail/lower/simplify.hpp"

namespace restride::detail {

// A slice's size on its wider side, which is seldom the staged one. Larger slices have longer runs,
// and smaller ones leave more of L1 to the stage.
inline constexpr int64_t max_slice_bytes = int64_t{32} * 1024;
// The most elements after which a run's constants repeat, where channels take turns in it.
inline constexpr int64_t max_lane_period = 512;

inline namespace RESTRIDE_ISA {

class Slicer {
 public:
  Slicer(const Work& work, const Recipe& recipe, const Caster& caster)
      : work_(work),
        caster_(caster),
        leading_(caster.src_bytes > caster.dst_bytes ? src_step : dst_step),
        group_(work.channels.group),
        has_map_(recipe.spec.map.is_set) {
    choose_channels(recipe);
    for (int64_t slice_bytes = max_slice_bytes; !choose_extents(slice_bytes);) slice_bytes /= 2;
  }

  // Where a slice does not divide a loop, the remainder gets a step of its own. Together the steps
  // cover the work once, and none has more than max_stage_bytes in its stages.
  bool for_each_step(Sink<SlicedWork> sink) const {
    return for_each_shape([&](int remainders) {
      SlicedWork sliced;
      place_slices(remainders, sliced.step);
      route(remainders, sliced);
      return sink(sliced);
    });
  }

 private:
  using StepOf = int64_t Loop::*;
  static constexpr StepOf src_step = &Loop::src_step_bytes;
  static constexpr StepOf dst_step = &Loop::dst_step_bytes;

  // How the cast gets at the source's elements.
  enum class Reading {
    forwards,
    backwards,
    gathering,             // Straight from pixels of bytes, whose rows are long enough for it.
    gathering_from_stage,  // From such pixels, after their short rows have been put together.
  };

  // One slice. Its loops are in the order of the stages, innermost first.
  struct Shape {
    FixedVector<ChannelLoop, max_slice_loops> loops;  // With the channels', if they take turns.
    int64_t channels;
    Reading reading;
    // How many of the loops are one contiguous run on each side; or -1, for a stage.
    int src_run_loops;
    int dst_run_loops;
  };

  // The box's loops, and after them the group of channels.
  int loop_count() const { return work_.box.loops.size() + 1; }
  int channel_loop() const { return work_.box.loops.size(); }
  const Loop& loop(int index) const {
    return index == channel_loop() ? group_ : work_.box.loops[index];
  }
  int64_t bytes_of(StepOf side) const {
    return side == src_step ? caster_.src_bytes : caster_.dst_bytes;
  }

  // The elements that lie between one channel and the next.
  int64_t turn_length(StepOf side) const {
    int64_t length = 1;
    for (const Loop& pixels : work_.box.loops)
      length *= magnitude(pixels.*side) < magnitude(group_.*side) ? pixels.count : 1;
    return length;
  }

  // Whether the channels of a side are interleaved without gaps, at least for a whole run.
  bool is_dense(StepOf side) const {
    const int64_t period = turn_length(side) * group_.count;
    const auto continues = [&](const Loop& pixels) {
      return pixels.*side == period * bytes_of(side);
    };
    bool is_long = period >= min_cast_run || work_.box.loops.empty();
    for (const Loop& pixels : work_.box.loops) is_long = is_long || continues(pixels);
    return is_long && group_.*side == turn_length(side) * bytes_of(side);
  }

  // A map such as {2, 1, 0} or {0, 0, 0} is only a loop with another step in the source.
  bool find_even_step(const Recipe& recipe, int64_t& channels) const {
    const auto source = [&](int64_t i) { return source_channel(recipe, work_.channels.first + i); };
    channels = source(1) - source(0);
    for (int64_t i = 0; has_map_ && i < group_.count; ++i) {
      if (source(i) == Transform::constant_channel || source(i) != source(0) + i * channels)
        return false;
    }
    return true;
  }

  // Interleaved channels stay that way if the cast can give each lane its own constants, since
  // planes would have to be made and then unmade.
  bool lets_channels_take_turns(const Recipe& recipe) {
    int64_t map_step = 1;
    const bool can_vary = !is_per_channel(recipe.spec) || caster_.takes_lane_constants;
    if (group_.count == 1 || !can_vary || !find_even_step(recipe, map_step)) return false;
    group_.src_step_bytes *= map_step;
    const int64_t turn = turn_length(leading_);
    const bool has_tail = work_.box.tail_bytes != 0;
    const bool both = turn_length(src_step) < min_cast_run && turn_length(dst_step) < min_cast_run;
    const int64_t most =
        lesser(max_lane_period / turn, both ? max_lane_period : max_group_channels);
    const bool fits = turn < min_cast_run && (!has_tail || group_.count <= most);
    if (!fits || !(is_dense(leading_) || (both && !has_tail))) {
      group_ = work_.channels.group;
      return false;
    }

    const int64_t first_source = source_channel(recipe, work_.channels.first);
    map_offset_bytes_ =
        (first_source - work_.channels.src_first) * work_.channels.group.src_step_bytes;
    has_map_ = false;
    extents_[channel_loop()] = lesser(group_.count, most);
    return true;
  }

  // Planes that share cache lines go together. Others do only if they are small.
  void choose_channels(const Recipe& recipe) {
    has_planes_ = !lets_channels_take_turns(recipe);
    if (!has_planes_) return;
    const int64_t plane_bytes = iteration_count(work_.box.loops) * bytes_of(leading_);
    const bool go_together = has_map_ || magnitude(group_.src_step_bytes) < line_bytes ||
                             magnitude(group_.dst_step_bytes) < line_bytes;
    const int64_t most = go_together ? max_group_channels
                                     : clamp(max_slice_bytes / plane_bytes, 1, max_group_channels);
    extents_[channel_loop()] = lesser(group_.count, most);
  }

  int64_t src_channels(int64_t dst_channels) const {
    return has_map_ ? work_.channels.src_count : dst_channels;
  }

  // The loop that would lengthen one side's contiguous pieces, or -1; and their length so far.
  int next_loop(StepOf side, int64_t& piece_length) const {
    int next = -1;
    for (int i = 0; i < channel_loop(); ++i) {
      if (extents_[i] == loop(i).count) continue;
      if (next < 0 || magnitude(loop(i).*side) < magnitude(loop(next).*side)) next = i;
    }
    piece_length = 1;
    for (int i = 0; next >= 0 && i < loop_count(); ++i) {
      if (magnitude(loop(i).*side) <= magnitude(loop(next).*side)) piece_length *= extents_[i];
    }
    return next;
  }

  // Doubles whichever side has the shorter pieces, up to `slice_bytes`. Returns whether the stages
  // that this needs will fit.
  bool choose_extents(int64_t slice_bytes) {
    const Box& box = work_.box;
    const int64_t channels = extents_[channel_loop()];
    const int64_t src_pixel_bytes = src_channels(channels) * caster_.src_bytes;
    const int64_t dst_pixel_bytes = channels * caster_.dst_bytes;
    const int64_t most_pixels = slice_bytes / greater(src_pixel_bytes, dst_pixel_bytes);
    int64_t pixels = iteration_count(box.loops);
    for (int i = 0; i < channel_loop(); ++i) extents_[i] = loop(i).count;
    if (pixels > most_pixels) pixels = grow_extents(most_pixels);
    if (pixels * (src_pixel_bytes + dst_pixel_bytes) <= max_stage_bytes) return true;
    return for_each_shape([&](int remainders) {
      const Shape shape = shape_of(remainders);
      return stage_bytes(shape, src_step) + stage_bytes(shape, dst_step) <= max_stage_bytes;
    });
  }

  // Returns the pixels of a slice. The run before a tail stays whole.
  int64_t grow_extents(int64_t most_pixels) {
    int64_t pixels = 1;
    for (int i = 0; i < channel_loop(); ++i) {
      const bool has_tail =
          work_.box.tail_bytes != 0 && loop(i).dst_step_bytes == caster_.dst_bytes;
      pixels *= extents_[i] = has_tail ? loop(i).count : 1;
    }
    for (;;) {
      int64_t src_piece = 0;
      int64_t dst_piece = 0;
      const int for_src = next_loop(src_step, src_piece);
      const int for_dst = next_loop(dst_step, dst_piece);
      const int grown = src_piece < dst_piece ? for_src : for_dst;
      if (grown < 0) return pixels;
      const int64_t extent = lesser(2 * extents_[grown], loop(grown).count);
      if (pixels / extents_[grown] * extent > most_pixels) return pixels;
      pixels = pixels / extents_[grown] * extent;
      extents_[grown] = extent;
    }
  }

  // Calls `visit` with a bit for each loop whose remainder is meant, until it returns false.
  template <class Visit>
  bool for_each_shape(Visit visit) const {
    int ragged = 0;
    for (int i = 0; i < loop_count(); ++i)
      ragged |= (extents_[i] != loop(i).count && loop(i).count % extents_[i] != 0 ? 1 : 0) << i;
    int remainders = 0;
    do {
      if (!visit(remainders)) return false;
      remainders = (remainders - ragged) & ragged;  // The next subset.
    } while (remainders != 0);
    return true;
  }

  auto inner_first() const {
    return [side = leading_](const Loop& a, const Loop& b) {
      return magnitude(a.*side) < magnitude(b.*side);
    };
  }

  void place_slices(int remainders, StagedStep& step) const {
    step.src_offset_bytes = work_.box.src_offset_bytes + map_offset_bytes_;
    step.dst_offset_bytes = work_.box.dst_offset_bytes;
    step.first_channel = work_.channels.first;
    for (int i = 0; i < loop_count(); ++i) {
      const int64_t extent = extents_[i];
      if (extent == loop(i).count) continue;
      const Loop slices{loop(i).count / extent, extent * loop(i).src_step_bytes,
                        extent * loop(i).dst_step_bytes};
      if ((remainders >> i & 1) != 0) {
        step.src_offset_bytes += slices.count * slices.src_step_bytes;
        step.dst_offset_bytes += slices.count * slices.dst_step_bytes;
        if (i == channel_loop()) step.first_channel += slices.count * extent;
      } else if (i == channel_loop()) {
        step.groups.push_back({slices, extent});
      } else if (slices.count > 1) {
        step.slices.insert_sorted(slices, inner_first());
      }
    }
    for (const ChannelLoop& groups : work_.channels.more_groups) step.groups.push_back(groups);
  }

  Shape shape_of(int remainders) const {
    Shape shape;
    // The channels go first, so that they stay inside any loop with an equal step, as turn_length()
    // assumes.
    for (int n = 0; n < loop_count(); ++n) {
      const int i = n == 0 ? channel_loop() : n - 1;
      ChannelLoop part{loop(i), i == channel_loop() ? 1 : 0};
      part.count = (remainders >> i & 1) != 0 ? part.count % extents_[i] : extents_[i];
      if (i == channel_loop()) shape.channels = part.count;
      if (part.count > 1 && (i != channel_loop() || !has_planes_))
        shape.loops.insert_sorted(part, inner_first());
    }
    shape.reading = reading_for(shape);
    if (shape.reading == Reading::backwards) shape.loops[0].src_step_bytes *= -1;
    shape.src_run_loops = src_channels(1) == 0                  ? shape.loops.size()
                          : shape.reading == Reading::gathering ? 1
                                                                : run_loops(shape, src_step);
    shape.dst_run_loops = work_.box.tail_bytes != 0 ? -1 : run_loops(shape, dst_step);
    return shape;
  }

  // A mirror or a gather costs the cast one shuffle for each register, which is less than any move.
  Reading reading_for(const Shape& shape) const {
    if (!has_planes_ || shape.loops.empty() || src_channels(1) == 0) return Reading::forwards;
    const int64_t step_bytes = shape.loops[0].src_step_bytes;
    const bool is_long = shape.loops[0].count >= min_cast_run;
    if (caster_.gathering != nullptr && magnitude(step_bytes) >= 2 &&
        magnitude(step_bytes) <= max_gathered_step) {
      if (is_long) return Reading::gathering;
      if (group_.src_step_bytes == 1 && planes_of(shape, src_step) == step_bytes &&
          iteration_count(shape.loops) >= min_cast_run)
        return Reading::gathering_from_stage;
    }
    return caster_.reads_backwards && step_bytes < 0 && is_long ? Reading::backwards
                                                                : Reading::forwards;
  }

  int run_loops(const Shape& shape, StepOf side) const {
    int count = 0;
    int64_t length = 1;
    while (count < shape.loops.size() && shape.loops[count].*side == length * bytes_of(side))
      length *= shape.loops[count++].count;
    return length >= min_cast_run || count == shape.loops.size() ? count : -1;
  }

  int64_t planes_of(const Shape& shape, StepOf side) const {
    return !has_planes_ ? 1 : side == src_step ? src_channels(shape.channels) : shape.channels;
  }

  int64_t stage_bytes(const Shape& shape, StepOf side) const {
    if ((side == src_step ? shape.src_run_loops : shape.dst_run_loops) >= 0) return 0;
    return planes_of(shape, side) * iteration_count(shape.loops) * bytes_of(side);
  }

  RESTRIDE_NOINLINE void route(int remainders, SlicedWork& sliced) const {
    const Shape shape = shape_of(remainders);
    StagedStep& step = sliced.step;
    step.channel_count = shape.channels;
    step.has_planes = has_planes_;
    step.has_channel_map = has_map_;
    step.src_first = work_.channels.src_first;
    const bool backwards = shape.reading == Reading::backwards;
    const bool gathers =
        shape.reading == Reading::gathering || shape.reading == Reading::gathering_from_stage;
    step.src_step_bytes = gathers     ? shape.loops[0].src_step_bytes
                          : backwards ? -caster_.src_bytes
                                      : caster_.src_bytes;
    step.src_start_bytes = backwards ? (shape.loops[0].count - 1) * caster_.src_bytes : 0;
    if (backwards)
      step.src_offset_bytes -= (shape.loops[0].count - 1) * shape.loops[0].src_step_bytes;
    step.src = side_of(shape, src_step, sliced.read);
    step.dst = side_of(shape, dst_step, sliced.write);
    sliced.write.tail_bytes = work_.box.tail_bytes;
    find_src_rows(sliced.read, step);

    const bool stages_src = step.src.stage_bytes != 0;
    const bool stages_dst = step.dst.stage_bytes != 0;
    step.run_length = step.turn_length = 1;
    int64_t place = 1;  // Of this loop in a stage.
    for (int i = 0; i < shape.loops.size(); place *= shape.loops[i++].count) {
      const ChannelLoop& part = shape.loops[i];
      if (part.channel_step != 0) step.turn_length = place;
      if ((stages_src || i < shape.src_run_loops) && (stages_dst || i < shape.dst_run_loops) &&
          (i == 0 || !backwards)) {
        step.run_length *= part.count;
      } else {
        RESTRIDE_ASSERT(part.channel_step == 0);
        step.runs.push_back(
            {part.count, stages_src ? place * magnitude(step.src_step_bytes) : part.src_step_bytes,
             stages_dst ? place * caster_.dst_bytes : part.dst_step_bytes});
      }
    }
    step.repeat = step.runs.empty() ? Loop{1, 0, 0} : step.runs.remove(0);
  }

  // Also gives the move between the side and its stage, if it has one.
  StagedStep::Side side_of(const Shape& shape, StepOf side, Box& move) const {
    const int64_t bytes = stage_bytes(shape, side);
    if (bytes == 0) return {0, true, group_.*side};
    int64_t stage_step_bytes = move.unit_bytes = bytes_of(side);
    int64_t span_bytes = move.unit_bytes;
    const auto add_loop = [&](int64_t count, int64_t step_bytes) {
      Loop loop{count, stage_step_bytes, stage_step_bytes};
      loop.*side = step_bytes;
      move.loops.push_back(loop);
      stage_step_bytes *= count;
      span_bytes += (count - 1) * magnitude(step_bytes);
    };
    const bool keeps_pixels = side == src_step && shape.reading == Reading::gathering_from_stage;
    if (keeps_pixels) add_loop(planes_of(shape, side), group_.*side);
    for (const Loop& part : shape.loops) add_loop(part.count, part.*side);
    const int64_t plane_step_bytes = keeps_pixels ? move.unit_bytes : stage_step_bytes;
    if (!keeps_pixels) add_loop(planes_of(shape, side), group_.*side);
    simplify(move);
    return {bytes, span_bytes <= 2 * bytes, plane_step_bytes};
  }

  static void find_src_rows(const Box& read, StagedStep& step) {
    step.src_rows = {0, 0, 0};
    step.src_row_bytes = 0;
    if (step.src.can_prefetch_next_slice) return;
    Box in_order = read;
    in_order.loops.clear();
    for (const Loop& loop : read.loops) {
      if (loop.src_step_bytes < 0) return;
      if (loop.src_step_bytes > 0)
        in_order.loops.push_back({loop.count, loop.src_step_bytes, loop.src_step_bytes});
    }
    simplify(in_order);
    // Rows that are closer together than lines are one run, which the hardware follows.
    if (in_order.loops.size() != 1 || in_order.loops[0].src_step_bytes < line_bytes) return;
    step.src_rows = in_order.loops[0];
    step.src_row_bytes = in_order.unit_bytes;
  }

  const Work& work_;
  const Caster& caster_;
  StepOf leading_;
  Loop group_;
  bool has_map_;
  bool has_planes_ = true;
  int64_t map_offset_bytes_ = 0;
  int64_t extents_[max_loops];  // Of a slice, along each loop.
};

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
