// The ways in which a conversion could run, for measuring. The space of schedules is far too large
// to list, so a search moves through it from one choice to its neighbours.
#pragma once

#include <memory>
#include <vector>

#include "restride/detail/cpu/cpu_backend.hpp"
#include "restride/detail/tuning/key.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

// As Options::tuning, it makes any plan follow one choice.
class FixedChoice final : public MeasuredChoices {
 public:
  explicit FixedChoice(const Choice& choice) : choice_(choice) {}
  const Choice* find(std::uint64_t /*key*/) const override { return &choice_; }

 private:
  Choice choice_;
};

inline Choice choice_of(std::string_view strategy, const Schedule& schedule) {
  Choice choice{{}, schedule};
  strategy.copy(choice.strategy, sizeof choice.strategy - 1);
  return choice;
}

// What the policy asks for the largest move, or for the slices of a conversion that has a recipe.
inline Schedule main_schedule(const StoredSteps& steps, const Conversion& conversion) {
  const Conditions& conditions = steps.maker().conditions();
  const auto bytes_of = [](const MoveStep& step) {
    const Matrix& matrix = step.matrix;
    return matrix.rows.count * matrix.cols.count * matrix.unit_bytes *
           iteration_count(matrix.outer);
  };
  const MoveStep* largest = nullptr;
  for (const MoveStep& step : steps.moves())
    largest = largest == nullptr || bytes_of(step) > bytes_of(*largest) ? &step : largest;
  Schedule schedule = largest != nullptr ? schedule_for(*largest, conditions) : plain_schedule;
  if (conversion.recipe != nullptr) {
    const SliceSchedule slices = slice_schedule_for(conditions);
    schedule.prefetches_next_src = slices.prefetches_next_src;
    schedule.prefetches_next_dst = slices.prefetches_next_dst;
    schedule.streams = slices.streams;
  }
  return schedule;
}

// Two choices with the same fingerprint run alike, once their sizes have been rounded.
inline std::uint64_t fingerprint_of(const StoredSteps& steps, const Conversion& conversion) {
  Hash hash;
  const auto add = [&](std::initializer_list<int64_t> numbers) {
    for (const int64_t number : numbers) hash.add(number);
  };
  if (conversion.recipe != nullptr) {
    const SliceSchedule slices = steps.maker().slice_schedule();
    add({slices.prefetches_next_src, slices.prefetches_next_dst, slices.streams});
    return hash.value();
  }
  for (const MoveStep& step : steps.moves()) {
    const Matrix& matrix = step.matrix;
    const Schedule& schedule = step.schedule;
    const bool has_sweeps = step.strategy == tile::strategy.name;
    const bool has_order = matrix.rows.blocks > 1 && matrix.cols.blocks > 1;
    hash.add(step.strategy);
    add({matrix.rows.block, matrix.cols.block,
         has_sweeps ? lesser(schedule.sweep_bytes, matrix.cols.longest_block * matrix.unit_bytes)
                    : 0,
         schedule.src_ahead_bytes, schedule.dst_ahead_bytes, schedule.prefetches_next_src,
         schedule.prefetches_next_dst, schedule.streams, schedule.stages,
         has_sweeps && schedule.whole_tiles,
         has_order && schedule.block_order == BlockOrder::along_source});
    for (const Loop& loop : matrix.outer) hash.add(loop.dst_step_bytes);
  }
  return hash.value();
}

// Those that differ from `base` in one respect, or in a few that only pay together. The likeliest
// come first, for a short budget.
inline std::vector<Choice> neighbours_of(const Choice& base, bool may_switch_stores) {
  std::vector<Choice> found;
  const auto add = [&]() -> Schedule& { return found.emplace_back(base).schedule; };
  const auto vary = [&](auto Schedule::*field, auto... values) { ((add().*field = values), ...); };
  const Schedule& now = base.schedule;
  for (const bool prefetches : {true, false}) {
    Schedule& other = add();
    other.streams = may_switch_stores != now.streams;
    other.prefetches_next_src = prefetches;
    other.prefetches_next_dst = false;
    other.sweep_bytes = prefetches ? line_bytes : max_schedule_bytes;
    other.dst_ahead_bytes = line_bytes;
  }
  if (may_switch_stores) vary(&Schedule::streams, !now.streams);
  vary(&Schedule::prefetches_next_src, !now.prefetches_next_src);
  vary(&Schedule::prefetches_next_dst, !now.prefetches_next_dst);
  vary(&Schedule::whole_tiles, !now.whole_tiles);
  vary(&Schedule::run_bytes, 64, 128, 256, 512, 1024, 4096);
  vary(&Schedule::block_bytes, 4 << 10, 8 << 10, 16 << 10, 32 << 10, 128 << 10, 512 << 10);
  vary(&Schedule::sweep_bytes, 64, 256, 1024, max_schedule_bytes, 16, 32);
  vary(&Schedule::dst_ahead_bytes, 0, 64, 256, 2048);
  vary(&Schedule::src_ahead_bytes, 0, 256, 1024, 4096);
  vary(&Schedule::stages, !now.stages);
  vary(&Schedule::block_order, BlockOrder::along_source, BlockOrder::along_destination);
  vary(&Schedule::loop_order, LoopOrder::destination, LoopOrder::source, LoopOrder::either_side);
  for (const Strategy& strategy : strategies) found.push_back(choice_of(strategy.name, now));
  return found;
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
