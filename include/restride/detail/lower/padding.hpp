// From the Padding that a user asks for to the bytes that the destination gets.
#pragma once

#include <cstring>

#include "restride/detail/base/float_environment.hpp"
#include "restride/detail/element/scalar.hpp"
#include "restride/detail/lower/conversion.hpp"
#include "restride/options.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

inline void repeat_value(const Byte* value, int64_t bytes, Fill& fill) {
  fill.repeat_bytes = bytes;
  for (int64_t i = 0; i < max_tail_bytes; i += bytes)
    std::memcpy(fill.bytes + i, value, to_size(bytes));
}

inline void repeat_element(ElementBits bits, DType type, Fill& fill) {
  Byte element[sizeof bits];
  write_bits(element, type.bytes, bits);
  repeat_value(element, type.bytes, fill);
}

// Whether an element of one real dtype has a fair counterpart in another.
inline bool cast_padding_value(DType from, ElementBits bits, DType to, ElementBits& result) {
  if (is_integer(from) && is_integer(to)) {
    result = low_bytes(saturated(from, bits, lowest_of(to), highest_of(to)), to.bytes);
    return low_bytes(saturated(to, result, lowest_of(from), highest_of(from)), from.bytes) == bits;
  }
  const double value = decode(from, bits, narrows_after_f64(to));
  result = encode(to, value, 0, false);
  const double stored = decode(to, result);
  if (is_nan(value) || is_nan(stored)) return is_nan(value) && is_nan(stored);
  if (is_float(to)) return is_finite(stored) == is_finite(value);
  // The largest 64-bit integer comes back as the next power of two, which it is not.
  return stored == value && value < (to == dtype::i64 ? 0x1p63 : 0x1p64);
}

RESTRIDE_COLD inline Status fill_with_number(DType given, const Byte* value, DType to, Fill& fill) {
  const DefaultFloatEnvironment environment;
  if (is_real(given)) {
    const ElementBits bits = read_bits(value, given.bytes);
    ElementBits element = 0;
    if (bits == 0) return {};
    if (is_real(to) && cast_padding_value(given, bits, to, element))
      return repeat_element(element, to, fill), Status();
  }
  return fail(StatusCode::mismatch,
              "the padding value is {}, and the destination, which is {}, cannot hold it",
              {text_of(given), text_of(to)});
}

RESTRIDE_COLD inline Status fill_with_zero_point(const TransformSpec* spec, DType to, Fill& fill) {
  const Action* last = spec != nullptr ? &spec->actions[spec->action_count - 1] : nullptr;
  if (last == nullptr || last->kind != Action::Kind::quantise) {
    return fail(StatusCode::invalid_argument,
                "Padding::zero_point() needs a transform that quantises; or use Padding::value()");
  }
  if (spec->blocks.zero_points.is_set)
    return fail(StatusCode::invalid_argument, "Padding::zero_point() needs one for all blocks");
  for (int64_t i = 1; i < last->shift.size(); ++i) {
    if (last->shift[i] == last->shift[0]) continue;
    return fail(StatusCode::invalid_argument,
                "Padding::zero_point() needs one zero point, but channels 0 and {} differ", {i});
  }
  if (last->shift.size() != 0) repeat_element(encode(to, last->shift[0]), to, fill);
  return {};
}

// `spec` is null without a transform, and has otherwise been checked.
inline Status make_fill(const Padding& padding, const TransformSpec* spec, DType to, Fill& fill) {
  const auto& given = Access::state(padding);
  fill = given.is_written ? zero_padding : untouched_padding;
  if (given.is_zero_point) return fill_with_zero_point(spec, to, fill);
  if (!given.has_value) return {};
  if (given.dtype != to) return fill_with_number(given.dtype, given.bytes, to, fill);
  repeat_value(given.bytes, to.bytes, fill);
  return {};
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
