// What the adapters in interop/ add.
#include <restride/interop/dlpack.h>

#include <restride/interop/dlpack.hpp>
#include <restride/interop/opencv.hpp>
#include <restride/restride.hpp>
#include <utility>

#include "support.hpp"

namespace {

using namespace restride;

void check_opencv() {
  std::uint8_t pixels[] = {1, 2, 3, 4, 5, 6};
  cv::Mat mat(1, 2, CV_8UC3, pixels);
  const auto shows_the_mat = [&](const ConstImage& given, PixelFormat format) {
    return given.data == pixels && given.height == 1 && given.width == 2 &&
           given.pixel_format == format && given.dtype == dtype::u8;
  };
  const PixelFormat rgb = PixelFormat::rgb;
  for (const Image& writable : {image(mat), image(mat.row(0))})
    EXPECT(shows_the_mat(writable, PixelFormat::bgr));
  for (const Image& writable : {image(mat, rgb), image(mat.row(0), rgb)})
    EXPECT(shows_the_mat(writable, rgb));
  EXPECT(shows_the_mat(image(std::as_const(mat)), PixelFormat::bgr) &&
         shows_the_mat(image(std::as_const(mat), rgb), rgb));
  EXPECT_GIVES((Bytes{3, 6, 2, 5, 1, 4}), pack(image(mat), view(dst, "CHW", {3, 1, 2})));
}

void check_dlpack() {
  std::uint8_t packed[] = {0x21, 0x43};
  const View nibbles = view(packed, dtype::u4, "W", {4});
  DLManagedTensor* tensor = nullptr;
  EXPECT(to_dlpack(nibbles, tensor).ok());
  if (tensor == nullptr) return;
  EXPECT(tensor->dl_tensor.dtype.bits == 4 && tensor->dl_tensor.dtype.lanes == 1);
  EXPECT_GIVES((Bytes{1, 2, 3, 4}),
               convert(view(*tensor, "W"), view(dst, "W", {4}), Transform::cast()));
  tensor->deleter(tensor);
#ifdef DLPACK_MAJOR_VERSION
  DLManagedTensorVersioned* versioned = nullptr;
  EXPECT(to_dlpack(nibbles, versioned).ok());
  if (versioned == nullptr) return;
  versioned->flags |= DLPACK_FLAG_BITMASK_READ_ONLY;
  void* data = nullptr;
  restride_layout layout{};
  EXPECT(restride_from_dlpack_versioned(versioned, "W", false, &data, &layout, nullptr) ==
         RESTRIDE_OK);
  EXPECT(data == packed && layout.dtype == RESTRIDE_U4 && layout.extents[0] == 4);
  EXPECT(restride_from_dlpack_versioned(versioned, "W", true, &data, &layout, nullptr) ==
         RESTRIDE_INVALID_ARGUMENT);
  versioned->deleter(versioned);
#endif
}

}  // namespace

int main() {
  check_opencv();
  check_dlpack();
  return failures;
}
