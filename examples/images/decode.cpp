#include "decode.hpp"

#include <cmath>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <restride/interop/opencv.hpp>

#include "cli/errors.hpp"
#include "probe.hpp"
#include "resize.hpp"

namespace restride::images {
namespace {

void check_pixel_limit(const char* what, int64_t height, int64_t width, int64_t max_pixels) {
  if (width == 0 || height <= max_pixels / width) return;
  throw cli::Failure(what + (" " + std::to_string(height)) + " x " + std::to_string(width) +
                     " pixels, over the limit of " + std::to_string(max_pixels) +
                     "; see --max-pixels");
}

// EXIF's orientations 5 to 8 swap the axes, and each flips none, one or both.
cv::Mat upright(const cv::Mat& stored, int orientation) {
  if (orientation == 1) return stored;
  ConstView source = view(stored, orientation > 4 ? "WHC" : "HWC");
  if (orientation == 2 || orientation == 3 || orientation == 6 || orientation == 7)
    source = source.flip('W');
  if (orientation == 3 || orientation == 4 || orientation == 7 || orientation == 8)
    source = source.flip('H');
  cv::Mat result(static_cast<int>(source.layout().extent('H')),
                 static_cast<int>(source.layout().extent('W')), stored.type());
  cli::require(convert(source, view(result)));
  return result;
}

cv::Mat decode_bytes(std::string_view file, PixelFormat channels, int64_t max_pixels) {
  const Probe probe = probe_image(file);
  check_pixel_limit("it has", probe.height, probe.width, max_pixels);
  if (file.size() > INT32_MAX) throw cli::Failure("it is over 2 GiB");
  cv::Mat bytes(1, static_cast<int>(file.size()), CV_8U, const_cast<char*>(file.data()));
  if (probe.straight_alpha_at != 0) {
    // libtiff would multiply the colours by the alpha, unless told that this has been done.
    bytes = bytes.clone();
    bytes.data[probe.straight_alpha_at] = 1;
  }
  const bool wants_alpha = channel_count(channels) == 4;
  cv::Mat image = cv::imdecode(bytes, wants_alpha ? cv::IMREAD_UNCHANGED
                                                  : cv::IMREAD_ANYCOLOR | cv::IMREAD_ANYDEPTH |
                                                        cv::IMREAD_IGNORE_ORIENTATION);
  if (image.empty())
    throw cli::Failure("it is truncated or damaged, or of a kind that OpenCV cannot decode");
  if (image.depth() == CV_64F) image.convertTo(image, CV_32F);
  if ((image.depth() != CV_8U && image.depth() != CV_16U && image.depth() != CV_32F) ||
      image.channels() == 2 || image.channels() > 4) {
    throw cli::Failure("its pixels are " + cv::typeToString(image.type()) +
                       ", which has no agreed black and white");
  }
  if (channels == PixelFormat::grey && image.channels() > 1)
    cv::cvtColor(image, image, cv::COLOR_BGR2GRAY);
  return upright(image, probe.orientation);
}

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

cv::Mat decode_image(const std::string& path, PixelFormat channels, int64_t max_pixels) {
  const cli::InputFile file(path);
  try {
    return decode_bytes(file.bytes(), channels, max_pixels);
  } catch (const cli::Failure& failure) {
    throw cli::Failure("cannot read " + path + ": " + failure.what());
  } catch (const cv::Exception& error) {
    throw cli::Failure("cannot read " + path + ": OpenCV says: " + error.err);
  }
}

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
