// What pack() checks for images and frames alike.
#pragma once

#include "restride/detail/api/transform_checks.hpp"
#include "restride/detail/lower/batch.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

inline Status check_image_transform(const Transform& transform) {
  if (!Access::state(transform).map.is_set && Access::state(transform).axis == 'C') return {};
  return fail(
      StatusCode::invalid_argument,
      "an image's transform must be along C, and have no channel map: the pixel formats give that");
}

inline Status check_image_device(const ConstImage& image, Device batch) {
  if (image.device == Device::cpu() || image.device == batch) return {};
  return fail(StatusCode::unsupported, "an image on {} cannot be packed into a batch on {}",
              {text_of(image.device), text_of(batch)});
}

inline Status check_fits(const Target& batch, ImageSize image, Corner corner) {
  const int64_t height = extent_of(batch, 'H');
  const int64_t width = extent_of(batch, 'W');
  const auto [top, left] = corner;
  if (top >= 0 && left >= 0 && top <= height - image.height && left <= width - image.width)
    return {};
  return fail(StatusCode::mismatch, "an image of {} x {} at ({}, {}) does not fit in {} x {}",
              {image.height, image.width, top, left, height, width});
}

// All that can be said of a packing without its images.
inline Status check_packing(const Layout& tensor, const Packing& packing) {
  RESTRIDE_TRY(check_layout(tensor, "destination"));
  RESTRIDE_TRY(check_image_transform(packing.transform));
  const ListContext channels{'C', channel_count(packing.pixel_format), Lifetime::this_call};
  RESTRIDE_TRY(check_finite(packing.fill, "fill", channels));
  return check_finite(Access::state(packing.border).values, "border", channels);
}

// `check_one(index)` checks an item, and `noun` says what that is.
template <class CheckOne>
RESTRIDE_NOINLINE Status check_batch(const Layout& tensor, const Packing& packing,
                                     const void* items, int64_t count, const char* noun,
                                     const CheckOne& check_one, Checked& checked) {
  RESTRIDE_TRY(check_packing(tensor, packing));
  const int64_t rows = axis_or_constant(geometry_of(tensor), 'N').extent;
  if (count != rows || (items == nullptr && count != 0)) {
    return fail(StatusCode::mismatch, "axis N: there are {} {}s, destination has {}",
                {items == nullptr ? 0 : count, noun, rows});
  }
  checked.padding.is_written = Access::state(packing.options.padding).is_written;
  for (int64_t i = 0; i < count; ++i) {
    const Status status = check_one(i);
    if (!status.ok())
      return count == 1 ? status : fail(status.code(), "{} {}: {}", {noun, i, status.message()});
  }
  // Without images the transform has not been checked, and there is no padding for it to give.
  Options options = packing.options;
  if (count == 0) options.padding = Padding::zero();
  RESTRIDE_TRY(apply_options(tensor, &Access::state(packing.transform), options, checked));
  if (options.tuning != nullptr) checked.settings.profile = options.tuning->profile();
  return {};
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
