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

TEST(Allocation, NoneInPlanningOrRunning) {
  const int at_start = allocations;
  std::vector<float> src(400'000);
  std::vector<float> dst(400'000);
  const int before = allocations;
  ASSERT_EQ(before, at_start + 2) << "the counter does not work";

  const Plan tiny = make_plan(4, {1, 8, 4, 4}, {0, 2, 3, 1});
  bool ok = tiny.run(src.data(), dst.data()).ok();
  Options options;
  options.stores = Stores::streaming;
  ok = ok && permute(src.data(), dst.data(), 4, {600, 600}, {1, 0}, options).ok();
  ok = ok && convert(view(src.data(), "CW7c", {250, 9}), view(dst.data(), "CW9c", {250, 9})).ok();
  ok = ok &&
       rearrange(view(src.data(), "W", {64}), view(dst.data(), "HW", {4, 16}), "(w h) -> h w").ok();
  const ConstImage images[] = {image(src.data(), 30, 50, PixelFormat::bgr),
                               image(src.data(), 64, 20, PixelFormat::grey)};
  const Packing packing{PixelFormat::rgb, Transform::normalise(0.5, 2, Units::zero_to_one),
                        Placement::centre()};
  ok = ok && pack(images, 2, view(dst.data(), dtype::f16, "NCHW", {2, 3, 64, 64}), packing).ok();
  ok = ok && !permute(src.data(), src.data(), 4, {3, 2}, {1, 0}).ok();
  EXPECT_EQ(allocations, before);
  EXPECT_TRUE(ok);
}

}  // namespace
}  // namespace restride::test
