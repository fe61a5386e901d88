// For a short axis that both sides want: (8, 65536, 2) reversed, or a batch of tiny matrices.
//
// A kernel needs one long run in the source and another in the destination, with no loop in common.
// Where there are none, the tensor is cut into pieces that fit L1, and each goes through a stage
// whose order suits both halves of the trip. The halves are ordinary boxes, so the dispatcher finds
// their kernels, and its estimates choose the stage's order.
#pragma once

#include "restride/detail/cpu/families.hpp"
#include "restride/detail/cpu/move/block_cursor.hpp"
#include "restride/detail/cpu/move/conditions.hpp"
#include "restride/detail/cpu/move/strategies/shaping.hpp"
#include "restride/detail/lower/simplify.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

// From dispatcher.hpp, which lists this strategy too.
inline double cost_of_one_pass(const Box& box, const MoveKernels& kernels);
inline void prepare_step(const Box& box, const Conditions& conditions, MoveStep& step);

namespace two_passes {

inline constexpr int max_piece_loops = 8;
using PieceLoops = FixedVector<Loop, max_piece_loops>;

// What goes through the stage at a time.
struct Piece {
  PieceLoops loops;  // In the stage's order, innermost first.
  double cost;
};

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
inline Extents choose_piece(const Matrix& matrix, const Indices (&orders)[2]) {
  const Loops& loops = matrix.outer;
  Extents fitting;
  for (int i = 0; i < loops.size(); ++i) fitting.of_loop[i] = 1;
  for (int64_t run = 2; run <= max_stage_bytes; run *= 2) {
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
    int64_t bytes = matrix.unit_bytes;
    int used = 0;
    for (int i = 0; i < loops.size(); ++i) {
      bytes = saturating_product(bytes, larger.of_loop[i]);
      used += larger.of_loop[i] > 1 ? 1 : 0;
    }
    if (bytes > max_stage_bytes || used > max_piece_loops) break;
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
inline void choose_stage(Matrix& matrix, const Indices (&orders)[2], const Extents& extents,
                         const MoveKernels& kernels) {
  Piece& piece = matrix.strategy_data.make<Piece>();
  for (const Indices& order : orders) {
    for (const int innermost : order) {
      if (extents.of_loop[innermost] == 1) continue;
      PieceLoops loops;
      for (const int i : order) {
        Loop loop = matrix.outer[i];
        loop.count = extents.of_loop[i];
        if (loop.count > 1) loops.insert(i == innermost ? 0 : loops.size(), loop);
      }
      const Halves halves(loops, matrix.unit_bytes);
      const double cost =
          cost_of_one_pass(halves.in, kernels) + cost_of_one_pass(halves.out, kernels);
      if (!piece.loops.empty() && cost >= piece.cost) continue;
      piece.loops = loops;
      piece.cost = cost;
    }
  }
}

// The loops that a piece takes only part of become the sides, with that part as their block.
inline bool fit(Matrix& matrix, const MoveKernels& kernels) {
  if (matrix.tail_bytes != 0 || matrix.unit_bytes >= lane_bytes || matrix.outer.size() < 3 ||
      matrix.unit_bytes * iteration_count(matrix.outer) < max_stage_bytes) {
    return false;
  }
  const Indices orders[2] = {sorted_by(matrix.outer, &Loop::src_step_bytes),
                             sorted_by(matrix.outer, &Loop::dst_step_bytes)};
  const Extents extents = choose_piece(matrix, orders);
  choose_stage(matrix, orders, extents, kernels);
  set_block(matrix.rows, 1);
  set_block(matrix.cols, 1);
  for (int i = matrix.outer.size() - 1; i >= 0; --i) {
    const int64_t extent = extents.of_loop[i];
    if (extent == matrix.outer[i].count) {
      matrix.outer.remove(i);
    } else if (extent > 1) {
      Side& side = matrix.rows.loops.empty() ? matrix.rows : matrix.cols;
      take_loop(matrix, side, i);
      side.block = extent;
      side.blocks = divide_up(side.count, extent);
    }
  }
  return true;
}

inline double cost(const Matrix& matrix, const MoveKernels& kernels) {
  return matrix.strategy_data.as<Piece>().cost + per_vector(3, kernels);
}

struct Passes {
  bool is_prepared = false;
  MoveStep in;
  MoveStep out;
};

inline void prepare_passes(const MoveStep& step, int64_t rows, int64_t cols, Passes& passes) {
  const Matrix& matrix = step.matrix;
  PieceLoops loops = matrix.strategy_data.as<Piece>().loops;
  for (Loop& loop : loops) {
    // No two loops have the same step in the destination.
    if (loop.dst_step_bytes == dst_step(matrix.rows)) loop.count = rows;
    if (loop.dst_step_bytes == dst_step(matrix.cols)) loop.count = cols;
  }
  const Halves halves(loops, matrix.unit_bytes);
  const Conditions conditions = for_stage(*step.kernels, built_in_profile(), false);
  prepare_step(halves.in, conditions, passes.in);
  prepare_step(halves.out, conditions, passes.out);
  passes.is_prepared = true;
}

// Only the last block of a side differs from the others, so pieces have at most four shapes.
inline constexpr int piece_shapes = 4;

inline void run(const MoveStep& step, const Buffers& buffers, Interval items) {
  const Matrix& matrix = step.matrix;
  Arena scratch = buffers.scratch;
  Byte* stage = scratch.take<Byte>(max_stage_bytes);
  Passes* by_shape = scratch.take<Passes>(piece_shapes);
  BlockCursor cursor(matrix, all_columns(matrix.cols), BlockOrder::along_source, items.begin, 0);
  for (int64_t done = 0; done < items.count; ++done, cursor.advance()) {
    const Interval rows = cursor.rows();
    const Interval cols = cursor.cols();
    Passes& passes = by_shape[(rows.count == matrix.rows.block ? 0 : 2) +
                              (cols.count == matrix.cols.block ? 0 : 1)];
    if (!passes.is_prepared) prepare_passes(step, rows.count, cols.count, passes);
    const int64_t from = cursor.outer.src_bytes + rows.begin * src_step(matrix.rows) +
                         cols.begin * src_step(matrix.cols);
    const int64_t to = cursor.outer.dst_bytes + rows.begin * dst_step(matrix.rows) +
                       cols.begin * dst_step(matrix.cols);
    run_stage_move(passes.in, {buffers.src + from, stage, buffers.fill, scratch});
    run_stage_move(passes.out, {stage, buffers.dst + to, buffers.fill, scratch});
  }
}

inline void equip(MoveStep& step, const MoveKernels& /*kernels*/) {
  step.staging = {};
  step.kernel = nullptr;
  step.walk = run;
  step.work_items = blocks_of(step.matrix) * iteration_count(step.matrix.outer);
  step.scratch_bytes = Arena::max_bytes;  // The halves are not prepared until they run.
}

// Searching for the stage takes microseconds, so it is skipped where one pass is this cheap.
inline constexpr double least_vector_cycles = 12;

inline constexpr Strategy strategy{
    "two passes",       "both sides want the same short axis", Traffic::in_order, fit, cost, equip,
    least_vector_cycles};

}  // namespace two_passes
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
