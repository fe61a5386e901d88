// Takes a tile between one side's memory and the stage where a cast finds its rows.
//
//     memory  <-- unpack or pack -->  the same order, in bytes  <-- move -->  rows
//
// Elements of whole bytes usually need only the move. 4-bit ones that run along the rows need only
// the first.
#pragma once

#include "restride/detail/cpu/nests/tiling.hpp"
#include "restride/detail/cpu/step_maker.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

// A box from an operand's memory to a dense stage. That has the loops in the order of their steps
// in memory, or else as they are. `stage_steps` gets each loop's step there.
RESTRIDE_COLD inline Box box_to_stage(const NestLoops& loops, Operand side, int64_t element_bytes,
                                      bool follows_memory, int64_t* stage_steps) {
  FixedVector<int, max_nest_loops> order;
  for (int i = 0; i < loops.size(); ++i) {
    order.insert_sorted(i, [&](int a, int b) {
      return follows_memory && magnitude(loops[a].steps[side]) < magnitude(loops[b].steps[side]);
    });
  }
  Box box;
  int64_t step_bytes = box.unit_bytes = element_bytes;
  for (const int i : order) {
    box.loops.push_back({loops[i].count, loops[i].steps[side], stage_steps[i] = step_bytes});
    step_bytes *= loops[i].count;
  }
  simplify(box);
  return box;
}

RESTRIDE_COLD inline Box backwards(Box box) {
  for (Loop& loop : box.loops) loop = {loop.count, loop.dst_step_bytes, loop.src_step_bytes};
  simplify(box);
  return box;
}

// Calls `visit(memory_offset, stage_offset, rows)` for each turn of a box's first loop.
template <class Visit>
RESTRIDE_INLINE void for_each_rows(const Box& box, Visit visit) {
  if (box.loops.empty()) return visit(0, 0, Loop{1, 0, 0});
  Odometer position(box.loops, 0);
  for (int64_t left = iteration_count(box.loops); left > 0; left -= box.loops[0].count) {
    visit(position.src_bytes, position.dst_bytes, box.loops[0]);
    position.finish_fastest_loop();
  }
}

// For a box that is too small to be worth preparing a move.
RESTRIDE_NOINLINE inline void copy_box(const Box& box, const Byte* memory, Byte* stage) {
  for_each_rows(box, [&](int64_t first, int64_t in_stage, const Loop rows) {
    const auto copy_each = [=](auto bytes) {
      for (int64_t i = 0; i < rows.count; ++i)
        std::memcpy(stage + in_stage + i * rows.dst_step_bytes,
                    memory + first + i * rows.src_step_bytes, bytes);
    };
    // Scales that lie apart come one at a time, and a call of memcpy() for each would be slow.
    if (box.unit_bytes == 4) return copy_each(std::integral_constant<std::size_t, 4>());
    if (box.unit_bytes == 2) return copy_each(std::integral_constant<std::size_t, 2>());
    copy_each(to_size(box.unit_bytes));
  });
}

// Whether a tile's runs lie at so round a pitch that L1 could not keep them through a transpose.
inline bool is_crowded(const Box& box) {
  return box.unit_bytes >= lane_bytes && !box.loops.empty() &&
         policy::are_crowded(lesser(box.loops[0].count, line_bytes), box.loops[0].src_step_bytes);
}

// `box` goes from memory, in halves of bytes from `offset` on, to the stage.
RESTRIDE_NOINLINE inline void unpack_box(const Box& box, const Byte* memory, int64_t offset,
                                         Byte* stage, Byte sign_bit, const MoveKernels& kernels) {
  const int64_t run = box.unit_bytes;
  const auto unpack_rows = [&](int64_t at, Byte* into, const Loop& rows) {
    const int64_t head = at & 1;
    const int64_t pairs = (run - head) / 2;
    if (pairs != 0) {
      const Loop in_bytes{rows.count, rows.src_step_bytes / 2, rows.dst_step_bytes};
      kernels.unpack_halves({memory + ((at + head) >> 1), into + head, pairs, in_bytes}, sign_bit);
    }
    const auto unpack_column = [&](int64_t column) {
      for (int64_t row = 0; row < rows.count; ++row) {
        const int64_t half = at + row * rows.src_step_bytes + column;
        const int bits = memory[half >> 1] >> 4 * (half & 1) & 0x0F;
        into[row * rows.dst_step_bytes + column] = static_cast<Byte>((bits ^ sign_bit) - sign_bit);
      }
    };
    if (head != 0) unpack_column(0);
    if (head + 2 * pairs != run) unpack_column(run - 1);
  };
  for_each_rows(box, [&](int64_t first, int64_t in_stage, const Loop& rows) {
    // Rows an odd distance apart start in the two halves by turns, so they go in two sets.
    const int64_t sets = lesser(rows.src_step_bytes % 2 != 0 ? 2 : 1, rows.count);
    for (int64_t set = 0; set < sets; ++set) {
      unpack_rows(offset + first + set * rows.src_step_bytes,
                  stage + in_stage + set * rows.dst_step_bytes,
                  {divide_up(rows.count - set, sets), sets * rows.src_step_bytes,
                   sets * rows.dst_step_bytes});
    }
  });
}

