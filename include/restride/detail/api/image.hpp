// The definitions for restride/image.hpp, but for those in frames.hpp.
#pragma once

#include "restride/detail/api/batch_checks.hpp"
#include "restride/detail/cpu/cpu_packer.hpp"
#include "restride/detail/lower/frame_list.hpp"
#include "restride/image.hpp"

namespace restride {
namespace detail {
inline namespace RESTRIDE_ISA {

// The picture's conversion is checked as any other is. Its border then needs no more.
inline Status check_picture(const Batch& batch, int64_t index, const View& tensor) {
  const ConstImage image = batch.image(index);
  const ConstView source = image.view();
  RESTRIDE_TRY(source.status());
  RESTRIDE_TRY(check_image_device(image, tensor.device()));
  if (batch.packing.placement.kind != Placement::Kind::same_size)
    RESTRIDE_TRY(check_fits(batch, {image.height, image.width}, corner_of(batch, image)));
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

RESTRIDE_NOINLINE inline Status pack_as_they_are(const ConstImage* images, int64_t count,
                                                 const View& tensor, const Packing& packing,
                                                 const Executor* executor) {
  Checked checked;
  const Batch batch{{geometry_of(tensor.layout()), checked.padding, packing}, images, count};
  const auto check_one = [&](int64_t index) { return check_picture(batch, index, tensor); };
  RESTRIDE_TRY(check_batch(tensor.layout(), packing, images, count, "image", check_one, checked));
  return packer_for(tensor.device(), cpu_packer)
      .pack(batch, checked.settings, {nullptr, tensor.data(), executor, whole_run});
}

inline Status pack_batch(const ConstImage* images, int64_t count, const View& tensor,
                         const Packing& packing, const Executor* executor) {
  const PackFrames resizing = Access::state(packing.resize).pack;
  const PackFrames filtering = resizing != nullptr ? resizing : Access::state(packing.border).pack;
  if (filtering == nullptr) return pack_as_they_are(images, count, tensor, packing, executor);
  return filtering({frames_of(images, count), tensor, packing, executor, nullptr, {}});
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
