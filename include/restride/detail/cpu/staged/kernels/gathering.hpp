// Widens one channel of u8 pixels straight to floats, so that they need not be made into planes
// first.
//
// A byte shuffle spreads every Nth byte of a window over the words of a register. With masks, the
// window is a register, of which only the bytes up to the last wanted one are read. Without them
// each lane has its own window, whose excess lies towards the middle of the batch, and so within
// the run.
#pragma once

#include "restride/detail/cpu/staged/kernels/in_f32.hpp"

#if RESTRIDE_HAS_BYTE_SHUFFLE && RESTRIDE_HAS_FLOAT_VECTORS

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace casts {

inline constexpr int window_bytes = simd::permuted_bytes;
inline constexpr int window_words = window_bytes / 4;

// By the step, and by whether the window's excess is above or below the wanted bytes.
struct GatherPatterns {
  Byte of[2 * max_gathered_step + 1][2][window_bytes] = {};

  constexpr GatherPatterns() {
    constexpr Byte zero = 0x80;
    for (int64_t step = -max_gathered_step; step <= max_gathered_step; ++step) {
      const int64_t reach = (window_words - 1) * step;
      for (int byte = 0; byte < window_bytes; ++byte) {
        auto& both = of[step + max_gathered_step];
        const int64_t place = byte / 4 * step;
        both[0][byte] = byte % 4 != 0 ? zero : static_cast<Byte>(place - lesser(reach, 0));
        both[1][byte] =
            byte % 4 != 0 ? zero : static_cast<Byte>(place - greater(reach, 0) - 1 + window_bytes);
      }
    }
  }
};

class ByteGatherer {
 public:
  RESTRIDE_INLINE explicit ByteGatherer(int64_t step_bytes) : step_bytes_(step_bytes) {
    static constexpr GatherPatterns patterns;
    const int64_t reach_bytes = (window_words - 1) * step_bytes;
    for (const int half : {0, 1}) {
      const bool excess_is_above = simd::has_masks || (half == 0) == (step_bytes > 0);
      window_offsets_[half] =
          excess_is_above ? lesser(reach_bytes, 0) : greater(reach_bytes, 0) + 1 - window_bytes;
      indices_[half] =
          simd::load_table(patterns.of[step_bytes + max_gathered_step][excess_is_above ? 0 : 1]);
    }
  }

  RESTRIDE_INLINE void operator()(const Byte* src, Floats* values) const {
    RESTRIDE_UNROLL
    for (int i = 0; i < simd::batch; ++i) {
      const int half = simd::has_masks ? 0 : 2 * i / simd::batch;
      const Byte* window = src + window_offsets_[half] + i * simd::float_lanes * step_bytes_;
      const auto of_lane = [&](int lane) RESTRIDE_INLINE_LAMBDA {
        return window + lane * window_words * step_bytes_;
      };
      if constexpr (simd::has_masks) {
        values[i] =
            widen(simd::load_first(window, (window_words - 1) * magnitude(step_bytes_) + 1), half);
      } else {
        values[i] = widen(simd::load_lanes(of_lane), half);
      }
    }
  }

 private:
  RESTRIDE_INLINE Floats widen(simd::Vector window, int half) const {
    return simd::to_floats(simd::gather_words(window, indices_[half]));
  }

  simd::Vector indices_[2];
  int64_t step_bytes_;
  int64_t window_offsets_[2];
};

template <class To>
void gathering(const Runs& runs, const CastSettings& settings, const Constants& constants) {
  const ByteGatherer gatherer(runs.src_step_bytes);
  if constexpr (simd::has_unaided_loops && std::is_same_v<To, float>) {
    if ((runs.src_ahead_bytes | runs.dst_ahead_bytes) == 0 && !runs.streams &&
        runs.lanes == nullptr && settings.scaling == Scaling::multiply) {
      // Given as constants, these choices are compiled away.
      Runs plain{runs.src, runs.dst, runs.count, runs.src_step_bytes};
      plain.repeat = runs.repeat;
      CastSettings multiplying = settings;
      multiplying.scaling = Scaling::multiply;
      return apply_formula<max_gathered_step, To>(plain, multiplying, constants, gatherer);
    }
  }
  apply_formula<max_gathered_step, To>(runs, settings, constants, gatherer);
}

}  // namespace casts
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail

#endif
