#pragma once

#include "restride/detail/base/text.hpp"

namespace restride {

/// The kind of a failure, for programs. Status::message() has the details, for people.
enum class StatusCode {
  ok,
  invalid_argument,  ///< A value that makes no sense: a negative extent, a null pointer.
  invalid_format,    ///< A format or pattern that is malformed, unknown or ambiguous.
  mismatch,          ///< The two sides disagree about axes, extents or dtype.
  overflow,          ///< A size that cannot be addressed.
  overlap,           ///< The destination shares bytes with the source, or with itself.
  unsupported,       ///< A request that is meaningful but past one of the library's limits.
  no_device,         ///< There is no such GPU, or no driver for it.
  device_error,      ///< A call to CUDA failed.
  out_of_memory,     ///< In one of the few functions that allocate.
};

/// Success, or what went wrong. It owns its message and never allocates.
class [[nodiscard]] Status {
 public:
  constexpr Status() : no_message_() {}
  /// A failure of your own. A long message is cut short.
  RESTRIDE_PER_ISA constexpr Status(StatusCode code, std::string_view message)
      : Status(code, detail::text("{}", {message})) {}
  RESTRIDE_PER_ISA constexpr Status(StatusCode code, const detail::Text& message)
      : code_(code), message_(message) {}

  constexpr bool ok() const { return code_ == StatusCode::ok; }
  constexpr StatusCode code() const { return code_; }
  /// "ok", or a sentence naming the cause. Valid as long as this Status is.
  constexpr const char* message() const { return ok() ? "ok" : message_.chars; }

 private:
  StatusCode code_ = StatusCode::ok;
  // A union, so that success does not pay for clearing the text.
  union {
    char no_message_;
    detail::Text message_;
  };
};

namespace detail {
inline namespace RESTRIDE_ISA {

RESTRIDE_COLD constexpr Status fail(StatusCode code, const char* pattern,
                                    Arguments arguments = {}) {
  return {code, text(pattern, arguments)};
}

}  // namespace RESTRIDE_ISA
}  // namespace detail
}  // namespace restride

// Returns from the calling function if `expression`, a Status, is a failure. For the library's own
// use.
#define RESTRIDE_TRY(expression)                            \
  do {                                                      \
    const ::restride::Status restride_tried = (expression); \
    if (!restride_tried.ok()) return restride_tried;        \
  } while (false)
