// Draws shapes and layouts for the property tests.
#pragma once

#include "support/buffer.hpp"
#include "support/tensor_model.hpp"

namespace restride::test {

struct Features {
  bool strides = false;  // Gaps, crops, steps, flips and broadcasts.
  bool blocks = false;   // Blocks and padding.
};

// Axes A, B and so on, with a mix of the sizes that matter: few channels, around a vector, and
// long.
Extents random_extents(Random& random, int64_t rank, int64_t most_elements);

// `in_order` keeps the axes in memory in the order of their names.
TensorModel random_tensor(Random& random, const Extents& extents, int64_t element_bytes,
                          Features features, bool in_order, bool is_source);

}  // namespace restride::test
