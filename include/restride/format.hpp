#pragma once

#include <string>
#include <string_view>

#include "restride/detail/base/access.hpp"
#include "restride/detail/base/fixed_vector.hpp"
#include "restride/detail/base/integers.hpp"

namespace restride {
namespace detail {

inline constexpr int max_format_length = 64;
inline constexpr int max_format_rules = 8;

struct FormatRule {
  enum class Kind { pad, pitch, align };
  Kind kind;
  char axis;
  int64_t value;
};

// A Format as the user gave it. Whatever is wrong with it is reported when a Layout is made,
// because a name's meaning can depend on the dtype and the rank.
struct FormatSpec {
  char text[max_format_length];
  int64_t length;  // May exceed the capacity.
  int64_t block;   // What '#' stands for, or 0.
  FixedVector<FormatRule, max_format_rules> rules;
  bool too_many_rules;
};

}  // namespace detail

/// How axes are arranged in memory, whatever their extents.
///
/// Letters name axes, outermost first, in either case: "NHWC". A number and a letter add an inner
/// block of that axis: "NCHW8c". Vendors' names such as "kCHW32" work too; see docs/layouts.md.
class Format {
 public:
  RESTRIDE_PER_ISA constexpr Format(std::string_view text) : Format(text, 0) {}
  RESTRIDE_PER_ISA constexpr Format(const char* text)
      : Format(text != nullptr ? text : "(null)", 0) {}
  RESTRIDE_PER_ISA Format(const std::string& text) : Format(text, 0) {}

  /// For a block size that is known only at run time: Format("NCHW#c", 16), Format("NC1HWC2", 16).
  RESTRIDE_PER_ISA constexpr Format(std::string_view text, int64_t block) : spec_{} {
    spec_.length = static_cast<int64_t>(text.size());
    spec_.block = block;
    for (int i = 0; i < detail::lesser(spec_.length, detail::max_format_length); ++i) {
      spec_.text[i] = text[detail::to_size(i)];
    }
  }

  /// The letters or the name, as they were given.
  RESTRIDE_PER_ISA constexpr std::string_view text() const {
    return {spec_.text, detail::to_size(detail::lesser(spec_.length, detail::max_format_length))};
  }

  /// Stores `axis` rounded up to a multiple. The added slots are padding, which convert() fills.
  [[nodiscard]] RESTRIDE_PER_ISA constexpr Format pad(char axis, int64_t multiple) const {
    return with({detail::FormatRule::Kind::pad, axis, multiple});
  }

  /// Makes one step along `axis` (one block, if it is blocked) this many bytes: pitch('H', 512)
  /// is a row pitch. The gap is not padding, and is never written.
  [[nodiscard]] RESTRIDE_PER_ISA constexpr Format pitch(char axis, int64_t bytes) const {
    return with({detail::FormatRule::Kind::pitch, axis, bytes});
  }

  /// Like pitch(), with the smallest pitch that is a multiple of `bytes`.
  [[nodiscard]] RESTRIDE_PER_ISA constexpr Format align(char axis, int64_t bytes) const {
    return with({detail::FormatRule::Kind::align, axis, bytes});
  }

 private:
  friend struct detail::Access;

  RESTRIDE_PER_ISA constexpr Format with(const detail::FormatRule& rule) const {
    Format format = *this;
    format.spec_.too_many_rules = spec_.rules.full();
    if (!spec_.rules.full()) format.spec_.rules.push_back(rule);
    return format;
  }

  detail::FormatSpec spec_;
};

}  // namespace restride
