// Takes a text apart from its front, a line or a field at a time.
#pragma once

#include <string_view>

#include "restride/detail/base/isa.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

// Removes and returns the text up to a separator.
inline std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(taken.size() + (taken.size() < text.size() ? 1 : 0));
  return taken;
}

// An editor or a checkout may have changed the line endings.
inline std::string_view take_line(std::string_view& text) {
  const std::string_view line = take_until(text, '\n');
  return line.substr(0, line.find_last_not_of('\r') + 1);
}

// Editors and mailers add spaces at the ends of lines, and a tuning file has none of its own.
inline std::string_view take_trimmed_line(std::string_view& text) {
  const std::string_view line = take_until(text, '\n');
  return line.substr(0, line.find_last_not_of(" \t\r") + 1);
}

inline bool take_prefix(std::string_view& text, std::string_view prefix) {
  const bool has_it = text.substr(0, prefix.size()) == prefix;
  if (has_it) text.remove_prefix(prefix.size());
  return has_it;
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
