#pragma once

#include <optional>
#include <string_view>

namespace restride::images {

// The orientation in a PNG's EXIF chunk, from 1 to 8. libvips sees that chunk only before the
// pixels, and ImageMagick puts it after them. Nothing for any other kind of file.
std::optional<int> png_orientation(std::string_view file);

}  // namespace restride::images
