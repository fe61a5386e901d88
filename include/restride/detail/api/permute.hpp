// The definitions for restride/convert.hpp: a permutation that is planned and run at once.
//
// Two dense buffers need no layouts. They are one box, which cannot overlap itself. So a small
// tensor is done in a fraction of the time that a Plan takes to make, and a header-only program
// that only permutes compiles no parser and no lowering.
#pragma once

#include "restride/convert.hpp"
#include "restride/detail/api/plan.hpp"

namespace restride {
namespace detail {
inline namespace RESTRIDE_ISA {

inline Status dense_bytes(int64_t element_bytes, const IntList& shape, int64_t& bytes) {
  RESTRIDE_TRY(check_element_size(dtype::opaque(element_bytes)));
  bool is_empty = false;
  bytes = element_bytes;
  for (int i = 0; i < shape.size(); ++i) {
    if (shape[i] < 0) return negative_extent(letters(max_rank)[to_size(i)], shape[i]);
    is_empty = is_empty || shape[i] == 0;
    bytes = saturating_product(bytes, greater(shape[i], 1));
  }
  if (bytes > max_bytes) return too_large(shape, dtype::opaque(element_bytes));
  if (is_empty) bytes = 0;
  return {};
}

// One loop for each axis, of a tensor that is not empty.
inline void list_loops(const IntList& shape, const IntList& axes, Box& box) {
  const int rank = shape.size();
  int64_t src_steps[max_rank];
  int64_t step = box.unit_bytes;
  for (int i = rank - 1; i >= 0; step *= shape[i--]) src_steps[i] = step;
  step = box.unit_bytes;
  for (int i = rank - 1; i >= 0; --i) {
    const auto axis = static_cast<int>(axes[i] < 0 ? axes[i] + rank : axes[i]);
    box.loops.push_back({shape[axis], src_steps[axis], step});
    step *= shape[axis];
  }
}

inline Status check_apart(const void* src, const void* dst, int64_t bytes) {
  if (src == nullptr || dst == nullptr)
    return null_pointer(src == nullptr ? "source" : "destination");
  const auto from = reinterpret_cast<std::uintptr_t>(src);
  const auto to = reinterpret_cast<std::uintptr_t>(dst);
  const std::uintptr_t distance = from < to ? to - from : from - to;
  if (distance >= to_size(bytes)) return {};
  return buffers_overlap(Overlap::yes, static_cast<int64_t>(distance));
}

// `executor` may be null.
inline Status permute_dense(const void* src, void* dst, int64_t element_bytes, const IntList& shape,
                            const IntList& axes, const Executor* executor, const Options& options) {
  int64_t bytes = 0;
  Tier tier = Tier::portable;
  RESTRIDE_TRY(check_permutation(shape, axes));
  RESTRIDE_TRY(dense_bytes(element_bytes, shape, bytes));
  RESTRIDE_TRY(choose_tier(options.max_tier, tier));
  if (executor != nullptr) {
    RESTRIDE_TRY(check_not_a_stream(*executor));
  }
  if (bytes == 0) return {};
  RESTRIDE_TRY(check_apart(src, dst, bytes));

  Box box;
  box.unit_bytes = element_bytes;
  list_loops(shape, axes, box);
  const TierTable& kernels = *find_tier(tier);
  Conditions conditions = conditions_for(bytes, bytes, options.stores);
  if (bytes <= 2048) conditions.search = Search::first_fit;
  const Choice* measured =
      options.tuning != nullptr ? options.tuning->find(key_of(box, tier, options)) : nullptr;
  if (measured != nullptr) conditions = conditions_of(*measured, kernels);
  simplify(box);
  Step step;
  kernels.prepare(box, conditions, step);

  static constexpr Byte unused_fill[max_tail_bytes] = {};
  const auto run = [&](int part, int parts) {
    run_share(step, src, dst, unused_fill, part, parts);
  };
  if (executor == nullptr) return run(0, 1), Status();
  run_parts(*executor, parts_worth(bytes, step.work_items), run);
  return {};
}

}  // namespace RESTRIDE_ISA
}  // namespace detail

RESTRIDE_API Status permute(const void* src, void* dst, int64_t element_bytes, const IntList& shape,
                            const IntList& axes, const Options& options) {
  return detail::permute_dense(src, dst, element_bytes, shape, axes, nullptr, options);
}

RESTRIDE_API Status permute(const void* src, void* dst, int64_t element_bytes, const IntList& shape,
                            const IntList& axes, const Executor& executor, const Options& options) {
  return detail::permute_dense(src, dst, element_bytes, shape, axes, &executor, options);
}

}  // namespace restride
