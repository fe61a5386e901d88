// Runs works as they are lowered, keeping nothing: for one-shot calls, and for the few plans that
// have too many steps to store.
#pragma once

#include "restride/detail/cpu/step_maker.hpp"
#include "restride/detail/cpu/threads.hpp"
#include "restride/detail/lower/lower.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

inline Buffers buffers_of(const Call& call, const Fill& padding, Arena scratch) {
  return {static_cast<const Byte*>(call.src), static_cast<Byte*>(call.dst), padding.bytes, scratch};
}

inline void run_portion(const MoveStep& step, const Portion& portion, const Fill& padding,
                        const Call& call) {
  with_arena(step.scratch_bytes, [&](Arena scratch) {
    run_move(step, buffers_of(call, padding, scratch), share_of(step.work_items, portion));
  });
}

RESTRIDE_NOINLINE inline void move_at_once(const StepMaker& maker, const Work& work,
                                           const Fill& padding, const Call& call) {
  MoveStep step;
  maker.make_move(work.box, padding, step);
  run_portion(step, work.portion, padding, call);
}

// For a call that is a single move of so many bytes. It is prepared once, however many threads
// share it.
inline Status run_only_work(const Work& work, int64_t bytes, const Settings& settings,
                            const Call& call) {
  StepMaker maker;
  maker.start(bytes, bytes, settings, Reuse::once);
  MoveStep step;
  maker.make_move(work.box, untouched_padding, step);
  return run_parts(call, parts_worth(bytes, step.work_items), [&](Part part) {
    run_portion(step, {part.index, part.index + 1, part.count}, untouched_padding, call);
  });
}

inline void convert_at_once(const StepMaker& maker, const Work& work, const Conversion& conversion,
                            const Call& call) {
  maker.for_each_staged(work, *conversion.recipe, [&](const StagedRun& run) {
    with_arena(maker.stager().scratch_bytes(run), [&](Arena scratch) {
      maker.stager().run(run, buffers_of(call, conversion.padding, scratch),
                         share_of(work_items_of(run.step), work.portion));
    });
    return true;
  });
}

RESTRIDE_NOINLINE inline void run_at_once(const StepMaker& maker, const Conversion& conversion,
                                          const Call& call, Part part) {
  lower(conversion, part, [&](const Work& work) {
    work.converts() ? convert_at_once(maker, work, conversion, call)
                    : move_at_once(maker, work, conversion.padding, call);
    return true;
  });
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
