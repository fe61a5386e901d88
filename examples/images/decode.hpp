// From a file to upright pixels.
#pragma once

#include "settings.hpp"

namespace restride::images {

class Decoder {
 public:
  Decoder(const Request& request, PixelFormat channels);

  // Grey, RGB or RGBA, in u8, u16 or f32, with colour and alpha only if `channels` has them.
  // Threads may call it at once. It throws a Failure that names the file.
  cv::Mat decode(const std::string& path) const;

  static PixelFormat format_of(const cv::Mat& image) {
    return image.channels() == 1   ? PixelFormat::grey
           : image.channels() == 3 ? PixelFormat::rgb
                                   : PixelFormat::rgba;
  }

 private:
  cv::Mat decode_bytes(std::string_view file) const;

  PixelFormat channels_;
  std::vector<double> background_;  // Empty if an alpha that is not wanted is only dropped.
  int64_t max_pixels_;
  bool is_strict_;
};

}  // namespace restride::images