class TileSide {
 public:
  // What the stages take for each element, at most.
  static int64_t stage_bytes(DType type) { return greater(type.bytes, 2); }

  // `rows` is the tile's loops. This side's steps in them become those that the cast sees.
  RESTRIDE_COLD TileSide(const Tiling& tiling, Operand side, DType type, const StepMaker& maker,
                         NestLoops& rows, Arena& scratch)
      : kernels_(*maker.conditions().kernels),
        type_(type),
        pads_odd_runs_(tiling.tile.pads_odd_runs) {
    if (tiling.is_direct[side]) return;
    const int64_t bytes = count_of(rows) * type.bytes;
    in_memory_order_ = stage_ = scratch.take<Byte>(bytes);
    int64_t steps[max_nest_loops];
    const bool is_packed = has_4_bits(type);
    moves_ = !is_packed || find_loop(tiling.tile, side, 1) > 0;
    footprint_ = box_to_stage(rows, side, type.bytes, moves_, steps);
    gathers_ = side == of_src && !is_packed && type.bytes == 1 && is_crowded(footprint_);
    for (int i = 0; (is_packed || gathers_) && i < rows.size(); ++i) rows[i].steps[side] = steps[i];
    if (!moves_) return;

    if (is_packed || gathers_) in_memory_order_ = scratch.take<Byte>(bytes);
    const Box box = box_to_stage(rows, side, type.bytes, false, steps);
    for (int i = 0; i < rows.size(); ++i) rows[i].steps[side] = steps[i];
    const bool streams = side == of_dst && !is_packed && maker.slice_schedule().streams;
    prepare_step(side == of_src ? box : backwards(box),
                 for_stage(kernels_, maker.conditions().machine, streams), move_);
  }

  bool is_direct() const { return stage_ == nullptr; }

  // Returns the rows of the tile at this offset of the source.
  const Byte* read(const Buffers& buffers, int64_t offset) const {
    if (is_direct()) return buffers.src + offset;
    const bool is_packed = has_4_bits(type_);
    if (is_packed)
      unpack_box(footprint_, buffers.src, offset, in_memory_order_, sign_bit_of(type_), kernels_);
    if (gathers_) copy_box(footprint_, buffers.src + offset, in_memory_order_);
    if (moves_)
      move(is_packed || gathers_ ? in_memory_order_ : buffers.src + offset, stage_, buffers);
    return stage_;
  }

  // Where to put the rows of the tile at this offset of the destination, before calling write().
  Byte* place(const Buffers& buffers, int64_t offset) const {
    return is_direct() ? buffers.dst + offset : stage_;
  }

  void write(const Buffers& buffers, int64_t offset) const {
    const bool is_packed = has_4_bits(type_);
    if (moves_) move(stage_, is_packed ? in_memory_order_ : buffers.dst + offset, buffers);
    if (is_packed) pack(buffers.dst + offset / 2, buffers.fill[0]);
  }

 private:
  RESTRIDE_NOINLINE void move(const Byte* from, Byte* to, const Buffers& buffers) const {
    run_stage_move(move_, {from, to, buffers.fill, buffers.scratch});
  }

  RESTRIDE_NOINLINE void pack(Byte* tile, Byte padding) const {
    const int64_t run = footprint_.unit_bytes;
    const Byte sign_bit = sign_bit_of(type_);
    for_each_rows(footprint_, [&](int64_t first, int64_t in_stage, const Loop& rows) {
      const Loop loop{rows.count, rows.dst_step_bytes, rows.src_step_bytes / 2};
      const Byte* from = in_memory_order_ + in_stage;
      Byte* to = tile + first / 2;
      if (run > 1) kernels_.pack_halves({from, to, run / 2, loop}, sign_bit);
      for (int64_t row = 0; run % 2 != 0 && row < loop.count; ++row) {
        Byte& last = to[row * loop.dst_step_bytes + run / 2];
        last =
            static_cast<Byte>(((pads_odd_runs_ ? padding : last) & 0xF0) |
                              saturated_half(from[row * loop.src_step_bytes + run - 1], sign_bit));
      }
    });
  }

  const MoveKernels& kernels_;
  DType type_;
  bool pads_odd_runs_;
  bool moves_ = false;
  bool gathers_ = false;  // Whole bytes take the first step too.
  Byte* stage_ = nullptr;
  Byte* in_memory_order_ = nullptr;
  Box footprint_;
  MoveStep move_;
};

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
