// How much stack a call takes, and what happens on a thread that has too little.
#include <restride/image.h>

#include <algorithm>
#include <csignal>
#include <restride/tuning.hpp>

#include "support/c_api.hpp"
#include "support/painted_stack.hpp"

#if RESTRIDE_TEST_HAS_POSIX
#include <sys/resource.h>
#include <sys/wait.h>
#endif

namespace restride::test {
namespace {

// Everything that a call is given lies outside the thread, so that only the library's use counts.
class Stack : public testing::Test {
 protected:
  void SetUp() override {
    if (!has_shipped_frames)
      GTEST_SKIP() << "the limit is for an optimised library without sanitizers";
  }

  std::function<Status()> converting(const Layout& from, const Layout& to,
                                     const Transform& transform) {
    return [source = ConstView(src_.data(), from), result = View(dst_.data(), to), transform] {
      return convert(source, result, transform);
    };
  }

  std::function<Status()> packing(const Format& format, DType type, const Transform& transform) {
    const View batch(dst_.data(), Layout(type, "NCHW", {1, 4, 200, 210}).as(format));
    return [picture = image(src_.data(), 190, 199, PixelFormat::bgr), batch,
            how = Packing{PixelFormat::rgba, transform, Placement::centre(), 114}] {
      return pack(picture, batch, how);
    };
  }

