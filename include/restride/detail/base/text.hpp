// Message formatting that needs no heap and works in constexpr.
#pragma once

#include <initializer_list>
#include <string_view>

#include "restride/detail/base/integers.hpp"

namespace restride::detail {

// A zero-terminated string that drops what does not fit.
struct Text {
  static constexpr int capacity = 247;
  char chars[capacity + 1];
  int length;
};

inline namespace RESTRIDE_ISA {

constexpr std::string_view view_of(const Text& text) { return {text.chars, to_size(text.length)}; }

constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool is_numeral(char c) { return c >= '0' && c <= '9'; }
constexpr char upper_case(char c) {
  return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
}
constexpr char lower_case(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

// The first position of a character, or -1. GCC 12 cannot always evaluate string_view::find().
constexpr int position_of(char wanted, std::string_view text) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == wanted) return static_cast<int>(i);
  }
  return -1;
}

constexpr bool is_control(char c) { return static_cast<unsigned char>(c) < ' ' || c == '\x7f'; }

// Control characters are replaced, since users' text ends up on terminals and in logs.
constexpr void append_char(Text& text, char c) {
  if (text.length == Text::capacity) return;
  text.chars[text.length++] = is_control(c) ? '?' : c;
}

constexpr void append_number(Text& text, int64_t number) {
  if (number < 0) append_char(text, '-');
  int64_t place = 1;
  while (number / place >= 10 || number / place <= -10) place *= 10;
  for (; place > 0; place /= 10) {
    append_char(text, static_cast<char>('0' + magnitude(number / place % 10)));
  }
}

// What can stand for a "{}" in a pattern.
class Argument {
 public:
  constexpr Argument(int number) : kind_(Kind::number), number_(number) {}
  constexpr Argument(int64_t number) : kind_(Kind::number), number_(number) {}
  constexpr Argument(char letter) : kind_(Kind::letter), number_(letter) {}
  constexpr Argument(const char* words) : words_(words) {}
  constexpr Argument(std::string_view words) : words_(words) {}
  constexpr Argument(const Text& words) : words_(view_of(words)) {}

  constexpr void append_to(Text& text) const {
    if (kind_ == Kind::number) append_number(text, number_);
    if (kind_ == Kind::letter) append_char(text, static_cast<char>(number_));
    for (const char c : words_) append_char(text, c);
  }

 private:
  enum class Kind { words, number, letter };
  Kind kind_ = Kind::words;
  int64_t number_ = 0;
  std::string_view words_;
};

using Arguments = std::initializer_list<Argument>;

RESTRIDE_COLD constexpr void append(Text& text, const char* pattern, Arguments arguments = {}) {
  const Argument* next = arguments.begin();
  for (const char* c = pattern; *c != '\0'; ++c) {
    if (c[0] == '{' && c[1] == '}' && next != arguments.end()) {
      (next++)->append_to(text);
      ++c;
    } else {
      append_char(text, *c);
    }
  }
}

RESTRIDE_COLD constexpr Text text(const char* pattern, Arguments arguments = {}) {
  Text result{};
  append(result, pattern, arguments);
  return result;
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
