// From a file to upright pixels.
#pragma once

#include "pixels.hpp"
#include "settings.hpp"

namespace restride::images {

class Decoder {
 public:
  Decoder(const Request& request, PixelFormat channels);

  // In u8, u16 or f32, with an alpha only if `channels` has one. Threads may call it at once. It
  // throws a Failure that names the file.
  Pixels decode(const std::string& path) const;

 private:
  Pixels decode_bytes(const std::string& path, std::string_view file) const;

  PixelFormat channels_;
  std::vector<double> background_;  // Empty if an alpha that is not wanted is only dropped.
  int64_t max_pixels_;
  bool is_strict_;
  bool keeps_indices_;
};

}  // namespace restride::images
