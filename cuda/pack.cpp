#include "cuda/pack.hpp"

#include "cuda/plan/images.hpp"
#include "cuda/plan/target.hpp"
#include "restride/detail/base/float_environment.hpp"

namespace restride::detail::gpu {
namespace {

class BatchQueuer {
 public:
  BatchQueuer(const Batch& batch, void* dst, const Queue& queue)
      : batch_(batch), dst_(dst), queue_(queue) {}

  Status run() {
    RESTRIDE_TRY(check());
    const DefaultFloatEnvironment environment;
    for (int64_t next = 0; next < batch_.count;) {
      // A launch has one table of constants, and they depend on the images' dtype.
      const DType from = batch_.image(next).dtype;
      Pictures pictures;
      for (; next < batch_.count && !pictures.full() && batch_.image(next).dtype == from; ++next) {
        pictures.push_back(picture_of(next));
        RESTRIDE_TRY(upload(batch_.image(next), pictures.back()));
      }
      RESTRIDE_TRY(queue_.launch_each([&](Sink<Launch> sink) {
        for_each_launch(pictures, from, batch_, queue_.choices(), queue_.multiprocessors(), sink);
      }));
    }
    return queue_.fill_padding(batch_.to, batch_.padding, tail_of(batch_), dst_);
  }

 private:
  const Axis& axis(char name) const { return axis_or_constant(batch_.to, name); }

  Status check() const {
    RESTRIDE_TRY(check_target(batch_, dst_, queue_));
    int64_t uploads = 0;
    for (int64_t i = 0; i < batch_.count; ++i) {
      const ConstImage image = batch_.image(i);
      uploads += uploaded_bytes(image);
      if (image.height == 0 || image.width == 0) continue;
      RESTRIDE_TRY(queue_.check_reachable(image.data, image.device != Device::cpu(),
                                          text("source of image {}", {i}).chars));
    }
    return check_uploads(uploads, batch_, dst_, queue_);
  }

  Picture picture_of(int64_t index) const {
    const ConstImage image = batch_.image(index);
    const int64_t offset_bytes =
        origin_bytes_of(batch_) + slot_offset_bytes(axis('N'), axis('N').first + index);
    const auto [top, left] = corner_of(batch_, image);
    Picture picture{address_of(image.data),
                    moved(address_of(dst_), offset_bytes),
                    pitch_of(image),
                    static_cast<Index>(top),
                    static_cast<Index>(left),
                    static_cast<Index>(image.height),
                    static_cast<Index>(image.width),
                    static_cast<Index>(pixel_bytes_of(image)),
                    {}};
    const Transform transform = transform_from(image.pixel_format, batch_.packing);
    for (int c = 0; c < axis('C').extent; ++c) {
      const int64_t source = source_channel(Access::state(transform), c);
      picture.source_offsets_bytes[c] = source < 0
                                            ? Picture::lacks_channel
                                            : static_cast<std::uint8_t>(source * image.dtype.bytes);
    }
    return picture;
  }

  // A bottom-up image stays bottom-up, since a copy has no negative pitch.
  Status upload(const ConstImage& image, Picture& picture) {
    if (uploaded_bytes(image) == 0) return {};
    Byte* room = advanced(queue_.stream().on_device.data, workspace_used_);
    workspace_used_ += uploaded_bytes(image);
    const int64_t row_bytes = row_bytes_of(image);
    const int64_t pitch_bytes = pitch_of(image);
    const int64_t rows_before = pitch_bytes < 0 ? image.height - 1 : 0;
    picture.src = address_of(room + rows_before * row_bytes);
    picture.pitch_bytes = pitch_bytes < 0 ? -row_bytes : row_bytes;
    return upload_rows(room, image.data, image.height, row_bytes, pitch_bytes, queue_);
  }

  const Batch& batch_;
  void* dst_;
  const Queue& queue_;
  int64_t workspace_used_ = 0;
};

}  // namespace

Status check_target(const Target& batch, void* dst, const Queue& queue) {
  constexpr int64_t most_pixels = int64_t{1} << 30;
  const Axis& rows = axis_of(batch, 'H');
  const Axis& cols = axis_of(batch, 'W');
  if (rows.extent * cols.extent > most_pixels || slot_count(rows) > most_pixels ||
      slot_count(cols) > most_pixels) {
    return fail(StatusCode::unsupported, "on a GPU, an image of a batch has at most {} pixels",
                {most_pixels});
  }
  return queue.check_reachable(advanced(dst, exact_span_of(batch.to).begin), true, "destination");
}

Status check_uploads(int64_t bytes, const Target& batch, void* dst, const Queue& queue) {
  RESTRIDE_TRY(queue.check_device_workspace(bytes));
  return check_apart(queue.stream().on_device.data, bytes, dst, exact_span_of(batch.to));
}

Status upload_rows(void* room, const void* first_row, int64_t rows, int64_t row_bytes,
                   int64_t pitch_bytes, const Queue& queue) {
  const void* const lowest_row =
      advanced(first_row, pitch_bytes < 0 ? (rows - 1) * pitch_bytes : 0);
  return runtime::copy({room, lowest_row, row_bytes, rows, magnitude(pitch_bytes)},
                       queue.stream().handle);
}

Status queue_packing(const Batch& batch, void* dst, const Queue& queue) {
  return BatchQueuer(batch, dst, queue).run();
}

}  // namespace restride::detail::gpu
