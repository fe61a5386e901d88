// From a decoded image to the part of it, at the right scale, that goes in the batch.
#pragma once

#include "file_list.hpp"
#include "settings.hpp"

namespace restride::images {

// Resizes and crops. The result may be smaller than sizing.result(), and `record` says where it
// goes.
cv::Mat fit_image(const cv::Mat& image, const Sizing& sizing, int64_t max_pixels, Record& record);

}  // namespace restride::images
