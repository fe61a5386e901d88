#include "cuda/describe.hpp"

#include "cuda/plan/nests.hpp"
#include "cuda/plan/strategies.hpp"
#include "cuda/queue.hpp"
#include "restride/detail/base/text_output.hpp"

namespace restride::detail::gpu {
namespace {

void describe_launch(std::string& out, int number, const PlacedWork& work, const Launch& launch) {
  if (work.converts()) {
    add_line(out, "launch {}: converts {} to {}",
             {number, text_of(work.table->formula.from), text_of(work.table->formula.to)});
  } else {
    add_line(out, "launch {}: {} {}-byte elements",
             {number, work.data_count == 0 ? "fills" : "copies", work.dst_bytes});
  }
  for (int i = work.loops.size() - 1; i >= 0; --i) {
    const WorkLoop& loop = work.loops[i];
    if (loop.count == 1) continue;
    add(out, "  loop      {} {}, steps {} -> {}",
        {loop.count, loop.is_channel ? "channels" : "times", loop.src_step_bytes,
         loop.dst_step_bytes});
    add_line(out, i == 0 && work.has_padding() ? ", the last {} for padding" : "",
             {loop.count - work.data_count});
  }
  add_line(out, "  strategy  {}: {}", {launch.strategy, purpose_of(launch.strategy)});
  add_line(out, "  grid      {} blocks of {} threads",
           {int64_t{launch.grid.blocks}, int64_t{launch.grid.threads}});
}

}  // namespace

const char* describe_launches(const Conversion& conversion, int gpu, const LaunchChoices& choices,
                              std::string* out) {
  if (out != nullptr) {
    add_line(*out, "device cuda:{}, {}for pointers aligned to 16 bytes",
             {gpu, check_exists(gpu).ok() ? "" : "absent, "});
  }
  const char* main_strategy = "none";
  int64_t most_bytes = 0;
  int count = 0;
  constexpr Address aligned = Address{1} << 61;
  const auto describe_work = [&](const PlacedWork& work) {
    if (++count > max_described_boxes) return false;
    Launch launch;
    choose(work, choices.preferred_strategy, launch);
    if (out != nullptr) describe_launch(*out, count, work, launch);
    if (work.data_count != 0 && work.count() * work.dst_bytes > most_bytes) {
      most_bytes = work.count() * work.dst_bytes;
      main_strategy = launch.strategy;
    }
    return true;
  };
  const auto describe_nest = [&](const Launch& launch) {
    if (++count > max_described_boxes) return false;
    main_strategy = launch.strategy;
    most_bytes = INT64_MAX;
    if (out != nullptr) {
      add_line(*out, "launch {}: a nest, in {} blocks of {} threads",
               {count, int64_t{launch.grid.blocks}, int64_t{launch.grid.threads}});
    }
    return true;
  };
  lower_with_nests(conversion, WorkPlacer(conversion, aligned, aligned, choices, describe_work),
                   [&](const Nest& nest) {
                     return launch_nest(conversion, nest, aligned, aligned, choices, describe_nest);
                   });
  if (out != nullptr && count == 0) add_line(*out, "no elements, so nothing to do");
  if (out != nullptr && count > max_described_boxes) add_line(*out, "and more launches");
  return main_strategy;
}

}  // namespace restride::detail::gpu
