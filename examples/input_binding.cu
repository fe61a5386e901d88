// Camera frames to a TensorRT-style input binding, on the stream that the inference will run on.
//
// The frames cross the bus as bytes. One kernel then swaps BGR, normalises, letterboxes and writes
// f16 in the engine's layout.
#include <cuda_runtime_api.h>

#include <cstdio>
#include <cstdlib>
#include <restride/cuda.hpp>
#include <restride/restride.hpp>
#include <vector>

namespace {

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
  std::exit(1);
}

void check(const restride::Status& status) {
  if (status.ok()) return;
  std::fprintf(stderr, "%s\n", status.message());
  std::exit(1);
}

}  // namespace

int main() {
  using namespace restride;
  CudaSystem system{};
  if (const Status found = query_cuda(system); !found.ok()) {
    std::printf("skipped: %s\n", found.message());
    return 0;
  }

  // Two cameras with different sizes. Pinned memory would let the uploads overlap other work.
  const std::vector<std::uint8_t> front(360 * 640 * 3, 255);
  const std::vector<std::uint8_t> rear(480 * 640 * 4, 255);
  const ConstImage frames[] = {image(front.data(), 360, 640, PixelFormat::bgr),
                               image(rear.data(), 480, 640, PixelFormat::bgra)};

  // Once, beside the engine. Its other formats work by their TensorRT names too, such as kHWC8.
  const Layout binding = Layout(dtype::f16, "NCHW", {2, 3, 640, 640}).on(Device::cuda(0));
  const Packing packing{PixelFormat::rgb, Transform::normalise(0, 1, Units::zero_to_one),
                        Placement::centre(), /*fill=*/114};
  const int64_t workspace_bytes = device_workspace_bytes(frames, 2);
  void* input = nullptr;
  void* workspace = nullptr;
  cudaStream_t stream = nullptr;
  check(cudaMalloc(&input, binding.size_bytes()));
  check(cudaMalloc(&workspace, workspace_bytes));
  check(cudaStreamCreate(&stream));
  const Stream queue = Stream(stream).with_device_workspace(workspace, workspace_bytes);

  // For each set of frames. An engine's enqueueV3(stream) would follow, with no wait in between.
  check(pack(frames, 2, view(input, binding), packing, queue));

  // In its place, this reads back one column of the first image, as f32.
  std::vector<float> column(640);
  std::vector<Float16> staging(640);
  const ConstView red = view(input, binding).crop('N', 0, 1).crop('C', 0, 1).crop('W', 0, 1);
  check(convert(red, view(column.data(), "H", {640}), Transform::cast(),
                queue.with_host_workspace(staging.data(), 640 * sizeof(Float16))));
  check(cudaStreamSynchronize(stream));
  std::printf("the border is %.3f and the picture is %.3f\n", column[0], column[320]);

  check(cudaStreamDestroy(stream));
  check(cudaFree(workspace));
  check(cudaFree(input));
}
