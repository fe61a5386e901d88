// The definitions for restride/image.hpp.
//
// On the CPU, an image and the four strips of its border are five ordinary conversions into crops
// of the tensor. The border's source is one pixel, broadcast.
#pragma once

#include "restride/detail/api/transformed.hpp"
#include "restride/detail/lower/batch.hpp"

namespace restride {
namespace detail {
inline namespace RESTRIDE_ISA {

class BatchPacker {
 public:
  BatchPacker(const ConstImage* images, int64_t count, const View& batch, const Packing& packing)
      : images_(images),
        count_(count),
        batch_(batch),
        packing_(packing),
        whole_(batch.layout(), batch.layout(), packing.options) {}

  Status pack(const Executor* executor) const {
    RESTRIDE_TRY(check());
    const PlanState& whole = Access::state(whole_);
    if (whole.backend != nullptr) {
      return whole.backend->pack(images_, whole, batch_.data(), packing_,
                                 executor != nullptr ? stream_of(*executor) : default_stream);
    }
    if (executor == nullptr) {
      run(0, 1);
      return {};
    }
    RESTRIDE_TRY(check_not_a_stream(*executor));
    run_parts(*executor, parts_worth(payload_bytes(whole.to)),
              [&](int part, int parts) { run(part, parts); });
    return {};
  }

 private:
  // Once this passes, no plan that run() makes can fail.
  Status check() const {
    RESTRIDE_TRY(check_side(batch_.layout(), "destination"));
    if (count_ != batch_.layout().extent('N') || (images_ == nullptr && count_ != 0)) {
      return fail(StatusCode::mismatch, "axis N: there are {} images, destination has {}",
                  {images_ == nullptr ? 0 : count_, batch_.layout().extent('N')});
    }
    RESTRIDE_TRY(check_image_transform(packing_.transform));
    RESTRIDE_TRY(check_values(packing_.fill, "fill", 'C', channel_count(packing_.pixel_format),
                              "finite", [](double) { return true; }));
    RESTRIDE_TRY(whole_.status());
    for (int64_t i = 0; i < count_; ++i) {
      const Status status = check_image(i);
      if (!status.ok())
        return count_ == 1 ? status : fail(status.code(), "image {}: {}", {i, status.message()});
    }
    return {};
  }

  Status check_image(int64_t index) const {
    const ConstImage& image = images_[index];
    const ConstView source = image.view();
    RESTRIDE_TRY(source.status());
    if (image.device != Device::cpu() && image.device != batch_.device()) {
      return fail(StatusCode::unsupported, "an image on {} cannot be packed into a batch on {}",
                  {text_of(image.device), text_of(batch_.device())});
    }
    const int64_t height = batch_.layout().extent('H');
    const int64_t width = batch_.layout().extent('W');
    const auto [top, left] = corner_of(image, packing_.placement, height, width);
    const bool fits =
        top >= 0 && left >= 0 && top <= height - image.height && left <= width - image.width;
    if (!fits && packing_.placement.kind != Placement::Kind::same_size) {
      return fail(StatusCode::mismatch, "an image of {} x {} at ({}, {}) does not fit in {} x {}",
                  {image.height, image.width, top, left, height, width});
    }
    const Layout inside = inside_of(row_of(index), image);
    RESTRIDE_TRY(check_side(inside, "destination"));
    const Geometry& from = geometry_of(source.layout());
    const Transform transform = transform_for(image, packing_);
    RESTRIDE_TRY(check_transform(Access::state(transform), from, geometry_of(inside)));

    const PlanState& whole = Access::state(whole_);
    if (!whole.is_empty && batch_.data() == nullptr) return null_pointer("destination");
    if (element_count(from) == 0) return {};
    if (image.data == nullptr) return null_pointer("source");
    // The other images' rows must not cover it either.
    return check_buffers(from, span_of(from), image.data, whole.to, whole.dst_span, batch_.data(),
                         whole.fills_padding);
  }

  Layout row_of(int64_t index) const {
    return count_ == 1 ? batch_.layout() : batch_.layout().crop('N', index, index + 1);
  }

  Layout inside_of(const Layout& row, const ConstImage& image) const {
    if (packing_.placement.kind == Placement::Kind::same_size) return row;
    const auto [top, left] = corner_of(image, packing_.placement, row.extent('H'), row.extent('W'));
    return row.crop('H', top, top + image.height).crop('W', left, left + image.width);
  }

  // Whole images where that comes out about even, and else a share of each.
  void run(int part, int parts) const {
    const bool whole_images = count_ % parts == 0 || count_ >= int64_t{8} * parts;
    for (int64_t i = whole_images ? part : 0; i < count_; i += whole_images ? parts : 1) {
      for_each_plan(i, [&](const Plan& plan, const void* src) {
        static_cast<void>(
            plan.run_part(src, batch_.data(), whole_images ? 0 : part, whole_images ? 1 : parts));
      });
    }
  }

  // Calls `visit(plan, src)` for the image and for each strip of its border.
  template <class Visit>
  void for_each_plan(int64_t index, Visit visit) const {
    const ConstImage& image = images_[index];
    const Layout row = row_of(index);
    const Plan inside = make_plan(image.view().layout(), inside_of(row, image),
                                  transform_for(image, packing_), packing_.options);
    visit(inside, image.data);
    if (packing_.placement.kind == Placement::Kind::same_size) return;

    const int channels = channel_count(packing_.pixel_format);
    Byte pixel[4 * sizeof(double)] = {};
    for (int c = 0; c < channels; ++c) {
      RunCaster::write_constant(packing_.fill[c], image.dtype, find_casts(inside.tier()),
                                pixel + c * image.dtype.bytes);
    }
    const int64_t height = row.extent('H');
    const int64_t width = row.extent('W');
    const auto [top, left] = corner_of(image, packing_.placement, height, width);
    const int64_t bottom = top + image.height;
    const Layout beside = row.crop('H', top, bottom);
    const Layout one_pixel(image.dtype, "C", {channels});
    for (const Layout& strip :
         {row.crop('H', 0, top), beside.crop('W', 0, left),
          beside.crop('W', left + image.width, width), row.crop('H', bottom, height)}) {
      if (strip.element_count() == 0) continue;
      const Layout repeated =
          one_pixel.broadcast('H', strip.extent('H')).broadcast('W', strip.extent('W'));
      visit(make_plan(repeated, strip, border_transform(packing_), packing_.options), pixel);
    }
  }

  const ConstImage* images_;
  int64_t count_;
  const View& batch_;
  const Packing& packing_;
  // From the batch to itself. It checks the batch and the options once for all images.
  const Plan whole_;
};

}  // namespace RESTRIDE_ISA
}  // namespace detail

RESTRIDE_API Status pack(const ConstImage* images, int64_t count, const View& batch,
                         const Packing& packing) {
  return detail::BatchPacker(images, count, batch, packing).pack(nullptr);
}

RESTRIDE_API Status pack(const ConstImage* images, int64_t count, const View& batch,
                         const Packing& packing, const Executor& executor) {
  return detail::BatchPacker(images, count, batch, packing).pack(&executor);
}

RESTRIDE_API int64_t device_workspace_bytes(const ConstImage* images, int64_t count) {
  int64_t bytes = 0;
  for (int64_t i = 0; images != nullptr && i < count; ++i) {
    bytes = detail::lesser(bytes + detail::uploaded_bytes(images[i]), detail::max_bytes);
  }
  return bytes;
}

}  // namespace restride
