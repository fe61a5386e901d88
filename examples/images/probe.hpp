// What must be known about an image file before OpenCV sees it. OpenCV would allocate whatever size
// a header claims, decodes a truncated JPEG without complaint, and applies EXIF rotation to only
// some formats and modes.
#pragma once

#include <cstdint>
#include <string_view>

namespace restride::images {

struct Probe {
  std::int64_t height = 0;
  std::int64_t width = 0;
  int orientation = 1;  // EXIF's 1 to 8, still to be applied after decoding.
  std::int64_t straight_alpha_at =
      0;  // In a TIFF, the byte that says its alpha is not premultiplied.
};

// Goes by the content, not the name. Throws a Failure if it is no known format, or is cut short.
Probe probe_image(std::string_view file);

}  // namespace restride::images
