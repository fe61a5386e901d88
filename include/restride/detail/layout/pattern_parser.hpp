// einops' notation: from "n c (h y) (w x) -> n (y x c) h w" to groups of numbered axes.
#pragma once

#include "restride/detail/layout/geometry.hpp"

namespace restride::detail {

inline constexpr int max_pattern_length = 256;

struct PatternAxis {
  std::string_view name;  // "..." for each axis that an ellipsis stands for.
  std::size_t position;   // Of its mention on the left.
};

// One axis of a tensor: the pattern's axes that it is made of, outermost first.
struct PatternGroup {
  FixedVector<int, max_rank> axes;
  std::size_t position = 0;
};

using PatternSide = FixedVector<PatternGroup, max_rank>;

struct Pattern {
  std::string_view text;
  FixedVector<PatternAxis, max_rank> axes;
  PatternSide left;
  PatternSide right;
};

inline namespace RESTRIDE_ISA {

// Quotes the text from `position` on, so that the place is plain without counting columns.
RESTRIDE_COLD inline Status pattern_error(const Pattern& pattern, std::size_t position,
                                          StatusCode code, const char* message,
                                          Arguments arguments = {}) {
  constexpr std::size_t quoted = 16;
  const std::string_view rest = pattern.text.substr(position);
  const Text place =
      rest.empty() ? text("its end")
                   : text("\"{}{}\"", {rest.substr(0, quoted), rest.size() > quoted ? "..." : ""});
  return fail(code, "pattern, column {}, at {}: {}",
              {static_cast<int64_t>(position) + 1, place, text(message, arguments)});
}

class PatternParser {
 public:
  explicit PatternParser(Pattern& pattern) : pattern_(pattern) {}

  // An ellipsis stands for whichever of the source's axes the left side does not name.
  Status parse(std::string_view text, int source_rank) {
    pattern_.text = text;
    if (text.size() > max_pattern_length) {
      return fail(StatusCode::invalid_format, "the pattern is longer than {} characters",
                  {max_pattern_length});
    }
    RESTRIDE_TRY(parse_sides());
    if (!has_ellipsis_ || source_rank <= pattern_.left.size()) return {};
    ellipsis_rank_ = source_rank - pattern_.left.size();
    return parse_sides();
  }

 private:
  static constexpr std::string_view ellipsis = "...";

  // Bytes over 127 are let through, as einops takes any Python identifier.
  static bool is_name_char(char c) {
    return is_letter(c) || is_numeral(c) || c == '_' || static_cast<unsigned char>(c) > 127;
  }

  bool at_end() const { return position_ == pattern_.text.size(); }

  bool take(std::string_view token) {
    while (!at_end() && (pattern_.text[position_] == ' ' || pattern_.text[position_] == '\t'))
      ++position_;
    start_ = position_;
    if (pattern_.text.substr(position_, token.size()) != token) return false;
    position_ += token.size();
    return true;
  }

  Status error(const char* message, Arguments arguments = {}) const {
    return pattern_error(pattern_, start_, StatusCode::invalid_format, message, arguments);
  }

  Status parse_sides() {
    position_ = 0;
    has_ellipsis_ = on_right_ = false;
    pattern_.axes.clear();
    pattern_.left.clear();
    pattern_.right.clear();
    while (!take("->")) {
      if (at_end()) return error("expected \"->\"");
      RESTRIDE_TRY(parse_group(pattern_.left));
    }
    on_right_ = true;
    used_ = 0;
    ellipsis_used_ = false;
    while (take("") && !at_end()) RESTRIDE_TRY(parse_group(pattern_.right));

    for (int i = 0; i < pattern_.axes.size(); ++i) {
      start_ = pattern_.axes[i].position;
      if ((used_ >> i & 1) == 0) return error("{} is not on the right", {pattern_.axes[i].name});
    }
    start_ = position_;
    return has_ellipsis_ && !ellipsis_used_ ? error("... is not on the right") : Status();
  }

  Status add_group(PatternSide& side) {
    if (side.full()) return error("more than {} axes", {max_rank});
    side.push_back(PatternGroup());
    side.back().position = start_;
    return {};
  }

  Status parse_group(PatternSide& side) {
    if (take(ellipsis)) return add_ellipsis(side, false);
    const bool bracketed = take("(");
    const std::size_t bracket = start_;
    RESTRIDE_TRY(add_group(side));
    if (!bracketed) return parse_name(side.back());
    while (!take(")")) {
      if (at_end() || take("->")) {
        start_ = bracket;
        return error("this bracket is never closed");
      }
      if (take("(")) return error("brackets cannot be nested");
      RESTRIDE_TRY(take(ellipsis) ? add_ellipsis(side, true) : parse_name(side.back()));
    }
    return {};
  }

  Status parse_name(PatternGroup& group) {
    while (!at_end() && is_name_char(pattern_.text[position_])) ++position_;
    const std::string_view name = pattern_.text.substr(start_, position_ - start_);
    if (name.empty()) return error("expected the name of an axis");
    if (name == "1") return {};
    if (is_numeral(name[0])) return error("an axis needs a name; give its size apart");

    int axis = 0;
    while (axis < pattern_.axes.size() && pattern_.axes[axis].name != name) ++axis;
    const bool known = axis < pattern_.axes.size();
    if (on_right_ ? known && (used_ >> axis & 1) != 0 : known)
      return error("{} is named twice", {name});
    if (on_right_ && !known) return error("{} is not on the left", {name});
    return add_axis(group, axis, name);
  }

  Status add_ellipsis(PatternSide& side, bool bracketed) {
    bool& seen = on_right_ ? ellipsis_used_ : has_ellipsis_;
    if (seen) return error("a side can have only one ellipsis");
    if (on_right_ && !has_ellipsis_) return error("... is not on the left");
    if (!on_right_ && bracketed) return error("on the left, ... cannot be in brackets");
    seen = true;
    if (!on_right_) ellipsis_first_ = pattern_.axes.size();
    for (int i = 0; i < ellipsis_rank_; ++i) {
      if (!bracketed) RESTRIDE_TRY(add_group(side));
      RESTRIDE_TRY(add_axis(side.back(), ellipsis_first_ + i, ellipsis));
    }
    return {};
  }

  Status add_axis(PatternGroup& group, int axis, std::string_view name) {
    if (!on_right_) {
      if (pattern_.axes.full()) return error("more than {} axes", {max_rank});
      pattern_.axes.push_back({name, start_});
    }
    used_ |= 1 << axis;
    group.axes.push_back(axis);
    return {};
  }

  Pattern& pattern_;
  std::size_t position_ = 0;
  std::size_t start_ = 0;  // Of the token that an error would be about.
  bool on_right_ = false;
  int used_ = 0;  // A bit for each axis that this side has named.
  bool has_ellipsis_ = false;
  bool ellipsis_used_ = false;
  int ellipsis_first_ = 0;
  int ellipsis_rank_ = 0;
};

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
