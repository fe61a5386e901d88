#include "palette.hpp"

#include <png.h>

#include "cli/errors.hpp"

namespace restride::images {

Pixels read_palette_indices(std::string_view file) {
  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  const std::unique_ptr<png_image, decltype(&png_image_free)> owner(&png, png_image_free);
  if (png_image_begin_read_from_memory(&png, file.data(), file.size()) == 0 ||
      (png.format & PNG_FORMAT_FLAG_COLORMAP) == 0)
    throw cli::Failure("--palette-indices needs a PNG with a palette, or a grey image");
  // With an alpha in the colours, libpng has no reason to renumber them.
  png.format = PNG_FORMAT_RGBA_COLORMAP;
  Pixels indices({png.height, png.width}, 1, dtype::u8);
  png_byte colours[256 * 4];
  if (png_image_finish_read(&png, nullptr, indices.row(0), 0, colours) == 0)
    throw cli::Failure(png.message);
  return indices;
}

}  // namespace restride::images
