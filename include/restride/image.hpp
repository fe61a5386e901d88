// Images to a model's input and back, each in one pass.
#pragma once

#include "restride/convert.hpp"

namespace restride {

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

/// Where an image goes in a tensor that is higher or wider.
struct Placement {
  enum class Kind { same_size, centre, at };
  Kind kind;
  int64_t top;
  int64_t left;

  static constexpr Placement same_size() { return {Kind::same_size, 0, 0}; }
  /// An odd row or column of the border goes to the bottom or the right.
  static constexpr Placement centre() { return {Kind::centre, 0, 0}; }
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
};

/// Converts `count` images, which may differ in size and format, into the rows of a batch with axes
/// N, C, H and W. It does not allocate. On failure nothing has been written.
RESTRIDE_API Status pack(const ConstImage* images, int64_t count, const View& batch,
                         const Packing& packing = {});

RESTRIDE_API Status pack(const ConstImage* images, int64_t count, const View& batch,
                         const Packing& packing, const Executor& executor);

/// What pack() needs from its Stream to bring these images to a GPU. It needs none for images that
/// are there already.
RESTRIDE_API int64_t device_workspace_bytes(const ConstImage* images, int64_t count);

namespace detail {
inline namespace RESTRIDE_ISA {

inline Status check_image_transform(const Transform& transform) {
  if (!Access::state(transform).map.is_set && Access::state(transform).axis == 'C') return {};
  return fail(
      StatusCode::invalid_argument,
      "an image's transform must be along C, and have no channel map: the pixel formats give that");
}

inline Plan plan_unpacking(const Layout& tensor, PixelFormat pixel_format, const Image& image,
                           Transform transform, const Options& options) {
  const Status checked = check_image_transform(transform);
  Access::state(transform).describes_source = true;
  return make_plan(checked.ok() ? tensor : Layout(checked), image.view().layout(),
                   transform.channels(pixel_format, image.pixel_format), options);
}

}  // namespace RESTRIDE_ISA
}  // namespace detail

inline namespace RESTRIDE_ISA {

/// An image whose dtype comes from the pointer.
template <class T>
constexpr auto image(T* data, int64_t height, int64_t width, PixelFormat format,
                     int64_t pitch_bytes = 0) {
  static_assert(dtype_of<T> != dtype::u32 && dtype_of<T> != dtype::i32,
                "the pointer is to one channel: cast a bitmap of packed pixels to uint8_t*");
  return std::conditional_t<std::is_const_v<T>, ConstImage, Image>{
      data, height, width, format, pitch_bytes, dtype_of<T>};
}

/// Converts one image into a tensor with axes C, H and W.
inline Status pack(const ConstImage& image, const View& tensor, const Packing& packing = {}) {
  return pack(&image, 1, tensor, packing);
}

inline Status pack(const ConstImage& image, const View& tensor, const Packing& packing,
                   const Executor& executor) {
  return pack(&image, 1, tensor, packing, executor);
}

/// The way back: a tensor with axes C, H and W, or a crop of one, to an image of the same size.
/// `pixel_format` is the tensor's, and so is the order of the transform's constants.
inline Status unpack(const ConstView& tensor, PixelFormat pixel_format, const Image& image,
                     const Transform& transform = Transform::cast(), const Options& options = {}) {
  return detail::plan_unpacking(tensor.layout(), pixel_format, image, transform, options)
      .run(tensor.data(), image.data);
}

inline Status unpack(const ConstView& tensor, PixelFormat pixel_format, const Image& image,
                     const Transform& transform, const Executor& executor,
                     const Options& options = {}) {
  return detail::plan_unpacking(tensor.layout(), pixel_format, image, transform, options)
      .run(tensor.data(), image.data, executor);
}

}  // namespace RESTRIDE_ISA
}  // namespace restride

#ifndef RESTRIDE_COMPILED
#include "restride/detail/api/image.hpp"
#endif
