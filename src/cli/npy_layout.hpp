// Between a .npy's shape and a Layout. The file holds the physical shape, with one dimension for
// each term of the format: NCHW8c with C = 20 is (N, 3, H, W, 8).
#pragma once

#include <map>

#include "cli/npy.hpp"

namespace restride::cli {

using Sizes = std::map<std::string, int64_t>;

// With axes A, B, C and so on.
Layout positional_layout(const NpyHeader& header);

// A blocked or padded axis has all of its slots, unless `sizes` gives its logical extent.
Layout layout_of_file(const NpyHeader& header, const Format& format, const Sizes& sizes);

// The terms of the format that `layout` was made with, outermost first.
struct PhysicalAxis {
  char axis;
  int64_t size;
  int64_t place;  // The slots of the axis that one step covers.
};
std::vector<PhysicalAxis> physical_axes(const Layout& layout, const Format& format);

// Throws if the format leaves gaps, which a .npy cannot hold.
Shape physical_shape(const Layout& layout, const Format& format);

}  // namespace restride::cli
