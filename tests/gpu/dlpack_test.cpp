#include <restride/interop/dlpack.h>

#include <restride/interop/dlpack.hpp>

#include "gpu/fixture.hpp"

namespace restride::test {
namespace {

using GpuDlpack = Simulated;

TEST_F(GpuDlpack, TheDeviceTravelsBothWays) {
  const DeviceBuffer memory(24);
  DLManagedTensor* tensor = nullptr;
  ASSERT_TRUE(succeeds(
      to_dlpack(view(memory.data(), dtype::f32, "HW", {2, 3}).on(Device::cuda(1)), tensor)));
  EXPECT_EQ(tensor->dl_tensor.device.device_type, kDLCUDA);
  EXPECT_EQ(tensor->dl_tensor.device.device_id, 1);
  EXPECT_TRUE(view(*tensor, "HW").device() == Device::cuda(1));
  void* data = nullptr;
  restride_layout in_c{};
  EXPECT_EQ(restride_from_dlpack(&tensor->dl_tensor, "HW", &data, &in_c, nullptr), RESTRIDE_OK);
  EXPECT_EQ(in_c.device.backend, restride_cuda_device(1).backend);
  EXPECT_EQ(in_c.device.index, 1);
  tensor->deleter(tensor);
}

}  // namespace
}  // namespace restride::test
