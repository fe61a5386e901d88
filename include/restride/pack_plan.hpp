// pack() for video, and for whatever else resizes often.
#pragma once

#include "restride/image.hpp"

namespace restride {

/// A pack() of frames that keeps its filter's weights from run to run, and works on whole rows. It
/// does so in a workspace that you lend, so neither making it nor running it allocates.
///
/// Unlike a Plan, it changes as it runs: use it on one thread at a time, or give it an Executor.
class PackPlan {
 public:
  /// `largest` is like the frames that will come, and its pointers are not read. It only sizes the
  /// workspace. A run takes any frames, and does without the workspace for one that needs more.
  RESTRIDE_API PackPlan(const Frame& largest, const Layout& batch, const Packing& packing,
                        int threads = 1);

  bool ok() const { return state_.status.ok(); }
  const Status& status() const { return state_.status; }

  /// The CPU's memory that lend() needs. It is 0 for a batch on a GPU.
  int64_t workspace_bytes() const { return state_.workspace_bytes; }

  /// The memory may have any alignment. It is the plan's alone until another is lent.
  RESTRIDE_API Status lend(void* workspace, int64_t bytes);

  /// What pack() does with these frames, one for each row of the batch at `dst`.
  RESTRIDE_API Status run(const Frame* frames, int64_t count, void* dst,
                          Mapping* mappings = nullptr);

  /// On no more threads than the plan was made for, or on a Stream.
  RESTRIDE_API Status run(const Frame* frames, int64_t count, void* dst, const Executor& executor,
                          Mapping* mappings = nullptr);

  /// For a batch of one row.
  RESTRIDE_PER_ISA Status run(const Frame& frame, void* dst, Mapping* mapping = nullptr) {
    return run(&frame, 1, dst, mapping);
  }

  RESTRIDE_PER_ISA Status run(const Frame& frame, void* dst, const Executor& executor,
                              Mapping* mapping = nullptr) {
    return run(&frame, 1, dst, executor, mapping);
  }

 private:
  friend struct detail::Access;

  struct State {
    Status status;
    Layout batch;
    Packing packing;
    int threads;
    int64_t workspace_bytes;
    void* workspace;
  } state_;
};

}  // namespace restride

#ifndef RESTRIDE_COMPILED
#include "restride/detail/api/pack_plan.hpp"
#endif
