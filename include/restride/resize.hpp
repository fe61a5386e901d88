// How pack() gives an image the tensor's size: by resizing it, and by a border around it.
#pragma once

#include "restride/executor.hpp"
#include "restride/status.hpp"
#include "restride/values.hpp"

namespace restride {
namespace detail {

struct FrameRequest;

// The factories below hand this to pack(), which has no other way to the filters. So a program that
// calls none of them does not link the filters.
using PackFrames = Status (*)(const FrameRequest& request);

}  // namespace detail

struct ImageSize {
  int64_t height;
  int64_t width;
};

/// Whose pixels a resize gives. For 8-bit images they are that library's, bit for bit.
enum class Filter {
  pillow_bilinear,  ///< Also torchvision's default. Pillow's filters widen as the image shrinks.
  pillow_bicubic,
  pillow_lanczos,
  pillow_box,
  pillow_nearest,
  opencv_linear,  ///< cv::resize's default, and Ultralytics'.
  opencv_nearest,
  opencv_cubic,  ///< To within one level.
};

/// What a filter does with a fourth channel.
enum class Alpha {
  /// As the filter's own library does. Pillow premultiplies if the tensor keeps the alpha.
  usual,
  premultiplied,  ///< A pixel counts for as much as it is opaque, so hidden colours stay hidden.
  independent,    ///< It is a channel like the others, such as a depth.
};

/// Each of a Pillow filter's two passes rounds to 8 bits, so their order shows in the result.
enum class PassOrder {
  horizontal_first,  ///< As up to Pillow 12.
  pillow_13,         ///< Vertical first where the height shrinks by over twice as many pixels.
};

/// Where a centre crop starts when an odd number of rows or columns is to go.
enum class CropRounding {
  to_even,  ///< Half of that number, rounded to even, as in torchvision.
  down,     ///< As in Hugging Face's transformers.
};

/// The size that each image is given. It is then centred in the tensor, or put where the Placement
/// says, and is cropped or gets a border as needed. Only the pixels that show are computed.
class Resize {
 public:
  /// No resize.
  constexpr Resize() = default;

  /// To the tensor's size, whatever the proportions.
  RESTRIDE_API static Resize stretch(Filter filter);

  /// To that size instead.
  RESTRIDE_API static Resize stretch(ImageSize size, Filter filter);

  /// The largest size in proportion that fits in the tensor, rounded as Ultralytics does.
  RESTRIDE_API static Resize letterbox(Filter filter = Filter::opencv_linear);

  /// The largest that fits in `room` instead. See letterbox_size().
  RESTRIDE_API static Resize letterbox(ImageSize room, Filter filter = Filter::opencv_linear);

  /// In proportion, so that the shorter side is this. The longer rounds down, as in torchvision.
  RESTRIDE_API static Resize short_side(int64_t side, Filter filter = Filter::pillow_bilinear);

  /// The smallest size in proportion that leaves no border.
  RESTRIDE_API static Resize cover(Filter filter);

  /// An image that would grow along either axis keeps its own size, as without `scaleup`.
  [[nodiscard]] RESTRIDE_PER_ISA constexpr Resize never_enlarging() const {
    Resize resize = *this;
    resize.state_.enlarges = false;
    return resize;
  }

  [[nodiscard]] RESTRIDE_PER_ISA constexpr Resize with(Alpha alpha) const {
    Resize resize = *this;
    resize.state_.alpha = alpha;
    return resize;
  }

  [[nodiscard]] RESTRIDE_PER_ISA constexpr Resize with(PassOrder order) const {
    Resize resize = *this;
    resize.state_.pass_order = order;
    return resize;
  }

  [[nodiscard]] RESTRIDE_PER_ISA constexpr Resize with(CropRounding rounding) const {
    Resize resize = *this;
    resize.state_.crop_rounding = rounding;
    return resize;
  }

 private:
  friend struct detail::Access;

  struct State {
    enum class Fit { none, stretch, letterbox, cover };

    Fit fit = Fit::none;
    Filter filter = Filter::opencv_nearest;
    bool has_size = false;  // In place of the tensor's.
    ImageSize size = {0, 0};
    bool enlarges = true;
    Alpha alpha = Alpha::usual;
    PassOrder pass_order = PassOrder::horizontal_first;
    CropRounding crop_rounding = CropRounding::to_even;
    detail::PackFrames pack = nullptr;
  } state_;
};

/// The tensor's size for Ultralytics' `auto` letterbox, which keeps only as much of the border as
/// makes up a multiple of the model's stride. Pack into it with Resize::letterbox(room). For 1080 x
/// 1920 in 640 x 640 with a stride of 32, it is 384 x 640. It is 0 x 0 unless all are positive.
RESTRIDE_API ImageSize letterbox_size(ImageSize image, ImageSize room, int64_t stride);

/// What the tensor holds where the image does not reach.
class Border {
 public:
  enum class Kind { pixel, value, edge, reflect, wrap };

  /// The pixel that Packing::fill gives.
  constexpr Border() = default;

  /// In the tensor's own units and channels, with no transform: 0 is then the mean of a normalised
  /// tensor. It is rounded to the tensor's dtype, as a cast would.
  RESTRIDE_PER_ISA static constexpr Border value(const Values& values) {
    Border border;
    border.state_.kind = Kind::value;
    border.state_.values = values;
    return border;
  }

  /// The resized image continued:  a a a | a b c d | d d d
  RESTRIDE_API static Border edge();

  /// As NumPy's and PyTorch's:     d c b | a b c d | c b a
  RESTRIDE_API static Border reflect();

  ///                               b c d | a b c d | a b c
  RESTRIDE_API static Border wrap();

 private:
  friend struct detail::Access;

  struct State {
    Kind kind = Kind::pixel;
    Values values = 0;
    detail::PackFrames pack = nullptr;
  } state_;
};

}  // namespace restride
