// Views and images of a cv::Mat, or of a region of one. Nothing is copied, and the Mat must be
// allocated.
#pragma once

#include <opencv2/core.hpp>

#include "restride/image.hpp"

namespace restride {
namespace detail {
inline namespace RESTRIDE_ISA {

inline DType dtype_of_mat(const cv::Mat& mat) {
  switch (mat.depth()) {
    case CV_8U: return dtype::u8;
    case CV_8S: return dtype::i8;
    case CV_16U: return dtype::u16;
    case CV_16S: return dtype::i16;
    case CV_32S: return dtype::i32;
    case CV_16F: return dtype::f16;
    case CV_32F: return dtype::f32;
    case CV_64F: return dtype::f64;
#if CV_VERSION_MAJOR >= 5
    case CV_16BF: return dtype::bf16;
    case CV_Bool: return dtype::boolean;
    case CV_32U: return dtype::u32;
    case CV_64S: return dtype::i64;
    case CV_64U: return dtype::u64;
#endif
    default: return dtype::opaque(static_cast<int64_t>(mat.elemSize1()));
  }
}

inline Layout layout_of_mat(const cv::Mat& mat, const Format& axes) {
  if (mat.dims == 0 && mat.empty()) {
    return Layout(fail(StatusCode::invalid_argument, "the cv::Mat is empty; call create() first"));
  }
  IntList extents;
  IntList strides;
  for (int i = 0; i < mat.dims; ++i) {
    extents.push_back(mat.size[i]);
    strides.push_back(static_cast<int64_t>(mat.step[i]));
  }
  if (mat.channels() == 1) {
    const Layout without_channels(dtype_of_mat(mat), axes, extents);
    if (without_channels.ok()) return without_channels.with_byte_strides(strides);
  }
  extents.push_back(mat.channels());
  strides.push_back(static_cast<int64_t>(mat.elemSize1()));
  return Layout(dtype_of_mat(mat), axes, extents).with_byte_strides(strides);
}

// An image cannot hold an error, so a Mat that is none gets a dtype that pack() refuses by name.
inline Image image_of_mat(const cv::Mat& mat, PixelFormat format) {
  const bool is_image = mat.dims <= 2 && mat.channels() == channel_count(format);
  if (!is_image) return {mat.data, 0, 0, format, 0, not_an_image};
  return {mat.data,
          mat.rows,
          mat.cols,
          format,
          mat.rows > 1 ? static_cast<int64_t>(mat.step[0]) : 0,
          dtype_of_mat(mat)};
}

inline PixelFormat usual_pixel_format(const cv::Mat& mat) {
  return mat.channels() == 1   ? PixelFormat::grey
         : mat.channels() == 4 ? PixelFormat::bgra
                               : PixelFormat::bgr;
}

}  // namespace RESTRIDE_ISA
}  // namespace detail

inline namespace RESTRIDE_ISA {

/// `axes` names the Mat's dimensions and then its channels. With one channel that last letter may
/// be left out, as for a blob: view(blob, "NCHW"). A name such as "channels_first" then covers
/// only the dimensions, if it has a spelling with that many axes.
inline ConstView view(const cv::Mat& mat, const Format& axes = "HWC") {
  return {mat.data, detail::layout_of_mat(mat, axes)};
}

inline View view(cv::Mat& mat, const Format& axes = "HWC") {
  return {mat.data, detail::layout_of_mat(mat, axes)};
}

/// For a region as the destination: view(canvas(rectangle)).
inline View view(cv::Mat&& mat, const Format& axes = "HWC") { return view(mat, axes); }

/// A Mat of two dimensions as an image, for pack(). It must have the format's number of channels.
inline ConstImage image(const cv::Mat& mat, PixelFormat format) {
  return detail::image_of_mat(mat, format);
}

/// For unpack() too.
inline Image image(cv::Mat& mat, PixelFormat format) { return detail::image_of_mat(mat, format); }
inline Image image(cv::Mat&& mat, PixelFormat format) { return image(mat, format); }

/// The same with OpenCV's own order: grey, BGR or BGRA.
inline ConstImage image(const cv::Mat& mat) { return image(mat, detail::usual_pixel_format(mat)); }
inline Image image(cv::Mat& mat) { return image(mat, detail::usual_pixel_format(mat)); }
inline Image image(cv::Mat&& mat) { return image(mat); }

}  // namespace RESTRIDE_ISA
}  // namespace restride
