// Planning needs the back end, and no GPU.
#include <cstdio>
#include <restride/restride.hpp>

int main() {
  const auto from =
      restride::Layout(restride::dtype::f32, "NCHW", {1, 64, 56, 56}).on(restride::Device::cuda());
  std::puts(restride::make_plan(from, from.as("NHWC")).status().message());
}
