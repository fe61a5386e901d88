// Where the pixels and channels of a batch lie, for the kernels that pack() launches.
#pragma once

#include "cuda/kernels/walk.hpp"
#include "restride/detail/layout/geometry.hpp"

namespace restride::detail::gpu {

// One axis of the tensor, which may be blocked.
struct TensorAxis {
  Index begin;  // The part that this launch writes.
  Index end;
  Index first_slot;
  int64_t step_bytes;  // If it is not blocked, and else 0.
  Walk<max_digits> slots;

  RESTRIDE_DEVICE int64_t offset_bytes(Index position) const {
    const Index slot = first_slot + position;
    return step_bytes != 0 ? slot * step_bytes : slots.locate(slot).dst_bytes;
  }
};

struct TensorChannel {
  int64_t offset_bytes;
  std::uint64_t border;
};

}  // namespace restride::detail::gpu
