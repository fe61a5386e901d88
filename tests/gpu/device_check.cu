// restride-gpu-check [PERCENT]: the tests that need a real GPU. PERCENT scales the random trials,
// and under 100 leaves out the tensors of over 4 GB, which compute-sanitizer would take hours over.
#include <cuda_runtime_api.h>

#include <cstdlib>
#include <cub/device/device_for.cuh>
#include <functional>
#include <iostream>

#include "cuda/errors.hpp"
#include "cuda/launch.hpp"
#include "gpu/rig.hpp"
#include "gpu/trials.hpp"

namespace restride::test {

void watch(const Permissions& /*permissions*/) {}
std::string watched_fault(int64_t /*expected_bytes*/) { return ""; }

namespace {

void require_cuda(cudaError_t error) { require(detail::gpu::status_of(error, "run a test")); }

std::string run_trials(std::string (*trial)(int, Tally&), int rounds) {
  Tally tally;
  for (int seed = 0; seed < rounds; ++seed) {
    const std::string failure = trial(seed, tally);
    if (!failure.empty()) return "seed " + std::to_string(seed) + ": " + failure;
  }
  for (const auto& [strategy, count] : tally)
    std::cout << "    " << count << " " << strategy << "\n";
  return "";
}

std::string capture_and_replay(const char* strategy) {
  const DeviceBuffer src(example_bytes);
  const DeviceBuffer dst(example_bytes);
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  require_cuda(cudaStreamCreate(&stream));
  require_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  const Status queued =
      plan_that_uses(strategy, Device::cuda()).run(src.data(), dst.data(), Stream(stream));
  const cudaError_t ended = cudaStreamEndCapture(stream, &graph);
  require(queued);
  require_cuda(ended);
  require_cuda(cudaGraphInstantiate(&replay, graph));

  bool is_right = true;
  for (const std::uint64_t seed : {1, 2}) {
    const Bytes source = random_values(example_bytes, seed);
    Bytes expected(source.size());
    require(plan_that_uses(strategy, Device::cpu()).run(source.data(), expected.data()));
    src.write(source.data());
    require_cuda(cudaGraphLaunch(replay, stream));
    wait_for_gpu(stream);
    is_right = is_right && dst.read() == expected;
  }
  require_cuda(cudaGraphExecDestroy(replay));
  require_cuda(cudaGraphDestroy(graph));
  require_cuda(cudaStreamDestroy(stream));
  return is_right ? "" : "the replayed result is wrong";
}

__device__ std::uint8_t source_byte(int64_t offset) {
  return static_cast<std::uint64_t>(offset) * 0x9E3779B97F4A7C15 >> 56;
}

struct FillSource {
  std::uint8_t* src;
  __device__ void operator()(int64_t offset) const { src[offset] = source_byte(offset); }
};

struct FindWrongByte {
  const std::uint8_t* dst;
  int64_t rows;
  int64_t cols;
  int* is_wrong;
  __device__ void operator()(int64_t offset) const {
    if (dst[offset] != source_byte(offset % rows * cols + offset / rows)) *is_wrong = 1;
  }
};

// The reference is cub::DeviceFor with the index map, since the CPU would take minutes.
std::string transpose_huge(int64_t rows, int64_t cols) {
  const DeviceBuffer src(rows * cols);
  const DeviceBuffer dst(rows * cols);
  const DeviceBuffer is_wrong(std::vector<int>{0});
  require_cuda(cudaMemset(dst.data(), 0, rows * cols));
  require_cuda(cub::DeviceFor::Bulk(rows * cols, FillSource{src.data()}));
  require(permute(src.data(), dst.data(), 1, {rows, cols}, {1, 0}, Device::cuda(), Stream()));
  require_cuda(cub::DeviceFor::Bulk(
      rows * cols, FindWrongByte{dst.data(), rows, cols, reinterpret_cast<int*>(is_wrong.data())}));
  return is_wrong.read<int>()[0] == 0 ? "" : "a byte is wrong";
}

std::string use_gpu_from_another(int index) {
  const Layout from = Layout(dtype::f32, "HW", {64, 80});
  const Bytes source = random_values(from.size_bytes());
  Bytes expected(source.size());
  require(convert(view(source.data(), from), view(expected.data(), from.as("WH"))));
  require_cuda(cudaSetDevice(index));
  const DeviceBuffer src(source);
  const DeviceBuffer dst(from.size_bytes());
  require_cuda(cudaSetDevice(0));
  const Layout there = from.on(Device::cuda(index));
  require(convert(view(src.data(), there), view(dst.data(), there.as("WH"))));
  int current = -1;
  require_cuda(cudaGetDevice(&current));
  require_cuda(cudaSetDevice(index));
  const bool is_right = dst.read() == expected;
  require_cuda(cudaSetDevice(0));
  return current != 0 ? "the current GPU changed" : is_right ? "" : "the result is wrong";
}

int run(int percent) {
  CudaSystem system{};
  if (const Status found = query_cuda(system); !found.ok()) {
    std::cout << "Nothing ran: " << found.message() << ".\n";
    return 77;
  }
  int failures = 0;
  const auto test = [&](const std::string& name, const std::function<std::string()>& body) {
    std::string failure;
    try {
      failure = body();
    } catch (const std::exception& error) {
      failure = error.what();
    }
    std::cout << (failure.empty() ? "passed  " : "FAILED  ") << name
              << (failure.empty() ? "" : ": ") << failure << std::endl;
    failures += failure.empty() ? 0 : 1;
  };
  // First, since CUB caches what its first call finds.
  test("an error that the caller has handled", [] {
    void* memory = nullptr;
    if (cudaMalloc(&memory, std::size_t{1} << 60) == cudaSuccess)
      return std::string("an exabyte was allocated");
    return capture_and_replay("cast");
  });
  for (const TrialKind& kind : trial_kinds)
    test(kind.name, [&] { return run_trials(kind.run, kind.rounds * percent / 100); });
  for (const char* strategy : detail::gpu::strategy_names) {
    test(std::string("graph capture of ") + strategy, [&] { return capture_and_replay(strategy); });
  }
  for (int index = 0; index < system.device_count; ++index)
    test("cuda:" + std::to_string(index), [&] { return use_gpu_from_another(index); });
  for (const auto& shape : huge_shapes) {
    const std::string name =
        "u8 " + std::to_string(shape.first) + " x " + std::to_string(shape.second);
    std::size_t free_bytes = 0;
    std::size_t total_bytes = 0;
    if (percent < 100 || cudaMemGetInfo(&free_bytes, &total_bytes) != cudaSuccess ||
        free_bytes < std::size_t{9} << 30) {
      std::cout << "skipped " << name << (percent < 100 ? "" : ": it needs 9 GiB") << "\n";
    } else {
      test(name, [&] { return transpose_huge(shape.first, shape.second); });
    }
  }
  return failures == 0 ? 0 : 1;
}

}  // namespace
}  // namespace restride::test

int main(int argc, char** argv) { return restride::test::run(argc > 1 ? std::atoi(argv[1]) : 100); }
