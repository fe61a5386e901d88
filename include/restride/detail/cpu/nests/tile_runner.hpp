// Runs the tiles of a nest: each is read, has its rows converted, and is written.
#pragma once

#include "restride/detail/cpu/nests/tile_prefetcher.hpp"
#include "restride/detail/cpu/run_at_once.hpp"

namespace restride::detail {

// One thread's share of a conversion that has been lowered to nests.
struct NestRun {
  const Conversion& conversion;
  const StepMaker& maker;
  Tier tier;
  const Call& call;
  Part part;
};

// One tile, between its two sides' stages.
struct TileRows {
  const Byte* src;
  Byte* dst;
  const Distances& offsets;  // Of the tile itself,
  const Distances& next;     // and of the one after it.
};

inline namespace RESTRIDE_ISA {

// With so many, both sides of a tile of bytes have runs of two cache lines or more.
inline constexpr int64_t turning_row_elements = 128;

RESTRIDE_COLD inline TilingRules rules_for(const Conversion& conversion) {
  const DType from = conversion.from.dtype;
  const DType to = conversion.to.dtype;
  return {bits_of(from) > bits_of(to) ? of_src : of_dst,
          {from.bytes, to.bytes},
          {has_4_bits(from), has_4_bits(to)},
          {TileSide::stage_bytes(from), TileSide::stage_bytes(to)},
          turning_row_elements};
}

class TileRunner {
 public:
  RESTRIDE_COLD TileRunner(const NestRun& run, const Tiling& tiling, Arena memory)
      : scratch(memory),
        rows(tiling.tile.loops),
        run_(run),
        tiling_(tiling),
        src_(tiling, of_src, run.conversion.from.dtype, run.maker, rows, scratch),
        dst_(tiling, of_dst, run.conversion.to.dtype, run.maker, rows, scratch) {}

  // What is left of `scratch` by now is for the moves and for `convert` by turns.
  RESTRIDE_NOINLINE void run(Sink<TileRows> convert) const {
    const Buffers buffers = buffers_of(run_.call, run_.conversion.padding, scratch);
    const SliceSchedule schedule = run_.maker.slice_schedule();
    const Interval mine = share_of(count_of(tiling_.tiles), run_.part);
    NestOdometer next(tiling_.tiles, 0, tiling_.tile.offsets, mine.begin);
    for (int64_t i = 0; i < mine.count; ++i) {
      const Distances at = next.at;
      next.advance();
      const Byte* src = src_.read(buffers, at[of_src]);
      convert({src, dst_.place(buffers, at[of_dst]), at, next.at});
      dst_.write(buffers, at[of_dst]);
    }
    if (schedule.streams) run_.maker.conditions().kernels->fence_streams();
  }

  Arena scratch;
  NestLoops rows;  // The tile's loops, with the steps that they have between the stages.

 private:
  const NestRun& run_;
  const Tiling& tiling_;
  TileSide src_;
  TileSide dst_;
};

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
