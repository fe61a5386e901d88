#pragma once

#include <string_view>

#include "restride/detail/base/isa.hpp"

namespace restride {

/// The channels of a pixel, in the order of their addresses.
enum class PixelFormat { grey, rgb, bgr, rgba, bgra, argb, gray = grey };

namespace detail {

inline constexpr int max_pixel_channels = 4;

inline namespace RESTRIDE_ISA {

constexpr std::string_view channel_letters(PixelFormat format) {
  switch (format) {
    case PixelFormat::rgb: return "RGB";
    case PixelFormat::bgr: return "BGR";
    case PixelFormat::rgba: return "RGBA";
    case PixelFormat::bgra: return "BGRA";
    case PixelFormat::argb: return "ARGB";
    case PixelFormat::grey: break;
  }
  return "Y";
}

}  // namespace RESTRIDE_ISA
}  // namespace detail

RESTRIDE_PER_ISA constexpr int channel_count(PixelFormat format) {
  return static_cast<int>(detail::channel_letters(format).size());
}

}  // namespace restride
