// cv::resize does not widen its linear and cubic filters when it shrinks. Models trained through
// torchvision saw filters that do, and the difference can change their answers. So the "smooth"
// filters are built here from OpenCV's operations on whole rows.
#include "resize.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

namespace restride::images {
namespace {

// The triangle, or the Catmull-Rom cubic.
double weight_at(double distance, bool cubic) {
  const double x = std::abs(distance);
  if (!cubic) return std::max(0.0, 1 - x);
  return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : x < 2 ? ((2.5 - 0.5 * x) * x - 4) * x + 2 : 0;
}

cv::Mat resample_rows(const cv::Mat& image, int rows, bool cubic) {
  if (rows == image.rows) return image;
  const double step = 1.0 * image.rows / rows;
  const double spread = std::max(step, 1.0);
  const double reach = spread * (cubic ? 2 : 1);
  const double ties_up = image.depth() == CV_32F ? 0 : 1e-4;  // As Pillow rounds.
  cv::Mat result(rows, image.cols, image.type());
  cv::Mat sum(1, image.cols, CV_32FC(image.channels()));
  cv::Mat row;
  for (int y = 0; y < rows; ++y) {
    const double centre = (y + 0.5) * step - 0.5;
    double total = 0;
    sum = cv::Scalar::all(0);
    for (int i = std::max(0, cvCeil(centre - reach)); i < image.rows && i <= centre + reach; ++i) {
      const double weight = weight_at((i - centre) / spread, cubic);
      image.row(i).convertTo(row, CV_32F);
      cv::scaleAdd(row, weight, sum, sum);
      total += weight;
    }
    sum.convertTo(result.row(y), image.depth(), 1 / total, ties_up);
  }
  return result;
}

}  // namespace

cv::Mat resize_image(const cv::Mat& image, cv::Size size, const std::string& filter) {
  if (size == image.size()) return image;
  const bool cubic = filter.find("cubic") != std::string::npos;
  if (filter.rfind("smooth", 0) == 0) {
    return resample_rows(resample_rows(image.t(), size.width, cubic).t(), size.height, cubic);
  }
  cv::Mat result;
  cv::resize(image, result, size, 0, 0,
             cubic                ? cv::INTER_CUBIC
             : filter == "linear" ? cv::INTER_LINEAR
                                  : cv::INTER_NEAREST_EXACT);
  return result;
}

}  // namespace restride::images
