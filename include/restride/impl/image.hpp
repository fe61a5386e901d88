// The definitions for restride/image.hpp.
//
// An image and the four strips of its border are five ordinary conversions into crops of the
// tensor. The border's source is one pixel, broadcast.
#pragma once

#include "restride/image.hpp"
#include "restride/impl/transformed.hpp"

namespace restride {
namespace detail {
inline namespace RESTRIDE_ISA {

class BatchPacker {
 public:
  BatchPacker(const ConstImage* images, int64_t count, const View& batch, const Packing& packing)
      : images_(images), count_(count), batch_(batch), packing_(packing) {}

  // Everything is planned once here and once more to run, which is cheaper than a heap.
  Status check() const {
    RESTRIDE_TRY(check_side(batch_.layout(), "destination"));
    if (count_ != batch_.layout().extent('N') || (images_ == nullptr && count_ != 0)) {
      return fail(StatusCode::mismatch, "axis N: there are {} images, destination has {}",
                  {images_ == nullptr ? 0 : count_, batch_.layout().extent('N')});
    }
    RESTRIDE_TRY(check_image_transform(packing_.transform));
    RESTRIDE_TRY(check_values(packing_.fill, "fill", 'C', channel_count(packing_.channels),
                              "finite", [](double) { return true; }));
    RESTRIDE_TRY(check_distinct(geometry_of(batch_.layout())));
    for (int64_t i = 0; i < count_; ++i) {
      const Status status = check_image(i);
      if (!status.ok())
        return count_ == 1 ? status : fail(status.code(), "image {}: {}", {i, status.message()});
    }
    return {};
  }

  int max_parts() const { return parts_worth(payload_bytes(geometry_of(batch_.layout()))); }

  // Whole images where that comes out about even, and else a share of each.
  void run(int part, int parts) const {
    const bool whole_images = count_ % parts == 0 || count_ >= int64_t{8} * parts;
    for (int64_t i = whole_images ? part : 0; i < count_; i += whole_images ? parts : 1) {
      static_cast<void>(for_each_plan(i, [&](const Plan& plan, const void* src) {
        return plan.run_part(src, batch_.data(), whole_images ? 0 : part, whole_images ? 1 : parts);
      }));
    }
  }

 private:
  Status check_image(int64_t index) const {
    RESTRIDE_TRY(for_each_plan(index, [&](const Plan& plan, const void* src) {
      return check_pointers(Access::state(plan), src, batch_.data());
    }));
    // The other images' rows must not cover it either.
    const ConstView source = images_[index].view();
    const Geometry& from = geometry_of(source.layout());
    const Geometry& to = geometry_of(batch_.layout());
    return check_buffers(from, span_of(from), source.data(), to, span_of(to), batch_.data(),
                         Access::state(packing_.options.padding).is_written);
  }

  // Calls `visit(plan, src)` for the image and for each strip of its border, until one fails.
  template <class Visit>
  Status for_each_plan(int64_t index, Visit visit) const {
    const ConstImage& image = images_[index];
    const ConstView source = image.view();
    const Layout& batch = batch_.layout();
    const Layout row = count_ == 1 ? batch : batch.crop('N', index, index + 1);
    Transform for_border = packing_.transform;
    Access::state(for_border).describes_source = false;
    const Transform transform = for_border.channels(image.format, packing_.channels);
    const int64_t height = row.extent('H');
    const int64_t width = row.extent('W');
    const Placement& placement = packing_.placement;
    RESTRIDE_TRY(source.status());
    if (placement.kind == Placement::Kind::exact) {
      return visit(make_plan(source.layout(), row, transform, packing_.options), source.data());
    }

    const bool centred = placement.kind == Placement::Kind::centre;
    const int64_t top = centred ? greater(height - image.height, 0) / 2 : placement.top;
    const int64_t left = centred ? greater(width - image.width, 0) / 2 : placement.left;
    if (top < 0 || left < 0 || top > height - image.height || left > width - image.width) {
      return fail(StatusCode::mismatch, "an image of {} x {} at ({}, {}) does not fit in {} x {}",
                  {image.height, image.width, top, left, height, width});
    }
    const int64_t bottom = top + image.height;
    const int64_t right = left + image.width;
    const Layout beside = row.crop('H', top, bottom);
    const Plan inside =
        make_plan(source.layout(), beside.crop('W', left, right), transform, packing_.options);
    RESTRIDE_TRY(visit(inside, source.data()));

    const int channels = channel_count(packing_.channels);
    Byte pixel[4 * sizeof(double)] = {};
    for (int c = 0; c < channels; ++c) {
      RunCaster::write_constant(packing_.fill[c], image.dtype, find_casts(inside.tier()),
                                pixel + c * image.dtype.bytes);
    }
    const Layout one_pixel(image.dtype, "C", {channels});
    for (const Layout& strip : {row.crop('H', 0, top), beside.crop('W', 0, left),
                                beside.crop('W', right, width), row.crop('H', bottom, height)}) {
      if (strip.element_count() == 0) continue;
      const Layout repeated =
          one_pixel.broadcast('H', strip.extent('H')).broadcast('W', strip.extent('W'));
      RESTRIDE_TRY(visit(make_plan(repeated, strip, for_border, packing_.options), pixel));
    }
    return {};
  }

  const ConstImage* images_;
  int64_t count_;
  const View& batch_;
  const Packing& packing_;
};

}  // namespace RESTRIDE_ISA
}  // namespace detail

RESTRIDE_API Status pack(const ConstImage* images, int64_t count, const View& batch,
                         const Packing& packing) {
  const detail::BatchPacker packer(images, count, batch, packing);
  RESTRIDE_TRY(packer.check());
  packer.run(0, 1);
  return {};
}

RESTRIDE_API Status pack(const ConstImage* images, int64_t count, const View& batch,
                         const Packing& packing, const Executor& executor) {
  const detail::BatchPacker packer(images, count, batch, packing);
  RESTRIDE_TRY(packer.check());
  detail::run_parts(executor, packer.max_parts(),
                    [&](int part, int parts) { packer.run(part, parts); });
  return {};
}

}  // namespace restride
