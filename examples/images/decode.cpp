#include "decode.hpp"

#include <cstring>
#include <memory>

#include "libvips.hpp"
#include "palette.hpp"
#include "png_orientation.hpp"
#include "rare_tiffs.hpp"

namespace restride::images {
namespace {

using vips::VImage;

// This reads only the header, except of a BMP or a rare TIFF.
VImage open_image(const std::string& path, std::string_view file, bool is_strict,
                  int64_t max_pixels) {
  if (file.empty()) throw cli::Failure("it is empty");
  const char* found = vips_foreign_find_load_buffer(file.data(), file.size());
  const std::string_view loader = found != nullptr ? found : "";
  const auto is = [&](std::string_view name) {
    return loader.find(name) != std::string_view::npos;
  };
  // libvips can also run PDF, SVG and ImageMagick's many readers, which nobody expects of a folder
  // of photos. It has no reader of its own for BMP, so that format alone may go to ImageMagick.
  const bool is_listed = is("Jpeg") || is("Png") || is("Spng") || is("Webp") || is("Tiff") ||
                         is("Nsgif") || is("Heif") || (is("Magick") && file.substr(0, 2) == "BM");
  if (!is_listed)
    throw cli::Failure(
        "it is truncated, or not a JPEG, PNG, BMP, WebP, TIFF, GIF, AVIF or HEIC that this libvips "
        "has a loader for");
  if (const auto rare = is("Tiff") ? read_rare_tiff(path, max_pixels) : std::nullopt) return *rare;
  // libjpeg warns alike of damaged pixels and of the harmless quirks that many cameras write.
  const VipsFailOn fail_on = is("Jpeg") && !is_strict ? VIPS_FAIL_ON_ERROR : VIPS_FAIL_ON_WARNING;
  // VImage::new_from_buffer() would ask every loader about the file again.
  const std::unique_ptr<VipsBlob, void (*)(VipsBlob*)> bytes(
      vips_blob_new(nullptr, file.data(), file.size()),
      [](VipsBlob* blob) { vips_area_unref(&blob->area); });
  VImage image;
  VImage::call(found, VImage::option()
                          ->set("buffer", bytes.get())
                          ->set("out", &image)
                          ->set("access", VIPS_ACCESS_SEQUENTIAL)
                          ->set("fail_on", fail_on));
  return image;
}

DType dtype_of_samples(const VImage& image) {
  if (image.format() == VIPS_FORMAT_UCHAR) return dtype::u8;
  if (image.format() == VIPS_FORMAT_USHORT) return dtype::u16;
  if (image.format() == VIPS_FORMAT_FLOAT) return dtype::f32;
  throw cli::Failure(std::string("its samples are of type ") +
                     vips_enum_nick(VIPS_TYPE_BAND_FORMAT, image.format()) +
                     ", which has no agreed black and white");
}

double white_of(const VImage& image) { return dtype::full_scale(dtype_of_samples(image)); }

VImage first_bands(const VImage& image, int count) {
  return image.extract_band(0, VImage::option()->set("n", count));
}

// libvips truncates when it casts to an integer.
VImage rounded_like(const VImage& values, const VImage& original) {
  return (original.format() == VIPS_FORMAT_FLOAT ? values : values.rint()).cast(original.format());
}

// CMYK goes by the plain formula, as in Pillow, and not by a colour profile.
VImage in_grey_or_rgb(const VImage& image) {
  const VipsInterpretation space = image.interpretation();
  if (space == VIPS_INTERPRETATION_LAB || space == VIPS_INTERPRETATION_LABQ ||
      space == VIPS_INTERPRETATION_LABS)
    return image.colourspace(VIPS_INTERPRETATION_sRGB);
  if (space != VIPS_INTERPRETATION_CMYK) return image;
  const double white = white_of(image);
  const VImage rgb = rounded_like((white - first_bands(image, 3)) * (1 - image[3] / white), image);
  return image.bands() > 4 ? rgb.bandjoin(image[4]) : rgb;
}

// The second band of two, and the fourth of four, is an alpha.
VImage with_alpha_as_wanted(const VImage& image, bool keeps_alpha,
                            const std::vector<double>& background) {
  if (image.bands() > 4)
    throw cli::Failure("it has " + std::to_string(image.bands()) + " bands, and 4 is the most");
  if (image.bands() % 2 == 1) return image;
  VImage colours = first_bands(image, image.bands() - 1);
  const VImage alpha = image[image.bands() - 1];
  if (keeps_alpha)
    return image.bands() == 4 ? image : VImage::bandjoin({colours, colours, colours, alpha});
  if (background.empty()) return colours;
  const double white = white_of(image);
  const VImage opacity = alpha / white;
  return rounded_like(colours * opacity + (1 - opacity) * (white / 255) * background, image);
}

Pixels pixels_of(const VImage& image) {
  Pixels pixels({image.height(), image.width()}, image.bands(), dtype_of_samples(image));
  // A region is computed on the calling thread. Writing the image would hand each strip to another,
  // which takes longer than decoding a photo.
  const std::unique_ptr<VipsRegion, decltype(&g_object_unref)> strip(
      vips_region_new(image.get_image()), g_object_unref);
  // Most loaders decode so many rows at a time. For a higher strip, libvips would keep more of
  // them.
  constexpr int strip_rows = 8;
  for (int top = 0; top < image.height(); top += strip_rows) {
    const VipsRect area{0, top, image.width(), std::min(strip_rows, image.height() - top)};
    if (vips_region_prepare(strip.get(), &area) != 0) throw vips::VError();
    for (int row = top; row < top + area.height; ++row)
      std::memcpy(pixels.row(row), VIPS_REGION_ADDR(strip, 0, row), VIPS_REGION_SIZEOF_LINE(strip));
  }
  return pixels;
}

// EXIF's orientations 5 to 8 swap the axes, and each flips none, one or both. A turned Frame could
// do this too, but would read down the columns, and so touch a new page for each pixel of a photo.
Pixels upright(Pixels stored, int orientation) {
  if (orientation == 1) return stored;
  const auto [height, width] = stored.size();
  ConstView source(stored.row(0), stored.image().dtype, orientation > 4 ? "WHC" : "HWC",
                   {height, width, stored.channels()});
  if (orientation == 2 || orientation == 3 || orientation == 6 || orientation == 7)
    source = source.flip('W');
  if (orientation == 3 || orientation == 4 || orientation == 7 || orientation == 8)
    source = source.flip('H');
  Pixels result({source.layout().extent('H'), source.layout().extent('W')}, stored.channels(),
                stored.image().dtype);
  cli::require(convert(source, result.image().view()));
  return result;
}

}  // namespace

Decoder::Decoder(const Request& request, PixelFormat channels)
    : channels_(channels),
      background_(parse_background(request, channels)),
      max_pixels_(request.max_pixels),
      is_strict_(request.strict),
      keeps_indices_(request.palette_indices) {
  start_libvips();
}

Pixels Decoder::decode_bytes(const std::string& path, std::string_view file) const {
  const VImage stored = open_image(path, file, is_strict_, max_pixels_);
  check_pixel_limit(stored.height(), stored.width(), max_pixels_);
  const bool keeps_alpha = channel_count(channels_) == 4;
  return upright(
      keeps_indices_ && stored.bands() > 2
          ? read_palette_indices(file)
          : pixels_of(with_alpha_as_wanted(in_grey_or_rgb(stored), keeps_alpha, background_)),
      png_orientation(file).value_or(vips_image_get_orientation(stored.get_image())));
}

Pixels Decoder::decode(const std::string& path) const {
  const cli::InputFile file(path);
  try {
    return decode_bytes(path, file.bytes());
  } catch (const cli::Failure& failure) {
    throw cli::Failure("cannot read " + path + ": " + failure.what());
  } catch (const vips::VError&) {
    // All threads share libvips' own messages, so those might be about another file.
    throw cli::Failure("cannot read " + path +
                       ": it is truncated or damaged, or of a kind that libvips cannot decode");
  }
}

}  // namespace restride::images
