// Prefetches the next block a few lines at a time. Spread over the current block like that, the
// misses overlap its work; in one burst they would stall it.
#pragma once

#include "restride/detail/cpu/move/matrix.hpp"

namespace restride::detail {

// One direction through a block, on one side of the move.
struct Direction {
  int64_t count;
  int64_t step_bytes;
  const int64_t* offsets;  // In place of the step, if not null.
};

// Goes through each run of a block in the order of its addresses, which sets the hardware's own
// prefetcher going ahead of it. That works page by page, so the block is cut into four strands that
// take turns.
class Prefetcher {
 public:
  RESTRIDE_PER_ISA Prefetcher() : runs_{0, 0, nullptr} {}

  RESTRIDE_PER_ISA void aim(const Byte* start, Direction along, Direction over,
                            int64_t unit_bytes) {
    const int64_t reach_bytes = (along.count - 1) * along.step_bytes;
    base_ = reinterpret_cast<std::uintptr_t>(start) + to_address(lesser(reach_bytes, 0));
    run_bytes_ = magnitude(reach_bytes) + unit_bytes;
    // Runs with whole lines between their units are not worth walking.
    if (magnitude(along.step_bytes) - unit_bytes >= line_bytes && along.count > 1) over.count = 0;
    const bool is_one_run =
        over.offsets == nullptr && over.count > 0 &&
        (over.count == 1 || magnitude(over.step_bytes) - run_bytes_ < line_bytes);
    if (is_one_run) {
      const int64_t further_bytes = (over.count - 1) * over.step_bytes;
      base_ += to_address(lesser(further_bytes, 0));
      run_bytes_ = round_up(run_bytes_ + magnitude(further_bytes), strands * line_bytes) / strands;
      over = {strands, run_bytes_, nullptr};
    }
    runs_ = over;
    runs_per_strand_ = (over.count + strands - 1) / strands;
    next_run_ = 0;
    done_bytes_ = end_bytes_ = 0;
    owed_lines_ = 0;
  }

  RESTRIDE_PER_ISA void finish() { advance(max_bytes); }

  RESTRIDE_INLINE void advance(int64_t lines) {
    if (runs_.count == 0) return;
    int64_t done = done_bytes_;
    int64_t owed = owed_lines_ + lines;
    for (; owed > 0; owed -= strands, done += line_bytes) {
      if (done >= end_bytes_) {
        if (next_run_ == runs_per_strand_) {
          runs_.count = 0;
          return;
        }
        start_runs();
        done = 0;
      }
      RESTRIDE_UNROLL
      for (const std::uintptr_t start : starts_) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): it is only a hint, and may be out of bounds.
        RESTRIDE_PREFETCH_L2(start + to_address(done));
      }
    }
    done_bytes_ = done;
    owed_lines_ = owed;
  }

 private:
  static constexpr int strands = 4;

  RESTRIDE_INLINE static std::uintptr_t to_address(int64_t bytes) {
    return static_cast<std::uintptr_t>(bytes);
  }

  RESTRIDE_INLINE void start_runs() {
    std::uintptr_t misalignment = 0;
    for (int i = 0; i < strands; ++i) {
      const int64_t run = lesser(next_run_ + i * runs_per_strand_, runs_.count - 1);
      starts_[i] = base_ + to_address(runs_.offsets ? runs_.offsets[run] : run * runs_.step_bytes);
      misalignment |= starts_[i] % line_bytes;
    }
    ++next_run_;
    end_bytes_ = run_bytes_ + static_cast<int64_t>(misalignment);
  }

  // Addresses are integers, since a hint may lie outside any buffer.
  std::uintptr_t starts_[strands];
  int64_t done_bytes_ = 0;  // Of each strand's current run.
  int64_t end_bytes_ = 0;
  int64_t owed_lines_ = 0;
  std::uintptr_t base_;
  int64_t run_bytes_;
  Direction runs_;
  int64_t runs_per_strand_ = 0;
  int64_t next_run_ = 0;
};

}  // namespace restride::detail
