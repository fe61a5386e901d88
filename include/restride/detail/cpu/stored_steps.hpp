// What a plan keeps for the CPU: its steps, so that a run has nothing left to decide.
#pragma once

#include "restride/detail/cpu/run_at_once.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

class StoredSteps {
 public:
  // Few conversions have more steps than this. Those that do are lowered again on each run, which
  // costs little beside their data, and keeps a plan off the heap.
  static constexpr int max_moves = 8;
  static constexpr int max_staged = 6;

  using Moves = FixedVector<MoveStep, max_moves>;

  void prepare(const Conversion& conversion, const Settings& settings, const Stager* stager) {
    maker_.start(conversion, settings, stager, Reuse::often);
    tier_ = settings.tier;
    is_complete_ = lower(conversion, whole_run, [&](const Work& work) {
      if (!work.converts()) return store_move(work.box, conversion.padding);
      return maker_.for_each_staged(work, *conversion.recipe,
                                    [&](const StagedRun& run) { return store_staged(run); });
    });
  }

  // Each part takes its share of every step.
  RESTRIDE_INLINE void run(const Conversion& conversion, const Call& call, Part part) const {
    if (!is_complete_) return run_at_once(maker_, conversion, call, part);
    with_arena(scratch_bytes_, [&](Arena scratch) RESTRIDE_INLINE_LAMBDA {
      if (!staged_.empty()) run_staged(conversion, call, part, scratch);
      for (int i = stage_moves_; i < moves_.size(); ++i)
        run_move(moves_[i], buffers_of(call, conversion.padding, scratch),
                 share_of(moves_[i].work_items, part));
    });
  }

  // More parts than this would leave some with nothing to do.
  int64_t most_work_items() const { return is_complete_ ? most_work_items_ : INT32_MAX; }

  const StepMaker& maker() const { return maker_; }
  const Moves& moves() const { return moves_; }
  Tier tier() const { return tier_; }
  bool is_measured() const { return maker_.conditions().is_measured; }
  bool is_complete() const { return is_complete_; }

 private:
  static constexpr int no_move = -1;

  // A plan can be copied, so its steps refer to each other by position.
  struct Staged {
    StagedStep step;
    int64_t work_items;
    int read;
    int write;
  };

  const MoveStep* move_at(int index) const { return index != no_move ? &moves_[index] : nullptr; }

  RESTRIDE_NOINLINE void run_staged(const Conversion& conversion, const Call& call, Part part,
                                    Arena scratch) const {
    for (const Staged& staged : staged_) {
      const StagedRun run{
          staged.step,     move_at(staged.read),         move_at(staged.write),  *conversion.recipe,
          maker_.caster(), *maker_.conditions().kernels, maker_.slice_schedule()};
      maker_.stager().run(run, buffers_of(call, conversion.padding, scratch),
                          share_of(staged.work_items, part));
    }
  }

  void count_in(int64_t work_items, int64_t scratch_bytes) {
    most_work_items_ = greater(most_work_items_, work_items);
    scratch_bytes_ = greater(scratch_bytes_, scratch_bytes);
  }

  bool store_move(const Box& box, const Fill& padding) {
    if (moves_.full()) return false;
    MoveStep& step = moves_.grow();
    maker_.make_move(box, padding, step);
    count_in(step.work_items, step.scratch_bytes);
    return true;
  }

  // Works that convert come before those that fill, so the stages' moves are the first.
  bool store_staged(const StagedRun& run) {
    RESTRIDE_ASSERT(stage_moves_ == moves_.size());
    const int own_moves = (run.read != nullptr ? 1 : 0) + (run.write != nullptr ? 1 : 0);
    if (staged_.full() || moves_.size() + own_moves > max_moves) return false;
    const auto store = [&](const MoveStep* move) {
      if (move == nullptr) return no_move;
      moves_.push_back(*move);
      return stage_moves_++;
    };
    staged_.push_back({run.step, work_items_of(run.step), store(run.read), store(run.write)});
    count_in(staged_.back().work_items, maker_.stager().scratch_bytes(run));
    return true;
  }

  bool is_complete_ = false;
  Tier tier_ = Tier::portable;
  int stage_moves_ = 0;
  int64_t scratch_bytes_ = 0;
  int64_t most_work_items_ = 1;
  Moves moves_;
  FixedVector<Staged, max_staged> staged_;
  StepMaker maker_;
};

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
