// Fetches the source of the next tile a few runs at a time, while this one is being written. All at
// once, the core would only wait for it.
#pragma once

#include "restride/detail/cpu/nests/tile_side.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

class TilePrefetcher {
 public:
  // `tile` is the tile's loops, in a Geometry's units.
  RESTRIDE_COLD TilePrefetcher(const NestLoops& tile, DType type, const Conditions& conditions)
      : shift_(log2_of(units_per_byte(type))) {
    int64_t unused[max_nest_loops];
    const Box box = box_to_stage(tile, of_src, type.bytes, true, unused);
    run_bytes_ = box.unit_bytes >> shift_;
    outer_ = box.loops;
    // The hardware follows a single run, and very short ones would ask for each line many times.
    if (conditions.residence >= Residence::shared_cache && !outer_.empty() &&
        run_bytes_ >= lane_bytes)
      runs_ = outer_.remove(0);
  }

  // At the tile that has this offset, which is to be fetched in so many turns.
  void aim(const Byte* memory, int64_t offset, int64_t turns) {
    memory_ = memory;
    offset_ = offset;
    next_ = 0;
    end_ = runs_.count * iteration_count(outer_);
    in_a_turn_ = divide_up(end_, turns);
  }

  RESTRIDE_NOINLINE void take_turn() {
    for (const int64_t end = lesser(next_ + in_a_turn_, end_); next_ < end;) {
      const int64_t outer = divide_down(next_, runs_.count);
      const int64_t first = next_ - outer * runs_.count;
      const int64_t count = lesser(runs_.count - first, end - next_);
      int64_t at = offset_ + Odometer(outer_, outer).src_bytes + first * runs_.src_step_bytes;
      for (int64_t run = 0; run < count; ++run, at += runs_.src_step_bytes) {
        for (int64_t i = 0; i < run_bytes_; i += line_bytes)
          RESTRIDE_PREFETCH_L2(memory_ + (at >> shift_) + i);
      }
      next_ += count;
    }
  }

 private:
  int shift_;  // From units to bytes.
  int64_t run_bytes_;
  Loop runs_{0, 0, 0};
  Loops outer_;
  const Byte* memory_ = nullptr;
  int64_t offset_ = 0;
  int64_t next_ = 0;  // These three count runs.
  int64_t end_ = 0;
  int64_t in_a_turn_ = 0;
};

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
