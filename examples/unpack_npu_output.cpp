// An NPU leaves its output in blocks of channels, with a block size and a plane pitch that are
// known only at run time. One call turns that into plain NCHW.
#include <cstdint>
#include <cstdio>
#include <restride/restride.hpp>
#include <vector>

namespace npu {

// Stands in for what a runtime such as RKNN reports about a native output.
struct Output {
  int channels = 255;
  int height = 20;
  int width = 20;
  int block = 16;
  int plane_bytes = 6656;  // 20 x 20 x 16, rounded up by the hardware.
  std::vector<std::int8_t> memory;
};

// Each element is its channel, less 128.
Output infer() {
  Output output;
  for (int first = 0; first < output.channels; first += output.block) {
    for (int i = 0; i < output.plane_bytes; ++i) {
      output.memory.push_back(static_cast<std::int8_t>(first + i % output.block - 128));
    }
  }
  return output;
}

}  // namespace npu

int main() {
  const npu::Output output = npu::infer();

  const auto format = restride::Format("NC1HWC2", output.block).pitch('C', output.plane_bytes);
  const auto native = restride::view(output.memory.data(), format,
                                     {1, output.channels, output.height, output.width});
  const restride::Layout plain = native.layout().as("NCHW");
  std::vector<std::int8_t> scores(static_cast<std::size_t>(plain.element_count()));

  const restride::Status status = restride::convert(native, restride::view(scores.data(), plain));
  if (!status.ok()) {
    std::puts(status.message());
    return 1;
  }
  std::printf("channel 200 at (3, 4) is %d\n", scores.data()[plain.offset_bytes({0, 200, 3, 4})]);
}
