#include <cstdio>
#include <cstring>
#include <restride/restride.hpp>

int main() {
  const char planes[] = "rrrrggggbbbb";
  char pixels[sizeof planes] = {};
  const restride::Layout from(restride::dtype::u8, "CHW", {3, 2, 2});
  const restride::Plan plan = restride::make_plan(from, from.as("HWC"));
  const restride::Status s = plan.run(planes, pixels);
  std::printf("%s, on the %s tier\n", s.ok() ? pixels : s.message(), tier_name(plan.tier()));
  return std::strcmp(pixels, "rgbrgbrgbrgb") == 0 ? 0 : 1;
}
