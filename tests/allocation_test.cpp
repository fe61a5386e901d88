// Neither planning nor running may touch the heap. It replaces operator new, so it is a program of
// its own.
#include <gtest/gtest.h>

#include <cstdlib>
#include <restride/restride.hpp>
#include <vector>

namespace {
int allocations = 0;
}

RESTRIDE_NOINLINE void* operator new(std::size_t bytes) {
  ++allocations;
  return std::malloc(bytes + 1);
}
RESTRIDE_NOINLINE void operator delete(void* memory) noexcept { std::free(memory); }
RESTRIDE_NOINLINE void operator delete(void* memory, std::size_t /*bytes*/) noexcept {
  std::free(memory);
}

namespace restride::test {
namespace {

class NoAllocation : public testing::Test {
 protected:
  void SetUp() override {
    const int at_start = allocations;
    src_.resize(400'000);
    dst_.resize(400'000);
    workspace_.resize(400'000);
    before_ = allocations;
    ASSERT_EQ(before_, at_start + 3) << "the counter does not work";
  }
  void TearDown() override { EXPECT_EQ(allocations, before_); }

  std::vector<float> src_;
  std::vector<float> dst_;
  std::vector<char> workspace_;
  int before_ = 0;
};

TEST_F(NoAllocation, InAPlan) {
  const Plan tiny = make_plan(4, {1, 8, 4, 4}, {0, 2, 3, 1});
  EXPECT_TRUE(tiny.run(src_.data(), dst_.data()).ok());
  const void* const sources[] = {src_.data()};
  void* const destinations[] = {dst_.data()};
  EXPECT_TRUE(tiny.run_many(sources, destinations, 1).ok());
}

TEST_F(NoAllocation, InOneShotCalls) {
  float* const src = src_.data();
  float* const dst = dst_.data();
  Options options;
  options.stores = Stores::streaming;
  EXPECT_TRUE(permute(src, dst, 4, {600, 600}, {1, 0}, options).ok());
  const BlockScales scales(view(src, "K", {2}), 'K', 32);
  EXPECT_TRUE(convert(view(src, dtype::u4, "KN", {64, 64}), view(dst, "NK", {64, 64}),
                      Transform::dequantise(scales))
                  .ok());
  EXPECT_TRUE(convert(view(src, "CW7c", {250, 9}), view(dst, "CW9c", {250, 9})).ok());
  EXPECT_TRUE(rearrange(view(src, "W", {64}), view(dst, "HW", {4, 16}), "(w h) -> h w").ok());
  EXPECT_FALSE(permute(src, src, 4, {3, 2}, {1, 0}).ok());
}

TEST_F(NoAllocation, InPackingOrResizing) {
  const ConstImage images[] = {image(src_.data(), 30, 50, PixelFormat::bgr),
                               image(src_.data(), 64, 20, PixelFormat::grey)};
  Packing packing{PixelFormat::rgb, Transform::normalise(0.5, 2, Units::zero_to_one),
                  Placement::centre()};
  EXPECT_TRUE(pack(images, 2, view(dst_.data(), dtype::f16, "NCHW", {2, 3, 64, 64}), packing).ok());
  packing.resize = Resize::letterbox(Filter::pillow_bicubic);
  const Frame frame = Frame::nv12(200, 300, {src_.data(), 90'000});
  const View input = view(dst_.data(), "CHW", {3, 64, 64});
  EXPECT_TRUE(pack(frame, input, packing).ok());
  PackPlan plan(frame, input.layout(), packing);
  EXPECT_TRUE(plan.lend(workspace_.data(), 400'000).ok());
  EXPECT_TRUE(plan.run(frame, dst_.data()).ok());
}

}  // namespace
}  // namespace restride::test
