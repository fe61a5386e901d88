// The few kinds of TIFF that libvips 8.14 gets wrong, read with libtiff itself. It refuses samples
// of f64, and tiles that are stored by planes. It takes YCbCr for RGB.
#pragma once

#include <optional>
#include <string>

#include "libvips.hpp"

namespace restride::images {

// Nothing for any other file. It throws a Failure for one of these that is damaged or too large.
std::optional<vips::VImage> read_rare_tiff(const std::string& path, std::int64_t max_pixels);

}  // namespace restride::images
