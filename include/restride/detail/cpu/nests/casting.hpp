// Converts the elements of a nest, with the ordinary casts and a constant for each of their lanes.
#pragma once

#include "restride/detail/base/float_environment.hpp"
#include "restride/detail/cpu/cast_tiers.hpp"
#include "restride/detail/cpu/nests/tile_constants.hpp"
#include "restride/detail/cpu/nests/tile_runner.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

RESTRIDE_COLD inline Caster caster_of_rows(const Recipe& recipe, CastFinder find) {
  const Action& action = recipe.spec.actions[0];
  const DType to = unpacked(recipe.to);
  DType type = unpacked(recipe.from);
  Caster caster{{}, type.bytes, to.bytes, nullptr, false, false, true};
  const auto add = [&](CastKind kind, DType result, Scaling scaling, std::uint64_t operand) {
    const CastKernel kernel = find(kind, type, result);
    if (kernel == nullptr) return false;
    const bool saturates = recipe.spec.saturates || to == dtype::f4e2m1fn;
    caster.links.push_back(
        {kernel, {scaling, 1, saturates, 0, 0, operand}, static_cast<int>(result.bytes), 0});
    caster.streams = kind == CastKind::in_f32;
    type = result;
    return true;
  };

  const Scaling scaling = action.kind == Action::Kind::cast ? Scaling::none : Scaling::multiply;
  if (action.kind == Action::Kind::quantise) {
    if (type != dtype::f32) add(CastKind::in_f32, dtype::f32, Scaling::none, 0);
    add(CastKind::quantise_by_lane, dtype::f32, action.exact ? Scaling::divide : Scaling::multiply,
        is_integer(to) ? 1 : 0);
  } else if (scaling == Scaling::none && type == to) {
    add(CastKind::copy, to, scaling, 1);
  } else if (!add(CastKind::in_f32, to, scaling, 0)) {
    add(CastKind::in_f32, dtype::f32, scaling, 0);
  }
  if (type != to) add(CastKind::in_f32, to, Scaling::none, 0);
  return caster;
}

class TileCaster {
 public:
  RESTRIDE_COLD TileCaster(const NestRun& run, const Tiling& tiling, Arena memory)
      : run_(run),
        tiling_(tiling),
        recipe_(*run.conversion.recipe),
        find_(find_casts(run.tier)),
        schedule_(run.maker.slice_schedule()),
        caster_(caster_of_rows(recipe_, find_)),
        tiles_(run, tiling, memory),
        factors_(recipe_.spec, of_factors, tiling.row_loops, find_, tiles_.rows, tiles_.scratch),
        shifts_(recipe_.spec, of_shifts, tiling.row_loops, find_, tiles_.rows, tiles_.scratch),
        next_source_(tiling.tile.loops, recipe_.from, run.maker.conditions()),
        length_(count_of(tiles_.rows, 0, tiling.row_loops)),
        row_count_(count_of(tiles_.rows) / length_),
        streams_(schedule_.streams && tiling.is_direct[of_dst] && caster_.streams) {
    const bool is_affine = kind() == Action::Kind::dequantise || kind() == Action::Kind::affine;
    if (is_affine && length_ % min_cast_run == 0 && row_count_ > 1 && factors_.block_bits() >= 0 &&
        shifts_.block_bits() >= 0)
      dequantise_rows_ = find_(CastKind::dequantise_rows, unpacked(recipe_.from), recipe_.to);
    for (int i = tiling.row_loops; i < tiles_.rows.size(); ++i)
      row_step_bits_ |= tiles_.rows[i].steps[of_dst];
  }

  void run() {
    tiles_.run([&](const TileRows& tile) {
      const MoveKernels& kernels = *run_.maker.conditions().kernels;
      factors_.load(tile.offsets[of_factors], kernels, tiles_.scratch);
      shifts_.load(tile.offsets[of_shifts], kernels, tiles_.scratch);
      const bool has_whole_lines =
          (bytes_past_line(tile.dst) | row_step_bits_ | length_ * caster_.dst_bytes) % line_bytes ==
          0;
      // An ordinary store to the line at each end of a streamed row would cost more than the rest
      // saves.
      const bool streams =
          streams_ && has_whole_lines && length_ * caster_.dst_bytes >= policy::short_run_bytes;
      dequantise_rows_ != nullptr ? dequantise(tile, streams) : cast_by_lanes(tile, streams);
      return true;
    });
  }

 private:
  // So many elements go between two turns of the prefetcher.
  static constexpr int64_t elements_in_a_turn = 1024;
  static constexpr Constants unused{0, 1, 0};

