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

RESTRIDE_COLD inline Status refuse_stream() {
  return fail(StatusCode::invalid_argument,
              "a stream was given, but both sides are on the CPU; mark a GPU's memory with "
              ".on(Device::cuda())");
}

// Running on the CPU instead would crash on the GPU's pointers.
inline Status check_not_a_stream(const Executor& executor) {
  return Access::stream(executor) == nullptr ? Status() : refuse_stream();
}

// It takes a copy of `run`. With a reference, the caller would have to keep `run` in memory even
// when it uses no threads, and a tiny tensor would take almost half as long again.
template <class Run>
RESTRIDE_NOINLINE void run_on_threads(const Executor& executor, int max_parts, Run run) {
  const auto parts = static_cast<int>(clamp(executor.threads(), 1, max_parts));
  const auto run_one = [&](int index) { run(Part{index, parts}); };
  const auto call = [](const void* context, int index) {
    (*static_cast<decltype(&run_one)>(context))(index);
  };
  const Task task(call, &run_one);
  parts == 1 ? task(0) : executor.parallel_for(parts, task);
}

// Calls `run(part)` for the call's own part, or on as many threads as are there and worth it.
template <class Run>
RESTRIDE_INLINE Status run_parts(const Call& call, int max_parts, const Run& run) {
  if (call.executor != nullptr && Access::stream(*call.executor) != nullptr) return refuse_stream();
  const bool uses_threads = call.executor != nullptr && max_parts > 1;
  uses_threads ? run_on_threads(*call.executor, max_parts, run) : run(call.part);
  return {};
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
