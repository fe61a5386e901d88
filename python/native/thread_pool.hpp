#pragma once

#include "restride/executor.hpp"

namespace restride::python {

// Up to so many threads: the caller's, and those of the package's one pool.
//
// The pool starts threads as they are first needed, and a child of fork() starts its own. It serves
// one call at a time. A call that finds it busy runs on its own thread, so several Python threads
// do not each bring a machine's worth of helpers.
class PoolExecutor final : public Executor {
 public:
  explicit PoolExecutor(int threads) : threads_(threads) {}

  int threads() const override { return threads_; }
  void parallel_for(int parts, Task task) const override;

 private:
  int threads_;
};

// The CPUs that this thread may run on now.
int count_usable_cpus();

}  // namespace restride::python
