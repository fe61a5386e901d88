#pragma once

#include "restride/detail/base/integers.hpp"

namespace restride::detail {

// Where stores bypass the cache: nowhere, where a strategy finds them scattered, or wherever they
// can.
enum class Streaming { none, scattered, all };

// How hard the dispatcher looks for the best strategy.
enum class Search {
  first_fit,  // For one run that is shorter than comparing the strategies would be.
  one_pass,   // For a box that is on its way to or from a stage already.
  full,
};

// What a strategy may know about the machine and about the conversion as a whole.
struct Conditions {
  int64_t block_bytes;  // The size of L1, unless another has been measured to be better.
  bool beyond_l2;       // So much is moved that misses cost more than prefetching does.
  bool far_beyond_l2;   // So much that it probably comes from memory, and not from a shared cache.
  Streaming streaming;
  const char* strategy;  // One of the table's own names, to use where it applies; or null.
  Search search;
};

inline namespace RESTRIDE_ISA {

// For a move to or from a stage, which is in L1, so that it neither prefetches nor streams.
inline Conditions in_cache(int64_t block_bytes, Search search = Search::one_pass) {
  return {block_bytes, false, false, Streaming::none, nullptr, search};
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
