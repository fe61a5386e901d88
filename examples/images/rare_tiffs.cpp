#include "rare_tiffs.hpp"

#include <tiffio.h>

#include <memory>

#include "settings.hpp"

namespace restride::images {
namespace {

template <class T = std::uint16_t>
T field(TIFF* tiff, ttag_t tag) {
  T value = 0;
  TIFFGetFieldDefaulted(tiff, tag, &value);
  return value;
}

template <class T>
vips::VImage image_of(const std::vector<T>& samples, std::uint32_t height, std::uint32_t width,
                      VipsBandFormat format) {
  const auto bands = static_cast<int>(samples.size() / height / width);
  return vips::VImage(vips_image_new_from_memory_copy(samples.data(), samples.size() * sizeof(T),
                                                      static_cast<int>(width),
                                                      static_cast<int>(height), bands, format));
}

vips::VImage read_as_rgb(TIFF* tiff, std::uint32_t height, std::uint32_t width) {
  std::vector<std::uint32_t> packed(std::size_t{height} * width);
  // Asking for the file's own orientation leaves the rows as they are stored.
  if (TIFFReadRGBAImageOriented(tiff, width, height, packed.data(),
                                field(tiff, TIFFTAG_ORIENTATION), 1) == 0)
    throw cli::Failure("it is truncated or damaged");
  std::vector<std::uint8_t> rgb(3 * packed.size());
  for (std::size_t i = 0; i < rgb.size(); ++i)
    rgb[i] = static_cast<std::uint8_t>(packed[i / 3] >> i % 3 * 8);
  return image_of(rgb, height, width, VIPS_FORMAT_UCHAR);
}

vips::VImage read_doubles(TIFF* tiff, std::uint32_t height, std::uint32_t width) {
  const std::size_t bands = field(tiff, TIFFTAG_SAMPLESPERPIXEL);
  const std::size_t planes = field(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? bands : 1;
  std::vector<double> row(width * bands / planes);
  if (static_cast<std::size_t>(TIFFScanlineSize(tiff)) != row.size() * sizeof(double))
    throw cli::Failure("its samples of f64 are not grey or RGB");
  std::vector<float> samples(std::size_t{height} * width * bands);
  for (std::size_t plane = 0; plane < planes; ++plane) {
    for (std::uint32_t y = 0; y < height; ++y) {
      if (TIFFReadScanline(tiff, row.data(), y, static_cast<std::uint16_t>(plane)) < 0)
        throw cli::Failure("it is truncated or damaged, or has tiles of f64");
      for (std::size_t i = 0; i < row.size(); ++i)
        samples[(y * row.size() + i) * planes + plane] = static_cast<float>(row[i]);
    }
  }
  return image_of(samples, height, width, VIPS_FORMAT_FLOAT);
}

}  // namespace

std::optional<vips::VImage> read_rare_tiff(const std::string& path, std::int64_t max_pixels) {
  const std::unique_ptr<TIFF, decltype(&TIFFClose)> file(TIFFOpen(path.c_str(), "r"), TIFFClose);
  TIFF* const tiff = file.get();
  if (tiff == nullptr || field(tiff, TIFFTAG_SAMPLESPERPIXEL) > 4) return {};
  const int bits = field(tiff, TIFFTAG_BITSPERSAMPLE);
  const int colours = field(tiff, TIFFTAG_PHOTOMETRIC);
  const bool has_doubles = bits == 64 && field(tiff, TIFFTAG_SAMPLEFORMAT) == SAMPLEFORMAT_IEEEFP;
  const bool has_tiled_planes =
      TIFFIsTiled(tiff) != 0 && field(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  const bool has_rare_bytes = bits == 8 && field(tiff, TIFFTAG_SAMPLESPERPIXEL) == 3 &&
                              (colours == PHOTOMETRIC_YCBCR || has_tiled_planes);
  if (!has_doubles && !has_rare_bytes) return {};

  const auto height = field<std::uint32_t>(tiff, TIFFTAG_IMAGELENGTH);
  const auto width = field<std::uint32_t>(tiff, TIFFTAG_IMAGEWIDTH);
  if (height == 0 || width == 0) throw cli::Failure("it has no pixels");
  check_pixel_limit(height, width, max_pixels);
  vips::VImage image =
      has_doubles ? read_doubles(tiff, height, width) : read_as_rgb(tiff, height, width);
  image.set(VIPS_META_ORIENTATION, static_cast<int>(field(tiff, TIFFTAG_ORIENTATION)));
  return image;
}

}  // namespace restride::images
