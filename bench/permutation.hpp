#pragma once

#include <optional>
#include <string>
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

// For the scripts: the element size, the shape and the axes, with tabs between them.
std::string permutation_fields(const Workload& workload, const Permutation& permutation);

}  // namespace restride::bench
