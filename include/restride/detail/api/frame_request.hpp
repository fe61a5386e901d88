// Where every pack() that goes through the filters comes: from images, frames, plans and C.
#pragma once

#include "restride/detail/api/frame_checks.hpp"
#include "restride/detail/cpu/frame_packer.hpp"
#include "restride/detail/lower/frame_upload.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

RESTRIDE_NOINLINE inline Status check_frames(const FrameRequest& request, const FrameBatch& batch,
                                             Checked& checked) {
  const View& tensor = request.tensor;
  const auto check_one = [&](int64_t index) {
    const Frame frame = batch.frames[index];
    RESTRIDE_TRY(check_frame_for(frame, batch, tensor.device(), Lifetime::this_call));
    RESTRIDE_TRY(check_pointers(Access::state(frame)));
    if (tensor.data() == nullptr) return null_pointer("destination");
    return check_apart_from(Access::state(frame), batch, tensor.data());
  };
  return check_batch(tensor.layout(), batch.packing, batch.frames.items, batch.frames.count,
                     "frame", check_one, checked);
}

inline Status pack_request(const FrameRequest& request) {
  const DefaultFloatEnvironment environment;  // Sizes are rounded in floating point.
  const View& tensor = request.tensor;
  Checked checked;
  const FrameBatch batch{{geometry_of(tensor.layout()), checked.padding, request.packing},
                         request.frames};
  RESTRIDE_TRY(check_frames(request, batch, checked));
  const Call call{nullptr, tensor.data(), request.executor, whole_run};
  const Device device = tensor.device();
  RESTRIDE_TRY(device == Device::cpu()
                   ? FramePacker(batch, checked.settings, call, request.memory).run()
                   : Access::state(device).backend->pack_frames(batch, checked.settings, call));
  for (int64_t i = 0; request.mappings != nullptr && i < batch.frames.count; ++i)
    request.mappings[i] = mapping_of(batch.frames[i], batch);
  return {};
}

// Frames that pack() would refuse need nothing.
inline int64_t uploaded_bytes_if_valid(const FrameList& frames) {
  for (int64_t i = 0; i < frames.count; ++i) {
    if (frames.items == nullptr) return 0;
    const Frame frame = frames[i];
    if (!check_frame(Access::state(frame)).ok() || !check_pointers(Access::state(frame)).ok())
      return 0;
  }
  return uploaded_bytes(frames);
}

// The workspace of a PackPlan starts at any address, and its shares at aligned ones.
inline LentMemory share_out(void* workspace, int64_t bytes, int threads) {
  if (workspace == nullptr) return {};
  return {Arena::aligned(static_cast<Byte*>(workspace)), (bytes - Arena::alignment) / threads,
          threads};
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
