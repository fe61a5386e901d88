// The commands' threads, and their progress bar.
#pragma once

#include <cstdint>
#include <functional>

#include "restride/plan.hpp"

namespace restride::cli {

// The cores that this process may run on.
int available_cores();

// Calls `work(i)` for each i below `count`, on up to `threads` threads, starting them in order.
// `label` is for a ProgressBar, and null for none. If work throws, no more is
// started, and the error of the lowest i is thrown.
void for_each_in_parallel(int64_t count, int threads, const char* label,
                          const std::function<void(int64_t)>& work);

void run_in_parallel(const Plan& plan, const void* src, void* dst, int threads,
                     const char* label = "converting");

}  // namespace restride::cli
