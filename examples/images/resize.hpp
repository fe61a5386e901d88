#pragma once

#include <opencv2/core.hpp>
#include <string>

namespace restride::images {

// `filter` is one of --filter's values.
cv::Mat resize_image(const cv::Mat& image, cv::Size size, const std::string& filter);

}  // namespace restride::images
