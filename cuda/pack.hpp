#pragma once

#include "cuda/queue.hpp"
#include "restride/detail/lower/frames.hpp"

namespace restride::detail::gpu {

// Uploads the images that are on the CPU, and then launches once for up to 64.
Status queue_packing(const Batch& batch, void* dst, const Queue& queue);

// The same for frames, in pack_frames.cpp.
Status queue_packing(const FrameBatch& batch, void* dst, const Queue& queue);

// The steps that the two share.
Status check_target(const Target& batch, void* dst, const Queue& queue);
Status check_uploads(int64_t bytes, const Target& batch, void* dst, const Queue& queue);
// The rows arrive with no gaps, in the order of their addresses.
Status upload_rows(void* room, const void* first_row, int64_t rows, int64_t row_bytes,
                   int64_t pitch_bytes, const Queue& queue);

}  // namespace restride::detail::gpu
