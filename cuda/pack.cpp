// pack() on a GPU: uploads the images that are on the CPU, then launches once for up to 64.
#include "cuda/pack.hpp"

#include "cuda/launch.hpp"
#include "cuda/queue.hpp"
#include "restride/cpu/run_caster.hpp"
#include "restride/cpu/simd/float_environment.hpp"
#include "restride/impl/cast_tiers.hpp"
#include "restride/impl/packing.hpp"

namespace restride::detail::gpu {
namespace {

using Pictures = FixedVector<Picture, max_launch_images>;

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
      RESTRIDE_TRY(runtime::launch(launch_for(first, pictures), queue_.stream().handle));
      first = end;
    }
    return queue_.fill_padding(batch_, dst_, tail_slots() != 0);
  }

 private:
  const Axis& axis(char name) const { return axis_or_constant(batch_.to, name); }
  int64_t count() const { return axis('N').extent; }
  int64_t pixels() const { return axis('H').extent * axis('W').extent; }

  int64_t tail_slots() const {
    return takes_tails(batch_.to, batch_.fills_padding)
               ? detail::tail_slots(axis('C'), batch_.to.dtype.bytes)
               : 0;
  }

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
    const int64_t needed = uploads != 0    ? uploads + gather_workspace_bytes
                           : has_scratch() ? gather_workspace_bytes
                                           : 0;
    RESTRIDE_TRY(queue_.check_device_workspace(needed));
    return check_apart(queue_.stream().on_device.data, needed, dst_, batch_.dst_span);
  }

  bool has_scratch() const {
    const Workspace& workspace = queue_.stream().on_device;
    return workspace.data != nullptr && workspace.bytes >= gather_workspace_bytes;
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
    Picture picture{
        address_of(image.data),
        moved(address_of(dst_), offset_bytes),
        pitch_of(image),
        static_cast<Index>(top),
        static_cast<Index>(left),
        static_cast<Index>(image.height),
        static_cast<Index>(image.width),
        static_cast<std::uint8_t>(channel_count(image.pixel_format) * image.dtype.bytes),
        {}};
    const Transform transform = transform_for(image, packing_);
    for (int c = 0; c < channel_count(packing_.pixel_format); ++c) {
      picture.sources[c] = static_cast<std::int8_t>(source_channel(Access::state(transform), c));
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

  Launch launch_for(int64_t first, const Pictures& pictures) const {
    const DType from = images_[first].dtype;
    const Transform transform = border_transform(packing_);
    const int64_t channels = axis('C').extent;
    const Conversion<double> conversion = conversion_of(
        batch_, Access::state(transform), from, {{0, channels, 0, 0}, {0, channels, 0, 0}, 0});
    if (conversion.formula.way == Way::copy && can_gather(pictures)) return gather(pictures);
    return fits_in_f32(conversion.formula) ? launch_images<float>(conversion, pictures)
                                           : launch_images<double>(conversion, pictures);
  }

  // Whether each picture is already, byte for byte, its row of the batch.
  bool can_gather(const Pictures& pictures) const {
    int64_t bytes = batch_.to.dtype.bytes;
    for (const char name : {'C', 'W', 'H'}) {
      const Axis& inner = axis(name);
      const bool is_dense = inner.digits.size() == 1 && padded_extent(inner) == inner.extent;
      if (!is_dense || (inner.extent > 1 && inner.digits[0].stride_bytes != bytes)) return false;
      bytes *= inner.extent;
    }
    for (const Picture& picture : pictures) {
      if (picture.height != axis('H').extent || picture.width != axis('W').extent ||
          picture.pixel_bytes * pixels() != bytes ||
          picture.pitch_bytes != int64_t{picture.pixel_bytes} * picture.width) {
        return false;
      }
      for (int c = 0; c < axis('C').extent; ++c) {
        if (picture.sources[c] != c) return false;
      }
    }
    return has_scratch() && bytes <= INT32_MAX;
  }

  Launch gather(const Pictures& pictures) const {
    int64_t corner_bytes = 0;
    for (const char name : {'C', 'W', 'H'})
      corner_bytes += slot_offset_bytes(axis(name), axis(name).first);
    GatherJob job{{},
                  {},
                  0,
                  static_cast<Index>(pictures[0].pixel_bytes * pixels()),
                  address_of(queue_.stream().on_device.data),
                  gather_workspace_bytes};
    for (const Picture& picture : pictures) {
      job.sources[job.count] = picture.src;
      job.targets[job.count++] = moved(picture.dst, corner_bytes);
    }
    return {"gather", "", {}, job};
  }

  template <class Real>
  typename ImagesJob<Real>::Axis walk_of(const Axis& blocked, ImagesJob<Real>& job) const {
    WorkLoops loops;
    for (const Digit& digit : blocked.digits)
      loops.push_back({{digit.size, 0, digit.stride_bytes}, false});
    return {job.digits.add(loops), static_cast<Index>(blocked.first)};
  }

  template <class Real>
  Launch launch_images(const Conversion<double>& conversion, const Pictures& pictures) const {
    ImagesJob<Real> job{};
    job.picture_blocks = Divisor(divide_up(pixels(), block_threads * elements_per_thread<Real>));
    job.width = Divisor(axis('W').extent);
    job.pixels = static_cast<Index>(pixels());
    job.rows = walk_of(axis('H'), job);
    job.cols = walk_of(axis('W'), job);
    job.tail_slots = static_cast<Index>(tail_slots());
    job.padding = read_element<Chunk>(batch_.fill);
    copy_conversion(conversion, job.conversion);

    const DType from = conversion.formula.from;
    const DType to = conversion.formula.to;
    const Transform transform =
        border_transform(packing_).channels(packing_.pixel_format, packing_.pixel_format);
    for (int c = 0; c < axis('C').extent; ++c) {
      job.channel_offsets_bytes[c] = slot_offset_bytes(axis('C'), axis('C').first + c);
      RunCaster::write_transformed(packing_.fill[c], Access::state(transform), from, to, c,
                                   find_casts(batch_.tier),
                                   reinterpret_cast<Byte*>(&job.border[c]));
      if (channel_letters(packing_.pixel_format)[to_size(c)] != 'A') continue;
      RunCaster::write_constant_channel(Access::state(transform), from, to, c,
                                        find_casts(batch_.tier),
                                        reinterpret_cast<Byte*>(&job.alpha));
    }
    std::copy(pictures.begin(), pictures.end(), job.pictures);
    return {"images",
            "",
            {0, static_cast<Index>(pictures.size()) * job.picture_blocks.value(), 0, 0},
            job};
  }

  const ConstImage* images_;
  const PlanState& batch_;
  void* dst_;
  const Packing& packing_;
  Queue queue_;
  int64_t workspace_used_ = gather_workspace_bytes;
};

}  // namespace

Status pack(const ConstImage* images, const PlanState& batch, void* dst, const Packing& packing,
            const StreamState& stream) {
  return batch.is_empty ? Status() : Packer(images, batch, dst, packing, stream).run();
}

}  // namespace restride::detail::gpu
