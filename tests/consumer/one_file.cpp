// The main entry points, as a one-file program uses them.
#include <cstdio>
#include <restride/restride.hpp>
#include <vector>

int main() {
  const int n = 2;
  const std::size_t c = 3;
  const long h = 5;
  const unsigned w = 40;
  std::vector<float> src(n * c * h * w);
  for (std::size_t i = 0; i < src.size(); ++i) src[i] = static_cast<float>(i);
  std::vector<float> converted(src.size());
  std::vector<float> permuted(src.size());

  restride::Status s = restride::convert(restride::view(src.data(), "NCHW", {n, c, h, w}),
                                         restride::view(converted.data(), "NHWC", {n, h, w, c}));
  const std::vector<int64_t> shape{2, 3, 5, 40};
  if (s.ok()) s = restride::permute(src.data(), permuted.data(), 4, shape, {0, 2, 3, 1});
  std::puts(s.message());
  return s.ok() && converted == permuted && converted[1] == src[h * w] ? 0 : 1;
}
