// How much of the host's stack a call for a GPU takes. The simulator only queues its kernels, so
// they do not count. On hardware, CUDA's own frames come on top.
#include <restride/cuda.hpp>

#include "gpu/fixture.hpp"
#include "support/painted_stack.hpp"

namespace restride::test {
namespace {

class GpuStack : public Simulated {};

TEST_F(GpuStack, NoCallUsesOver64Kib) {
  if (!has_shipped_frames)
    GTEST_SKIP() << "the limit is for an optimised library without sanitizers";
  const Device cuda = Device::cuda();
  const Layout pixels(dtype::u8, "NHWC", {1, 32, 48, 3});
  const Layout planes = pixels.as("NCHW8c", dtype::f32);
  const Transform normalise = Transform::normalise({1, 2, 3}, 5, Units::pixels);
  Bytes host(static_cast<std::size_t>(planes.size_bytes()));
  const DeviceBuffer src(pixels.size_bytes());
  const DeviceBuffer dst(planes.size_bytes());
  const DeviceBuffer workspace(planes.size_bytes());
  const Stream stream = Stream().with_device_workspace(workspace.data(), planes.size_bytes());
  const ConstView on_gpu(src.data(), pixels.on(cuda));
  const ConstView packed(src.data(), pixels.as("NHWC", dtype::u4).on(cuda));
  const ConstView on_host(host.data(), pixels);
  const View result(dst.data(), planes.on(cuda));
  const ConstImage picture = image(src.data(), 20, 31, PixelFormat::bgr).on(cuda);
  const Packing packing{PixelFormat::rgb, normalise, Placement::centre()};
  const std::map<std::string, std::function<Status()>> calls{
      {"convert", [&] { return convert(on_gpu, result, normalise, stream); }},
      {"upload", [&] { return convert(on_host, result, normalise, stream); }},
      {"permute",
       [&] {
         return permute(src.data(), dst.data(), 1, {32, 48, 3}, {2, 0, 1}, cuda, stream);
       }},
      {"4-bit elements", [&] { return convert(packed, result, Transform::cast(), stream); }},
      {"pack a frame", [&] { return pack(Frame(picture).mirrored(), result, packing, stream); }},
      {"pack", [&] { return pack(picture, result, packing, stream); }}};
  for (const auto& [name, call] : calls) {
    const std::size_t used = PaintedStack().run(call);
    RecordProperty(name, static_cast<int>(used));
    EXPECT_LE(used, 64 * kib) << name;
    EXPECT_GT(used, 2 * kib) << name << ": the paint shows too little to be believed";
    wait_for_gpu();
    EXPECT_EQ(watched_fault(-1), "") << name;
    watch({});
  }
}

}  // namespace
}  // namespace restride::test
