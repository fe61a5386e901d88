// The roundings of the f64 path. The CPU and the GPU compile this same source.
#pragma once

#include <cmath>

#include "restride/detail/element/formula.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

// Calls `visit` with a value of the C++ type of an integer dtype.
template <class Visit>
RESTRIDE_ANYWHERE void with_integer_type(DType type, Visit visit) {
  const bool is_signed = type.kind == DType::Kind::signed_int;
  if (type.bytes == 1) is_signed ? visit(std::int8_t{}) : visit(std::uint8_t{});
  if (type.bytes == 2) is_signed ? visit(std::int16_t{}) : visit(std::uint16_t{});
  if (type.bytes == 4) is_signed ? visit(std::int32_t{}) : visit(std::uint32_t{});
  if (type.bytes == 8) is_signed ? visit(std::int64_t{}) : visit(std::uint64_t{});
}

// Rounding twice can differ from rounding once, unless the first rounding is to odd: inexact
// results get their last bit set. These two do that, on the way to a narrower float.
RESTRIDE_ANYWHERE inline float to_float_rounded_to_odd(double value) {
  const float nearest = hidden(static_cast<float>(value));
  const std::uint64_t exact = magnitude_bits(value);
  const std::uint64_t rounded = magnitude_bits(nearest);
  if (rounded == exact || !is_finite(value)) return nearest;
  return bit_cast<float>((bit_cast<std::uint32_t>(nearest) - (rounded > exact ? 1 : 0)) | 1);
}

template <class T>
RESTRIDE_ANYWHERE double to_double_rounded_to_odd(T value) {
  constexpr std::uint64_t low_bits = 0x7FF;
  const bool negative = std::is_signed_v<T> && static_cast<int64_t>(value) < 0;
  std::uint64_t size =
      negative ? 0 - static_cast<std::uint64_t>(value) : static_cast<std::uint64_t>(value);
  if (size >> 53 != 0 && (size & low_bits) != 0) size = (size & ~low_bits) | (low_bits + 1);
  return negative ? -static_cast<double>(size) : static_cast<double>(size);
}

template <class T>
RESTRIDE_ANYWHERE T round_and_saturate(double value, int64_t zero_point) {
  constexpr double past_highest =
      2.0 *
      static_cast<double>(std::uint64_t{1} << (8 * sizeof(T) - (std::is_signed_v<T> ? 2 : 1)));
  constexpr int64_t lowest = lowest_of(dtype_of<T>);
  if (is_nan(value)) return 0;
  const double rounded = hidden(hidden(std::nearbyint(value)) + static_cast<double>(zero_point));
  if (rounded <= static_cast<double>(lowest)) return static_cast<T>(lowest);
  return rounded >= past_highest ? static_cast<T>(~lowest) : static_cast<T>(rounded);
}

// One element's y, as Arithmetic describes it.
RESTRIDE_ANYWHERE inline double apply_in_f64(double x, double offset, double scale, double divisor,
                                             bool divides) {
  return divides ? quotient(difference(quotient(x, divisor), offset), scale)
                 : product(difference(x, offset), scale);
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
