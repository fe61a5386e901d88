// The definitions of permute().
//
// Two dense buffers need no layouts. They are one work, which cannot overlap itself, and which goes
// straight to the CPU. So a header-only program that only permutes has no parser and no lowering.
#pragma once

#include "restride/convert.hpp"
#include "restride/detail/api/checks.hpp"
#include "restride/detail/layout/permutation.hpp"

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
inline void list_loops(const Permutation& permutation, Box& box) {
  const IntList& shape = permutation.shape;
  const int rank = shape.size();
  int64_t src_steps[max_rank];
  int64_t step = box.unit_bytes;
  for (int i = rank - 1; i >= 0; step *= shape[i--]) src_steps[i] = step;
  step = box.unit_bytes;
  for (int i = rank - 1; i >= 0; --i) {
    const auto axis = static_cast<int>(permutation.axes[i]);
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

// A tuning file knows a conversion by its layouts. `box` has one loop for each of their axes.
RESTRIDE_COLD RESTRIDE_NOINLINE inline void look_up_tuning(const Box& box, const Options& options,
                                                           Settings& settings) {
  Geometry from{dtype::opaque(box.unit_bytes), 0, 0, {}};
  Geometry to = from;
  for (const Loop& loop : box.loops) {
    const char name = letters(max_rank)[to_size(from.axes.size())];
    from.axes.push_back(plain_axis(name, loop.count, loop.src_step_bytes));
    to.axes.push_back(plain_axis(name, loop.count, loop.dst_step_bytes));
  }
  look_up_tuning(from, to, options, false, settings);
}

inline Status permute_dense(int64_t element_bytes, const IntList& shape, const IntList& axes,
                            const Options& options, const Call& call) {
  Permutation permutation;
  int64_t bytes = 0;
  Settings settings;
  settings.stores = options.stores;
  RESTRIDE_TRY(make_permutation(shape, axes, permutation));
  RESTRIDE_TRY(dense_bytes(element_bytes, permutation.shape, bytes));
  RESTRIDE_TRY(choose_tier(options.max_tier, settings.tier));
  if (bytes == 0) return call.executor != nullptr ? check_not_a_stream(*call.executor) : Status();
  RESTRIDE_TRY(check_apart(call.src, call.dst, bytes));

  Work work;
  work.box.unit_bytes = element_bytes;
  list_loops(permutation, work.box);
  if (options.tuning != nullptr) look_up_tuning(work.box, options, settings);
  simplify(work.box);
  return run_only_work(work, bytes, settings, call);
}

}  // namespace RESTRIDE_ISA
}  // namespace detail

RESTRIDE_API Status permute(const void* src, void* dst, int64_t element_bytes, const IntList& shape,
                            const IntList& axes, const Options& options) {
  return detail::permute_dense(element_bytes, shape, axes, options,
                               {src, dst, nullptr, detail::whole_run});
}

RESTRIDE_API Status permute(const void* src, void* dst, int64_t element_bytes, const IntList& shape,
                            const IntList& axes, const Executor& executor, const Options& options) {
  return detail::permute_dense(element_bytes, shape, axes, options,
                               {src, dst, &executor, detail::whole_run});
}

}  // namespace restride
