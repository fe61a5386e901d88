// One conversion over many pairs of buffers.
#pragma once

#include "restride/detail/cpu/stored_steps.hpp"
#include "restride/detail/lower/nests/nest.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

// The plan's own steps expect one pair, which may well fit a cache that all the pairs do not. So
// each step is made again for their total, and then run on every pair.
RESTRIDE_NOINLINE inline void run_on_buffers(const StepMaker& maker, const Conversion& conversion,
                                             const BufferLists& buffers, Interval mine) {
  const auto for_each_pair = [&](int64_t scratch_bytes, const auto& run) {
    with_arena(scratch_bytes, [&](Arena scratch) {
      for (int64_t i = mine.begin; i < mine.begin + mine.count; ++i) {
        const Call call{buffers.sources[i], buffers.destinations[i], nullptr, whole_run};
        run(buffers_of(call, conversion.padding, scratch));
      }
    });
    return true;
  };
  const auto run_staged = [&](const StagedRun& staged) {
    return for_each_pair(maker.stager().scratch_bytes(staged), [&](const Buffers& pair) {
      maker.stager().run(staged, pair, {0, work_items_of(staged.step)});
    });
  };
  const auto run_box = [&](const Box& box) {
    MoveStep step;
    maker.make_move(box, conversion.padding, step);
    for_each_pair(step.scratch_bytes, [&](const Buffers& pair) {
      walk_items(step, pair, {0, step.work_items});
    });
    if (step.schedule.streams) step.kernels->fence_streams();
    return true;
  };
  lower(conversion, whole_run, [&](const Work& work) {
    return work.converts() ? maker.for_each_staged(work, *conversion.recipe, run_staged)
                           : run_box(work.box);
  });
}

inline Status run_many_on_cpu(const Conversion& conversion, const Backend& backend,
                              const Prepared& prepared, const BufferLists& buffers,
                              const Executor* executor) {
  const auto run_one = [&](int64_t i, const Executor* threads) {
    return backend.run(conversion, prepared,
                       {buffers.sources[i], buffers.destinations[i], threads, whole_run});
  };
  // A few large pairs would not share out evenly, so then the threads share each of them.
  const int threads = executor != nullptr ? executor->threads() : 1;
  if (prepared.max_parts >= threads && buffers.count < int64_t{4} * threads) {
    for (int64_t i = 0; i < buffers.count; ++i) RESTRIDE_TRY(run_one(i, executor));
    return {};
  }

  const int64_t all_bytes = saturating_product(payload_bytes(conversion.to), buffers.count);
  const Call call{nullptr, nullptr, executor, whole_run};
  return run_parts(call, parts_worth(all_bytes, buffers.count), [&](Part part) {
    const Interval mine = share_of(buffers.count, part);
    if (needs_nests(conversion)) {
      for (int64_t i = 0; i < mine.count; ++i) static_cast<void>(run_one(mine.begin + i, nullptr));
      return;
    }
    StepMaker maker = prepared.for_cpu.as<StoredSteps>().maker();
    maker.expect_times(buffers.count);
    run_on_buffers(maker, conversion, buffers, mine);
  });
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