  std::function<Status()> resizing(const Format& format, DType type, const Transform& transform,
                                   ImageSize size) {
    const View batch(dst_.data(), Layout(type, "NCHW", {1, 4, size.height, size.width}).as(format));
    Packing how{PixelFormat::rgba, transform};
    how.resize = Resize::letterbox(Filter::pillow_lanczos);
    return [frame = Frame::nv12(300, 400, {src_.data(), 180'000}), batch, how] {
      return pack(frame, batch, how);
    };
  }

  std::map<std::string, std::function<Status()>> calls() {
    const Transform normalise = Transform::normalise({1, 2, 3, 4}, 5, Units::pixels);
    const Transform chain =
        normalise.then(Transform::affine(1, 2)).then(Transform::quantise(3)).exact();
    const Layout planes(dtype::f32, "NCHW", {2, 4, 150, 150});
    const Layout blocks(dtype::u8, "ABCDEF3a3b3c3d3e3f", {7, 7, 4, 7, 7, 7});
    const Layout twelve(dtype::u8, "ABCDEFGHIJKL2a2b2c2d2e2f",
                        {3, 3, 4, 3, 3, 3, 3, 3, 3, 3, 3, 3});
    const Layout short_axes(dtype::f32, "ABC", {8, 16384, 2});
    const Layout packed(dtype::u4, "KN", {1022, 1022});
    const BlockScales scales(view(src_.data(), dtype::f16, "KN", {32, 1022}), 'K', 32);
    const ConstView source(src_.data(), planes);
    const View flat(dst_.data(), dtype::f16, "NPK", {2, 225, 400});
    const restride_layout c_from = c_layout(RESTRIDE_F32, "NCHW", {2, 4, 150, 150});
    const restride_layout c_to = c_layout(RESTRIDE_F16, "NHWC", {2, 150, 150, 4});
    return {
        {"permute in two passes",
         [this] {
           return permute(src_.data(), dst_.data(), 4, {8, 16384, 2}, {2, 1, 0});
         }},
        {"convert in two passes", converting(short_axes, short_axes.as("CBA"), Transform::cast())},
        {"a transform", converting(planes, planes.as("NHWC8c", dtype::f16), normalise)},
        {"a chain",
         converting(planes.as("NCHW", dtype::i64), planes.as("NHWC", dtype::i64), chain)},
        {"blocks on every axis",
         converting(blocks, blocks.as("FEDCBA2a2b2c2d2e2f", dtype::f64), normalise)},
        {"the most axes and blocks",
         converting(twelve, twelve.as("LKJIHGFEDCBA2g2h2i2j2k2l", dtype::f16), normalise)},
        {"4-bit elements", converting(packed, packed.as("NK"), Transform::cast())},
        {"block scales",
         converting(packed, packed.as("NK", dtype::f16), Transform::dequantise(scales))},
        {"4-bit elements on the most axes", converting(twelve.as("ABCDEFGHIJKL2a2b2c", dtype::u4),
                                                       twelve.as("LKJIHGFEDCBA2g2h2i", dtype::f16),
                                                       Transform::affine({1, 2, 3, 4}, 5))},
        {"many buffers",
         [this, plan = make_plan(planes, planes.as("NHWC8c", dtype::f16), normalise)] {
           const void* const sources[5] = {src_.data(), src_.data(), src_.data(), src_.data(),
                                           src_.data()};
           void* const destinations[5] = {&dst_[0], &dst_[1 << 20], &dst_[2 << 20], &dst_[3 << 20],
                                          &dst_[4 << 20]};
           return plan.run_many(sources, destinations, 5);
         }},
        {"pack", packing("NCHW", dtype::f32, normalise)},
        {"pack into blocks", packing("NCHW3c7h9w2h2w", dtype::i32, chain)},
        {"resize", resizing("NHWC", dtype::f32, normalise, {200, 210})},
        {"resize into blocks", resizing("NCHW3c7h9w2h2w", dtype::i32, chain, {200, 210})},
        {"resize pixel by pixel", resizing("NCHW", dtype::f32, normalise, {2, 2})},
        {"resize from C",
         [this, c_to] {
           restride_frame frame{};
           frame.height = frame.width = 300;
           frame.planes[0].data = src_.data();
           restride_packing how{};
           how.pixel_format = RESTRIDE_PIXELS_RGBA;
           how.fit = RESTRIDE_FIT_STRETCH;
           how.filter = RESTRIDE_PILLOW_BICUBIC;
           const restride_frame frames[] = {frame, frame};
           return restride_pack(frames, 2, dst_.data(), &c_to, &how, nullptr, nullptr, nullptr) ==
                          RESTRIDE_OK
                      ? Status()
                      : Status(StatusCode::invalid_argument, "a C call failed");
         }},
        {"unpack",
         [source = source.crop('N', 0, 1),
          picture = image(dst_.data(), 150, 150, PixelFormat::bgra)] {
           return unpack(source, PixelFormat::rgba, picture);
         }},
        {"rearrange",
         [=] {
           return rearrange(source, flat, "n c (h y) (w x) -> n (h w) (y x c)",
                            {{"y", 10}, {"x", 10}}, normalise);
         }},
        {"making a plan and running it",
         [this, planes, to = planes.as("NHWC", dtype::f16), normalise] {
           // In a frame of its own, since an unoptimised test keeps its copy of the transform.
           const auto plan = [&] { return make_plan(planes, to, normalise); };
           return plan().run(src_.data(), dst_.data());
         }},
        {"measuring", [short_axes, to = short_axes.as(
                                       "CBA")] { return Tuning().measure(short_axes, to, 0.01); }},
        {"the C API",
         [this, c_from, c_to] {
           const restride_transform cast{};
           restride_options options{};
           options.transform = &cast;
           restride_plan* plan = nullptr;
           const bool ok =
               restride_convert(src_.data(), &c_from, dst_.data(), &c_to, &options, nullptr) ==
                   RESTRIDE_OK &&
               restride_plan_create(&c_from, &c_to, &options, &plan, nullptr) == RESTRIDE_OK;
           restride_plan_destroy(plan);
           return ok ? Status() : Status(StatusCode::invalid_argument, "a C call failed");
         }},
    };
  }

 private:
  Bytes src_ = Bytes(16 * kib * kib);
  Bytes dst_ = Bytes(16 * kib * kib);
};

#ifdef __wasm__
constexpr std::size_t limit_bytes = 48 * kib;  // Of the 64 that Emscripten gives by default.
#elif defined(_WIN32)
constexpr std::size_t limit_bytes = 72 * kib;  // Its calling convention has larger frames.
#else
constexpr std::size_t limit_bytes = 64 * kib;
#endif

TEST_F(Stack, NoCallUsesMoreThanTheLimit) {
  std::size_t most = 0;
  for (const auto& [name, call] : calls()) {
    const std::size_t used = PaintedStack().run(call);
    RecordProperty(name, static_cast<int>(used));
    EXPECT_LE(used, limit_bytes) << name;
    most = std::max(most, used);
  }
  EXPECT_GT(most, 16 * kib) << "the paint shows too little to be believed";
}

TEST_F(Stack, NorDoesMeasuringTheMachine) {
  EXPECT_LE(PaintedStack().run([] { return Tuning().measure_machine(0.01); }), limit_bytes);
}

TEST_F(Stack, AThreadWithTooLittleFaultsAtItsGuardPage) {
#if !RESTRIDE_TEST_HAS_POSIX
  GTEST_SKIP() << "there is no fork() here";
#elif !defined(RESTRIDE_TEST_PROBES_STACK)
  GTEST_SKIP() << "this compiler cannot probe the stack on this target";
#else
  for (const auto& [name, call] : calls()) {
    // That Plan lies in the caller's own frame, which only the caller's flags can probe.
    if (name == "making a plan and running it") continue;
    const std::size_t needed = PaintedStack().run(call);
    for (const std::size_t room : {6 * kib, 14 * kib, 22 * kib, 30 * kib}) {
      if (needed < room + 4 * kib) continue;
      PaintedStack stack;
      const pid_t child = fork();
      if (child == 0) {
        const rlimit no_core{0, 0};
        setrlimit(RLIMIT_CORE, &no_core);
        stack.run(call, room);
        _exit(0);
      }
      int status = 0;
      ASSERT_EQ(waitpid(child, &status, 0), child);
      EXPECT_TRUE(WIFSIGNALED(status) &&
                  (WTERMSIG(status) == SIGSEGV || WTERMSIG(status) == SIGBUS))
          << name << ", " << room;
      EXPECT_TRUE(stack.neighbour_is_untouched()) << name << ", " << room;
    }
  }
#endif
}

}  // namespace
}  // namespace restride::test
