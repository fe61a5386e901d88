#include <cstdio>
#include <restride/convert.hpp>

int main() {
  using namespace restride;
  const float planes[12] = {1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3};
  unsigned char pixels[13] = {};
  const Status status = convert(view(planes, "CHW", {3, 2, 2}), view(pixels, "HWC", {2, 2, 3}),
                                Transform::affine(0, {1.0 * 'r', 'g' / 2.0, 'b' / 3.0}));
  std::puts(status.ok() ? reinterpret_cast<const char*>(pixels) : status.message());
}
