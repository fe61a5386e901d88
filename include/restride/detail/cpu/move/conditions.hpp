// What planning a move knows besides its box.
#pragma once

#include "restride/detail/cpu/move/kernel_table.hpp"
#include "restride/detail/cpu/move/schedule.hpp"
#include "restride/detail/cpu/profile.hpp"
#include "restride/options.hpp"

namespace restride::detail {

// Where the data of a whole conversion is likely to be.
enum class Residence : Byte { first_cache, own_cache, shared_cache, memory };

// How hard the dispatcher looks for the best strategy.
enum class Search : Byte {
  first_fit,  // For one run that is shorter than comparing the strategies would be.
  one_pass,   // For a box that is on its way to or from a stage, and so gets no other.
  full,
};

struct Conditions {
  const MoveKernels* kernels;
  MachineProfile machine;
  int64_t side_bytes;  // The mean of the whole conversion's source and destination.
  Stores stores;
  Residence residence;
  Search search;
  bool is_measured;
  Choice measured;
};

inline namespace RESTRIDE_ISA {

// For a move to or from a stage. Whoever owns the stage does the prefetching.
inline Conditions for_stage(const MoveKernels& kernels, const MachineProfile& machine,
                            bool streams) {
  return {&kernels,
          machine,
          0,
          streams ? Stores::streaming : Stores::cached,
          Residence::first_cache,
          Search::one_pass,
          false,
          {}};
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
