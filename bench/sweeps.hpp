// Cases that are generated, so that nobody can tune to them.
#pragma once

#include "workload.hpp"

namespace restride::bench {

// The group "models": NCHW to NHWC or back, with the batches, channels and planes of real networks.
std::vector<Workload> model_workloads(int64_t count, std::uint64_t seed);

// The group "random": permutations of rank 2 to 6, of 64 KiB to 64 MiB.
std::vector<Workload> random_workloads(int64_t count, std::uint64_t seed);

// The group "channels": 2 to 16 planes of 224 x 224 to pixels and back, for each element size.
std::vector<Workload> channel_workloads();

}  // namespace restride::bench
