// The format grammar: from text such as "OIhw4i16o4i" to a list of terms.
#pragma once

#include "restride/detail/layout/geometry.hpp"
#include "restride/format.hpp"

namespace restride::detail {

inline constexpr int max_blocks = 6;
inline constexpr int64_t max_block_size = int64_t{1} << 30;

// One dimension of the buffer as it lies in memory: an axis, or an inner block of one.
struct Term {
  char axis;
  int64_t block;  // 0 for the axis itself.
  int64_t pad_multiple = 1;
  int64_t align_bytes = 1;
  int64_t pitch_bytes = 0;  // 0 when there is no gap.
};

// Outermost first.
using Terms = FixedVector<Term, max_rank + max_blocks>;

inline namespace RESTRIDE_ISA {

constexpr std::string_view text_of(const FormatSpec& spec) {
  return {spec.text, to_size(lesser(spec.length, max_format_length))};
}

// The position of the term that introduces an axis, or -1.
constexpr int find_term(const Terms& terms, char axis) {
  for (int i = 0; i < terms.size(); ++i) {
    if (terms[i].axis == upper_case(axis)) return i;
  }
  return -1;
}

constexpr int rank_of(const Terms& terms) {
  int rank = 0;
  for (const Term& term : terms) rank += term.block == 0 ? 1 : 0;
  return rank;
}

// The number of slots in one step of an axis's outermost term.
constexpr int64_t block_product(const Terms& terms, char axis) {
  int64_t product = 1;
  for (const Term& term : terms) {
    if (term.axis == axis && term.block != 0) product = saturating_product(product, term.block);
  }
  return product;
}

class FormatParser {
 public:
  constexpr FormatParser(std::string_view text, int64_t run_time_block, Terms& terms)
      : text_(text), run_time_block_(run_time_block), terms_(terms) {}

  constexpr Status parse() {
    while (position_ < text_.size()) {
      term_start_ = position_;
      RESTRIDE_TRY(is_letter(peek()) ? parse_axis() : parse_block());
    }
    return {};
  }

 private:
  constexpr char peek() const { return position_ < text_.size() ? text_[position_] : '\0'; }

  RESTRIDE_COLD constexpr Status error(const char* pattern, Arguments arguments = {}) const {
    return fail(StatusCode::invalid_format, "format \"{}\", column {}: {}",
                {text_, static_cast<int64_t>(term_start_) + 1, text(pattern, arguments)});
  }

  constexpr Status parse_axis() {
    const char axis = upper_case(text_[position_++]);
    if (find_term(terms_, axis) >= 0) return error("axis {} is named twice", {axis});
    if (rank_of(terms_) == max_rank) return error("more than {} axes", {max_rank});
    terms_.push_back({axis, 0});
    return {};
  }

  constexpr Status parse_block() {
    int64_t size = 0;
    if (peek() == '#') {
      if (run_time_block_ == 0)
        return error("'#' needs a block size: write it in its place, or pass Format(text, size)");
      size = run_time_block_;
      ++position_;
    } else if (is_numeral(peek())) {
      while (is_numeral(peek())) {
        size = lesser(size * 10 + (text_[position_++] - '0'), max_block_size + 1);
      }
    } else {
      return error("expected a letter or a block size, found '{}'", {peek()});
    }
    if (!is_letter(peek())) return error("a block size needs its axis after it, as in NCHW8c");
    return add_block(upper_case(text_[position_++]), size);
  }

  constexpr Status add_block(char axis, int64_t size) {
    if (size < 1 || size > max_block_size) {
      return error("a block size must be from 1 to {}", {max_block_size});
    }
    if (find_term(terms_, axis) < 0)
      return error("block of {} before axis {} itself", {axis, axis});
    if (terms_.size() - rank_of(terms_) == max_blocks) {
      return error("more than {} blocks", {max_blocks});
    }
    int digits = 0;
    for (const Term& term : terms_) digits += term.axis == axis ? 1 : 0;
    if (digits == max_digits) return error("more than {} blocks of {}", {max_digits - 1, axis});
    terms_.push_back({axis, size});
    return {};
  }

  std::string_view text_;
  int64_t run_time_block_;
  Terms& terms_;
  std::size_t position_ = 0;
  std::size_t term_start_ = 0;
};

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
