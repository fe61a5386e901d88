// restride-gpu-bench: workloads.tsv on a GPU, as it stands and with each case grown to 64 MB.
//
//     --list         prints the cases for torch_peer.py, and needs no GPU
//     --torch FILE   includes the times that it wrote
#include <algorithm>
#include <cmath>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <map>
#include <memory>

#include "cli/errors.hpp"
#include "cuda/errors.hpp"
#include "cuda/launch.hpp"
#include "gpu/peers.hpp"
#include "random_data.hpp"
#include "restride/cuda.hpp"
#include "stopwatch.hpp"

namespace restride::bench {
namespace {

constexpr int64_t large_bytes = 64'000'000;
constexpr const char* peers[] = {"cuDNN", "cuTENSOR", "PyTorch"};

using Times = std::map<std::string, double>;

void require_cuda(cudaError_t error) {
  cli::require(detail::gpu::status_of(error, "run the benchmark"));
}

int64_t larger_side_bytes(const Workload& workload) {
  return std::max(workload.from.size_bytes(), workload.to.size_bytes());
}

std::vector<Workload> load_cases() {
  std::vector<Workload> cases = load_workloads(default_workloads);
  for (std::size_t i = 0, count = cases.size(); i < count; ++i) {
    Workload grown = cases[i];
    const int64_t times = detail::divide_up(large_bytes, larger_side_bytes(grown));
    if (times == 1 || grown.from_format.empty()) continue;
    IntList extents;
    for (const int64_t extent : grown.from.extents())
      extents.push_back(extents.size() == 0 ? extent * times : extent);
    grown.name += "_large";
    grown.from = Layout(grown.from.dtype(), grown.from_format, extents);
    grown.to = grown.from.as(grown.to_format, grown.to.dtype());
    cases.push_back(grown);
  }
  return cases;
}

// Enough copies of a buffer that each has left the L2 cache before its turn comes again.
class Rotation {
 public:
  Rotation(int64_t bytes, int64_t l2_bytes)
      : pitch_(detail::round_up(bytes, 256)),
        count_(detail::clamp(detail::divide_up(2 * l2_bytes, pitch_), 2, 1024)) {
    void* memory = nullptr;
    require_cuda(cudaMalloc(&memory, detail::to_size(pitch_ * count_)));
    memory_.reset(memory, cudaFree);
  }

  int64_t count() const { return count_; }
  void* operator[](int64_t turn) const {
    return static_cast<char*>(memory_.get()) + turn % count_ * pitch_;
  }

