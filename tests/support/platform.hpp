// What the tests can ask of the system.
#pragma once

#include <restride/executor.hpp>
#include <thread>
#include <vector>

#if defined(_WIN32) || defined(__wasm__)
#define RESTRIDE_TEST_HAS_POSIX 0
#else
#define RESTRIDE_TEST_HAS_POSIX 1
#endif

namespace restride::test {

// Each part gets a new thread, with the system's default stack. WebAssembly is built without
// threads, and there the parts run one after another, the last first.
inline void run_on_threads(int parts, Task task) {
#if defined(__wasm__)
  while (parts-- > 0) task(parts);
#else
  std::vector<std::thread> threads;
  threads.reserve(static_cast<std::size_t>(parts));
  for (int part = 0; part < parts; ++part) threads.emplace_back(task, part);
  for (auto& thread : threads) thread.join();
#endif
}

}  // namespace restride::test
