// Walking nested loops, one position at a time or into a table.
#pragma once

#include "restride/detail/cpu/arena.hpp"
#include "restride/detail/cpu/move/matrix.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

// A position in nested loops, with its two offsets. Past the end it starts over.
template <int Capacity>
class Odometer {
 public:
  Odometer(const FixedVector<Loop, Capacity>& loops, int64_t position) : loops_(loops) {
    for (int i = 0; i < loops.size(); ++i) {
      index_[i] = 0;
      if (position == 0) continue;  // Spares small tensors the divisions.
      index_[i] = position % loops[i].count;
      position /= loops[i].count;
      src_bytes += index_[i] * loops[i].src_step_bytes;
      dst_bytes += index_[i] * loops[i].dst_step_bytes;
    }
  }

  RESTRIDE_INLINE void advance() {
    for (int i = 0; i < loops_.size(); ++i) {
      const Loop& loop = loops_[i];
      src_bytes += loop.src_step_bytes;
      dst_bytes += loop.dst_step_bytes;
      if (++index_[i] < loop.count) return;
      index_[i] = 0;
      src_bytes -= loop.count * loop.src_step_bytes;
      dst_bytes -= loop.count * loop.dst_step_bytes;
    }
  }

  // Counting this position.
  int64_t left_in_fastest_loop() const { return loops_[0].count - index_[0]; }

  // Goes to the start of its next turn.
  RESTRIDE_INLINE void finish_fastest_loop() {
    const int64_t skipped = left_in_fastest_loop() - 1;
    index_[0] += skipped;
    src_bytes += skipped * loops_[0].src_step_bytes;
    dst_bytes += skipped * loops_[0].dst_step_bytes;
    advance();
  }

  int64_t src_bytes = 0;
  int64_t dst_bytes = 0;

 private:
  const FixedVector<Loop, Capacity>& loops_;
  int64_t index_[to_size(Capacity)];
};

// The offsets of part of a side: of rows in the source, or of columns in the destination. A side
// looks the same in every period, so blocks that start alike are listed once.
class OffsetTable {
 public:
  enum class Of { src, dst };

  // Lists are made four at a time.
  static int64_t capacity(const Side& side) { return side.listed ? side.longest_block + 3 : 0; }

  static int64_t scratch_bytes(const Side& side) {
    return Arena::room_for<int64_t>(capacity(side));
  }

  OffsetTable(const Side& side, Of buffer, Arena& scratch)
      : entries(side.listed ? scratch.take<int64_t>(capacity(side)) : nullptr),
        side_(side),
        period_(period_of(side)),
        of_src_(buffer == Of::src) {}

  // Lists `count` entries from `begin` on, if the side wants it. Returns what they are relative to.
  RESTRIDE_INLINE int64_t seek(int64_t begin, int64_t count) {
    if (side_.loops.size() <= 1) {
      if (side_.listed && count > count_) list(0, count);
      return begin * step_of(side_.loops.items[0]);
    }
    const int64_t periods = begin == 0 ? 0 : divide_down(begin, period_);
    const int64_t first = begin - periods * period_;
    if (first != first_ || count > count_) list(first, count);
    return periods * step_of(side_.loops.back());
  }

  // Points the entries [begin, end) at one place.
  void redirect(int64_t begin, int64_t end, int64_t offset) {
    for (int64_t i = begin; i < end; ++i) entries[i] = offset;
    count_ = lesser(count_, begin);
  }

  int64_t* const entries;  // Null if the side is not listed.

 private:
  int64_t step_of(const Loop& loop) const {
    return of_src_ ? loop.src_step_bytes : loop.dst_step_bytes;
  }

  RESTRIDE_INLINE void list(int64_t first, int64_t count) {
    RESTRIDE_ASSERT(count + 3 <= capacity(side_));
    first_ = first;
    count_ = count;
    if (side_.loops.size() > 1) return list_nested(first, count);
    list_run(entries, count, 0);
  }

  // The odometer turns once for each run of the first loop, not for each entry.
  RESTRIDE_NOINLINE void list_nested(int64_t first, int64_t count) {
    FixedVector<Loop, max_side_loops> outer = side_.loops;
    const int64_t run = outer.remove(0).count;
    Odometer position(outer, first / run);
    for (int64_t i = 0, skipped = first % run; i < count; skipped = 0, position.advance()) {
      const int64_t length = lesser(run - skipped, count - i);
      list_run(
          entries + i, length,
          (of_src_ ? position.src_bytes : position.dst_bytes) + skipped * step_of(side_.loops[0]));
      i += length;
    }
  }

  // Up to three more than `count`. Unsigned, since entries past the side's end may wrap.
  RESTRIDE_INLINE void list_run(int64_t* into, int64_t count, int64_t start) const {
    const auto step_bytes = static_cast<std::uint64_t>(step_of(side_.loops.items[0]));
    auto offset = static_cast<std::uint64_t>(start);
    for (int64_t i = 0; i < count; i += 4) {
      RESTRIDE_UNROLL
      for (int j = 0; j < 4; ++j, offset += step_bytes) into[i + j] = static_cast<int64_t>(offset);
    }
  }

  const Side& side_;
  int64_t period_;
  bool of_src_;
  int64_t first_ = 0;
  int64_t count_ = 0;
};

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
