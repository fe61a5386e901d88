// For a short axis that both sides want: (8, 65536, 2) reversed, or a batch of tiny matrices.
//
// A kernel needs one long run in the source and another in the destination, with no loop in common.
// Where there are none, the tensor is cut into pieces that fit L1, and each goes through a stage
// whose order suits both halves of the trip. The halves are ordinary boxes, so the dispatcher finds
// their kernels, and its estimates choose the stage's order.
#pragma once

#include "restride/detail/cpu/move/driver.hpp"
#include "restride/detail/lower/simplify.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

// From strategies.hpp, which lists this strategy too.
inline double cost_of_one_pass(const Box& box);
inline bool prepare_step(const Box& box, const Conditions& given, Step& step);

namespace two_passes {

// Half of a usual L1, which leaves the rest to the lines on their way in or out.
inline constexpr int64_t piece_bytes = int64_t{16} * 1024;
// A piece is cut along two loops, and the last one of each may be half as long again.
inline constexpr int64_t largest_piece_bytes = piece_bytes * 9 / 4;

using Indices = FixedVector<int, max_loops>;

struct Extents {
  int64_t of_loop[max_loops];
};

inline Indices sorted_by(const Loops& loops, int64_t Loop::*step) {
  Indices order;
  for (int i = 0; i < loops.size(); ++i) {
    order.insert_sorted(
        i, [&](int a, int b) { return magnitude(loops[a].*step) < magnitude(loops[b].*step); });
  }
  return order;
}

// The piece with the longest runs on both sides.
inline Extents choose_piece(const Plane& plane, const Indices (&orders)[2]) {
  const Loops& loops = plane.outer;
  Extents fitting;
  for (int i = 0; i < loops.size(); ++i) fitting.of_loop[i] = 1;
  for (int64_t run = 2; run <= piece_bytes; run *= 2) {
    Extents larger = fitting;
    for (const Indices& order : orders) {
      int64_t left = run;
      for (const int i : order) {
        const int64_t wanted = ceil_power_of_two(left);
        const int64_t count = loops[i].count;
        larger.of_loop[i] = greater(larger.of_loop[i], 2 * count <= 3 * wanted ? count : wanted);
        left = divide_up(left, count);
      }
    }
    int64_t bytes = plane.unit_bytes;
    int used = 0;
    for (int i = 0; i < loops.size(); ++i) {
      bytes = saturating_product(bytes, larger.of_loop[i]);
      used += larger.of_loop[i] > 1 ? 1 : 0;
    }
    if (bytes > piece_bytes || used > max_piece_loops) break;
    fitting = larger;
  }
  return fitting;
}

// From the source to the stage, and from there to the destination.
struct Halves {
  Halves(const PieceLoops& loops, int64_t unit_bytes) {
    in.unit_bytes = out.unit_bytes = unit_bytes;
    int64_t stage_step = unit_bytes;
    for (const Loop& loop : loops) {
      in.loops.push_back({loop.count, loop.src_step_bytes, stage_step});
      out.loops.push_back({loop.count, stage_step, loop.dst_step_bytes});
      stage_step *= loop.count;
    }
    simplify(in);
    simplify(out);
  }

  Box in;
  Box out;
};

// Tries each loop as the stage's innermost, with the rest in the order of either side.
inline void choose_stage(Plane& plane, const Indices (&orders)[2], const Extents& extents) {
  Piece& piece = plane.piece;
  piece.loops.clear();
  for (const Indices& order : orders) {
    for (const int innermost : order) {
      if (extents.of_loop[innermost] == 1) continue;
      PieceLoops loops;
      for (const int i : order) {
        Loop loop = plane.outer[i];
        loop.count = extents.of_loop[i];
        if (loop.count > 1) loops.insert(i == innermost ? 0 : loops.size(), loop);
      }
      const Halves halves(loops, plane.unit_bytes);
      const double cost = cost_of_one_pass(halves.in) + cost_of_one_pass(halves.out);
      if (!piece.loops.empty() && cost >= piece.cost) continue;
      piece.loops = loops;
      piece.cost = cost;
    }
  }
}

// The loops that a piece takes only part of become the sides, with that part as their block.
inline bool fit(Plane& plane) {
  if (plane.tail_bytes != 0 || plane.unit_bytes >= simd::lane_bytes || plane.outer.size() < 3 ||
      plane.unit_bytes * iteration_count(plane.outer) < piece_bytes) {
    return false;
  }
  const Indices orders[2] = {sorted_by(plane.outer, &Loop::src_step_bytes),
                             sorted_by(plane.outer, &Loop::dst_step_bytes)};
  const Extents extents = choose_piece(plane, orders);
  choose_stage(plane, orders, extents);
  set_block(plane.rows, 1);
  set_block(plane.cols, 1);
  for (int i = plane.outer.size() - 1; i >= 0; --i) {
    const int64_t extent = extents.of_loop[i];
    if (extent == plane.outer[i].count) {
      plane.outer.remove(i);
    } else if (extent > 1) {
      Side& side = plane.rows.loops.empty() ? plane.rows : plane.cols;
      take_loop(plane, side, i);
      set_block(side, extent);
    }
  }
  return true;
}

inline double cost(const Plane& plane) { return plane.piece.cost + 0.1; }

struct Passes {
  bool is_prepared = false;
  Step in;
  Step out;
};

inline void prepare_passes(const Plane& plane, int64_t rows, int64_t cols, Passes& passes) {
  PieceLoops loops = plane.piece.loops;
  for (Loop& loop : loops) {
    // No two loops have the same step in the destination.
    if (loop.dst_step_bytes == dst_step(plane.rows)) loop.count = rows;
    if (loop.dst_step_bytes == dst_step(plane.cols)) loop.count = cols;
  }
  const Halves halves(loops, plane.unit_bytes);
  const Conditions conditions = in_cache(2 * piece_bytes);
  prepare_step(halves.in, conditions, passes.in);
  prepare_step(halves.out, conditions, passes.out);
  passes.is_prepared = true;
}

inline void run(const Step& step, const Byte* src, Byte* dst, const Byte* fill, int64_t first,
                int64_t last) {
  const Plane& plane = step.plane;
  alignas(line_bytes) Byte stage[largest_piece_bytes];
  Passes by_shape[2][2];  // Only the last block of a side differs from the others.
  BlockCursor cursor(plane, first, 0);
  for (int64_t item = first; item < last; ++item, cursor.advance()) {
    const Interval rows = cursor.rows();
    const Interval cols = cursor.cols();
    Passes& passes = by_shape[rows.count == plane.rows.block][cols.count == plane.cols.block];
    if (!passes.is_prepared) prepare_passes(plane, rows.count, cols.count, passes);
    const int64_t from = cursor.outer.src_bytes + rows.begin * src_step(plane.rows) +
                         cols.begin * src_step(plane.cols);
    const int64_t to = cursor.outer.dst_bytes + rows.begin * dst_step(plane.rows) +
                       cols.begin * dst_step(plane.cols);
    run_step(passes.in, src + from, stage, fill, 0, passes.in.work_items);
    run_step(passes.out, stage, dst + to, fill, 0, passes.out.work_items);
  }
}

inline void prepare(Step& step, const Conditions& /*conditions*/) {
  step.kernel = nullptr;
  step.walk = run;
}

// Searching for the stage takes microseconds, so it is skipped where one pass is already this
// cheap.
inline constexpr double least_cost = 12.0 / simd::vector_bytes;

inline constexpr Strategy strategy{
    "two passes", "both sides want the same short axis", fit, cost, prepare, least_cost};

}  // namespace two_passes
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
