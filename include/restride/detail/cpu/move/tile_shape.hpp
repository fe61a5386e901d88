// What the tile kernels and their estimates agree on.
#pragma once

#include "restride/detail/base/integers.hpp"

namespace restride::detail {

// The part of a lane that units of 3 or 6 bytes fill.
inline constexpr int triple_lane_bytes = 12;

inline namespace RESTRIDE_ISA {

// The rows that tiles cover, where a lane holds `width` elements. Strips of `width` rows take what
// would fill no more than one lane of another tile, and all of a matrix that is lower than a tile.
constexpr int64_t rows_in_tiles(int64_t rows, int64_t width, int64_t lanes) {
  const int64_t left_over = rows & (width * lanes - 1);
  return left_over == rows || (lanes > 1 && left_over <= width) ? rows - left_over : rows;
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
