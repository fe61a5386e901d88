#include <cstdio>
#include <restride/restride.hpp>

int main() {
  const std::uint8_t bgr[] = "bgrbgrbgrbgr";
  std::uint8_t rgb[13] = {};
  const auto picture = restride::image(bgr, 2, 2, restride::PixelFormat::bgr);
  if (restride::pack(picture, restride::view(rgb, "HWC", {2, 2, 3})).ok())
    std::puts(reinterpret_cast<char*>(rgb));
}
