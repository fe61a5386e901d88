// Spreads a call over its executor's threads.
#pragma once

#include "restride/detail/lower/backend.hpp"

namespace restride::detail {

// Below this, handing a part to a spinning thread costs about as much as the part takes.
inline constexpr int64_t min_part_bytes = int64_t{64} * 1024;

inline namespace RESTRIDE_ISA {

inline int parts_worth(int64_t bytes, int64_t work_items = INT32_MAX) {
  return static_cast<int>(clamp(bytes / min_part_bytes, 1, lesser(work_items, INT32_MAX)));
}

// Running on the CPU instead would crash on the GPU's pointers.
inline Status check_not_a_stream(const Executor& executor) {
  if (Access::stream(executor) == nullptr) return {};
  return fail(StatusCode::invalid_argument,
              "a stream was given, but both sides are on the CPU; mark a GPU's memory with "
              ".on(Device::cuda())");
}

// Calls `run(part)` for the call's own part, or on as many threads as are there and worth it.
template <class Run>
RESTRIDE_INLINE Status run_parts(const Call& call, int max_parts, const Run& run) {
  int parts = 1;
  if (call.executor != nullptr) {
    RESTRIDE_TRY(check_not_a_stream(*call.executor));
    if (max_parts > 1) parts = static_cast<int>(lesser(call.executor->threads(), max_parts));
  }
  if (parts <= 1) return run(call.part), Status();
  const auto run_one = [&](int index) { run(Part{index, parts}); };
  const auto task = [](const void* context, int index) {
    (*static_cast<decltype(&run_one)>(context))(index);
  };
  call.executor->parallel_for(parts, Task(task, &run_one));
  return {};
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
