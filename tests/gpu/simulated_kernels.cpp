// The host's counterpart of cuda/launch.cu.
#include "cuda/launch.hpp"
#include "gpu/simulator.hpp"

namespace restride::test {
namespace {

using namespace detail::gpu;

template <class Own>
void run(const Own& job, Index blocks) {
  with_kernel(job, [&](auto kernel) {
    using Kernel = decltype(kernel);
    KernelExecutor::instance().run_grid(blocks, Kernel::shared_bytes, [&] { Kernel::run(job); });
  });
}

// CUB itself needs a GPU. These two do what it promises, with our function and our tables.
template <class Step>
void run_each(Index count, Step step) {
  KernelExecutor::instance().run_grid((count + block_threads - 1) / block_threads, 0, [&] {
    for_each_thread([&](Index thread) {
      if (block_index() * block_threads + thread < count)
        step(Address{block_index()} * block_threads + thread);
    });
  });
}

void run(const CastJob& job, Index /*blocks*/) {
  with_function(job, [&](auto function) {
    using From = typename decltype(function)::From;
    using To = typename decltype(function)::To;
    run_each(job.count, [&](Address i) {
      store(job.dst + i * sizeof(To), function(load<From>(job.src + i * sizeof(From))));
    });
  });
}

void run(const GatherJob& job, Index /*blocks*/) {
  if (SimulatedMemory::contents(job.scratch, job.scratch_bytes) == nullptr)
    KernelExecutor::instance().report("no scratch for CUB");
  for (Index picture = 0; picture < job.count; ++picture) {
    run_each(job.picture_bytes, [&](Address i) {
      store(job.targets[picture] + i, load<detail::Byte>(job.sources[picture] + i));
    });
  }
}

}  // namespace

void execute(const Launch& launch) {
  std::visit([&](const auto& job) { run(job, launch.estimate.blocks); }, launch.job);
}

}  // namespace restride::test
