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

RESTRIDE_NOINLINE inline void cast_tiles(const NestRun& run, const Tiling& tiling, Arena memory) {
  const Recipe& recipe = *run.conversion.recipe;
  const CastFinder find = find_casts(run.tier);
  const Caster caster = caster_of_rows(recipe, find);
  TileRunner tiles(run, tiling, memory);
  NestLoops& rows = tiles.rows;
  TileConstants factors(recipe.spec, of_factors, tiling.row_loops, find, rows, tiles.scratch);
  TileConstants shifts(recipe.spec, of_shifts, tiling.row_loops, find, rows, tiles.scratch);

  const bool has_constants = recipe.spec.actions[0].kind != Action::Kind::cast;
  const int64_t length = count_of(rows, 0, tiling.row_loops);
  const int64_t row_count = count_of(rows) / length;
  const SliceSchedule schedule = run.maker.slice_schedule();
  const bool streams = schedule.streams && tiling.is_direct[of_dst] && caster.streams &&
                       policy::is_cast_worth_streaming(length * caster.dst_bytes);
  const auto ahead = [&](const TileRows& tile, Operand side, bool prefetches) {
    return static_cast<std::uintptr_t>(
        prefetches && tiling.is_direct[side] ? tile.next[side] - tile.offsets[side] : 0);
  };

  tiles.run([&](const TileRows& tile) {
    Arena scratch = tiles.scratch;
    const MoveKernels& kernels = *run.maker.conditions().kernels;
    factors.load(tile.offsets[of_factors], kernels, scratch);
    shifts.load(tile.offsets[of_shifts], kernels, scratch);
    float* const factor_lanes = scratch.take<float>(TileConstants::capacity);
    float* const shift_lanes = scratch.take<float>(TileConstants::capacity);
    const CastChain chain(caster, length, scratch);
    LaneConstants lanes{nullptr, nullptr, TileConstants::capacity};
    Runs runs{nullptr, nullptr, length, caster.src_bytes};
    runs.src_ahead_bytes = ahead(tile, of_src, schedule.prefetches_next_src);
    runs.dst_ahead_bytes = ahead(tile, of_dst, schedule.prefetches_next_dst && !streams);
    runs.streams = streams;
    runs.lanes = has_constants ? &lanes : nullptr;
    constexpr Constants unused{0, 1, 0};
    NestOdometer row(rows, tiling.row_loops, {}, 0);
    for (int64_t i = 0; i < row_count; ++i, row.advance()) {
      lanes.scales = factors.lanes_of_row(row.at[of_factors], factor_lanes);
      lanes.offsets = shifts.lanes_of_row(row.at[of_shifts], shift_lanes);
      runs.src = tile.src + row.at[of_src];
      runs.dst = tile.dst + row.at[of_dst];
      chain.run(runs, &unused);
    }
    return true;
  });
}

RESTRIDE_COLD inline void cast_nest(const NestRun& run, const Nest& nest) {
  const DefaultFloatEnvironment environment;
  Tiler::for_each(nest, rules_for(run.conversion), [&](const Tiling& tiling) {
    with_arena(Arena::max_bytes, [&](Arena scratch) { cast_tiles(run, tiling, scratch); });
    return true;
  });
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
