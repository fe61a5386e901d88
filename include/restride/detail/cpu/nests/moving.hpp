// Moves 4-bit elements to a destination that pairs them otherwise than the source does.
//
// A transpose need not unpack them. Two bytes from neighbouring rows hold a square of 2 x 2
// elements, and swapping two of the halves transposes that:
//
//     row 0:  a b        a c    for row 0 of the destination
//     row 1:  c d   ->   b d    for row 1
//
// What is left is an ordinary move of bytes.
#pragma once

#include <utility>

#include "restride/detail/cpu/nests/tile_runner.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

// An element of these tiles is such a square.
inline constexpr TilingRules rules_for_squares{
    of_dst, {1, 1}, {true, true}, {1, 1}, turning_row_elements};

// Takes a tile of swapped squares to the destination, a band of the source's columns at a time.
class BandWriter {
 public:
  // `box` is the whole move, and the source's columns are its loop that has a step of 1.
  RESTRIDE_COLD RESTRIDE_NOINLINE BandWriter(Box box, const StepMaker& maker, Arena& scratch) {
    constexpr int64_t band_columns = 32;
    for (Loop& loop : box.loops) {
      if (loop.src_step_bytes != 1 || loop.count % band_columns != 0) continue;
      bands = {loop.count / band_columns, band_columns, band_columns * loop.dst_step_bytes};
      loop.count = band_columns;
    }
    simplify(box);
    const Conditions& conditions = maker.conditions();
    const int64_t bytes = box.unit_bytes * iteration_count(box.loops);
    // At a round pitch, lines that are written in pieces are lost from L1 in between. So they are
    // put together in a second stage, and streamed from there if that is the only way to keep up.
    if (bytes <= max_stage_bytes / 2 &&
        policy::are_crowded(band_columns, bands.dst_step_bytes / band_columns)) {
      second_stage_ = scratch.take<Byte>(bytes);
      Box turn = box;
      int64_t step_bytes = box.unit_bytes;
      for (int i = 0; i < box.loops.size(); step_bytes *= box.loops[i++].count)
        turn.loops[i].dst_step_bytes = box.loops[i].src_step_bytes = step_bytes;
      simplify(turn);
      simplify(box);
      prepare_step(turn, for_stage(*conditions.kernels, conditions.machine, false), turn_);
    }
    const bool is_pressed = second_stage_ != nullptr && conditions.stores == Stores::automatic &&
                            conditions.residence >= Residence::shared_cache;
    prepare_step(box,
                 for_stage(*conditions.kernels, conditions.machine,
                           maker.slice_schedule().streams || is_pressed),
                 write_);
  }

  void write(int64_t band, const Buffers& tile) const {
    const Byte* src = tile.src + band * bands.src_step_bytes;
    if (second_stage_ != nullptr)
      run_stage_move(turn_,
                     {std::exchange(src, second_stage_), second_stage_, nullptr, tile.scratch});
    run_stage_move(write_, {src, tile.dst + band * bands.dst_step_bytes, nullptr, tile.scratch});
  }

  Loop bands{1, 0, 0};

 private:
  Byte* second_stage_ = nullptr;
  MoveStep turn_;
  MoveStep write_;
};

// `to_second` leads from a square's first byte to its second, on each side.
RESTRIDE_COLD RESTRIDE_NOINLINE inline void transpose_squares(const NestRun& run,
                                                              const Tiling& tiling,
                                                              const Loop& to_second,
                                                              Arena scratch) {
  const MoveKernels& kernels = *run.maker.conditions().kernels;
  NestLoops loops = tiling.tile.loops;
  const int64_t squares = count_of(loops);
  Byte* const stage = scratch.take<Byte>(2 * squares);
  int64_t stage_steps[max_nest_loops];
  const Box read = box_to_stage(loops, of_src, 1, true, stage_steps);
  Box write{0, 0, 1, 0, false, {}};
  write.loops.push_back({2, squares, to_second.dst_step_bytes});
  for (int i = 0; i < loops.size(); ++i)
    write.loops.push_back({loops[i].count, stage_steps[i], loops[i].steps[of_dst]});
  const BandWriter writer(write, run.maker, scratch);
  loops.push_back({2, {{to_second.src_step_bytes, 0, 0, 0}}});
  TilePrefetcher next_source(loops, dtype::u8, run.maker.conditions());

  const Buffers buffers = buffers_of(run.call, run.conversion.padding, scratch);
  const Interval mine = share_of(count_of(tiling.tiles), run.part);
  NestOdometer next(tiling.tiles, 0, tiling.tile.offsets, mine.begin);
  for (int64_t i = 0; i < mine.count; ++i) {
    const Distances at = next.at;
    next.advance();
    for_each_rows(read, [&](int64_t first, int64_t in_stage, const Loop& rows) {
      kernels.swap_halves(
          {buffers.src + at[of_src] + first, stage + in_stage, read.unit_bytes, rows},
          {2, to_second.src_step_bytes, squares});
    });
    next_source.aim(buffers.src, next.at[of_src], writer.bands.count);
    for (int64_t band = 0; band < writer.bands.count; ++band) {
      next_source.take_turn();
      writer.write(band, {stage, buffers.dst + at[of_dst], nullptr, scratch});
    }
  }
  kernels.fence_streams();
}

RESTRIDE_COLD RESTRIDE_NOINLINE inline void move_unpacked(const NestRun& run, const Nest& nest) {
  Tiler::for_each(nest, rules_for(run.conversion), [&](const Tiling& tiling) {
    with_arena(Arena::max_bytes, [&](Arena scratch) {
      TileRunner(run, tiling, scratch).run([&](const TileRows& tile) {
        std::memcpy(tile.dst, tile.src, to_size(count_of(tiling.tile.loops)));
        return true;
      });
    });
    return true;
  });
}

RESTRIDE_COLD inline void move_nest(const NestRun& run, const Nest& given) {
  const int across = find_loop(given, of_src, 1);
  if (across <= 0 || given.loops[0].count == 1 || !is_paired(given, of_src, across))
    return move_unpacked(run, given);
  Nest nest = given;
  for (const int packed : {0, across}) {
    const int64_t paired = nest.loops[packed].count & -2;
    if (paired == nest.loops[packed].count) continue;
    skip(nest, packed, paired);
    move_unpacked(run, nest);
    nest.offsets = given.offsets;
    nest.loops[packed].count = paired;
  }

  // From halves of bytes to bytes, and along the two packed loops from elements to pairs.
  const Loop to_second{2, nest.loops[0].steps[of_src] / 2, nest.loops[across].steps[of_dst] / 2};
  for (const Operand side : {of_src, of_dst}) {
    nest.offsets[side] /= 2;
    for (int i = 1; i < nest.loops.size(); ++i) nest.loops[i].steps[side] /= i == across ? 1 : 2;
  }
  nest.loops[0].count /= 2;
  nest.loops[across].count /= 2;
  Tiler::for_each(nest, rules_for_squares, [&](const Tiling& tiling) {
    with_arena(Arena::max_bytes,
               [&](Arena scratch) { transpose_squares(run, tiling, to_second, scratch); });
    return true;
  });
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
