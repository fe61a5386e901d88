// Neither planning nor running may touch the heap, or much of the stack. It replaces operator new,
// so it is a program of its own.
#include <gtest/gtest.h>
#include <pthread.h>

#include <algorithm>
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
  std::vector<char> workspace(400'000);
  const int before = allocations;
  ASSERT_EQ(before, at_start + 3) << "the counter does not work";

  const Plan tiny = make_plan(4, {1, 8, 4, 4}, {0, 2, 3, 1});
  bool ok = tiny.run(src.data(), dst.data()).ok();
  Options options;
  options.stores = Stores::streaming;
  ok = ok && permute(src.data(), dst.data(), 4, {600, 600}, {1, 0}, options).ok();
  const BlockScales scales(view(src.data(), "K", {2}), 'K', 32);
  ok = ok && convert(view(src.data(), dtype::u4, "KN", {64, 64}), view(dst.data(), "NK", {64, 64}),
                     Transform::dequantise(scales))
                 .ok();
  const void* const sources[] = {src.data()};
  void* const destinations[] = {dst.data()};
  ok = ok && tiny.run_many(sources, destinations, 1).ok();
  ok = ok && convert(view(src.data(), "CW7c", {250, 9}), view(dst.data(), "CW9c", {250, 9})).ok();
  ok = ok &&
       rearrange(view(src.data(), "W", {64}), view(dst.data(), "HW", {4, 16}), "(w h) -> h w").ok();
  const ConstImage images[] = {image(src.data(), 30, 50, PixelFormat::bgr),
                               image(src.data(), 64, 20, PixelFormat::grey)};
  const Packing packing{PixelFormat::rgb, Transform::normalise(0.5, 2, Units::zero_to_one),
                        Placement::centre()};
  ok = ok && pack(images, 2, view(dst.data(), dtype::f16, "NCHW", {2, 3, 64, 64}), packing).ok();
  Packing resizing = packing;
  resizing.resize = Resize::letterbox(Filter::pillow_bicubic);
  const Frame frame = Frame::nv12(200, 300, {src.data(), 90'000});
  const View input = view(dst.data(), "CHW", {3, 64, 64});
  PackPlan plan(frame, input.layout(), resizing);
  ok = ok && pack(frame, input, resizing).ok() && plan.lend(workspace.data(), 400'000).ok() &&
       plan.run(frame, dst.data()).ok();
  ok = ok && !permute(src.data(), src.data(), 4, {3, 2}, {1, 0}).ok();
  EXPECT_EQ(allocations, before);
  EXPECT_TRUE(ok);
}

// Runs `work` on a thread with a painted stack, and finds how deep the paint was disturbed.
template <class Work>
std::ptrdiff_t stack_bytes_of(Work work) {
  constexpr char paint = 0x5A;
  std::vector<char> stack(2 << 20, paint);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, stack.data(), stack.size());
  const auto start = [](void* given) -> void* { return (*static_cast<Work*>(given))(), nullptr; };
  pthread_t thread;
  EXPECT_EQ(pthread_create(&thread, &attributes, start, &work), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  return stack.end() - std::find_if(stack.begin(), stack.end(), [](char c) { return c != paint; });
}

TEST(Allocation, TheStackStaysWithinTheDocumentedLimits) {
#ifndef NDEBUG
  GTEST_SKIP() << "the limits are those of an optimised build";
#endif
  std::vector<std::uint8_t> src(400'000);
  std::vector<std::uint8_t> dst(800'000);
  const std::ptrdiff_t idle = stack_bytes_of([] {});
  const auto used = [&](auto conversion) {
    return stack_bytes_of([&] { EXPECT_TRUE(conversion().ok()); }) - idle;
  };
  // The deepest calls: two passes have a stage, and so has a transform.
  const ConstView from = view(src.data(), "CAB", {8, 5000, 2});
  const View reversed = view(dst.data(), from.layout().as("BAC"));
  const View widened = view(dst.data(), from.layout().as("BAC", dtype::f16));
  const View blocked = view(dst.data(), dtype::f16, "CHW8c", {3, 99, 99});
  const Packing bordered{PixelFormat::rgb, Transform::cast(), Placement::centre()};
  const Image frame = image(src.data(), 90, 50, PixelFormat::bgr);

  const std::ptrdiff_t to_move = used([&] { return convert(from, reversed); });
  EXPECT_GT(to_move, 16'000) << "the stage was not seen";
  EXPECT_LT(to_move, 100'000);
  EXPECT_LT(used([&] { return convert(from, widened, Transform::cast()); }), 250'000);
  EXPECT_LT(used([&] { return pack(frame, blocked, bordered); }), 250'000);
}

}  // namespace
}  // namespace restride::test
