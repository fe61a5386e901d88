// The commands' use of a GPU.
#pragma once

#include <string>

#include "restride/plan.hpp"

namespace restride::cli {

// "cpu", "cuda" or "cuda:1".
Device parse_device(const std::string& text);

// Uploads the source whole, runs a plan within the GPU, and downloads the result. Its gaps keep
// their bytes.
void run_on_gpu(const Plan& plan, Device device, const void* src, int64_t src_bytes, void* dst,
                int64_t dst_bytes, bool has_gaps);

void print_gpus();

}  // namespace restride::cli