  Action::Kind kind() const { return recipe_.spec.actions[0].kind; }

  bool prefetches_dst(bool streams) const {
    return !streams && tiling_.is_direct[of_dst] &&
           run_.maker.conditions().residence >= Residence::shared_cache;
  }

  void aim_at(const TileRows& tile, int64_t turns) {
    next_source_.aim(static_cast<const Byte*>(run_.call.src), tile.next[of_src], turns);
  }

  RESTRIDE_NOINLINE void dequantise(const TileRows& tile, bool streams) {
    const NestLoop& inner = tiles_.rows[tiling_.row_loops];
    const int64_t at_once = lesser(elements_in_a_turn / length_, inner.count);
    RowConstants lists{{},
                       {inner.steps[of_shifts], shifts_.block_bits()},
                       {inner.steps[of_factors], factors_.block_bits()}};
    CastSettings settings = plain_cast;
    settings.operand = unpacked(recipe_.from) == dtype::i8 ? 1 : 0;
    Runs runs{nullptr, nullptr, length_, 1};
    runs.streams = streams;
    runs.lanes = &lists;
    if (prefetches_dst(streams))
      runs.dst_ahead_bytes = static_cast<std::uintptr_t>(at_once * inner.steps[of_dst]);
    aim_at(tile, row_count_ / at_once);
    NestOdometer outer(tiles_.rows, tiling_.row_loops + 1, {}, 0);
    for (int64_t done = 0; done < row_count_; done += inner.count, outer.advance()) {
      Distances at = outer.at;
      for (int64_t row = 0; row < inner.count; row += at_once, at.add(inner.steps, at_once)) {
        next_source_.take_turn();
        lists.scales = factors_.values() + at[of_factors];
        lists.offsets = shifts_.values() + at[of_shifts];
        runs.src = tile.src + at[of_src];
        runs.dst = tile.dst + at[of_dst];
        runs.repeat = {lesser(at_once, inner.count - row), inner.steps[of_src],
                       inner.steps[of_dst]};
        dequantise_rows_(runs, settings, unused);
      }
    }
  }

  RESTRIDE_NOINLINE void cast_by_lanes(const TileRows& tile, bool streams) {
    Arena scratch = tiles_.scratch;
    float* const factor_lanes = scratch.take<float>(TileConstants::capacity);
    float* const shift_lanes = scratch.take<float>(TileConstants::capacity);
    const CastChain chain(caster_, length_, scratch);
    LaneConstants lanes{nullptr, nullptr, TileConstants::capacity};
    Runs runs{nullptr, nullptr, length_, caster_.src_bytes};
    if (prefetches_dst(streams) && row_count_ > 1)
      runs.dst_ahead_bytes =
          static_cast<std::uintptr_t>(2 * tiles_.rows[tiling_.row_loops].steps[of_dst]);
    runs.streams = streams;
    runs.lanes = kind() != Action::Kind::cast ? &lanes : nullptr;
    aim_at(tile, row_count_);
    NestOdometer row(tiles_.rows, tiling_.row_loops, {}, 0);
    for (int64_t i = 0; i < row_count_; ++i, row.advance()) {
      next_source_.take_turn();
      lanes.scales = factors_.lanes_of_row(row.at[of_factors], factor_lanes);
      lanes.offsets = shifts_.lanes_of_row(row.at[of_shifts], shift_lanes);
      runs.src = tile.src + row.at[of_src];
      runs.dst = tile.dst + row.at[of_dst];
      chain.run(runs, &unused);
    }
  }

  const NestRun& run_;
  const Tiling& tiling_;
  const Recipe& recipe_;
  CastFinder find_;
  SliceSchedule schedule_;
  Caster caster_;
  TileRunner tiles_;
  TileConstants factors_;
  TileConstants shifts_;
  TilePrefetcher next_source_;
  int64_t length_;  // Of a row.
  int64_t row_count_;
  bool streams_;  // Where the rows are long enough.
  int64_t row_step_bits_ =
      0;  // Those that are set in any step from one row of the destination to another.
  CastKernel dequantise_rows_ = nullptr;
};

RESTRIDE_COLD inline void cast_nest(const NestRun& run, const Nest& nest) {
  const DefaultFloatEnvironment environment;
  Tiler::for_each(nest, rules_for(run.conversion), [&](const Tiling& tiling) {
    with_arena(Arena::max_bytes, [&](Arena scratch) { TileCaster(run, tiling, scratch).run(); });
    return true;
  });
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
