// Tells people what the CPU will do with a plan.
#pragma once

#include "restride/detail/base/text_output.hpp"
#include "restride/detail/cpu/stored_steps.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

// A step does not keep the box that it came from, so this lowers the conversion again.
class StepDescriber {
 public:
  // `out` may be null.
  StepDescriber(const Conversion& conversion, const StepMaker& maker, std::string* out)
      : conversion_(conversion), maker_(maker), out_(out) {}

  // Returns the strategy that moves the most data.
  RESTRIDE_COLD const char* describe() {
    const bool is_all = lower(conversion_, whole_run, [&](const Work& work) {
      if (!work.converts()) return add_move(work.box);
      return maker_.for_each_staged(work, *conversion_.recipe,
                                    [&](const StagedRun& run) { return add_staged(run); });
    });
    if (out_ != nullptr && count_ == 0) add_line(*out_, "no elements, so nothing to do");
    if (out_ != nullptr && !is_all) add_line(*out_, "and more boxes");
    return main_strategy_;
  }

 private:
  void consider(const char* strategy, int64_t amount) {
    if (amount <= most_) return;
    most_ = amount;
    main_strategy_ = strategy;
  }

  RESTRIDE_COLD bool add_move(const Box& box) {
    if (++count_ > max_described_boxes) return false;
    MoveStep step;
    maker_.make_move(box, conversion_.padding, step);
    if (!box.fills) consider(step.strategy, box.unit_bytes * iteration_count(box.loops));
    if (out_ == nullptr) return true;
    std::string& out = *out_;
    add(out, "box {}: {} {}-byte units", {count_, box.fills ? "fills" : "copies", box.unit_bytes});
    if (box.tail_bytes != 0) add(out, " and {} bytes of padding after each run", {box.tail_bytes});
    add_line(out, ", at offsets {} -> {}", {box.src_offset_bytes, box.dst_offset_bytes});
    for (int i = box.loops.size() - 1; i >= 0; --i) {
      const Loop& loop = box.loops[i];
      add_line(out, "  loop      {} times, steps {} -> {}",
               {loop.count, loop.src_step_bytes, loop.dst_step_bytes});
    }
    const Matrix& matrix = step.matrix;
    add_line(out, "  strategy  {}: {}", {step.strategy, step.reason});
    const Schedule& schedule = step.schedule;
    const bool prefetches = schedule.prefetches_next_src || schedule.prefetches_next_dst;
    add_line(out, "  tiling    {} x {} matrix in blocks of {} x {}, {} stores{}{}",
             {matrix.rows.count, matrix.cols.count, matrix.rows.block, matrix.cols.block,
              schedule.streams ? "streaming" : "cached", schedule.stages ? " from a stage" : "",
              prefetches ? ", prefetching" : ""});
    return true;
  }

  RESTRIDE_COLD bool add_staged(const StagedRun& run) {
    if (++count_ > max_described_boxes) return false;
    const StagedStep& step = run.step;
    const int64_t planes = step.has_planes ? step.channel_count : 1;
    const int64_t elements =
        planes * step.run_length * step.repeat.count * iteration_count(step.runs);
    const MoveStep* move = run.read != nullptr ? run.read : run.write;
    consider(move != nullptr ? move->strategy : "cast", elements * work_items_of(step));
    if (out_ == nullptr) return true;
    const auto name_of = [](const MoveStep* side) {
      return side != nullptr ? side->strategy : "direct";
    };
    const int kernels = run.caster.links.size();
    add_line(*out_, "box {}: {} slices of {} elements, with {} {}",
             {count_, work_items_of(step), elements, step.channel_count,
              !step.has_planes ? "channels taking turns"
              : planes == 1    ? "plane"
                               : "planes"});
    add_line(*out_, "  read      {}", {name_of(run.read)});
    add_line(*out_, "  cast      runs of {}{}, by {} vector kernel{}",
             {step.run_length,
              magnitude(step.src_step_bytes) != run.caster.src_bytes ? " gathered from pixels"
              : step.src_step_bytes < 0                              ? " backwards"
                                                                     : "",
              kernels, kernels == 1 ? "" : "s"});
    add_line(*out_, "  write     {}{}",
             {name_of(run.write), streams_result(run) ? ", streaming" : ""});
    return true;
  }

  const Conversion& conversion_;
  const StepMaker& maker_;
  std::string* out_;
  int count_ = 0;
  int64_t most_ = 0;
  const char* main_strategy_ = "none";
};

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
