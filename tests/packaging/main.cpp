#include <cstdio>
#include <restride/restride.hpp>

int main() {
  const char planes[] = "rrrrggggbbbb";
  char pixels[sizeof planes] = {};
  const restride::Status s = restride::convert(restride::view(planes, "NCHW", {1, 3, 2, 2}),
                                               restride::view(pixels, "NHWC", {1, 2, 2, 3}));
  std::puts(s.ok() ? pixels : s.message());
}
