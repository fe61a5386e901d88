// The definitions for restride/convert.hpp: a permutation that is planned and run at once.
//
// Two dense buffers need no layouts. They are one box, which cannot overlap itself, so a small
// tensor is done in a fraction of the time that a Plan takes to make.
#pragma once

#include "restride/convert.hpp"
#include "restride/impl/plan.hpp"

namespace restride {
namespace detail {
inline namespace RESTRIDE_ISA {

// Returns the tensor's bytes. For anything empty or wrong that is 0, and a Plan will say why.
inline int64_t permutation_box(int64_t element_bytes, const IntList& shape, const IntList& axes,
                               Box& box) {
  const int rank = shape.size();
  if (rank > max_rank || axes.size() != rank || element_bytes < 1 || element_bytes > max_bytes)
    return 0;
  int64_t src_steps[max_rank];
  int64_t bytes = element_bytes;
  for (int i = rank - 1; i >= 0; --i) {
    if (shape[i] < 1 || shape[i] > max_bytes) return 0;
    src_steps[i] = bytes;
    bytes = saturating_product(bytes, shape[i]);
  }
  if (bytes > max_bytes) return 0;

  box.unit_bytes = element_bytes;
  int64_t dst_step = element_bytes;
  for (int i = rank - 1; i >= 0; --i) {
    if (axes[i] < -rank || axes[i] >= rank) return 0;
    const auto axis = static_cast<int>(axes[i] < 0 ? axes[i] + rank : axes[i]);
    if (src_steps[axis] == 0) return 0;
    box.loops.push_back({shape[axis], src_steps[axis], dst_step});
    src_steps[axis] = 0;  // Taken.
    dst_step *= shape[axis];
  }
  simplify(box);
  return bytes;
}

inline bool permute_directly(const void* src, void* dst, int64_t element_bytes,
                             const IntList& shape, const IntList& axes, const Options& options) {
  Box box;
  Tier tier = Tier::portable;
  const int64_t bytes = permutation_box(element_bytes, shape, axes, box);
  const auto from = reinterpret_cast<std::uintptr_t>(src);
  const auto to = reinterpret_cast<std::uintptr_t>(dst);
  const bool are_apart =
      src != nullptr && dst != nullptr && (from < to ? to - from : from - to) >= to_size(bytes);
  if (bytes == 0 || !are_apart || options.tuning != nullptr ||
      Access::state(options.padding).has_value || !choose_tier(options.max_tier, tier).ok()) {
    return false;
  }
  const TierTable& kernels = *find_tier(tier);
  static constexpr Byte unused_fill[max_tail_bytes] = {};
  Step step;
  Conditions conditions = conditions_for(bytes, bytes, options.stores);
  if (bytes <= 2048) conditions.search = Search::first_fit;
  kernels.prepare(box, conditions, step);
  run_step(step, static_cast<const Byte*>(src), static_cast<Byte*>(dst), unused_fill, 0,
           step.work_items);
  return true;
}

}  // namespace RESTRIDE_ISA
}  // namespace detail

RESTRIDE_API Status permute(const void* src, void* dst, int64_t element_bytes, const IntList& shape,
                            const IntList& axes, const Options& options) {
  if (detail::permute_directly(src, dst, element_bytes, shape, axes, options)) return {};
  return make_plan(element_bytes, shape, axes, options).run(src, dst);
}

}  // namespace restride
