// The definitions for restride/plan.hpp: telling people what a plan does.
#pragma once

#include "restride/detail/base/text_output.hpp"
#include "restride/detail/cpu/steps.hpp"
#include "restride/detail/lower/backend.hpp"

namespace restride {
namespace detail {

inline namespace RESTRIDE_ISA {

inline void describe_layout(std::string& out, const char* label, const Geometry& geometry) {
  add(out, "{} {}, strides in bytes", {label, text_of(geometry)});
  for (const Axis& axis : geometry.axes) {
    add(out, " {}={}", {axis.name, axis.digits.back().stride_bytes});
    for (int i = axis.digits.size() - 2; i >= 0; --i) {
      add(out, " {}{}={}",
          {axis.digits[i].size, lower_case(axis.name), axis.digits[i].stride_bytes});
    }
  }
  out.push_back('\n');
}

inline void describe_step(std::string& out, int64_t number, const Box& box, const Step& step) {
  add(out, "box {}: {} {}-byte units", {number, box.fills ? "fills" : "copies", box.unit_bytes});
  if (box.tail_bytes != 0) add(out, " and {} bytes of padding after each run", {box.tail_bytes});
  add_line(out, ", at offsets {} -> {}", {box.src_offset_bytes, box.dst_offset_bytes});
  for (int i = box.loops.size() - 1; i >= 0; --i) {
    const Loop& loop = box.loops[i];
    add_line(out, "  loop      {} times, steps {} -> {}",
             {loop.count, loop.src_step_bytes, loop.dst_step_bytes});
  }
  const Plane& plane = step.plane;
  add_line(out, "  strategy  {}: {}", {step.strategy, step.reason});
  add_line(out, "  tiling    {} x {} plane in blocks of {} x {}, {} stores{}",
           {plane.rows.count, plane.cols.count, plane.rows.block, plane.cols.block,
            step.streams ? "streaming" : "cached", step.prefetches ? ", prefetching" : ""});
}

}  // namespace RESTRIDE_ISA
}  // namespace detail

RESTRIDE_API const char* Plan::strategy() const {
  const char* name = "none";
  int64_t most_bytes = 0;
  int boxes = 0;
  if (!ok()) return name;
  if (state_.backend != nullptr) return state_.backend->describe(state_, nullptr);
  if (state_.has_transform()) return state_.describe_transformed(state_, nullptr);
  detail::for_each_fresh_step(state_, [&](const detail::Box& box, const detail::Step& step) {
    const int64_t bytes = box.unit_bytes * detail::iteration_count(box.loops);
    if (!box.fills && bytes > most_bytes) {
      most_bytes = bytes;
      name = step.strategy;
    }
    return ++boxes < detail::max_described_boxes;
  });
  return name;
}

RESTRIDE_API std::string Plan::describe() const {
  std::string out;
  if (!ok()) {
    detail::add_line(out, "failed: {}", {status().message()});
    return out;
  }
  detail::describe_layout(out, "from", state_.from);
  detail::describe_layout(out, "to  ", state_.to);
  if (state_.backend != nullptr) {
    state_.backend->describe(state_, &out);
    return out;
  }
  detail::add_line(out, "tier {}, {}, worth up to {} thread{}",
                   {tier_name(tier()), state_.is_measured ? "measured" : "estimated", max_parts(),
                    max_parts() == 1 ? "" : "s"});
  if (state_.has_transform()) {
    state_.describe_transformed(state_, &out);
    return out;
  }
  int64_t boxes = 0;
  detail::for_each_fresh_step(state_, [&](const detail::Box& box, const detail::Step& step) {
    if (++boxes <= detail::max_described_boxes) detail::describe_step(out, boxes, box, step);
    return boxes <= detail::max_described_boxes;
  });
  if (boxes == 0) detail::add_line(out, "no elements, so nothing to do");
  if (boxes > detail::max_described_boxes) detail::add_line(out, "and more boxes");
  return out;
}

}  // namespace restride
