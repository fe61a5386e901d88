#pragma once

#include <cstring>

#include "restride/detail/cpu/staged/cast_kernel.hpp"
#include "restride/detail/cpu/staged/staged_step.hpp"
#include "restride/detail/element/recipe.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

// The constants of a slice's channels, in the form that its cast takes.
class SliceConstants {
 public:
  static int64_t scratch_bytes(const StagedStep& step, const Recipe& recipe) {
    return Arena::room_for<Constants>(plane_count(step) * recipe.passes.size()) +
           2 * Arena::room_for<float>(lane_count(lane_period(step, recipe)));
  }

  SliceConstants(const StagedStep& step, const Recipe& recipe, Arena& scratch)
      : step_(step),
        recipe_(recipe),
        period_(lane_period(step, recipe)),
        planes_(scratch.take<Constants>(plane_count(step) * recipe.passes.size())),
        offsets_(scratch.take<float>(lane_count(period_))),
        scales_(scratch.take<float>(lane_count(period_))),
        lanes_{offsets_, scales_, period_} {}

  void load(int64_t first_channel) {
    if (period_ != 0) return load_lanes(first_channel);
    const int passes = recipe_.passes.size();
    for (int pass = 0; pass < passes; ++pass) {
      for_each_channel(
          recipe_, recipe_.passes[pass], first_channel, plane_count(step_),
          [&](int64_t i, const Constants& constants) { planes_[i * passes + pass] = constants; });
    }
  }

  // One for each pass.
  const Constants* of_plane(int64_t plane) const { return planes_ + plane * recipe_.passes.size(); }
  const LaneConstants* lanes() const { return period_ != 0 ? &lanes_ : nullptr; }

  static int64_t plane_count(const StagedStep& step) {
    return step.has_planes ? step.channel_count : 1;
  }

 private:
  // 0 if all lanes are alike.
  static int64_t lane_period(const StagedStep& step, const Recipe& recipe) {
    if (step.has_planes || !is_per_channel(recipe.spec)) return 0;
    return round_up(min_cast_run, step.channel_count * step.turn_length);
  }

  static int64_t lane_count(int64_t period) { return period != 0 ? period + min_cast_run : 0; }

  void load_lanes(int64_t first_channel) {
    const int64_t turn = step_.turn_length;
    for_each_channel(recipe_, recipe_.passes[0], first_channel, step_.channel_count,
                     [&](int64_t channel, const Constants& constants) {
                       planes_[0] = constants;  // For the zero point, which all channels share.
                       for (int64_t i = channel * turn; i < (channel + 1) * turn; ++i) {
                         offsets_[i] = static_cast<float>(constants.offset);
                         scales_[i] = static_cast<float>(constants.scale);
                       }
                     });
    const int64_t count = lane_count(period_);
    for (int64_t done = step_.channel_count * turn; done < count; done *= 2) {
      for (float* list : {offsets_, scales_})
        std::memcpy(list + done, list, to_size(lesser(done, count - done)) * sizeof(float));
    }
  }

  const StagedStep& step_;
  const Recipe& recipe_;
  int64_t period_;
  Constants* planes_;
  float* offsets_;
  float* scales_;
  LaneConstants lanes_;
};

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
