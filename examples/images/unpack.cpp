// A batch to PNG files or to one contact sheet.
#include <algorithm>
#include <cmath>
#include <iostream>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "cli/arguments.hpp"
#include "cli/errors.hpp"
#include "cli/workers.hpp"
#include "commands.hpp"
#include "output_folder.hpp"

namespace restride::images {
namespace {

constexpr int max_sheet_side = 4096;
constexpr int sheet_gap = 2;

PixelFormat opencv_format_of(const cv::Mat& image) {
  return image.channels() == 1   ? PixelFormat::grey
         : image.channels() == 3 ? PixelFormat::bgr
                                 : PixelFormat::bgra;
}

std::vector<unsigned char> encode_png(const cv::Mat& image) {
  std::vector<unsigned char> png;
  if (!cv::imencode(".png", image, png)) throw cli::Failure("OpenCV could not encode a PNG");
  return png;
}

class Unpacker {
 public:
  explicit Unpacker(const Request& request)
      : request_(request),
        input_(request.inputs.at(0)),
        batch_(view(input_.data(), cli::layout_of_file(cli::as_numbers(input_.header()),
                                                       cli::parse_format(request.format),
                                                       cli::parse_sizes(request.sizes)))),
        count_(extent('N')) {
    if (input_.header().foreign_byte_order()) {
      throw cli::Failure(
          "the batch has the other byte order; `restride convert --dtype` changes that");
    }
    cli::require(batch_.layout().as("NCHW").status());
    if (batch_.layout().element_count() == 0) throw cli::Failure("the batch is empty");
    if (extent('H') * extent('W') > request.max_pixels) {
      throw cli::Failure("its images are over the limit of " + std::to_string(request.max_pixels) +
                         " pixels; see --max-pixels");
    }
    const DType type = batch_.layout().dtype();
    colours_ = parse_colours(request, type, extent('C'));
    pixel_type_ =
        request.bits == 16 || (type == dtype::u16 && request.bits == 0) ? dtype::u16 : dtype::u8;
  }

  void write_files() const {
    OutputFolder folder(request_.output);
    const std::size_t digits = std::max<std::size_t>(5, std::to_string(count_ - 1).size());
    cli::for_each_in_parallel(count_, request_.threads, "unpacking", [&](int64_t row) {
      const std::string number = std::to_string(row);
      folder.write(std::string(digits - number.size(), '0') + number + ".png",
                   encode_png(picture(row)));
    });
    folder.commit();
    std::cout << cli::printable(request_.output) << ": " << count_ << " PNG files\n";
  }

  // About square, with the pictures shrunk where it would be too large.
  void write_sheet() const {
    const auto height = static_cast<double>(extent('H'));
    const auto width = static_cast<double>(extent('W'));
    const auto count = static_cast<double>(count_);
    const double columns = std::clamp(std::ceil(std::sqrt(count * height / width)), 1.0, count);
    const double rows = std::ceil(count / columns);
    const double scale = std::min({1.0, (max_sheet_side / columns - sheet_gap) / width,
                                   (max_sheet_side / rows - sheet_gap) / height});
    if (scale <= 0) throw cli::Failure("the batch has too many images for one sheet");
    const cv::Size cell(std::max(1, static_cast<int>(width * scale)),
                        std::max(1, static_cast<int>(height * scale)));
    const cv::Size pitch = cell + cv::Size(sheet_gap, sheet_gap);
    const auto across = static_cast<int>(columns);
    cv::Mat sheet = cv::Mat::zeros(static_cast<int>(rows) * pitch.height - sheet_gap,
                                   across * pitch.width - sheet_gap, mat_type());
    cli::for_each_in_parallel(count_, request_.threads, "unpacking", [&](int64_t row) {
      const cv::Point corner(static_cast<int>(row % across) * pitch.width,
                             static_cast<int>(row / across) * pitch.height);
      cv::resize(picture(row), sheet(cv::Rect(corner, cell)), cell, 0, 0, cv::INTER_AREA);
    });

    const std::vector<unsigned char> png = encode_png(sheet);
    cli::OutputFile file(request_.output, static_cast<int64_t>(png.size()));
    std::copy(png.begin(), png.end(), file.data());
    file.commit();
    std::cout << cli::printable(request_.output) << ": " << count_ << " images, " << across
              << " to a row\n";
  }

 private:
  int64_t extent(char axis) const { return batch_.layout().extent(axis); }
  int mat_type() const {
    return CV_MAKETYPE(pixel_type_ == dtype::u16 ? CV_16U : CV_8U,
                       channel_count(colours_.channels));
  }

  cv::Mat picture(int64_t row) const {
    cv::Mat pixels(static_cast<int>(extent('H')), static_cast<int>(extent('W')), mat_type());

    cli::require(
        unpack(count_ == 1 ? batch_ : batch_.crop('N', row, row + 1), colours_.channels,
               {pixels.data, pixels.rows, pixels.cols, opencv_format_of(pixels), 0, pixel_type_},
               tensor_to_pixels(colours_, batch_.layout().dtype(), pixel_type_)));
    return pixels;
  }

  const Request& request_;
  cli::NpyInput input_;
  ConstView batch_;
  int64_t count_;
  Colours colours_;
  DType pixel_type_ = dtype::u8;
};

}  // namespace

void unpack_command(const Request& request) {
  if (request.sheet && std::filesystem::path(request.output).extension() != ".png") {
    throw cli::UsageError("-o " + request.output + ": a sheet must end in .png");
  }
  const Request complete = with_preset(request);
  const Unpacker unpacker(complete);
  request.sheet ? unpacker.write_sheet() : unpacker.write_files();
}

}  // namespace restride::images
