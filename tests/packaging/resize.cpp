#include <cstdio>
#include <restride/restride.hpp>

int main() {
  const std::uint8_t bgr[] = "bgr";
  std::uint8_t rgb[13] = {};
  restride::Packing packing;
  packing.resize = restride::Resize::stretch(restride::Filter::pillow_bilinear);
  const auto picture = restride::image(bgr, 1, 1, restride::PixelFormat::bgr);
  if (restride::pack(picture, restride::view(rgb, "HWC", {2, 2, 3}), packing).ok())
    std::puts(reinterpret_cast<char*>(rgb));
}
