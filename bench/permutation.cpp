#include "permutation.hpp"

#include <algorithm>
#include <restride/detail/lower/lower.hpp>

namespace restride::bench {

std::optional<Permutation> as_permutation(const Workload& workload) {
  if (workload.converts()) return std::nullopt;
  const int64_t element_bytes = workload.from.dtype().bytes;
  const int64_t bytes = workload.from.element_count() * element_bytes;
  if (workload.from.size_bytes() != bytes || workload.to.size_bytes() != bytes) return std::nullopt;
  std::vector<detail::Box> boxes;
  detail::lower({detail::geometry_of(workload.from), detail::geometry_of(workload.to),
                 detail::untouched_padding, nullptr},
                detail::whole_run,
                [&](const detail::Work& work) { return boxes.push_back(work.box), true; });
  if (boxes.size() != 1) return std::nullopt;

  std::vector<detail::Loop> by_dst(boxes[0].loops.begin(), boxes[0].loops.end());
  const auto goes_forward = [](const detail::Loop& loop) { return loop.src_step_bytes > 0; };
  if (!std::all_of(by_dst.begin(), by_dst.end(), goes_forward)) return std::nullopt;
  std::reverse(by_dst.begin(), by_dst.end());
  const int64_t unit_elements =
      workload.from.element_count() / detail::iteration_count(boxes[0].loops);
  if (unit_elements > 1) by_dst.push_back({unit_elements, element_bytes, element_bytes});
  Permutation permutation{std::vector<int64_t>(by_dst.size()), {}};
  for (const detail::Loop& loop : by_dst) {
    const auto axis = std::count_if(by_dst.begin(), by_dst.end(), [&](const detail::Loop& other) {
      return other.src_step_bytes > loop.src_step_bytes;
    });
    permutation.axes.push_back(static_cast<int>(axis));
    permutation.shape.begin()[axis] = loop.count;
  }
  return permutation;
}

std::string permutation_fields(const Workload& workload, const Permutation& permutation) {
  std::string fields = std::to_string(workload.from.dtype().bytes) + '\t';
  for (const int64_t extent : permutation.shape) fields += std::to_string(extent) + ' ';
  fields += '\t';
  for (const int axis : permutation.axes) fields += std::to_string(axis) + ' ';
  return fields;
}

}  // namespace restride::bench
