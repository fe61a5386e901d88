// Builds the text of Plan::describe().
#pragma once

#include <string>

#include "restride/detail/base/text.hpp"

namespace restride::detail {

inline constexpr int max_described_boxes = 16;

inline namespace RESTRIDE_ISA {

inline void add(std::string& out, const char* pattern, Arguments arguments = {}) {
  out.append(text(pattern, arguments).chars);
}

inline void add_line(std::string& out, const char* pattern, Arguments arguments = {}) {
  add(out, pattern, arguments);
  out.push_back('\n');
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
