#include <utility>

#include "cuda/pack.hpp"
#include "cuda/plan/frames.hpp"
#include "restride/detail/lower/frame_upload.hpp"

namespace restride::detail::gpu {
namespace {

Status check_frames(const FrameBatch& batch, void* dst, const Queue& queue) {
  RESTRIDE_TRY(check_target(batch, dst, queue));
  std::pair<const void*, bool> checked[3];  // Many boxes of one frame ask CUDA about it once.
  for (int64_t i = 0; i < batch.frames.count; ++i) {
    const Frame frame = batch.frames[i];
    RESTRIDE_TRY(check_within_limits(frame, batch));
    const FrameSpec& spec = Access::state(frame);
    for (int plane = 0; plane < plane_count(spec); ++plane) {
      const void* const first = plane_of(spec, plane).first;
      const std::pair claim(first, spec.image.device != Device::cpu());
      if (std::exchange(checked[plane], claim) == claim) continue;
      RESTRIDE_TRY(
          queue.check_reachable(first, claim.second, text("source of frame {}", {i}).chars));
    }
  }
  return check_uploads(uploaded_bytes(batch.frames), batch, dst, queue);
}

// Brings frames from the CPU into the stream's workspace, one after another.
class Uploader {
 public:
  explicit Uploader(const Queue& queue)
      : queue_(queue), room_(static_cast<Byte*>(queue.stream().on_device.data)) {}

  // Afterwards the frame refers to the GPU's memory.
  Status bring(FrameSpec& frame) {
    const FrameUpload upload(frame);
    if (!upload.is_same_as(last_)) {
      room_ += last_.bytes();
      last_ = upload;
      for (int i = 0; i < upload.copies().size(); ++i) {
        const PlaneShape& copy = upload.copies()[i];
        RESTRIDE_TRY(upload_rows(room_ + upload.offset_bytes(i), copy.first, copy.rows,
                                 copy.row_bytes, copy.row_stride_bytes, queue_));
      }
    }
    upload.redirect(frame, room_);
    return {};
  }

 private:
  const Queue& queue_;
  Byte* room_;
  FrameUpload last_;
};

}  // namespace

Status queue_packing(const FrameBatch& batch, void* dst, const Queue& queue) {
  RESTRIDE_TRY(check_frames(batch, dst, queue));
  Uploader uploader(queue);
  for (int64_t next = 0; next < batch.frames.count;) {
    FrameLaunch launch(batch, address_of(dst), next);
    // A frame that does not go in is brought again for the next launch, which copies nothing.
    for (; next < batch.frames.count; ++next) {
      Frame frame = batch.frames[next];
      RESTRIDE_TRY(uploader.bring(Access::state(frame)));
      if (!launch.add(sampling_of(frame, batch))) break;
    }
    RESTRIDE_TRY(runtime::launch(launch.finish(), queue.stream().handle));
  }
  return queue.fill_padding(batch.to, batch.padding, no_tail, dst);
}

}  // namespace restride::detail::gpu
