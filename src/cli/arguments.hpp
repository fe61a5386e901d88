// Turns the text of options into values, or throws a UsageError.
#pragma once

#include <string>
#include <vector>

#include "cli/npy_layout.hpp"

namespace restride::cli {

std::string lower_case(std::string text);

// "1,3,224", "[1, 3, 224]", "1 3 224" or "1x3x224", so that a list can be pasted from anywhere.
std::vector<std::string> split_list(const std::string& text);
Shape parse_integers(const std::string& option, const std::string& text);

// Each is "NAME=SIZE".
Sizes parse_sizes(const std::vector<std::string>& texts, const std::string& option = "--size");

// "f16", "float16" or "FP16".
DType parse_dtype(const std::string& text);

// "NC1HWC2:16" gives a name its block size.
Format parse_format(const std::string& text);

}  // namespace restride::cli
