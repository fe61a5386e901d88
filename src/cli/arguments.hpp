// Turns the text of options into values, or throws a UsageError.
#pragma once

#include <string>
#include <vector>

#include "cli/npy_layout.hpp"

namespace restride::cli {

// "1,3,224,224". Spaces and enclosing brackets are allowed, so a shape can be pasted from Python.
Shape parse_integers(const std::string& option, const std::string& text);

// Each is "NAME=SIZE".
Sizes parse_sizes(const std::vector<std::string>& texts);

DType parse_dtype(const std::string& text);

// "NC1HWC2:16" gives a name its block size.
Format parse_format(const std::string& text);

}  // namespace restride::cli
