// Between a .npy's shape and a Layout. The file holds the physical shape, with one dimension for
// each term of the format: NCHW8c with C = 20 is (N, 3, H, W, 8).
#pragma once

#include <map>
#include <restride/format_info.hpp>

#include "cli/npy.hpp"

namespace restride::cli {

using Sizes = std::map<std::string, int64_t>;

// "ABC" for 3.
std::string positional_axes(std::size_t rank);

// "NCHW", and the extents in that order.
std::string axis_names(const Layout& layout);
Shape shape_of(const Layout& layout);

// With axes A, B, C and so on.
Layout positional_layout(const NpyHeader& header);

// A blocked or padded axis has all of its slots, unless `sizes` gives its logical extent.
Layout layout_of_file(const NpyHeader& header, const Format& format, const Sizes& sizes);

// Elements and padding, of a layout that was made with `format`.
int64_t slot_count(const Layout& layout, const Format& format);

// Throws if the format leaves gaps, which a .npy cannot hold.
Shape physical_shape(const Layout& layout, const Format& format);

}  // namespace restride::cli
