// How pack() of frames uses its stream: launches, copies, graphs and limits.
#include "gpu/fixture.hpp"
#include "support/random_frames.hpp"

namespace restride::test {
namespace {

class GpuFrames : public Simulated {
 protected:
  GpuFrames() { packing_.resize = Resize::stretch(Filter::pillow_bilinear); }

  Bytes on_cpu(const std::vector<Frame>& frames) const {
    Bytes result(static_cast<std::size_t>(layout_for(frames).size_bytes()));
    EXPECT_TRUE(succeeds(pack(frames, view(result.data(), layout_for(frames)), packing_)));
    return result;
  }

  static Layout layout_for(const std::vector<Frame>& frames) {
    return {dtype::u8, "NCHW", {frames.size(), 3, 5, 4}};
  }

  // Packs frames from the CPU, and returns the number of launches.
  std::size_t launches_for(const std::vector<Frame>& frames) {
    gpu().reset();
    const DeviceBuffer workspace(
        device_workspace_bytes(frames.data(), static_cast<int64_t>(frames.size())));
    const DeviceBuffer batch(layout_for(frames).size_bytes());
    watch({{workspace.region()}, {batch.region()}});
    EXPECT_TRUE(
        succeeds(pack(frames, view(batch.data(), layout_for(frames).on(Device::cuda())), packing_,
                      Stream().with_device_workspace(workspace.data(), workspace.region().bytes))));
    uploaded_bytes_ = gpu().copied_bytes;
    wait_for_gpu();
    EXPECT_EQ(batch.read(), on_cpu(frames));
    return gpu().launches.size();
  }

  Bytes memory_ = random_values(20'000);
  Frame frame_ = Frame::nv12(20, 130, {memory_.data(), 20'000});
  Packing packing_;
  int64_t uploaded_bytes_ = 0;
};

TEST_F(GpuFrames, AHundredBoxesAreOneCopyAndOneLaunch) {
  std::vector<Frame> boxes;
  EXPECT_EQ(launches_for(boxes), 0U);
  for (int i = 0; i < 100; ++i) boxes.push_back(frame_.box(i % 7, i, 9, 11));
  EXPECT_EQ(launches_for(boxes), 1U);
  EXPECT_EQ(uploaded_bytes_, 20 * 130 * 3 / 2);
  boxes.resize(150, frame_.mirrored());
  EXPECT_EQ(launches_for(boxes), 2U);
  EXPECT_EQ(uploaded_bytes_, 20 * 130 * 3 / 2);
}

TEST_F(GpuFrames, ALaunchTakes35FramesOfTheirOwn) {
  std::vector<Frame> frames;
  for (std::size_t i = 0; i < 35; ++i)
    frames.push_back(Frame::nv12(8, 10, {&memory_[200 * i], 120}));
  EXPECT_EQ(launches_for(frames), 1U);
  frames.push_back(frame_);
  EXPECT_EQ(launches_for(frames), 2U);
}

TEST_F(GpuFrames, WeightsThatFillSharedMemoryGetSmallerTiles) {
  EXPECT_EQ(launches_for({Frame(image(memory_.data(), 2, 9000, PixelFormat::grey))}), 1U);
  EXPECT_EQ(launches_for({Frame(image(memory_.data(), 9000, 2, PixelFormat::grey))}), 1U);
}

TEST_F(GpuFrames, AGraphCapturesAPlansRunAndReplaysItOnNewPixels) {
  const Layout layout = layout_for({frame_}).on(Device::cuda());
  const DeviceBuffer workspace(device_workspace_bytes(&frame_, 1));
  const DeviceBuffer batch(layout.size_bytes());
  PackPlan plan(frame_, layout, packing_);
  EXPECT_EQ(plan.workspace_bytes(), 0);
  auto* const handle = reinterpret_cast<CUstream_st*>(this);
  gpu().is_capturing = true;
  ASSERT_TRUE(succeeds(
      plan.run(frame_, batch.data(),
               Stream(handle).with_device_workspace(workspace.data(), workspace.region().bytes))));
  gpu().is_capturing = false;
  for (std::uint64_t seed = 2; seed < 4; ++seed) {
    Random(seed).fill(memory_.data(), memory_.size());
    watch({{workspace.region()}, {batch.region()}});
    gpu().replay(handle);
    EXPECT_EQ(batch.read(), on_cpu({frame_}));
  }
}

TEST_F(GpuFrames, ARefusalQueuesNothing) {
  const DeviceBuffer batch(100);
  const View tensor = view(batch.data(), layout_for({frame_}).on(Device::cuda()));
  EXPECT_TRUE(
      fails_with(pack(frame_, tensor, packing_), StatusCode::invalid_argument, "device workspace"));
  EXPECT_TRUE(fails_with(pack(frame_.on(Device::cuda()), tensor, packing_),
                         StatusCode::invalid_argument, "source of frame 0"));
  const DeviceBuffer pixels(16);
  const Frame on_cpu_by_mistake(image(pixels.data(), 4, 4, PixelFormat::grey));
  const Frame twice[] = {on_cpu_by_mistake.on(Device::cuda()), on_cpu_by_mistake};
  const DeviceBuffer two(200);
  EXPECT_TRUE(fails_with(
      pack(twice, view(two.data(), layout_for({frame_, frame_}).on(Device::cuda())), packing_),
      StatusCode::invalid_argument, "source of frame 1"));
  const Bytes line(70'000);
  EXPECT_TRUE(
      fails_with(pack(Frame(image(line.data(), 1, 70'000, PixelFormat::grey)), tensor, packing_),
                 StatusCode::unsupported, "no side of a frame"));
  EXPECT_TRUE(
      fails_with(pack(Frame(image(line.data(), 1, 60'000, PixelFormat::grey)), tensor, packing_),
                 StatusCode::unsupported, "no more than 6000 pixels"));
  EXPECT_TRUE(gpu().launches.empty());
  EXPECT_EQ(gpu().copied_bytes, 0);
}

}  // namespace
}  // namespace restride::test