 private:
  int64_t pitch_;
  int64_t count_;
  std::shared_ptr<void> memory_;
};

double gpu_seconds_per_call(const GpuRoute& route, const Rotation& src, const Rotation& dst) {
  const int64_t calls = std::max<int64_t>(src.count(), 10);
  cudaEvent_t events[2] = {};
  for (cudaEvent_t& event : events) require_cuda(cudaEventCreate(&event));
  // The GPU is kept busy while the first calls are queued.
  route(src[src.count() - 1], dst[dst.count() - 1]);
  require_cuda(cudaEventRecord(events[0]));
  for (int64_t i = 0; i < calls; ++i) route(src[i], dst[i]);
  require_cuda(cudaEventRecord(events[1]));
  require_cuda(cudaEventSynchronize(events[1]));
  float milliseconds = 0;
  require_cuda(cudaEventElapsedTime(&milliseconds, events[0], events[1]));
  for (cudaEvent_t event : events) require_cuda(cudaEventDestroy(event));
  return milliseconds / 1e3 / static_cast<double>(calls);
}

Plan plan_on_gpu(Workload workload) {
  workload.from = workload.from.on(Device::cuda());
  workload.to = workload.to.on(Device::cuda());
  return workload.plan();
}

// restride's own choice, each other strategy that fits, and the peers.
std::map<std::string, GpuRoute> routes_for(const Workload& workload) {
  const auto route_of = [](const Plan& plan) {
    return [plan](const void* src, void* dst) { cli::require(plan.run(src, dst)); };
  };
  const Plan chosen = plan_on_gpu(workload);
  std::map<std::string, GpuRoute> routes{{"restride", route_of(chosen)}};
  for (const std::string_view strategy : detail::gpu::strategy_names) {
    Plan other = chosen;
    detail::Access::state(other).gpu.preferred_strategy = strategy.data();
    if (strategy != chosen.strategy() && strategy == other.strategy())
      routes[strategy.data()] = route_of(other);
  }
  if ([[maybe_unused]] const auto permutation = as_permutation(workload)) {
#ifdef RESTRIDE_BENCH_CUDNN
    routes["cuDNN"] = cudnn_route(*permutation, workload.from.dtype());
#endif
#ifdef RESTRIDE_BENCH_CUTENSOR
    routes["cuTENSOR"] = cutensor_route(*permutation, workload.from.dtype());
#endif
  }
  return routes;
}

bool is_peer(const std::string& name) {
  return std::find(std::begin(peers), std::end(peers), name) != std::end(peers);
}

// The median seconds of each route that gives the CPU's bytes, and of a copy of as many bytes.
Times race(const Workload& workload, const CudaDevice& gpu) {
  const std::size_t bytes = detail::to_size(larger_side_bytes(workload));
  const Rotation src(larger_side_bytes(workload), gpu.l2_bytes);
  const Rotation dst(larger_side_bytes(workload), gpu.l2_bytes);
  std::vector<std::uint8_t> source(bytes);
  std::vector<std::uint8_t> expected(detail::to_size(workload.to.size_bytes()));
  std::vector<std::uint8_t> actual(expected.size());
  fill_source(workload, source.data(), bytes);
  cli::require(workload.plan().run(source.data(), expected.data()));
  for (int64_t i = 0; i < src.count(); ++i)
    require_cuda(cudaMemcpy(src[i], source.data(), bytes, cudaMemcpyDefault));

  const int64_t moved_bytes =
      workload.from.element_count() * workload.from.dtype().bytes + workload.to.size_bytes();
  std::map<std::string, GpuRoute> right{
      {"copy", [&](const void* from, void* to) {
         require_cuda(
             cudaMemcpyAsync(to, from, detail::to_size(moved_bytes / 2), cudaMemcpyDeviceToDevice));
       }}};
  for (const auto& [name, route] : routes_for(workload)) {
    if (!route) continue;
    require_cuda(cudaMemset(dst[0], 0xA5, bytes));
    route(src[0], dst[0]);
    require_cuda(cudaMemcpy(actual.data(), dst[0], actual.size(), cudaMemcpyDefault));
    if (actual != expected && !is_peer(name))
      throw cli::Failure(name + " is wrong for " + workload.name);
    if (actual == expected) {
      right[name] = route;
    } else {
      std::cerr << name << " fails or is wrong for " << workload.name << ", and is left out\n";
    }
  }

  std::map<std::string, std::vector<double>> samples;
  for (int round = 0; round < 5; ++round) {
    for (const auto& [name, route] : right)
      samples[name].push_back(gpu_seconds_per_call(route, src, dst));
  }
  Times times;
  for (const auto& [name, seconds] : samples) times[name] = median(seconds);
  return times;
}

void print_case(const Workload& workload, const Times& times) {
  const auto fraction = [&](const std::string& name) { return times.at("copy") / times.at(name); };
  std::cout << "| " << workload.name << " | "
            << static_cast<double>(larger_side_bytes(workload)) / 1e6 << " | "
            << plan_on_gpu(workload).strategy() << " | " << times.at("restride") * 1e6 << " | "
            << fraction("restride") << " | ";
  for (const char* peer : peers)
    (times.count(peer) != 0 ? std::cout << fraction(peer) : std::cout << '-') << " | ";
  for (const char* strategy : detail::gpu::strategy_names) {
    if (times.count(strategy) != 0) std::cout << strategy << ' ' << fraction(strategy) << "; ";
  }
  std::cout << '|' << std::endl;
}

void print_summary(const std::vector<Times>& large) {
  std::cout << "\n| tensors of 64 MB or more | cases | of device copy | restride on those cases "
               "|\n| --- | --- | --- | --- |\n";
  for (const char* name : {"restride", peers[0], peers[1], peers[2]}) {
    double theirs = 0;
    double ours = 0;
    int count = 0;
    for (const Times& times : large) {
      if (times.count(name) == 0) continue;
      theirs += std::log(times.at("copy") / times.at(name));
      ours += std::log(times.at("copy") / times.at("restride"));
      ++count;
    }
    std::cout << "| " << name << " | " << count << " | ";
    (count == 0 ? std::cout << "not here | -"
                : std::cout << std::exp(theirs / count) << " | " << std::exp(ours / count))
        << " |\n";
  }
}

void list_permutations(const std::vector<Workload>& cases) {
  for (const Workload& workload : cases) {
    if (const auto permutation = as_permutation(workload))
      std::cout << workload.name << '\t' << permutation_fields(workload, *permutation) << '\n';
  }
}

int run(const std::vector<std::string>& arguments) {
  const std::vector<Workload> cases = load_cases();
  if (arguments == std::vector<std::string>{"--list"}) return list_permutations(cases), 0;
  Times torch;
  if (arguments.size() == 2 && arguments[0] == "--torch") {
    std::ifstream file(arguments[1]);
    for (std::string name; file >> name;) file >> torch[name];
  } else if (!arguments.empty()) {
    throw cli::UsageError("usage: restride-gpu-bench [--list | --torch FILE]");
  }
  CudaDevice gpu{};
  cli::require(query_cuda(0, gpu));
  std::cout << gpu.name << ". Speed as a fraction of a device copy of as many bytes.\n\n"
            << std::fixed << std::setprecision(2)
            << "| case | MB | kernel | us | restride | cuDNN | cuTENSOR | PyTorch | other kernels "
               "|\n| --- | --- | --- | --- | --- | --- | --- | --- | --- |\n";
  std::vector<Times> large;
  for (const Workload& workload : cases) {
    Times times = race(workload, gpu);
    if (torch.count(workload.name) != 0) times["PyTorch"] = torch[workload.name];
    print_case(workload, times);
    if (larger_side_bytes(workload) >= large_bytes) large.push_back(times);
  }
  print_summary(large);
  return 0;
}

}  // namespace
}  // namespace restride::bench

int main(int argc, char** argv) {
  return restride::cli::run_reporting_errors("restride-gpu-bench", [&] {
    return restride::bench::run({argv + 1, argv + argc});
  });
}
