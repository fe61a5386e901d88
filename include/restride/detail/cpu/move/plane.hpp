// The steps from which strategies shape their planes. The larger ones are not inlined: every
// strategy uses them, and their copies would be a tenth of a header-only build.
#pragma once

#include <initializer_list>

#include "restride/detail/cpu/move/step.hpp"

namespace restride::detail {

// Bounds the driver's tables, and so its use of the stack.
inline constexpr int64_t max_listed_block = 256;
// The most padding that a kernel reads for one padding row of a block.
inline constexpr int64_t max_padding_row_bytes = 4096;

// One row of the dispatcher's table.
struct Strategy {
  const char* name;
  const char* reason;
  // Moves loops from `outer` to the sides. Returns false if the strategy does not apply.
  bool (*fit)(Plane& plane);
  // Estimated cycles for each byte written, with the data in cache.
  double (*cost)(const Plane& plane);
  // Chooses the kernel and the block sizes.
  void (*prepare)(Step& step, const Conditions& conditions);
  // If not 0, fit() is slow. It is left to a full search, which has found nothing this cheap.
  double least_cost = 0;
};

inline namespace RESTRIDE_ISA {

RESTRIDE_NOINLINE inline void start_plane(const Box& box, Plane& plane) {
  plane.src_offset_bytes = box.src_offset_bytes;
  plane.dst_offset_bytes = box.dst_offset_bytes;
  plane.unit_bytes = box.unit_bytes;
  plane.tail_bytes = box.tail_bytes;
  plane.padding_rows = 0;
  for (Side* side : {&plane.rows, &plane.cols}) {
    side->loops.clear();
    side->loops[0] = {1, 0, 0};  // So that a side without loops has steps too.
    side->count = side->granule = 1;
    side->listed = false;
  }
  plane.outer.clear();
  for (const Loop& loop : box.loops) plane.outer.push_back(loop);
}

inline int64_t src_step(const Side& side) { return side.loops[0].src_step_bytes; }
inline int64_t dst_step(const Side& side) { return side.loops[0].dst_step_bytes; }

RESTRIDE_NOINLINE inline void take_loop(Plane& plane, Side& side, int index) {
  side.loops.push_back(plane.outer.remove(index));
  side.count *= side.loops.back().count;
}

// Takes the loop with this step in the destination, if there is one that leaves at most `most`
// rows.
RESTRIDE_NOINLINE inline bool take_row_loop(Plane& plane, int64_t dst_step_bytes,
                                            int64_t most = max_bytes) {
  for (int i = 0; i < plane.outer.size() && !plane.rows.loops.full(); ++i) {
    if (plane.outer[i].dst_step_bytes != dst_step_bytes ||
        plane.rows.count * plane.outer[i].count > most)
      continue;
    take_loop(plane, plane.rows, i);
    return true;
  }
  return false;
}

// Takes a loop with this step in the source, turning it round if it runs backwards.
RESTRIDE_NOINLINE inline bool take_col_loop(Plane& plane, int64_t src_step_bytes,
                                            int64_t most = max_bytes) {
  for (int i = 0; i < plane.outer.size() && !plane.cols.loops.full(); ++i) {
    Loop& loop = plane.outer[i];
    if (magnitude(loop.src_step_bytes) != src_step_bytes || plane.cols.count * loop.count > most)
      continue;
    if (loop.src_step_bytes < 0) reverse(loop, plane.src_offset_bytes, plane.dst_offset_bytes);
    take_loop(plane, plane.cols, i);
    return true;
  }
  return false;
}

// Takes the loop that moves least in the source.
RESTRIDE_NOINLINE inline void take_nearest_col_loop(Plane& plane) {
  int64_t nearest = max_bytes;
  for (const Loop& loop : plane.outer) nearest = lesser(nearest, magnitude(loop.src_step_bytes));
  take_col_loop(plane, nearest);
}

inline bool extend_rows(Plane& plane, int64_t most = max_bytes) {
  return plane.padding_rows == 0 &&
         take_row_loop(plane, plane.rows.count * dst_step(plane.rows), most);
}

inline bool extend_cols(Plane& plane) {
  return take_col_loop(plane, plane.cols.count * src_step(plane.cols));
}

// Lengthens the shorter side first, while a side has fewer than `enough` units.
RESTRIDE_NOINLINE inline void extend_sides(Plane& plane, int64_t enough) {
  const auto rows = [&] { return plane.rows.count < enough && extend_rows(plane); };
  const auto cols = [&] { return plane.cols.count < enough && extend_cols(plane); };
  while (plane.rows.count < plane.cols.count ? rows() || cols() : cols() || rows()) {
  }
}

// Makes the destination's contiguous run the rows, and its tail the last of them.
RESTRIDE_NOINLINE inline bool take_contiguous_rows(Plane& plane) {
  const int64_t unit = plane.unit_bytes;
  if (plane.tail_bytes == 0) return take_row_loop(plane, unit);
  if (plane.tail_bytes % unit != 0) return false;
  if (!take_row_loop(plane, unit)) plane.rows.loops.push_back({1, 0, unit});
  plane.padding_rows = plane.tail_bytes / unit;
  plane.rows.count += plane.padding_rows;
  plane.tail_bytes = 0;
  return true;
}

// The units after which a side's pattern of offsets repeats.
inline int64_t period_of(const Side& side) {
  int64_t period = 1;
  for (int i = 0; i + 1 < side.loops.size(); ++i) period *= side.loops[i].count;
  return period;
}

// Blocks of about `target`. A side up to half as long again stays whole.
RESTRIDE_NOINLINE inline void set_block(Side& side, int64_t target) {
  if (side.listed) target = lesser(target, max_listed_block);
  side.block = side.count;
  if (side.count > target) {
    // Blocks of whole periods all have the same table.
    const int64_t period = period_of(side);
    const int64_t common = period / gcd(period, side.granule) * side.granule;
    const int64_t multiple = common <= target ? common : side.granule;
    side.block = greater(target - target % multiple, 2 * side.granule);
  }
  side.blocks = side.count <= side.block ? 1 : (side.count + side.block / 2) / side.block;
  if (side.blocks == 1) side.block = side.count;
}

// Makes each plane follow the one that is nearest on either side, whose pages it may share. Reads
// cannot be put off as stores can, so the source counts for more.
inline void sort_by_nearness(Loops& outer) {
  const auto distance = [](const Loop& loop) {
    return lesser(magnitude(loop.src_step_bytes), 2 * magnitude(loop.dst_step_bytes));
  };
  const Loops unsorted = outer;
  outer.clear();
  for (const Loop& loop : unsorted)
    outer.insert_sorted(loop,
                        [&](const Loop& a, const Loop& b) { return distance(a) < distance(b); });
}

// Whether each column directly follows the previous one in the destination.
inline bool cols_are_dense(const Plane& plane, int64_t rows) {
  return plane.cols.loops.size() <= 1 && dst_step(plane.cols) == rows * plane.unit_bytes;
}

// The cycles that each plane spends on listing a side of several loops. One table can serve all
// planes, unless the side's period is longer than a block.
RESTRIDE_NOINLINE inline double listing_cycles(const Plane& plane, const Side& side) {
  constexpr double cycles_per_run = 12;
  if (side.loops.size() <= 1) return 0;
  const double per_entry = cycles_per_run / static_cast<double>(side.loops[0].count);
  if (side.count > max_listed_block && period_of(side) > max_listed_block)
    return per_entry * static_cast<double>(side.count);
  return per_entry * static_cast<double>(lesser(side.count, max_listed_block)) /
         static_cast<double>(iteration_count(plane.outer));
}

// The cost of `cycles` that are paid once for each plane, and of the driver's own work.
RESTRIDE_NOINLINE inline double per_plane_cost(const Plane& plane, double cycles) {
  const double driver_cycles =
      30 + listing_cycles(plane, plane.rows) + listing_cycles(plane, plane.cols);
  const int64_t bytes = plane.rows.count * plane.cols.count * (plane.unit_bytes + plane.tail_bytes);
  return (driver_cycles + cycles) / static_cast<double>(bytes);
}

// How much longer a side gets when its last step is shifted back over the one before.
inline double overlap_factor(int64_t count, int64_t step) {
  return static_cast<double>(round_up(count, step)) / static_cast<double>(count);
}

constexpr bool is_vector_element(int64_t bytes) { return bytes <= 8 && is_power_of_two(bytes); }

constexpr int log2_of(int64_t power) {
  int bits = 0;
  while (power >> bits > 1) ++bits;
  return bits;
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
