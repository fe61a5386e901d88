#include "support/c_api.hpp"

#include "gpu/fixture.hpp"

namespace restride::test {
namespace {

using GpuCApi = CApiTest<Simulated>;

TEST_F(GpuCApi, AnUploadIsQueuedOnTheStreamWithItsWorkspace) {
  const Bytes pixels{1, 2, 3, 4, 5, 6};
  restride_layout to = c_layout(RESTRIDE_U8, "CW", {3, 2});
  to.device = restride_cuda_device(1);
  const CPlan plan = create(c_layout(RESTRIDE_U8, "WC", {2, 3}), to);
  EXPECT_EQ(restride_plan_device_workspace_bytes(plan.get()), 6);
  EXPECT_EQ(restride_plan_host_workspace_bytes(plan.get()), 0);

  const DeviceBuffer planes(Bytes(6, 0));
  const DeviceBuffer workspace(6);
  restride_stream stream{reinterpret_cast<CUstream_st*>(&to), nullptr, 0, nullptr, 0};
  const auto run = [&] {
    return restride_plan_run_on_stream(plan.get(), pixels.data(), planes.data(), &stream, &error);
  };
  EXPECT_TRUE(fails(run(), RESTRIDE_INVALID_ARGUMENT, "workspace"));
  stream.device_workspace = workspace.data();
  stream.device_workspace_bytes = 6;
  ASSERT_TRUE(is_ok(run()));
  EXPECT_EQ(gpu().launches.at(0).gpu, 1);
  EXPECT_EQ(planes.read(), Bytes(6, 0));
  wait_for_gpu(stream.handle);
  EXPECT_EQ(planes.read(), (Bytes{1, 4, 2, 5, 3, 6}));
}

}  // namespace
}  // namespace restride::test
