// Resizing and YUV in a GPU executor, against the real Pillow and OpenCV.
#include "gpu/rig.hpp"
#include "peers/peer_cases.hpp"
#include "support/check.hpp"

namespace restride::test {
namespace {

TEST(GpuPeers, GiveTheSamePixels) {
  for (const PeerCase& trial : peer_cases(rounds(150))) {
    const DeviceBuffer src(trial.source);
    const DeviceBuffer dst(trial.layout.size_bytes());
    watch({{src.region()}, {dst.region()}});
    ASSERT_TRUE(succeeds(pack(trial.frame_at(src.data()).on(Device::cuda()),
                              view(dst.data(), trial.layout.on(Device::cuda())), trial.packing)))
        << trial.name;
    wait_for_gpu();
    ASSERT_EQ(watched_fault(trial.layout.size_bytes()), "") << trial.name;
    ASSERT_TRUE(trial.is_met_by(dst.read()));
  }
}

}  // namespace
}  // namespace restride::test
