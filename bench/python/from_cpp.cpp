// The C++ call that race.py compares Python's with. It is timed here, on the same arrays.
#include <cstdint>

#include "restride/plan.hpp"
#include "stopwatch.hpp"

// The seconds for one run of a plan that was made beforehand, or -1 if it fails.
extern "C" double seconds_to_permute(const void* src, void* dst, int element_bytes, int rank,
                                     const std::int64_t* shape, const std::int64_t* axes,
                                     std::int64_t calls) {
  using List = std::vector<std::int64_t>;
  const restride::Plan plan =
      restride::make_plan(element_bytes, List(shape, shape + rank), List(axes, axes + rank));
  bool all_ran = true;
  const double seconds =
      restride::bench::timer_of([&] { all_ran &= plan.run(src, dst).ok(); })(calls);
  return all_ran ? seconds : -1;
}
