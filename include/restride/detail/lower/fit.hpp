// The size that a Resize gives a frame, and where in the tensor that lies.
#pragma once

#include "restride/detail/lower/batch.hpp"
#include "restride/detail/sampling/axis_filter.hpp"
#include "restride/frame.hpp"

namespace restride::detail {

struct Fitted {
  ImageSize scaled;
  Corner corner;  // Negative where the picture is cropped.
};

inline namespace RESTRIDE_ISA {

// Every side that is given to the functions here is at most max_sampled_side.

// Ultralytics' arithmetic, roundings included.
inline ImageSize letterboxed(ImageSize image, ImageSize room) {
  const auto real = [](int64_t side) { return static_cast<double>(side); };
  const double by_height = quotient(real(room.height), real(image.height));
  const double by_width = quotient(real(room.width), real(image.width));
  const auto scaled = [&](int64_t side) {
    const double exact = product(real(side), by_width < by_height ? by_width : by_height);
    return greater(static_cast<int64_t>(rounded_to_even(exact)), 1);
  };
  return {scaled(image.height), scaled(image.width)};
}

// In integers, since a ratio in floating point can leave the tighter side one pixel short.
inline ImageSize covering(ImageSize image, ImageSize room) {
  if (room.height * image.width >= room.width * image.height)
    return {room.height, image.width * room.height / image.height};
  return {image.height * room.width / image.width, room.width};
}

inline ImageSize scaled_size(const Resize& resize, ImageSize image, ImageSize tensor) {
  const auto& state = Access::state(resize);
  using Fit = decltype(state.fit);
  const ImageSize room = state.has_size ? state.size : tensor;
  const ImageSize scaled = state.fit == Fit::none        ? image
                           : state.fit == Fit::stretch   ? room
                           : state.fit == Fit::letterbox ? letterboxed(image, room)
                                                         : covering(image, room);
  const bool grows = scaled.height > image.height || scaled.width > image.width;
  return grows && !state.enlarges ? image : scaled;
}

// An odd row or column of a border goes to the bottom or the right.
inline int64_t centred(int64_t length, int64_t room, CropRounding rounding) {
  if (length <= room) return (room - length) / 2;
  const int64_t excess = length - room;
  const bool rounds_up = rounding == CropRounding::to_even && excess % 4 == 3;
  return -(excess / 2 + (rounds_up ? 1 : 0));
}

inline ImageSize size_of(const Target& batch) {
  return {extent_of(batch, 'H'), extent_of(batch, 'W')};
}

inline Fitted fit(const Frame& frame, const Target& batch) {
  const Packing& packing = batch.packing;
  const ImageSize tensor = size_of(batch);
  const ImageSize scaled = scaled_size(packing.resize, frame.size(), tensor);
  if (packing.placement.kind == Placement::Kind::at)
    return {scaled, {packing.placement.top, packing.placement.left}};
  const CropRounding rounding = Access::state(packing.resize).crop_rounding;
  return {scaled,
          {centred(scaled.height, tensor.height, rounding),
           centred(scaled.width, tensor.width, rounding)}};
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
