// Runs conversions on OpenMP's threads. Compile with OpenMP enabled.
#pragma once

#include <omp.h>

#include "restride/executor.hpp"

namespace restride {
inline namespace RESTRIDE_ISA {

/// convert(src, dst, openmp_executor()) uses as many threads as a parallel region would.
inline auto openmp_executor(int threads = omp_get_max_threads()) {
  return executor(threads, [](int parts, Task task) {
#pragma omp parallel for num_threads(parts) schedule(static)
    for (int part = 0; part < parts; ++part) task(part);
  });
}

}  // namespace RESTRIDE_ISA
}  // namespace restride
