// What a Packing means for one image, on any device.
#pragma once

#include "restride/image.hpp"

namespace restride::detail {

struct Corner {
  int64_t top;
  int64_t left;
};

inline namespace RESTRIDE_ISA {

inline Corner corner_of(const ConstImage& image, const Placement& placement, int64_t height,
                        int64_t width) {
  if (placement.kind != Placement::Kind::centre) return {placement.top, placement.left};
  return {greater(height - image.height, 0) / 2, greater(width - image.width, 0) / 2};
}

// Its constants are in the order of the tensor's channels, whatever its kind.
inline Transform border_transform(const Packing& packing) {
  Transform transform = packing.transform;
  Access::state(transform).describes_source = false;
  return transform;
}

inline Transform transform_for(const ConstImage& image, const Packing& packing) {
  return border_transform(packing).channels(image.pixel_format, packing.pixel_format);
}

inline int64_t row_bytes_of(const ConstImage& image) {
  return saturating_product(
      greater(image.width, 0),
      saturating_product(channel_count(image.pixel_format), greater(image.dtype.bytes, 0)));
}

// An image from the CPU arrives in a GPU's workspace without its pitch, at an aligned address.
inline int64_t uploaded_bytes(const ConstImage& image) {
  if (image.device != Device::cpu()) return 0;
  return round_up(saturating_product(greater(image.height, 0), row_bytes_of(image)), 256);
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
