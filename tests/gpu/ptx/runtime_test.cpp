// What the real library asks of the CUDA runtime, and what it makes of the answers.
#include <algorithm>
#include <restride/cuda.hpp>

#include "gpu/ptx/fixture.hpp"

namespace restride::test {
namespace {

class PtxRuntime : public OnStandIn {
 protected:
  // With two buffers on a GPU, and no memory of having made them.
  void allocate_on(int gpu) {
    cuda().selected_gpu = gpu;
    src.emplace(random_values(layout.size_bytes()));
    dst.emplace(layout.size_bytes());
    cuda().reset();
  }

  Status transpose_on(int gpu, const void* from) {
    watch({});
    const Layout there = layout.on(Device::cuda(gpu));
    return make_plan(there, there.as("WH")).run(from, dst->data());
  }

  const Layout layout{dtype::f32, "HW", {16, 24}};
  std::optional<DeviceBuffer> src;
  std::optional<DeviceBuffer> dst;
};

TEST_F(PtxRuntime, ARunAsksForTheCurrentGpuAndOnceAboutEachPointer) {
  allocate_on(0);
  ASSERT_TRUE(succeeds(transpose_on(0, src->data())));
  cuda().calls.clear();
  ASSERT_TRUE(succeeds(transpose_on(0, src->data())));
  EXPECT_EQ(cuda().calls,
            (std::vector<std::string>{"cudaGetDevice", "cudaPointerGetAttributes",
                                      "cudaPointerGetAttributes", "cudaLaunchKernel"}));
}

TEST_F(PtxRuntime, ManyBuffersTakeOneLaunch) {
  allocate_on(0);
  const Layout page = Layout(dtype::f32, "HW", {2, 2}).on(Device::cuda());
  std::vector<const void*> sources;
  std::vector<void*> destinations;
  for (int64_t i = 0; i < 96; ++i) {
    sources.push_back(src->data() + (95 - i) * page.size_bytes());
    destinations.push_back(dst->data() + i * page.size_bytes());
  }
  watch({});
  ASSERT_TRUE(
      succeeds(make_plan(page, page.as("WH")).run_many(sources.data(), destinations.data(), 96)));
  EXPECT_EQ(cuda().launch_gpus, std::vector{0});
}

TEST_F(PtxRuntime, ARunFromANewThreadMakesNoContextOnTheFirstGpu) {
  allocate_on(1);
  ASSERT_TRUE(succeeds(transpose_on(1, src->data())));
  EXPECT_EQ(cuda().launch_gpus, std::vector{1});
  EXPECT_EQ(cuda().gpus_with_context, std::set{1});
  EXPECT_EQ(cuda().current_gpu(), 0);
}

TEST_F(PtxRuntime, TheCallersOwnContextIsKept) {
  allocate_on(1);
  for (const int own : {1, 2}) {
    cuda().pushed_gpus = {own};
    ASSERT_TRUE(succeeds(transpose_on(1, src->data())));
    EXPECT_EQ(cuda().pushed_gpus, std::vector{own});
  }
  EXPECT_EQ(cuda().launch_gpus, (std::vector{1, 1}));
}

TEST_F(PtxRuntime, RunsAfterTheFirstTakeNoFurtherHoldOnAContext) {
  allocate_on(1);
  ASSERT_TRUE(succeeds(transpose_on(1, src->data())));
  cuda().calls.clear();
  ASSERT_TRUE(succeeds(transpose_on(1, src->data())));
  for (const char* call : {"cuDevicePrimaryCtxRetain", "cuDevicePrimaryCtxRelease"})
    EXPECT_EQ(std::count(cuda().calls.begin(), cuda().calls.end(), call), 1) << call;
}

TEST_F(PtxRuntime, AnotherGpusMemoryIsRefused) {
  allocate_on(2);
  EXPECT_TRUE(fails_with(transpose_on(1, src->data()), StatusCode::invalid_argument,
                         "the source is said to be on cuda:1"));
  EXPECT_TRUE(fails_with(transpose_on(3, src->data()), StatusCode::no_device,
                         "there is no cuda:3; the last GPU is cuda:2"));
  EXPECT_EQ(cuda().launch_gpus.size(), 0U);
  EXPECT_EQ(cuda().current_gpu(), 0);
  EXPECT_EQ(cuda().last_error, cudaSuccess);
}

TEST_F(PtxRuntime, RegisteredMemoryIsTakenOnlyAtTheAddressThatTheGpuSees) {
  allocate_on(0);
  const Bytes host(static_cast<std::size_t>(layout.size_bytes()));
  cuda().registered = {{host.data(), src->data()}, {src->data(), src->data()}};
  EXPECT_TRUE(fails_with(transpose_on(0, host.data()), StatusCode::invalid_argument,
                         "the source is said to be on cuda:0"));
  EXPECT_TRUE(succeeds(transpose_on(0, src->data())));
  EXPECT_EQ(cuda().launch_gpus.size(), 1U);
}

TEST_F(PtxRuntime, AGpuWithoutKernelsIsNamedWithTheRemedy) {
  allocate_on(2);
  cuda().launch_error = cudaErrorNoKernelImageForDevice;
  EXPECT_TRUE(fails_with(transpose_on(2, src->data()), StatusCode::device_error,
                         "that cuda:2 can run; build it with 61 in CMAKE_CUDA_ARCHITECTURES"));
  cuda().launch_error = cudaErrorLaunchOutOfResources;
  EXPECT_TRUE(fails_with(transpose_on(2, src->data()), StatusCode::device_error,
                         "CUDA failed to launch a kernel: the stand-in refuses"));
  EXPECT_EQ(cuda().last_error, cudaSuccess);
}

TEST_F(PtxRuntime, AnErrorOfTheCallersIsLeftForTheCaller) {
  allocate_on(0);
  cuda().last_error = cudaErrorMemoryAllocation;
  EXPECT_TRUE(succeeds(transpose_on(0, src->data())));
  EXPECT_EQ(cuda().last_error, cudaErrorMemoryAllocation);
}

}  // namespace
}  // namespace restride::test
