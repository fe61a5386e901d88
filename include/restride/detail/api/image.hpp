// The definitions for restride/image.hpp.
#pragma once

#include "restride/detail/api/transform_checks.hpp"
#include "restride/detail/cpu/cpu_packer.hpp"
#include "restride/image.hpp"

namespace restride {
namespace detail {
inline namespace RESTRIDE_ISA {

inline Status check_image_transform(const Transform& transform) {
  if (!Access::state(transform).map.is_set && Access::state(transform).axis == 'C') return {};
  return fail(
      StatusCode::invalid_argument,
      "an image's transform must be along C, and have no channel map: the pixel formats give that");
}

inline Status check_placement(const Batch& batch, const ConstImage& image) {
  if (batch.packing.placement.kind == Placement::Kind::same_size) return {};
  const int64_t height = extent_of(batch, 'H');
  const int64_t width = extent_of(batch, 'W');
  const auto [top, left] = corner_of(batch, image);
  if (top >= 0 && left >= 0 && top <= height - image.height && left <= width - image.width)
    return {};
  return fail(StatusCode::mismatch, "an image of {} x {} at ({}, {}) does not fit in {} x {}",
              {image.height, image.width, top, left, height, width});
}

// The picture's conversion is checked as any other is. Its border then needs no more.
inline Status check_picture(const Batch& batch, int64_t index, const View& tensor) {
  const ConstImage image = batch.image(index);
  const ConstView source = image.view();
  RESTRIDE_TRY(source.status());
  if (image.device != Device::cpu() && image.device != tensor.device()) {
    return fail(StatusCode::unsupported, "an image on {} cannot be packed into a batch on {}",
                {text_of(image.device), text_of(tensor.device())});
  }
  RESTRIDE_TRY(check_placement(batch, image));
  const Geometry& from = geometry_of(source.layout());
  Geometry to = batch.to;
  crop_to(area_of(batch, image), index, to);
  const Transform transform = transform_from(image.pixel_format, batch.packing);
  RESTRIDE_TRY(check_transform(Access::state(transform), from, to, Lifetime::this_call));

  if (element_count(batch.to) != 0 && tensor.data() == nullptr) return null_pointer("destination");
  if (element_count(from) == 0) return {};
  if (image.data == nullptr) return null_pointer("source");
  // The other images' rows must not cover it either.
  return check_buffers(from, span_of(from), image.data, batch.to, span_of(batch.to), tensor.data(),
                       batch.padding.is_written);
}

// Everything but the options.
RESTRIDE_NOINLINE inline Status check_batch(const Batch& batch, const View& tensor) {
  RESTRIDE_TRY(check_layout(tensor.layout(), "destination"));
  if (batch.count != extent_of(batch, 'N') || (batch.images == nullptr && batch.count != 0)) {
    return fail(StatusCode::mismatch, "axis N: there are {} images, destination has {}",
                {batch.images == nullptr ? 0 : batch.count, extent_of(batch, 'N')});
  }
  const Packing& packing = batch.packing;
  RESTRIDE_TRY(check_image_transform(packing.transform));
  RESTRIDE_TRY(check_finite(packing.fill, "fill",
                            {'C', channel_count(packing.pixel_format), Lifetime::this_call}));
  for (int64_t i = 0; i < batch.count; ++i) {
    const Status status = check_picture(batch, i, tensor);
    if (!status.ok())
      return batch.count == 1 ? status : fail(status.code(), "image {}: {}", {i, status.message()});
  }
  return {};
}

inline Status pack_batch(const ConstImage* images, int64_t count, const View& tensor,
                         const Packing& packing, const Executor* executor) {
  Checked checked;
  checked.padding.is_written = Access::state(packing.options.padding).is_written;
  const Batch batch{images, count, geometry_of(tensor.layout()), checked.padding, packing};
  RESTRIDE_TRY(check_batch(batch, tensor));
  // Without images the transform has not been checked, and there is no padding for it to give.
  Options options = packing.options;
  if (count == 0) options.padding = Padding::zero();
  RESTRIDE_TRY(apply_options(tensor.layout(), &Access::state(packing.transform), options, checked));
  if (options.tuning != nullptr) checked.settings.profile = options.tuning->profile();
  return packer_for(tensor.device(), cpu_packer)
      .pack(batch, checked.settings, {nullptr, tensor.data(), executor, whole_run});
}

inline Status unpack_image(const ConstView& tensor, PixelFormat pixel_format, const Image& image,
                           const Transform& given, const Executor* executor,
                           const Options& options) {
  RESTRIDE_TRY(check_image_transform(given));
  Transform transform = given.channels(pixel_format, image.pixel_format);
  describe_source(Access::state(transform), true);
  return convert_once(tensor.layout(), image.view().layout(), transform, options,
                      {tensor.data(), image.data, executor, whole_run});
}

}  // namespace RESTRIDE_ISA
}  // namespace detail

RESTRIDE_API Status pack(const ConstImage* images, int64_t count, const View& batch,
                         const Packing& packing) {
  return detail::pack_batch(images, count, batch, packing, nullptr);
}

RESTRIDE_API Status pack(const ConstImage* images, int64_t count, const View& batch,
                         const Packing& packing, const Executor& executor) {
  return detail::pack_batch(images, count, batch, packing, &executor);
}

RESTRIDE_API Status unpack(const ConstView& tensor, PixelFormat pixel_format, const Image& image,
                           const Transform& transform, const Options& options) {
  return detail::unpack_image(tensor, pixel_format, image, transform, nullptr, options);
}

RESTRIDE_API Status unpack(const ConstView& tensor, PixelFormat pixel_format, const Image& image,
                           const Transform& transform, const Executor& executor,
                           const Options& options) {
  return detail::unpack_image(tensor, pixel_format, image, transform, &executor, options);
}

RESTRIDE_API int64_t device_workspace_bytes(const ConstImage* images, int64_t count) {
  int64_t bytes = 0;
  for (int64_t i = 0; images != nullptr && i < count; ++i) {
    bytes = detail::lesser(bytes + detail::uploaded_bytes(images[i]), detail::max_bytes);
  }
  return bytes;
}

}  // namespace restride
