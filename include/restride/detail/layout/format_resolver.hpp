// From a Format, be it a vendor's name or the grammar, to terms with their padding and pitch.
#pragma once

#include "restride/detail/layout/format_names.hpp"
#include "restride/detail/layout/format_parser.hpp"
#include "restride/detail/layout/suggest.hpp"

namespace restride::detail {

struct ResolvedFormat {
  Terms terms;
  FixedVector<char, max_rank> axes;  // In the order that extents are listed.
  Quirk quirk = Quirk::none;
};

inline namespace RESTRIDE_ISA {

constexpr const FormatName* find_format_name(std::string_view text) {
  for (const FormatName& known : format_names) {
    if (known.name == text) return &known;
  }
  return nullptr;
}

// A bit for each letter that starts a name of nothing but letters, such as kHWC.
inline constexpr std::uint64_t initials_of_names_of_letters = [] {
  std::uint64_t initials = 0;
  for (const FormatName& known : format_names) {
    bool has_only_letters = true;
    for (const char c : known.name) has_only_letters = has_only_letters && is_letter(c);
    if (has_only_letters) initials |= std::uint64_t{1} << (known.name[0] - 'A');
  }
  return initials;
}();

constexpr bool may_be_name_of_letters(char initial) {
  return (initials_of_names_of_letters >> (initial - 'A') & 1) != 0;
}

constexpr Status parse_spelling(std::string_view spelling, int64_t block, ResolvedFormat& format) {
  format.terms.clear();
  format.axes.clear();
  RESTRIDE_TRY(FormatParser(spelling, block, format.terms).parse());
  for (const Term& term : format.terms) {
    if (term.block == 0) format.axes.push_back(term.axis);
  }
  return {};
}

constexpr Status apply_rule(const FormatRule& rule, std::string_view text, Terms& terms) {
  constexpr const char* verbs[] = {"pad", "pitch", "align"};
  const char* verb = verbs[static_cast<int>(rule.kind)];
  const int index = find_term(terms, rule.axis);
  if (index < 0) {
    return fail(StatusCode::invalid_format, "{}: format \"{}\" has no axis {}",
                {verb, text, rule.axis});
  }
  if (rule.value < 1 || rule.value > max_bytes) {
    return fail(StatusCode::invalid_argument, "{} of axis {} is {}; it must be from 1 to {}",
                {verb, rule.axis, rule.value, max_bytes});
  }
  if (rule.kind == FormatRule::Kind::pad) terms[index].pad_multiple = rule.value;
  if (rule.kind == FormatRule::Kind::pitch) terms[index].pitch_bytes = rule.value;
  if (rule.kind == FormatRule::Kind::align) terms[index].align_bytes = rule.value;
  return {};
}

// Settles on the spelling for `rank`, or the last one if there is none.
constexpr Status resolve_name(const FormatName& known, int64_t block, DType dtype, int rank,
                              ResolvedFormat& format) {
  if (known.quirk == Quirk::ambiguous) {
    return fail(StatusCode::invalid_format, "{}'s {} is {}; spell the one you mean",
                {known.owner, known.name, known.spellings});
  }
  if (block == 0 && known.quirk == Quirk::cube_block && dtype.bytes <= 2)
    block = has_4_bits(dtype) ? 64 : 32 / dtype.bytes;
  if (block == 0 && known.spellings.find('#') != std::string_view::npos) {
    return fail(
        StatusCode::invalid_format,
        "{} needs its block size: write {} with it in place of #, or pass Format(\"{}\", size)",
        {known.name, known.spellings, known.name});
  }
  for (std::string_view rest = known.spellings; !rest.empty();) {
    const std::string_view spelling = rest.substr(0, rest.find(' '));
    rest.remove_prefix(spelling.size() + (spelling.size() < rest.size() ? 1 : 0));
    const std::size_t order_end = spelling.find(':') + 1;  // 0 without a colon.
    RESTRIDE_TRY(parse_spelling(spelling.substr(order_end), block, format));
    for (std::size_t i = 0; i + 1 < order_end; ++i) format.axes[static_cast<int>(i)] = spelling[i];
    if (format.axes.size() == rank) break;
  }
  for (const FormatRule& rule : known.rules) {
    if (rule.axis != 0) RESTRIDE_TRY(apply_rule(rule, known.name, format.terms));
  }
  format.quirk = known.quirk;
  return {};
}

// A mistyped name often fails as grammar, with a message that would not help by itself.
RESTRIDE_COLD constexpr Status with_suggestions(const Status& failure, std::string_view text) {
  // A few plain letters are a format in their own right, however close kHWC is to NHWC.
  bool plain = text.size() <= 5;
  for (const char c : text) plain = plain && is_letter(c);
  const Text nearest = plain ? Text{} : nearest_format_names(text);
  if (nearest.length == 0) return failure;
  return fail(failure.code(), "{}; did you mean {}?", {failure.message(), nearest});
}

// `rank` only chooses among a name's spellings; the caller checks that the result has it.
constexpr Status resolve_format(const FormatSpec& spec, DType dtype, int rank,
                                ResolvedFormat& format) {
  const std::string_view text = text_of(spec);
  if (spec.length > max_format_length) {
    return fail(StatusCode::invalid_format, "format \"{}...\" is longer than {} characters",
                {text, max_format_length});
  }
  if (spec.too_many_rules) {
    return fail(StatusCode::unsupported,
                "format \"{}\" has more than {} pad, pitch and align rules",
                {text, max_format_rules});
  }
  const FormatName* known = find_format_name(text);
  if (known != nullptr) {
    RESTRIDE_TRY(resolve_name(*known, spec.block, dtype, rank, format));
  } else if (const Status parsed = parse_spelling(text, spec.block, format); !parsed.ok()) {
    return with_suggestions(parsed, text);
  }
  const std::string_view spellings = known != nullptr ? known->spellings : text;
  if (spec.block != 0 && position_of('#', spellings) < 0) {
    return fail(StatusCode::invalid_format, "format \"{}\" has no '#' to take block size {}",
                {text, spec.block});
  }
  for (const FormatRule& rule : spec.rules) RESTRIDE_TRY(apply_rule(rule, text, format.terms));
  return {};
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
