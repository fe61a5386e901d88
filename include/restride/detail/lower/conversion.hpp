// What is to be done, once it has been checked: the input of the lowering.
#pragma once

#include "restride/detail/element/recipe.hpp"
#include "restride/detail/layout/geometry.hpp"
#include "restride/detail/lower/box.hpp"

namespace restride::detail {

// What the destination's padding gets.
struct Fill {
  bool is_written;
  int64_t repeat_bytes;        // The length of the value.
  Byte bytes[max_tail_bytes];  // The value, repeated.
};

inline constexpr Fill untouched_padding{false, 1, {}};
inline constexpr Fill zero_padding{true, 1, {}};

// It refers to its parts, which a Plan holds, or else the arguments of a one-shot call.
struct Conversion {
  const Geometry& from;
  const Geometry& to;
  const Fill& padding;
  const Recipe* recipe;  // Null if the elements are only moved.
};

}  // namespace restride::detail
