// Runs a plan that has a transform: for each chunk, gather, cast and scatter (see cpu/chunks.hpp).
//
// Such plans store no steps. Working them out again takes a microsecond or two for each group of
// channels, and keeps every Plan small.
#pragma once

#include "restride/detail/api/describe.hpp"
#include "restride/detail/api/plan.hpp"
#include "restride/detail/base/float_environment.hpp"
#include "restride/detail/cpu/cast_tiers.hpp"
#include "restride/detail/cpu/move/odometer.hpp"
#include "restride/detail/cpu/staged/chunks.hpp"
#include "restride/detail/cpu/staged/run_caster.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

// What is the same for all of a plan's chunks.
class TransformedPlan {
 public:
  explicit TransformedPlan(const PlanState& state)
      : plan(state),
        spec(state.transform.spec),
        channels(spec, plan.from, plan.to, plan.fills_padding),
        caster(spec, plan.from.dtype, plan.to.dtype, find_casts(plan.tier)) {}

  // Calls `visit(group, chunking)`.
  template <class Visit>
  void for_each_chunking(Visit visit) const {
    channels.for_each_pixel_box([&](const Box& pixels) {
      const int64_t most = channels_at_once(pixels);
      for (int64_t first = 0; first < channels.channels();) {
        const ChannelGroup group = channels.group_at(first, most);
        Chunker(pixels, group, plan.from.dtype.bytes, plan.to.dtype.bytes)
            .for_each_chunking([&](const Chunking& chunking) { visit(group, chunking); });
        first += group.dst.count;
      }
      return true;
    });
  }

  // The stages are in L1, so their moves neither prefetch nor stream.
  void prepare_move(const Box& box, Step& step) const {
    plan.kernels->prepare(box, in_cache(plan.conditions.block_bytes), step);
  }

  const PlanState& plan;
  const TransformSpec& spec;
  const ChannelLowering channels;
  const RunCaster caster;

 private:
  // Interleaved channels go a cache line or more at a time. Planes go together only if they are
  // small.
  int64_t channels_at_once(const Box& pixels) const {
    const int64_t src_bytes = plan.from.dtype.bytes;
    const int64_t dst_bytes = plan.to.dtype.bytes;
    if (magnitude(channels.src_step_bytes()) < line_bytes ||
        magnitude(channels.dst_step_bytes()) < line_bytes) {
      return max_group_channels;
    }
    const int64_t plane_bytes = iteration_count(pixels.loops) * greater(src_bytes, dst_bytes);
    return clamp(chunk_stage_bytes / plane_bytes, 1, max_group_channels);
  }
};

class ChunkRunner {
 public:
  ChunkRunner(const TransformedPlan& transformed, const ChannelGroup& group,
              const Chunking& chunking)
      : plan_(transformed.plan), caster_(transformed.caster), chunking_(chunking) {
    const TransformSpec& spec = transformed.spec;
    if (chunking.src.staged) transformed.prepare_move(chunking.src.move, gather_);
    if (chunking.dst.staged) transformed.prepare_move(chunking.dst.move, scatter_);
    for (int64_t i = 0; i < group.dst.count; ++i) {
      const int64_t channel = group.dst.first + i;
      const int64_t source = source_channel(spec, channel);
      if (source == Transform::constant_channel) {
        RunCaster::write_constant_channel(spec, plan_.from.dtype, plan_.to.dtype, channel,
                                          find_casts(plan_.tier), constant_);
        planes_.push_back({0, constant_, no_arithmetic});
      } else {
        planes_.push_back({(source - group.src.first) * chunking.src.plane_step_bytes, nullptr,
                           arithmetic_of(spec, plan_.from.dtype, plan_.to.dtype,
                                         spec.describes_source ? source : channel)});
      }
    }
    tail_slots_ = group.tail_slots;
  }

  void run(const Byte* src, Byte* dst, int64_t first, int64_t last) {
    Odometer position(chunking_.chunks, first);
    for (int64_t chunk = first; chunk < last; ++chunk) {
      const Byte* from = src + (chunking_.src_offset_bytes + position.src_bytes);
      Byte* to = dst + (chunking_.dst_offset_bytes + position.dst_bytes);
      position.advance();
      Run planes{chunking_.src.staged ? src_stage_ : from, chunking_.dst.staged ? dst_stage_ : to,
                 chunking_.run_length};
      // Without this, memory would stand idle while a chunk is being rearranged.
      if (chunking_.src.is_foreseeable)
        planes.later_src = src + (chunking_.src_offset_bytes + position.src_bytes);
      if (chunking_.dst.is_foreseeable)
        planes.later_dst = dst + (chunking_.dst_offset_bytes + position.dst_bytes);
      planes.repeat = chunking_.repeat;
      if (chunking_.src.staged) move(gather_, from, src_stage_);
      cast_planes(planes);
      // A stage keeps its constant planes from one chunk to the next.
      if (!chunking_.dst.staged || chunk == first) fill_constant_planes(planes);
      if (chunking_.dst.staged) move(scatter_, dst_stage_, to);
    }
  }

 private:
  struct ChannelPlane {
    int64_t src_offset_bytes;
    const Byte* constant;  // Null if it has a source.
    Arithmetic arithmetic;
  };

  void move(const Step& step, const Byte* src, Byte* dst) const {
    run_step(step, src, dst, plan_.fill, 0, step.work_items);
  }

