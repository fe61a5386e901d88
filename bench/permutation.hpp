#pragma once

#include <optional>
#include <ostream>
#include <vector>

#include "workload.hpp"

namespace restride::bench {

// The conversion as numpy.transpose would state it, with neighbouring axes merged, which is the
// form that peers do best in.
struct Permutation {
  std::vector<int64_t> shape;  // Of the source.
  std::vector<int> axes;
};

// Nothing if there is padding or a remainder.
std::optional<Permutation> as_permutation(const Workload& workload);

// A line for each that is a permutation, for the scripts: name, element size, shape and axes.
void list_permutations(std::ostream& out, const std::vector<Workload>& workloads);

}  // namespace restride::bench
