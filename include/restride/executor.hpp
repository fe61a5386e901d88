// The library owns no threads. An Executor lends it the caller's.
#pragma once

#include "restride/detail/base/isa.hpp"

namespace restride {
namespace detail {

struct Access;
struct StreamState;

}  // namespace detail

/// Runs one part of a conversion when called with the part's number. Cheap to copy.
class Task {
 public:
  constexpr Task(void (*function)(const void* context, int part), const void* context)
      : function_(function), context_(context) {}

  void operator()(int part) const { function_(context_, part); }

 private:
  void (*function_)(const void*, int);
  const void* context_;
};

/// A pool of threads. Derive from it, or wrap a lambda with executor(). Stream is the
/// executor for GPUs.
class Executor {
 public:
  /// How many parts can run at once.
  virtual int threads() const = 0;

  /// Calls task(0) to task(parts - 1), in any order and on any threads, and returns when all have
  /// returned. `parts` is from 2 to threads().
  virtual void parallel_for(int parts, Task task) const = 0;

  Executor() = default;
  Executor(const Executor&) = default;
  Executor& operator=(const Executor&) = default;
  virtual ~Executor() = default;

 private:
  friend struct detail::Access;
  virtual const detail::StreamState* stream() const { return nullptr; }
};

namespace detail {
inline namespace RESTRIDE_ISA {

template <class ParallelFor>
class CallableExecutor final : public Executor {
 public:
  CallableExecutor(int threads, const ParallelFor& callable)
      : threads_(threads), callable_(callable) {}

  int threads() const override { return threads_; }
  void parallel_for(int parts, Task task) const override { callable_(parts, task); }

 private:
  int threads_;
  ParallelFor callable_;
};

}  // namespace RESTRIDE_ISA
}  // namespace detail

inline namespace RESTRIDE_ISA {

/// An Executor from a callable `(int parts, Task task)` that acts as Executor::parallel_for().
template <class ParallelFor>
auto executor(int threads, ParallelFor parallel_for) {
  return detail::CallableExecutor<ParallelFor>(threads, parallel_for);
}

}  // namespace RESTRIDE_ISA
}  // namespace restride