  // Calls `visit` with the runs of one plane. `first` is the first plane's first run.
  template <class Visit>
  void for_each_run(const Run& first, int64_t src_plane_bytes, int64_t plane, Visit visit) const {
    const int64_t dst_plane_bytes = plane * chunking_.dst.plane_step_bytes;
    Odometer position(chunking_.runs, 0);
    for (int64_t done = 0; done < chunking_.pixels;
         done += first.count * first.repeat.count, position.advance()) {
      visit(shifted(first, src_plane_bytes + position.src_bytes,
                    dst_plane_bytes + position.dst_bytes));
    }
  }

  void cast_planes(const Run& first) const {
    for (int i = 0; i < planes_.size(); ++i) {
      const ChannelPlane& plane = planes_[i];
      if (plane.constant != nullptr) continue;
      for_each_run(first, plane.src_offset_bytes, i,
                   [&](const Run& runs) { caster_(runs, plane.arithmetic); });
    }
  }

  void fill_constant_planes(const Run& first) const {
    const int64_t element_bytes = plan_.to.dtype.bytes;
    const int64_t run_bytes = first.count * element_bytes;
    for (int i = 0; i < planes_.size() + tail_slots_; ++i) {
      const Byte* value = i < planes_.size() ? planes_[i].constant : plan_.fill;
      if (value == nullptr) continue;
      const auto fill = [&](const Run& run) {
        std::memcpy(run.dst, value, to_size(element_bytes));
        for (int64_t done = element_bytes; done < run_bytes; done *= 2) {
          std::memcpy(run.dst + done, run.dst, to_size(lesser(done, run_bytes - done)));
        }
      };
      for_each_run(first, 0, i, [&](const Run& runs) { for_each_repeat(runs, fill); });
    }
  }

  const PlanState& plan_;
  const RunCaster& caster_;
  const Chunking& chunking_;
  Step gather_;
  Step scatter_;
  FixedVector<ChannelPlane, max_group_channels> planes_;
  int64_t tail_slots_;
  Byte constant_[8];
  alignas(line_bytes) Byte src_stage_[chunk_stage_bytes];
  alignas(line_bytes) Byte dst_stage_[chunk_stage_bytes];
};

inline void run_transformed(const PlanState& plan, const void* src, void* dst, int part,
                            int parts) {
  const DefaultFloatEnvironment environment;
  const TransformedPlan transformed(plan);
  const Share share{plan, src, dst, parts};
  transformed.for_each_chunking([&](const ChannelGroup& group, const Chunking& chunking) {
    const Interval mine =
        share_of(iteration_count(chunking.chunks), share.take_turn(part), share.parts);
    if (mine.count == 0) return;
    ChunkRunner(transformed, group, chunking)
        .run(static_cast<const Byte*>(src), static_cast<Byte*>(dst), mine.begin,
             mine.begin + mine.count);
  });
  if (!plan.fills_padding) return;
  lower_padding(plan.to, transformed.channels.writes_tails(), [&](Box fill) {
    Step step;
    fit_to_fill(fill, plan.fill_unit_bytes);
    plan.kernels->prepare(fill, plan.conditions, step);
    share.run_step(step, share.take_turn(part));
    return true;
  });
}

// Returns the strategy of the first move, and describes the first few chunkings if `out` is given.
inline const char* describe_transformed(const PlanState& plan, std::string* out) {
  const TransformedPlan transformed(plan);
  const char* first_strategy = nullptr;
  int count = 0;
  transformed.for_each_chunking([&](const ChannelGroup& group, const Chunking& chunking) {
    if (++count > max_described_boxes) return;
    const auto strategy_of = [&](const Chunking::Route& route) {
      Step step;
      if (!route.staged) return "none";
      transformed.prepare_move(route.move, step);
      if (first_strategy == nullptr) first_strategy = step.strategy;
      return step.strategy;
    };
    const char* gather = strategy_of(chunking.src);
    const char* scatter = strategy_of(chunking.dst);
    if (out == nullptr) return;
    add_line(*out, "box {}: {} chunks of {} pixels x {} channels",
             {count, iteration_count(chunking.chunks), chunking.pixels, group.dst.count});
    add_line(*out, "  gather    {}", {gather});
    add_line(*out, "  cast      runs of {}, {}", {chunking.run_length, transformed.caster.name()});
    add_line(*out, "  scatter   {}", {scatter});
  });
  if (out != nullptr && count > max_described_boxes) add_line(*out, "and more boxes");
  return first_strategy != nullptr ? first_strategy : count != 0 ? "cast" : "none";
}

inline Status build_transformed(PlanState& plan, const Layout& from, const Layout& to,
                                const TransformSpec& spec, const Options& options) {
  if (spec.kind == TransformSpec::Kind::cast && !spec.map.is_set && from.dtype() == to.dtype()) {
    return build_plan(plan, from, to, options);
  }
  RESTRIDE_TRY(take_layouts(plan, from, to));
  RESTRIDE_TRY(check_transform(spec, plan.from, plan.to));
  RESTRIDE_TRY(apply_options(plan, options));
  plan.transform = PlannedTransform(spec);
  plan.run_transformed = run_transformed;
  plan.describe_transformed = describe_transformed;
  return plan.backend != nullptr ? plan.backend->plan(plan) : Status();
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail

namespace restride {

RESTRIDE_API Plan::Plan(const Layout& from, const Layout& to, const Transform& transform,
                        const Options& options) {
  detail::start_plan(state_);
  const Status built =
      detail::build_transformed(state_, from, to, detail::Access::state(transform), options);
  if (!built.ok()) state_.status = built;
}

RESTRIDE_API Plan make_plan(const Layout& from, const Layout& to, const Transform& transform,
                            const Options& options) {
  return {from, to, transform, options};
}

}  // namespace restride
