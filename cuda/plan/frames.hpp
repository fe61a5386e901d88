// Prepares kernels/frames.hpp.
#pragma once

#include "cuda/kernels/launch.hpp"
#include "restride/detail/lower/frames.hpp"

namespace restride::detail::gpu {

// Fails for the few frames that are past the kernels' limits.
Status check_within_limits(const Frame& frame, const Target& batch);

// Collects consecutive rows of a batch into one launch.
class FrameLaunch {
 public:
  FrameLaunch(const Target& batch, Address dst, int64_t first_row);

  // False if the frame needs a launch of its own. The first always goes in.
  bool add(const Sampling& sampling);

  // It refers to this object.
  const Launch& finish();

 private:
  bool suits(const Sampling& sampling) const;
  void choose_tile();

  const Target& batch_;
  Launch launch_;
  FramesJob& job_;
  HostTable table_;
  Index cuts_ = 0;
  Index first_source_ = FramesJob::most_sources;
  int64_t most_row_taps_ = 0;
};

}  // namespace restride::detail::gpu
