// Cuts a nest into tiles that fit L1, and a tile into rows.
//
// A row is what one call of a cast converts. It follows the leading side, which has the wider
// elements. The rest of the tile follows the other side, so that both use whole cache lines.
#pragma once

#include "restride/detail/cpu/move/odometer.hpp"
#include "restride/detail/cpu/staged/cast_kernel.hpp"
#include "restride/detail/lower/nests/nest.hpp"

namespace restride::detail {

inline constexpr int64_t max_tile_elements = int64_t{16} * 1024;
// A tile's factors and its shifts are each kept as so many f32 at most, and so are a row's.
inline constexpr int64_t max_row_elements = 512;

struct Tiling {
  Nest tile;        // The first of them. Its loops are in the order of its stages, innermost first.
  int row_loops;    // How many of those make a row.
  NestLoops tiles;  // From one to the next.
  bool is_direct[2];  // Whether the cast can use the source's rows as they are, and the
                      // destination's.
};

// What the tiles' size depends on, for the source and for the destination.
struct TilingRules {
  Operand leading;
  int64_t element_steps[2];  // Within a contiguous run.
  bool needs_stage[2];       // Even if its rows are contiguous.
  int64_t stage_bytes[2];    // For each element.
  // Where the two sides run along different loops, short rows leave more of the tile to the other.
  int64_t turning_row_elements;
};

inline namespace RESTRIDE_ISA {

inline int64_t count_of(const NestLoops& loops, int first, int end) {
  int64_t count = 1;
  for (int i = first; i < end; ++i) count *= loops[i].count;
  return count;
}

inline int64_t count_of(const NestLoops& loops) { return count_of(loops, 0, loops.size()); }

// How many different positions of an operand the first `end` loops reach.
inline int64_t distinct_count(const NestLoops& loops, int end, Operand operand) {
  int64_t count = 1;
  for (int i = 0; i < end; ++i) count *= loops[i].steps[operand] != 0 ? loops[i].count : 1;
  return count;
}

// A position in the loops from `first` on. Past their end it starts over.
class NestOdometer {
 public:
  RESTRIDE_NOINLINE NestOdometer(const NestLoops& loops, int first, const Distances& start,
                                 int64_t position)
      : at(start), loops_(loops), first_(first) {
    for (int i = first; i < loops.size(); position /= loops[i++].count) {
      index_[i] = position % loops[i].count;
      at.add(loops[i].steps, index_[i]);
    }
  }

  RESTRIDE_INLINE void advance() {
    for (int i = first_; i < loops_.size(); ++i) {
      at.add(loops_[i].steps, 1);
      if (++index_[i] < loops_[i].count) return;
      index_[i] = 0;
      at.add(loops_[i].steps, -loops_[i].count);
    }
  }

  Distances at;

 private:
  const NestLoops& loops_;
  int first_;
  int64_t index_[max_nest_loops];
};

// The tilings cover the nest once. Where a tile does not divide a loop, the remainder gets its own.
// A loop is only ever split at a power of two, which keeps a paired nest so.
class Tiler {
 public:
  // Each split that leaves a remainder is a fork, and a path has a bit for each fork that it meets:
  // 0 to go on with the whole tiles, and 1 with the remainder. Going down each path afresh takes
  // less stack than recursion would.
  RESTRIDE_COLD static void for_each(const Nest& nest, const TilingRules& rules,
                                     Sink<Tiling> sink) {
    Tiling tiling;
    for (std::uint32_t path = 0;;) {
      int forks = follow(path, nest, rules, tiling);
      sink(tiling);
      while (forks > 0 && (path >> (forks - 1) & 1) != 0) path ^= 1U << --forks;
      if (forks == 0) return;
      path |= 1U << (forks - 1);
    }
  }

 private:
  // The loop that joins the tile, or -1; and the most of its iterations that can.
  struct Step {
    int loop;
    int64_t room;
  };

  // Returns how many forks it met.
  RESTRIDE_COLD RESTRIDE_NOINLINE static int follow(std::uint32_t path, const Nest& whole,
                                                    const TilingRules& rules, Tiling& tiling) {
    Nest& nest = tiling.tile = whole;
    Tiler tiler(nest, rules);
    int forks = 0;
    for (Step next = tiler.choose(); next.loop >= 0; next = tiler.choose()) {
      const int64_t count = nest.loops[next.loop].count;
      if (count > next.room && count % next.room != 0 && (path >> forks++ & 1) != 0) {
        skip(nest, next.loop, count - count % next.room);
      } else if (count > next.room) {
        split_loop(nest, next.loop, next.room);
      }
      nest.loops.insert(tiler.taken_++, nest.loops.remove(next.loop));
    }
    tiler.finish(tiling);
    return forks;
  }

  Tiler(Nest& nest, const TilingRules& rules)
      : nest_(nest), rules_(rules), other_(rules.leading == of_src ? of_dst : of_src) {
    for (int i = nest_.loops.size() - 1; i >= 0; --i) {
      if (nest_.loops[i].count == 1) nest_.loops.remove(i);
    }
    const auto any = [](int /*loop*/) { return true; };
    const bool turns = innermost(of_src, any) != innermost(of_dst, any);
    row_limit_ = turns ? rules.turning_row_elements : max_row_elements;
  }

  static int64_t floor_power_of_two(int64_t value) { return int64_t{1} << log2_of(value); }

  // Of the loops that are not yet taken and that `is_allowed`, the one with the shortest step.
  template <class IsAllowed>
  int innermost(Operand side, IsAllowed is_allowed) const {
    const auto length = [&](int i) {
      const int64_t step = magnitude(nest_.loops[i].steps[side]);
      return step != 0 ? step : INT64_MAX;
    };
    int found = -1;
    for (int i = taken_; i < nest_.loops.size(); ++i) {
      if (is_allowed(i) && (found < 0 || length(i) < length(found))) found = i;
    }
    return found;
  }

  RESTRIDE_COLD Step choose() {
    const int64_t elements = count_of(nest_.loops, 0, taken_);
    if (row_loops_ < 0) {
      const int next = innermost(rules_.leading, [](int /*loop*/) { return true; });
      if (next >= 0 && 2 * elements <= row_limit_ && lengthen_row(next, elements))
        return {next, floor_power_of_two(row_limit_ / elements)};
      row_loops_ = taken_;
    }
    int64_t stage_bytes = 0;
    for (const Operand side : {of_src, of_dst})
      stage_bytes += is_direct(side) ? 0 : rules_.stage_bytes[side];
    const int64_t most = lesser(max_tile_elements, max_stage_bytes / greater(stage_bytes, 1));
    const auto room_for = [&](int loop) {
      int64_t room = most / elements;
      for (const Operand constants : {of_factors, of_shifts}) {
        if (nest_.loops[loop].steps[constants] != 0)
          room = lesser(room, max_row_elements / distinct_count(nest_.loops, taken_, constants));
      }
      return room;
    };
    const int next = innermost(other_, [&](int loop) { return room_for(loop) >= 2; });
    return {next, next >= 0 ? floor_power_of_two(room_for(next)) : 0};
  }

  // A row that is long enough for a cast ends where going on would cost a side its directness.
  bool lengthen_row(int loop, int64_t elements) {
    bool continues[2];
    for (const Operand side : {of_src, of_dst}) {
      continues[side] = nest_.loops[loop].steps[side] == elements * rules_.element_steps[side];
      if (is_direct(side) && !continues[side] && elements >= min_cast_run) return false;
    }
    for (const Operand side : {of_src, of_dst}) is_contiguous_[side] &= continues[side];
    return true;
  }

  bool is_direct(Operand side) const { return is_contiguous_[side] && !rules_.needs_stage[side]; }

  void finish(Tiling& tiling) {
    tiling.row_loops = row_loops_;
    for (const Operand side : {of_src, of_dst}) tiling.is_direct[side] = is_direct(side);
    tiling.tiles.clear();
    // The narrower side has the shorter pieces, which gain most from continuing those of the last
    // tile.
    for (int i = taken_; i < nest_.loops.size(); ++i) {
      tiling.tiles.insert_sorted(nest_.loops[i], [&](const NestLoop& a, const NestLoop& b) {
        return magnitude(a.steps[other_]) < magnitude(b.steps[other_]);
      });
    }
    nest_.loops.truncate(taken_);
  }

  Nest& nest_;  // The loops that the tile has taken come first.
  const TilingRules& rules_;
  Operand other_;
  int64_t row_limit_;
  int taken_ = 0;
  int row_loops_ = -1;  // Until the row is complete.
  bool is_contiguous_[2] = {true, true};
};

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
