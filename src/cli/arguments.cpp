#include "cli/arguments.hpp"

#include <cctype>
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

std::string replaced(std::string text, std::string_view old, std::string_view fresh) {
  for (std::size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += fresh.size())
    text.replace(at, old.size(), fresh);
  return text;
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

std::string lower_case(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

std::vector<std::string> split_list(const std::string& text) {
  std::string list = trimmed(text, " ()[]");
  const bool has_commas = list.find(',') != std::string::npos;
  if (!has_commas) list = replaced(replaced(lower_case(list), "x", " "), "\u00d7", " ");
  std::vector<std::string> items;
  std::istringstream rest(list);
  for (std::string item; std::getline(rest, item, has_commas ? ',' : ' ');) {
    if (has_commas || !item.empty()) items.push_back(item);
  }
  // Such as "x", which would otherwise pass for no numbers.
  if (items.empty() && !list.empty()) items.push_back(text);
  return items;
}

Shape parse_integers(const std::string& option, const std::string& text) {
  Shape values;
  for (const std::string& item : split_list(text)) values.push_back(parse_integer(option, item));
  return values;
}

Sizes parse_sizes(const std::vector<std::string>& texts, const std::string& option) {
  Sizes sizes;
  const auto mistake = [&](const std::string& text, const char* what) {
    return UsageError(option + " " + text + what);
  };
  for (const std::string& text : texts) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos) throw mistake(text, ": expected NAME=SIZE, such as C=20");
    if (!sizes.emplace(text.substr(0, equals), parse_integer(option, text.substr(equals + 1)))
             .second)
      throw mistake(text, ": that axis already has a size");
  }
  return sizes;
}

DType parse_dtype(const std::string& text) {
  // From the spellings of NumPy, PyTorch, TensorRT and C to restride's own, in this order.
  constexpr std::pair<const char*, const char*> spellings[] = {
      {"torch.", ""},  {"numpy.", ""},    {"np.", ""},     {"_", ""},
      {"half", "f16"}, {"double", "f64"}, {"float", "f"},  {"fp", "f"},
      {"uint", "u"},   {"int", "i"},      {"complex", "c"}};
  std::string own = lower_case(trimmed(text, " "));
  if (own.rfind('k', 0) == 0) own.erase(0, 1);
  const bool is_fp4 = own == "fp4";  // Plain "f4" is refused: to NumPy that is four bytes.
  for (const auto& [theirs, ours] : spellings) own = replaced(own, theirs, ours);
  if (is_fp4) return dtype::f4e2m1fn;
  if (own == "f" && text.size() > 1) return dtype::f32;
  if (const std::optional<DType> named = dtype::named(own)) return *named;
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
