// Any text as a pattern. One that is accepted must only reorder: no element is lost or repeated.
#include <algorithm>
#include <numeric>

#include "fuzz/targets.hpp"

namespace restride::fuzz {

void patterns(Input& input) {
  const IntList extents = any_numbers(input, input.ConsumeIntegralInRange(0, max_rank));
  const std::string_view names[] = {"a", "b", "c", "h", "w", "x", "y", ""};
  AxisSizes sizes;
  for (int count = input.ConsumeIntegralInRange(0, max_rank + 2); count > 0; --count)
    sizes.push_back({input.PickValueInArray(names), any_number(input)});
  const std::string pattern = input.ConsumeRemainingBytesAsString();

  const Layout from(dtype::u16, detail::letters(extents.size()), extents);
  const Layout to = rearranged(from, pattern, sizes);
  if (!accepted(to.status())) return;
  require(to.element_count() == from.element_count(), "the elements keep their number");
  const Plan plan = make_plan(from, to, pattern, sizes);
  if (!accepted(plan.status())) {
    require(plan.status().code() == StatusCode::unsupported,
            std::string("only a limit stops a pattern that has a result: ") + plan.describe());
    return;
  }
  if (!is_small(from)) return;

  std::vector<std::uint16_t> src(static_cast<std::size_t>(from.element_count()));
  std::iota(src.begin(), src.end(), std::uint16_t{1});
  std::vector<std::uint16_t> dst(src.size());
  require(plan.run(src.data(), dst.data()).ok(), "a plan runs");

  const std::size_t arrow = pattern.find("->");
  const std::string reversed = pattern.substr(arrow + 2) + "->" + pattern.substr(0, arrow);
  std::vector<std::uint16_t> back(src.size());
  if (rearrange(view(dst.data(), to), view(back.data(), from), reversed, sizes).ok())
    require(back == src, "the reversed pattern undoes it");
  std::sort(dst.begin(), dst.end());
  require(dst == src, "each element arrives once");
}

}  // namespace restride::fuzz
