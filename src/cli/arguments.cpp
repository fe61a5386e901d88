#include "cli/arguments.hpp"

#include <charconv>
#include <sstream>

#include "cli/errors.hpp"

namespace restride::cli {
namespace {

std::string trimmed(const std::string& text, const char* unwanted) {
  const std::size_t first = text.find_first_not_of(unwanted);
  return first == std::string::npos
             ? ""
             : text.substr(first, text.find_last_not_of(unwanted) + 1 - first);
}

int64_t parse_integer(const std::string& option, const std::string& text) {
  const std::string digits = trimmed(text, " ");
  int64_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc() || end != digits.data() + digits.size()) {
    throw UsageError(option + ": \"" + text + "\" is not a 64-bit integer");
  }
  return value;
}

}  // namespace

Shape parse_integers(const std::string& option, const std::string& text) {
  Shape values;
  std::istringstream items(trimmed(text, " ()[]"));
  for (std::string item; std::getline(items, item, ',');)
    values.push_back(parse_integer(option, item));
  return values;
}

Sizes parse_sizes(const std::vector<std::string>& texts) {
  Sizes sizes;
  for (const std::string& text : texts) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos)
      throw UsageError("--size " + text + ": expected NAME=SIZE, such as C=20");
    if (!sizes.emplace(text.substr(0, equals), parse_integer("--size", text.substr(equals + 1)))
             .second) {
      throw UsageError("--size " + text + ": that axis already has a size");
    }
  }
  return sizes;
}

DType parse_dtype(const std::string& text) {
  if (const std::optional<DType> named = dtype::named(text)) return *named;
  std::string names;
  for (const DType type : dtype::all()) names += (names.empty() ? "" : ", ") + dtype::name(type);
  throw UsageError("unknown dtype \"" + text + "\"; use one of " + names);
}

Format parse_format(const std::string& text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string::npos) return text;
  return {text.substr(0, colon),
          parse_integer("the block size of " + text, text.substr(colon + 1))};
}

}  // namespace restride::cli
