// pack() on a GPU: uploads the images that are on the CPU, then launches once for up to 64.
#include "cuda/pack.hpp"

#include "cuda/plan/images.hpp"
#include "cuda/queue.hpp"
#include "restride/detail/base/float_environment.hpp"
#include "restride/detail/lower/batch.hpp"

namespace restride::detail::gpu {
namespace {

int64_t pitch_of(const ConstImage& image) {
  return image.pitch_bytes != 0 ? image.pitch_bytes : row_bytes_of(image);
}

class Packer {
 public:
  Packer(const ConstImage* images, const PlanState& batch, void* dst, const Packing& packing,
         const StreamState& stream)
      : images_(images), batch_(batch), dst_(dst), packing_(packing), queue_(stream) {}

  Status run() {
    RESTRIDE_TRY(queue_.open(batch_.gpu.dst));
    RESTRIDE_TRY(check());
    const DefaultFloatEnvironment environment;
    for (int64_t first = 0; first < count();) {
      // A launch has one table of constants, and they depend on the images' dtype.
      Pictures pictures;
      int64_t end = first;
      for (; end < count() && !pictures.full() && images_[end].dtype == images_[first].dtype;
           ++end) {
        pictures.push_back(picture_of(end));
        RESTRIDE_TRY(upload(images_[end], pictures.back()));
      }
      Status status;
      for_each_launch(pictures, images_[first].dtype, batch_, packing_, queue_.multiprocessors(),
                      [&](const Launch& launch) {
                        status = runtime::launch(launch, queue_.stream().handle);
                        return status.ok();
                      });
      RESTRIDE_TRY(status);
      first = end;
    }
    return queue_.fill_padding(batch_, dst_, channel_tail_slots(batch_) != 0);
  }

 private:
  const Axis& axis(char name) const { return axis_or_constant(batch_.to, name); }
  int64_t count() const { return axis('N').extent; }
  int64_t pixels() const { return axis('H').extent * axis('W').extent; }

  Status check() const {
    constexpr int64_t most_pixels = int64_t{1} << 30;
    if (pixels() > most_pixels || slot_count(axis('H')) > most_pixels ||
        slot_count(axis('W')) > most_pixels) {
      return fail(StatusCode::unsupported, "on a GPU, an image of a batch has at most {} pixels",
                  {most_pixels});
    }
    RESTRIDE_TRY(
        queue_.check_reachable(advanced(dst_, batch_.dst_span.begin), true, "destination"));
    int64_t uploads = 0;
    for (int64_t i = 0; i < count(); ++i) {
      const ConstImage& image = images_[i];
      uploads += uploaded_bytes(image);
      if (image.height == 0 || image.width == 0) continue;
      RESTRIDE_TRY(queue_.check_reachable(image.data, image.device != Device::cpu(),
                                          text("source of image {}", {i}).chars));
    }
    RESTRIDE_TRY(queue_.check_device_workspace(uploads));
    return check_apart(queue_.stream().on_device.data, uploads, dst_, batch_.dst_span);
  }

  Picture picture_of(int64_t index) const {
    const ConstImage& image = images_[index];
    int64_t offset_bytes =
        batch_.to.offset_bytes + slot_offset_bytes(axis('N'), axis('N').first + index);
    for (const Axis& other : batch_.to.axes) {
      if (std::string_view("NCHW").find(other.name) == std::string_view::npos)
        offset_bytes += slot_offset_bytes(other, other.first);
    }
    const auto [top, left] =
        corner_of(image, packing_.placement, axis('H').extent, axis('W').extent);
    Picture picture{address_of(image.data),
                    moved(address_of(dst_), offset_bytes),
                    pitch_of(image),
                    static_cast<Index>(top),
                    static_cast<Index>(left),
                    static_cast<Index>(image.height),
                    static_cast<Index>(image.width),
                    static_cast<Index>(channel_count(image.pixel_format) * image.dtype.bytes),
                    {}};
    const Transform transform = transform_for(image, packing_);
    for (int c = 0; c < channel_count(packing_.pixel_format); ++c) {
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
    return runtime::copy({room, advanced(image.data, rows_before * pitch_bytes), row_bytes,
                          image.height, magnitude(pitch_bytes)},
                         queue_.stream().handle);
  }

  const ConstImage* images_;
  const PlanState& batch_;
  void* dst_;
  const Packing& packing_;
  Queue queue_;
  int64_t workspace_used_ = 0;
};

}  // namespace

Status pack(const ConstImage* images, const PlanState& batch, void* dst, const Packing& packing,
            const StreamState& stream) {
  return batch.is_empty ? Status() : Packer(images, batch, dst, packing, stream).run();
}

}  // namespace restride::detail::gpu
