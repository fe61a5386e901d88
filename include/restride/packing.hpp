// What pack() and unpack() take: images, and what a model expects of its input.
#pragma once

#include "restride/options.hpp"
#include "restride/resize.hpp"
#include "restride/transform.hpp"
#include "restride/view.hpp"

namespace restride {
namespace detail {

// The dtype by which an adapter marks an image that it could not make.
inline constexpr DType not_an_image = dtype::opaque(-1);

}  // namespace detail

/// Interleaved pixels, row by row. It owns nothing. Use the aliases Image and ConstImage.
template <class Void>
struct BasicImage {
  Void* data;
  int64_t height;
  int64_t width;
  PixelFormat pixel_format;
  int64_t pitch_bytes = 0;  ///< From one row to the next; 0 for no gap, negative for bottom-up.
  DType dtype = dtype::u8;
  Device device = Device::cpu();

  /// The same in a device's memory.
  [[nodiscard]] RESTRIDE_PER_ISA constexpr BasicImage on(Device where) const {
    return {data, height, width, pixel_format, pitch_bytes, dtype, where};
  }

  /// With axes H, W and C.
  RESTRIDE_PER_ISA constexpr BasicView<Void> view() const {
    if (dtype == detail::not_an_image) {
      return {data, Layout(detail::fail(
                        StatusCode::mismatch,
                        "the array is not an image with {} channels, as its pixel format has",
                        {channel_count(pixel_format)}))};
    }
    const Layout dense =
        Layout(dtype, "HWC", {height, width, channel_count(pixel_format)}).on(device);
    if (pitch_bytes == 0 || !dense.ok()) return {data, dense};
    const int64_t pixel_bytes = channel_count(pixel_format) * dtype.bytes;
    if (pitch_bytes < width * pixel_bytes && pitch_bytes > -width * pixel_bytes) {
      return {data, Layout(detail::fail(StatusCode::invalid_argument,
                                        "the pitch is {} bytes, but a row holds {}",
                                        {pitch_bytes, width * pixel_bytes}))};
    }
    return {data, dense.with_byte_strides({pitch_bytes, pixel_bytes, dtype.bytes})};
  }

  /// Any image can be read.
  template <class Other, std::enable_if_t<std::is_same_v<Other, const Void>, int> = 0>
  RESTRIDE_PER_ISA constexpr operator BasicImage<Other>() const {
    return {data, height, width, pixel_format, pitch_bytes, dtype, device};
  }
};

using Image = BasicImage<void>;
using ConstImage = BasicImage<const void>;

/// Where an image goes in a tensor that is higher or wider. With a Resize, the default is the
/// centre, and the image may reach past the tensor's edges.
struct Placement {
  enum class Kind { same_size, centre, at, center = centre };
  Kind kind;
  int64_t top;
  int64_t left;

  static constexpr Placement same_size() { return {Kind::same_size, 0, 0}; }
  /// An odd row or column of the border goes to the bottom or the right.
  static constexpr Placement centre() { return {Kind::centre, 0, 0}; }
  static constexpr Placement center() { return centre(); }
  static constexpr Placement at(int64_t top, int64_t left) { return {Kind::at, top, left}; }
};

/// What a model expects of its input, beyond the layout.
struct Packing {
  /// The tensor's channels.
  PixelFormat pixel_format = PixelFormat::rgb;
  /// Without a channel map: that follows from the pixel formats.
  Transform transform = Transform::cast();
  Placement placement = Placement::same_size();
  /// The border, as a pixel of the image's dtype with the tensor's channels. It is transformed like
  /// any other pixel.
  Values fill = 0;
  Options options = {};
  Resize resize = {};
  Border border = {};
};

}  // namespace restride
