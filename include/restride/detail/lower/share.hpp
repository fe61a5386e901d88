// How threads divide a run among them without talking to each other.
#pragma once

#include "restride/detail/base/assertion.hpp"
#include "restride/detail/base/integers.hpp"

namespace restride::detail {

struct Interval {
  int64_t begin;
  int64_t count;
};

// One of `count` shares of a run, counted from 0.
struct Part {
  int index;
  int count;
};

inline constexpr Part whole_run{0, 1};

// The fraction of some work from begin / total to end / total.
struct Portion {
  int64_t begin;
  int64_t end;
  int64_t total;
};

inline constexpr Portion whole_work{0, 1, 1};

inline namespace RESTRIDE_ISA {

// items * numerator / denominator, without the overflow. The last two are below 2^31.
RESTRIDE_NOINLINE inline int64_t fraction_of(int64_t items, int64_t numerator,
                                             int64_t denominator) {
  return items / denominator * numerator + items % denominator * numerator / denominator;
}

// The parts' shares cover [0, items) once, and differ in length by at most 1.
RESTRIDE_INLINE Interval share_of(int64_t items, Part part) {
  RESTRIDE_ASSERT(part.index >= 0 && part.index < part.count);
  if (part.count == 1) return {0, items};
  const int64_t begin = fraction_of(items, part.index, part.count);
  return {begin, fraction_of(items, int64_t{part.index} + 1, part.count) - begin};
}

// Portions that cover their total once give shares that cover [0, items) once.
inline Interval share_of(int64_t items, const Portion& portion) {
  RESTRIDE_ASSERT(0 <= portion.begin && portion.begin <= portion.end &&
                  portion.end <= portion.total);
  const auto boundary = [&](int64_t position) {
    if (position == 0 || position == portion.total) return position == 0 ? 0 : items;
    // Both numbers lose their low bits until they are small enough.
    int64_t total = portion.total;
    for (; total > INT32_MAX; total /= 2) position /= 2;
    return fraction_of(items, position, total);
  };
  const int64_t begin = boundary(portion.begin);
  return {begin, boundary(portion.end) - begin};
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
