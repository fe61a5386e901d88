// Runs conversions on an Eigen::ThreadPool, the pool that TensorFlow and ONNX Runtime build on.
#pragma once

#include <unsupported/Eigen/CXX11/ThreadPool>

#include "restride/executor.hpp"

namespace restride {
inline namespace RESTRIDE_ISA {

/// The pool must outlive the executor. The calling thread does one part itself. Called from one of
/// the pool's own threads it does them all, since waiting there could deadlock.
inline auto eigen_executor(Eigen::ThreadPoolInterface& pool) {
  return executor(pool.NumThreads(), [&pool](int parts, Task task) {
    if (pool.CurrentThreadId() >= 0) {
      for (int part = 0; part < parts; ++part) task(part);
      return;
    }
    Eigen::Barrier others(static_cast<unsigned>(parts - 1));
    for (int part = 1; part < parts; ++part) {
      pool.Schedule([&others, task, part] {
        task(part);
        others.Notify();
      });
    }
    task(0);
    others.Wait();
  });
}

}  // namespace RESTRIDE_ISA
}  // namespace restride
