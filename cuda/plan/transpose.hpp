// Sees a move as the transpose of one matrix, for the tile kernel.
//
// Neighbouring rows are neighbours in the destination, and neighbouring columns in the source. A
// side takes in further loops while they continue it, or 3 x 3 weights would fill 9 columns of a
// tile. The loops that are left lengthen one side, so no tile is cut short at the end of an image.
#pragma once

#include <optional>

#include "cuda/plan/placed_work.hpp"

namespace restride::detail::gpu {

struct Transpose {
  struct Side {
    WorkLoops loops;
    int64_t run;  // How many of its positions lie together in memory.
    int run_loops;
  };
  Side rows;
  Side cols;
};

// Moves the loop that continues a side's run from `rest` to the side, if there is one.
inline bool extend(Transpose::Side& side, WorkLoops& rest, int64_t Loop::*step,
                   int64_t element_bytes) {
  for (int i = 0; i < rest.size(); ++i) {
    if (rest[i].*step != side.run * element_bytes || rest[i].is_channel) continue;
    side.loops.push_back(rest.remove(i));
    side.run *= side.loops.back().count;
    ++side.run_loops;
    return true;
  }
  return false;
}

inline std::optional<Transpose> transpose_of(const PlacedWork& work) {
  const int64_t bytes = work.dst_bytes;
  if (work.converts() || work.data_count == 0 || work.loops[0].src_step_bytes == bytes) return {};
  WorkLoops rest = work.loops;
  Transpose transpose{{{{rest[0]}, 1}, rest[0].count, 1}, {{}, 1, 0}};
  rest.remove(0);
  const auto extend_rows = [&] {
    return extend(transpose.rows, rest, &Loop::dst_step_bytes, bytes);
  };
  const auto extend_cols = [&] {
    return extend(transpose.cols, rest, &Loop::src_step_bytes, bytes);
  };
  if (!extend_cols()) return {};
  while (transpose.rows.run < transpose.cols.run ? extend_rows() || extend_cols()
                                                 : extend_cols() || extend_rows()) {
  }
  Transpose::Side& longer =
      transpose.rows.run > transpose.cols.run ? transpose.rows : transpose.cols;
  for (const WorkLoop& loop : rest) longer.loops.push_back(loop);
  return transpose;
}

}  // namespace restride::detail::gpu
