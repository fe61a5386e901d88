// Runs each of the commonest kernels once on a tensor that fits L1 or L2, for estimate.py to trace.
// It prints each job's name and its bytes: the mean of the source's and the destination's.
#include <cstdio>
#include <cstdlib>
#include <restride/restride.hpp>
#include <vector>

// The trace is cut at the calls of this.
extern "C" [[gnu::noinline]] void mark() { asm volatile("" ::: "memory"); }

namespace restride::bench {
namespace {

alignas(64) std::uint8_t src[1 << 18];
alignas(64) std::uint8_t dst[1 << 18];
alignas(64) std::uint8_t workspace[1 << 20];

template <class Run>
void trace(const char* name, int64_t src_bytes, int64_t dst_bytes, Run run) {
  // The first run makes whatever is made only once.
  if (const Status s = run(); !s.ok()) {
    std::fprintf(stderr, "%s: %s\n", name, s.message());
    std::exit(1);
  }
  mark();
  static_cast<void>(run());
  mark();
  std::printf("%s\t%d\n", name, static_cast<int>((src_bytes + dst_bytes) / 2));
}

template <class... Optional>
void converting(const char* name, const Layout& from, const Layout& to,
                const Optional&... transform) {
  const Plan plan = make_plan(from, to, transform...);
  trace(name, from.size_bytes(), to.size_bytes(), [&] { return plan.run(src, dst); });
}

void moving(const char* name, const Layout& from, const char* format) {
  converting(name, from, from.as(format));
}

void resizing(const char* name, const Frame& frame, int64_t src_bytes, Filter filter) {
  const Layout to(dtype::u8, "CHW", {3, 32, 128});
  Packing how{PixelFormat::rgb};
  how.resize = Resize::stretch(filter);
  PackPlan plan(frame, to, how);
  const Status lent = plan.lend(workspace, sizeof workspace);
  trace(name, src_bytes, to.size_bytes(), [&] { return lent.ok() ? plan.run(frame, dst) : lent; });
}

Status copy_lines(std::size_t bytes) {
  for (std::size_t at = 0; at < bytes; at += 64) {
    __builtin_memcpy(dst + at, src + at, 64);
    asm volatile("" ::: "memory");  // Or the compiler turns the loop into a call of memcpy.
  }
  return {};
}

void run_jobs() {
  constexpr int copied_bytes = 1 << 16;
  trace("a plain copy", copied_bytes, copied_bytes, [] { return copy_lines(copied_bytes); });

  moving("transpose, f32", {dtype::f32, "CW", {64, 208}}, "WC");
  moving("transpose, f16", {dtype::f16, "CW", {128, 208}}, "WC");
  moving("transpose, u8", {dtype::u8, "CW", {192, 208}}, "WC");
  moving("3 x 3 weights, f32", {dtype::f32, "OIHW", {64, 32, 3, 3}}, "HWIO");
  moving("to blocks of 8, f32", {dtype::f32, "CW", {16, 1008}}, "CW8c");
  moving("attention heads, f16", {dtype::f16, "SHD", {48, 12, 64}}, "HSD");
  moving("RGB to planes, u8", {dtype::u8, "WC", {16000, 3}}, "CW");
  moving("planes to RGB, u8", {dtype::u8, "CW", {3, 16000}}, "WC");
  moving("planes to RGB, f32", {dtype::f32, "CW", {3, 4000}}, "WC");
  moving("6 planes to pixels, f16", {dtype::f16, "CW", {6, 4000}}, "WC");
  moving("13 channels to planes, u8", {dtype::u8, "WC", {4000, 13}}, "CW");
  moving("quarter turn of RGB", Layout(dtype::u8, "HWC", {112, 144, 3}).flip('H'), "WHC");
  moving("mirror, u8", Layout(dtype::u8, "HW", {96, 520}).flip('W'), "HW");

  const Layout pixels(dtype::u8, "WC", {8192, 3});
  const Layout planes = pixels.as("CW", dtype::f32);
  const Transform normalise = Transform::normalise({1, 2, 3}, {4, 5, 6}, Units::pixels);
  converting("normalise to f32 planes", pixels, planes, normalise);
  converting("normalise to f16 planes", pixels, pixels.as("CW", dtype::f16), normalise);
  converting("f32 planes to u8 pixels", planes, pixels, normalise);
  converting("f32 to f16", planes, planes.as("CW", dtype::f16), Transform::cast());

  const Frame bgr(image(src, 64, 300, PixelFormat::bgr));
  constexpr int64_t area = int64_t{64} * 300;
  resizing("resize, OpenCV's linear", bgr, 3 * area, Filter::opencv_linear);
  resizing("resize, Pillow's bilinear", bgr, 3 * area, Filter::pillow_bilinear);
  resizing("resize from NV12", Frame::nv12(64, 300, {src, 3 * area / 2}), 3 * area / 2,
           Filter::opencv_linear);
}

}  // namespace
}  // namespace restride::bench

int main() { restride::bench::run_jobs(); }
