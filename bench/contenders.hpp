// Who takes part. Each contender offers every route that it has for a job, already planned, and is
// judged by the fastest that gives the right bytes.
#pragma once

#include <cstdint>

#include <string>
#include <vector>

#include "permutation.hpp"
#include "stopwatch.hpp"

namespace restride::bench {

struct Job {
  const Workload& workload;
  const std::uint8_t* src;
  std::uint8_t* dst;
  int threads;
};

using Routes = std::vector<Route>;

struct Contender {
  std::string name;
  std::string version;
  Routes (*routes)(const Job&);  // Null if the peer was not found when building.
  bool own_threads = false;      // It does not use OpenMP's.
  // In place of routes, for a peer in another process, which checks its own output. Gives null for
  // a job that it cannot do.
  std::function<Timer(const Job&)> timer = nullptr;
};

// restride::permute(), planning included.
inline constexpr const char* one_shot = "one-shot";
// restride without its SIMD tiers.
inline constexpr const char* portable_tier = "portable";

inline bool is_peer(const std::string& name) {
  return name != "copy" && name != "restride" && name != one_shot && name != portable_tier &&
         name != "released";
}

Contender copy_contender();
Contender naive_contender();
Contender eigen_contender();
Contender opencv_contender();
Contender onednn_contender();
Contender ipp_contender();
Contender openblas_contender();
// `path` is an earlier release's shared library.
Contender released_contender(const std::string& path);
// `python` is an interpreter that has PyTorch and NumPy.
std::vector<Contender> python_contenders(const std::string& python);

// Splits [0, count) evenly over OpenMP's threads. One thread is the caller, with no overhead.
template <class Body>
void parallel_ranges(int threads, int64_t count, Body body) {
  if (threads == 1) return body(int64_t{0}, count);
#ifdef _OPENMP
#pragma omp parallel for num_threads(threads) schedule(static)
#endif
  for (int thread = 0; thread < threads; ++thread) {
    body(count * thread / threads, count * (thread + 1) / threads);
  }
}

// Calls `visit` with a value of the unsigned type that has `bytes` bytes, if there is one.
template <class Visit>
void with_word_type(int64_t bytes, Visit visit) {
  if (bytes == 1) visit(std::uint8_t{});
  if (bytes == 2) visit(std::uint16_t{});
  if (bytes == 4) visit(std::uint32_t{});
  if (bytes == 8) visit(std::uint64_t{});
}

// Converts through per-axis tables of offsets, sharing nothing with the library's lowering.
void convert_by_index_map(const Job& job);

}  // namespace restride::bench
