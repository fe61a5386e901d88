// From a file to upright pixels of the wanted size.
#pragma once

#include "file_list.hpp"
#include "settings.hpp"

namespace restride::images {

// OpenCV's channel order.
inline PixelFormat format_of(const cv::Mat& image) {
  return image.channels() == 1   ? PixelFormat::grey
         : image.channels() == 3 ? PixelFormat::bgr
                                 : PixelFormat::bgra;
}

// Grey, BGR or BGRA, in u8, u16 or f32, with colour and alpha only if `channels` has them.
// Throws a Failure that names the file.
cv::Mat decode_image(const std::string& path, PixelFormat channels, int64_t max_pixels);

// Resizes and crops. The result may be smaller than sizing.result(), and `record` says where it
// goes.
cv::Mat fit_image(const cv::Mat& image, const Sizing& sizing, int64_t max_pixels, Record& record);

}  // namespace restride::images
