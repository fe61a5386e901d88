#include "fit.hpp"

#include <cmath>

#include "resize.hpp"

namespace restride::images {
namespace {

cv::Size scaled_size(cv::Size size, const Sizing& sizing, int64_t max_pixels) {
  int64_t height = sizing.resize.empty() ? size.height : sizing.resize.height;
  int64_t width = sizing.resize.empty() ? size.width : sizing.resize.width;
  if (sizing.short_side != 0) {
    // The long side rounds down, as torchvision's does.
    const int64_t shorter = std::min(height, width);
    height = height * sizing.short_side / shorter;
    width = width * sizing.short_side / shorter;
  } else if (!sizing.letterbox.empty()) {
    const double ratio = std::min(1.0 * sizing.letterbox.height / size.height,
                                  1.0 * sizing.letterbox.width / size.width);
    height = std::max<int64_t>(1, std::llrint(size.height * ratio));
    width = std::max<int64_t>(1, std::llrint(size.width * ratio));
  }
  check_pixel_limit("resized it would have", height, width, max_pixels);
  return {static_cast<int>(width), static_cast<int>(height)};
}

// Where `length` starts when centred in `room`. A crop rounds to even, as torchvision's does.
int centred(int length, int room) {
  return length <= room ? (room - length) / 2
                        : -static_cast<int>(std::lrint((length - room) / 2.0));
}

}  // namespace

cv::Mat fit_image(const cv::Mat& image, const Sizing& sizing, int64_t max_pixels, Record& record) {
  const cv::Size size = scaled_size(image.size(), sizing, max_pixels);
  const cv::Mat scaled = resize_image(image, size, sizing.filter);
  const cv::Size room = sizing.result().empty() ? size : sizing.result();
  record = {record.path_offset,
            record.row,
            image.rows,
            image.cols,
            size.height,
            size.width,
            centred(size.height, room.height),
            centred(size.width, room.width)};
  return scaled(cv::Rect({-record.left, -record.top}, room) & cv::Rect({0, 0}, size));
}

}  // namespace restride::images
