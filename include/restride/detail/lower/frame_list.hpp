// The arguments of a pack() that goes through the filters, before they have been checked.
#pragma once

#include "restride/detail/lower/batch.hpp"
#include "restride/frame.hpp"

namespace restride::detail {

// The caller's array, of Frame or of anything that can be made into one.
struct FrameList {
  RESTRIDE_PER_ISA Frame operator[](int64_t index) const { return make(items, index); }

  const void* items;
  int64_t count;
  Frame (*make)(const void* items, int64_t index);
};

// What a PackPlan lends to a run: an equal share of its workspace for each thread.
struct LentMemory {
  Byte* first_share;
  int64_t share_bytes;
  int shares;
};

struct FrameRequest {
  FrameList frames;
  const View& tensor;
  const Packing& packing;
  const Executor* executor;
  Mapping* mappings;
  LentMemory memory;
};

inline namespace RESTRIDE_ISA {

inline FrameList frames_of(const Frame* frames, int64_t count) {
  return {frames, count,
          [](const void* items, int64_t index) { return static_cast<const Frame*>(items)[index]; }};
}

inline FrameList frames_of(const ConstImage* images, int64_t count) {
  return {images, count, [](const void* items, int64_t index) {
            return Frame(Batch::image_at(static_cast<const ConstImage*>(items), index));
          }};
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
