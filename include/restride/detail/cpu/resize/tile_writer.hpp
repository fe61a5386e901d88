// Writes a tile of resized pixels to the batch, as an ordinary conversion. So every layout, dtype
// and transform works with every filter.
#pragma once

#include "restride/detail/cpu/resize/resampler.hpp"
#include "restride/detail/cpu/transforming_backend.hpp"
#include "restride/detail/lower/frames.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

class TileWriter {
 public:
  // `maker` has been started for the whole call's bytes, which decide whether stores stream.
  TileWriter(const Target& batch, int64_t index, const PixelSource& source, const StepMaker& maker,
             Tier tier, void* dst)
      : batch_(batch),
        index_(index),
        channels_(source.channels),
        recipe_(recipe_from(filtered_format(source), pixel_type_of(source), batch)),
        dst_(static_cast<Byte*>(dst)),
        maker_(maker) {
    maker_.add_casts(recipe(), tier, &stager);
  }

  // The scratch may be less than a whole arena. Where a step needs more, the piece is written again
  // in halves, whose stages are smaller.
  void write(const Rectangle& piece, const PixelTile& tile, Arena scratch) const {
    if (try_to_write(piece, tile, scratch)) return;
    RESTRIDE_ASSERT(piece.rows.count > 1 || piece.cols.count > 1);
    const bool cuts_rows = piece.rows.count > 1;
    Rectangle first = piece;
    Rectangle second = piece;
    Interval& rest = cuts_rows ? second.rows : second.cols;
    const int64_t half = (cuts_rows ? first.rows : first.cols).count /= 2;
    rest = {rest.begin + half, rest.count - half};
    write(first, tile, scratch);
    Byte* const data = tile.data + half * (cuts_rows ? tile.row_bytes : recipe_.from.bytes);
    write(second, {data, tile.row_bytes, tile.plane_bytes}, scratch);
  }

 private:
  const Recipe* recipe() const { return only_moves(recipe_) ? nullptr : &recipe_; }

  RESTRIDE_NOINLINE bool try_to_write(const Rectangle& piece, const PixelTile& tile,
                                      Arena scratch) const {
    Geometry from;
    set_pixels(recipe_.from, channels_, plain_axis('H', piece.rows.count, tile.row_bytes),
               plain_axis('W', piece.cols.count, recipe_.from.bytes), from);
    from.axes.back() = plain_axis('C', channels_, tile.plane_bytes);
    Geometry to = batch_.to;
    crop_to(piece, index_, to);
    const Buffers buffers{tile.data, dst_, batch_.padding.bytes, scratch};
    return lower({from, to, batch_.padding, recipe()}, whole_run, [&](const Work& work) {
      return work.converts() ? try_to_convert(work, buffers) : try_to_move(work, buffers);
    });
  }

  bool try_to_convert(const Work& work, const Buffers& buffers) const {
    return maker_.for_each_staged(work, recipe_, [&](const StagedRun& run) {
      if (stager.scratch_bytes(run) > buffers.scratch.free_bytes()) return false;
      stager.run(run, buffers, {0, work_items_of(run.step)});
      return true;
    });
  }

  RESTRIDE_NOINLINE bool try_to_move(const Work& work, const Buffers& buffers) const {
    MoveStep step;
    maker_.make_move(work.box, batch_.padding, step);
    if (step.scratch_bytes > buffers.scratch.free_bytes()) return false;
    run_move(step, buffers, {0, step.work_items});
    return true;
  }

  const Target& batch_;
  int64_t index_;
  int64_t channels_;
  Recipe recipe_;
  Byte* dst_;
  StepMaker maker_;
};

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
