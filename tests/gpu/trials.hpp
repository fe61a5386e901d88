// Random conversions on a GPU against the CPU, whose own results other tests hold to the oracle.
// They need no test framework, because machines with a GPU often have none.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "support/buffer.hpp"
#include "support/tensor_model.hpp"

namespace restride::test {

struct GpuSetup {
  Device src_device = Device::cuda();
  Device dst_device = Device::cuda();
  int64_t src_misalignment = 0;
  int64_t dst_misalignment = 0;
  Options options = {};
  std::optional<Transform> transform = {};
  const char* preferred_strategy = nullptr;
  int64_t max_launch_elements = 0;  // 0 for the library's own limit.
};

// How often each strategy did most of a trial's work.
using Tally = std::map<std::string, int>;

// Returns what went wrong, or nothing. Every byte of the destination's span is compared.
std::string differs_from_cpu(const TensorModel& from, const TensorModel& to, const GpuSetup& setup,
                             Tally& tally);

struct TrialKind {
  const char* name;
  std::string (*run)(int seed, Tally& tally);
  int rounds;
  std::vector<const char*> strategies;  // Those that so many rounds must meet.
};

extern const std::vector<TrialKind> trial_kinds;

std::string try_random_frames(int seed, Tally& tally);
// One letterbox with OpenCV's linear filter.
std::string try_frames_into(Random& random, DType type, const Transform& transform,
                            int64_t misalignment, Tally& tally);

std::string try_random_weights(int seed, Tally& tally);
// Seeds that follow each other go through the jobs that have kernels of their own, and one other.
std::string try_usual_weights(int seed, Tally& tally);
// The two halves of each byte have scales that are far apart in a list.
std::string try_distant_pairs(int seed, Tally& tally);
std::string try_random_pages(int seed, Tally& tally);
std::string try_pages(Random& random, DType from, DType to,
                      const std::optional<Transform>& transform, Tally& tally);

// So many rounds of this launch every kernel.
inline constexpr int kernel_tour_rounds = 187;
std::string try_each_kernel(int seed, Tally& tally);

// A small conversion that a strategy takes, between two buffers of example_bytes.
inline constexpr int64_t example_bytes = int64_t{16} * 512 * 4;
Plan plan_that_uses(std::string_view strategy, Device device);

// Rows and columns of bytes, around and past 2^32 of them, for each kind of kernel.
inline constexpr std::pair<int64_t, int64_t> huge_shapes[] = {
    {65'552, 65'552},   {65'537, 65'539},   {1'431'655'776, 3},
    {3, 1'431'655'776}, {2, 1'073'741'823}, {1, 4'294'967'301}};

}  // namespace restride::test
