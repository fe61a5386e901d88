// What restride::cuda adds: allocating and waiting, and frames and many buffers on a stream.
#include <restride/image.h>

#include <restride/cuda.hpp>
#include <restride/restride.hpp>

#include "support.hpp"

int main() {
  using namespace restride;
  const Device gpu = Device::cuda();
  const Layout grey(dtype::u8, "CHW", {1, 2, 3});
  const Bytes pixels{1, 2, 3, 4, 5, 6};
  const Frame frame = Frame(image(pixels.data(), 2, 3, PixelFormat::grey)).mirrored();
  const int64_t workspace_bytes = device_workspace_bytes(&frame, 1);
  // Each step has its own result, since the simulator lets kernels write a byte only once.
  void* first = nullptr;
  void* second = nullptr;
  void* third = nullptr;
  void* workspace = nullptr;
  EXPECT(allocate_cuda(gpu, 6, first).ok() && allocate_cuda(gpu, 6, second).ok() &&
         allocate_cuda(gpu, 6, third).ok() && allocate_cuda(gpu, workspace_bytes, workspace).ok());
  const Stream stream = Stream().with_device_workspace(workspace, workspace_bytes);
  const auto download = [&](const void* memory, std::uint8_t* dst) {
    const Status queued = convert(view(memory, grey).on(gpu), view(dst, grey), stream);
    return queued.ok() ? wait_for_cuda(gpu, stream) : queued;
  };

  EXPECT(pack(frame, view(first, grey).on(gpu), {PixelFormat::grey}, stream).ok());
  EXPECT_GIVES((Bytes{3, 2, 1, 6, 5, 4}), download(first, dst));

  EXPECT(make_plan(grey.on(gpu).flip('H'), grey.on(gpu)).run_many(&first, &second, 1, stream).ok());
  EXPECT_GIVES((Bytes{6, 5, 4, 3, 2, 1}), download(second, dst));

  restride_frame in_c{};
  in_c.format = RESTRIDE_PIXELS_GREY;
  in_c.height = 2;
  in_c.width = 3;
  in_c.planes[0].data = second;
  in_c.quarter_turns = 2;
  in_c.device = restride_cuda_device(0);
  const restride_layout batch{RESTRIDE_U8, "CHW", 3,  {1, 2, 3},   false,  {},
                              0,           {},    {}, in_c.device, nullptr};
  restride_packing packing{};
  packing.pixel_format = RESTRIDE_PIXELS_GREY;
  const restride_stream default_stream{};
  const restride_executor on_stream{0, nullptr, nullptr, &default_stream};
  EXPECT(restride_pack(&in_c, 1, third, &batch, &packing, &on_stream, nullptr, nullptr) ==
         RESTRIDE_OK);
  EXPECT(wait_for_cuda(gpu).ok());
  EXPECT_GIVES(pixels, download(third, dst));

  for (void* memory : {first, second, third, workspace}) free_cuda(memory);
  return failures;
}
