// A batch to PNG files or to one contact sheet.
#include <algorithm>
#include <cmath>
#include <iostream>

#include "cli/arguments.hpp"
#include "cli/errors.hpp"
#include "cli/workers.hpp"
#include "commands.hpp"
#include "libvips.hpp"
#include "output_folder.hpp"
#include "pixels.hpp"

namespace restride::images {
namespace {

constexpr int max_sheet_side = 4096;
constexpr int sheet_gap = 2;

std::vector<unsigned char> encode_png(const Pixels& pixels) {
  const bool is_deep = pixels.image().dtype == dtype::u16;
  const VipsInterpretation grey = is_deep ? VIPS_INTERPRETATION_GREY16 : VIPS_INTERPRETATION_B_W;
  const VipsInterpretation colour = is_deep ? VIPS_INTERPRETATION_RGB16 : VIPS_INTERPRETATION_sRGB;
  void* png = nullptr;
  std::size_t bytes = 0;
  vips::VImage::new_from_memory(pixels.row(0), pixels.bytes(),
                                static_cast<int>(pixels.size().width),
                                static_cast<int>(pixels.size().height), pixels.channels(),
                                is_deep ? VIPS_FORMAT_USHORT : VIPS_FORMAT_UCHAR)
      .copy(vips::VImage::option()->set("interpretation", pixels.channels() == 1 ? grey : colour))
      .write_to_buffer(".png[compression=1]", &png, &bytes);
  const std::unique_ptr<unsigned char, decltype(&g_free)> owner(static_cast<unsigned char*>(png),
                                                                g_free);
  return {owner.get(), owner.get() + bytes};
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
    const auto shrunk = [&](double side) {
      return std::max<int64_t>(1, static_cast<int64_t>(side * scale));
    };
    const ImageSize cell{shrunk(height), shrunk(width)};
    const ImageSize pitch{cell.height + sheet_gap, cell.width + sheet_gap};
    const auto across = static_cast<int64_t>(columns);
    const Pixels sheet = blank(
        {static_cast<int64_t>(rows) * pitch.height - sheet_gap, across * pitch.width - sheet_gap});
    std::fill_n(sheet.row(0), sheet.bytes(), 0);
    Packing shrinking{sheet.image().pixel_format};
    shrinking.resize = Resize::stretch(Filter::pillow_box);
    cli::for_each_in_parallel(count_, request_.threads, "unpacking", [&](int64_t row) {
      const int64_t top = row / across * pitch.height;
      const int64_t left = row % across * pitch.width;
      cli::require(pack(
          picture(row).image(),
          sheet.image().view().crop('H', top, top + cell.height).crop('W', left, left + cell.width),
          shrinking));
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
  Pixels blank(ImageSize size) const {
    return {size, channel_count(colours_.channels), pixel_type_};
  }

  Pixels picture(int64_t row) const {
    Pixels pixels = blank({extent('H'), extent('W')});
    cli::require(unpack(count_ == 1 ? batch_ : batch_.crop('N', row, row + 1), colours_.channels,
                        pixels.image(),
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
  start_libvips();
  const Request complete = with_preset(request);
  const Unpacker unpacker(complete);
  request.sheet ? unpacker.write_sheet() : unpacker.write_files();
}

}  // namespace restride::images
