// Compiled twice, with and without -mavx2, so that both objects hold the same inline functions.
// Only the baseline half runs. A Layout crosses between them, to show that they share its type.
#include <cstdio>
#include <restride/restride.hpp>

bool baseline_half(const restride::Layout& layout);
bool avx2_half(const restride::Layout& layout);

#ifdef __AVX2__
#define THIS_HALF avx2_half
#else
#define THIS_HALF baseline_half
#endif

bool THIS_HALF(const restride::Layout& layout) {
  static float src[4096];
  static float dst[8192];
  src[1] = 7;
  const restride::Format padded = restride::Format("HW").pad('W', 128);
  restride::Options options;
  options.padding = restride::Padding::value(1.0F);
  const restride::Plan plan = restride::make_plan(layout.flip('H'), layout.as(padded), options);
  const restride::View square = restride::view(dst, "HW", {64, 64});
  const restride::Packing packing{
      restride::PixelFormat::rgb,
      restride::Transform::normalise({1, 2, 3}, 2, restride::Units::pixels),
      restride::Placement::centre()};
  return restride::pack(restride::image(src, 9, 40, restride::PixelFormat::bgr),
                        restride::view(dst, restride::dtype::f16, "CHW", {3, 12, 50}), packing)
             .ok() &&
         plan.run(src, dst).ok() && !plan.describe().empty() && layout.format() == "HW" &&
         restride::ShapeCheck("HW").extent('H', 64).check(layout).ok() &&
         !restride::convert(square.crop('W', 0, 2), square.step('W', 32)).ok() &&
         restride::rearrange(restride::view(src, layout), square, "h w -> w h").ok() &&
         dst[64] == 7;
}

#ifndef __AVX2__
int main(int argc, char** /*argv*/) {
  const restride::Layout layout(restride::dtype::f32, "HW", {64, 64});
  const bool ok = argc > 1 ? avx2_half(layout) : baseline_half(layout);
  std::puts(ok ? "ok" : "wrong");
  return ok ? 0 : 1;
}
#endif
