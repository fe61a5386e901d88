#include <restride/restride.hpp>

bool to_nhwc(const float* src, float* dst, long n, long c, long h, long w) {
  return restride::permute(src, dst, 4, {n, c, h, w}, {0, 2, 3, 1}).ok();
}
