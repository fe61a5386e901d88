#pragma once

#include <string>

#include "restride/detail/api/plan_state.hpp"
#include "restride/layout.hpp"
#include "restride/options.hpp"
#include "restride/stream.hpp"
#include "restride/transform.hpp"

namespace restride {

/// A conversion that has been checked and prepared, for any number of runs.
///
/// A plan is an immutable value that binds no buffers and uses no heap; it refers only to a long
/// list of Values, as an OwningPlan does not, and to BlockScales' memory. Threads can share it.
/// Running it does not allocate, lock or throw. A plan that could not be made holds the error, and
/// returns it from every run.
class Plan {
 public:
  /// A plan whose runs fail, until another is assigned to it.
  RESTRIDE_API Plan();

  /// Axes are matched by name. make_plan() is the usual way to spell this.
  RESTRIDE_API Plan(const Layout& from, const Layout& to, const Options& options = {});

  RESTRIDE_API Plan(const Layout& from, const Layout& to,
                    Transform transform RESTRIDE_LIFETIME_BOUND, const Options& options = {});

  bool ok() const { return state_.status.ok(); }
  const Status& status() const { return state_.status; }

  /// Converts on the calling thread, or on a GPU's default stream. On failure nothing has been
  /// written, unless it is a StatusCode::device_error.
  RESTRIDE_API Status run(const void* src, void* dst) const;

  /// Converts on as many of the executor's threads as are worth it, or queues the work on a Stream.
  /// With a GPU, any other executor means the default stream.
  RESTRIDE_API Status run(const void* src, void* dst, const Executor& executor) const;

  /// Does share `part` of `parts`, counting from 0. The shares write different bytes, so they can
  /// run at once, and together they do what run() does.
  RESTRIDE_API Status run_part(const void* src, void* dst, int part, int parts) const;

  /// Does what run() would for each pair sources[i] and destinations[i], such as the pages of a
  /// cache. Threads share the pairs, and a GPU takes up to 128 in one launch. The lists themselves
  /// are in the CPU's memory, and are not needed after the call.
  ///
  /// Each pair is checked before any is written. That no destination shares bytes with another
  /// pair's buffers is left to the caller, as it is for runs on several threads.
  RESTRIDE_API Status run_many(const void* const* sources, void* const* destinations,
                               int64_t count) const;
  RESTRIDE_API Status run_many(const void* const* sources, void* const* destinations, int64_t count,
                               const Executor& executor) const;

  /// The most parts that are each large enough to be worth a thread. At least 1.
  int max_parts() const { return state_.prepared.max_parts; }

  /// What a conversion between the CPU and a GPU needs from its Stream. Other plans need none.
  int64_t device_workspace_bytes() const { return state_.prepared.device_workspace_bytes; }
  int64_t host_workspace_bytes() const { return state_.prepared.host_workspace_bytes; }

  Tier tier() const { return state_.checked.settings.tier; }

  /// The name of the strategy that moves the most data, such as "tile"; "none" if there is no work.
  RESTRIDE_API const char* strategy() const;

  /// For people: the boxes, and each one's strategy, tiling and reason. The wording may change.
  RESTRIDE_API std::string describe() const;

 private:
  friend struct detail::Access;
  detail::PlanState state_;
};

namespace detail {
inline namespace RESTRIDE_ISA {

inline Plan failed_plan(const Status& failure) {
  Plan plan;
  Access::state(plan).status = failure;
  return plan;
}

}  // namespace RESTRIDE_ISA
}  // namespace detail

/// Plans the conversion between two layouts with the same dtype and extents.
RESTRIDE_API Plan make_plan(const Layout& from, const Layout& to, const Options& options = {});

/// Plans a conversion that also changes the dtype, the values or the channels.
RESTRIDE_API Plan make_plan(const Layout& from, const Layout& to,
                            Transform transform RESTRIDE_LIFETIME_BOUND,
                            const Options& options = {});

/// Plans what permute() does.
RESTRIDE_API Plan make_plan(int64_t element_bytes, const IntList& shape, const IntList& axes,
                            const Options& options = {});

RESTRIDE_API Plan make_plan(int64_t element_bytes, const IntList& shape, const IntList& axes,
                            Device device, const Options& options = {});

}  // namespace restride

#ifndef RESTRIDE_COMPILED
#include "restride/detail/api/plan.hpp"
#include "restride/detail/api/plan_transform.hpp"
#include "restride/detail/api/run_many.hpp"
#endif
