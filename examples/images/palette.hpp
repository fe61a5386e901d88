// The numbers in a palette image, which libvips would turn into colours.
#pragma once

#include <string_view>

#include "pixels.hpp"

namespace restride::images {

// Throws a Failure unless the file is a PNG with a palette.
Pixels read_palette_indices(std::string_view file);

}  // namespace restride::images
