// "Did you mean ...?" for format names.
#pragma once

#include "restride/detail/layout/format_names.hpp"
#include "restride/detail/layout/geometry.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

// Levenshtein distance, ignoring case. `name` is at most max_format_length long.
constexpr int64_t edit_distance(std::string_view text, std::string_view name) {
  int64_t row[max_format_length + 1] = {};
  for (std::size_t j = 0; j <= name.size(); ++j) row[j] = static_cast<int64_t>(j);
  for (const char c : text) {
    int64_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= name.size(); ++j) {
      const int64_t replace = diagonal + (upper_case(c) == upper_case(name[j - 1]) ? 0 : 1);
      diagonal = row[j];
      row[j] = lesser(replace, lesser(row[j], row[j - 1]) + 1);
    }
  }
  return row[name.size()];
}

// Up to three of the closest names, joined by "or"; empty when none is close.
RESTRIDE_COLD constexpr Text nearest_format_names(std::string_view text) {
  int64_t best = static_cast<int64_t>(text.size()) / 3;
  int listed = 0;
  Text nearest{};
  for (const FormatName& known : format_names) {
    const int64_t distance = edit_distance(text, known.name);
    if (distance < best) {
      best = distance;
      listed = 0;
      nearest = Text{};
    }
    if (distance == best && listed < 3 && known.name != text) {
      append(nearest, listed++ == 0 ? "{}" : " or {}", {known.name});
    }
  }
  return nearest;
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
