// The arithmetic that every transform comes down to, and the precision that it is done in.
#pragma once

#include "restride/detail/base/bits.hpp"
#include "restride/detail/element/dtype_table.hpp"

namespace restride::detail {

enum class Scaling {
  none,      // y = x
  multiply,  // y = (x - offset) * scale
  divide,    // y = (x / divisor - offset) / scale
};

// One channel's numbers. The zero point is added to an integer result, after rounding.
struct Constants {
  double offset;
  double scale;
  int64_t zero_point;
};

// What an element becomes between its two dtypes.
enum class Way { copy, f32, integers, f64 };

inline namespace RESTRIDE_ISA {

// f32 holds every value of the smaller types. It serves for i32 too, unless the result is an
// integer that could have been exact.
constexpr Way way_of(DType from, DType to, bool only_casts, bool quantises) {
  const auto is_wide = [](DType type) {
    return type.bytes == 8 || type == dtype::u32 || type == dtype::boolean;
  };
  if (only_casts && from == to) return Way::copy;
  const bool could_be_exact = to == dtype::i32 && (from == dtype::i32 || quantises);
  if (!is_wide(from) && !is_wide(to) && !could_be_exact) return Way::f32;
  return only_casts && is_integer(from) && is_integer(to) ? Way::integers : Way::f64;
}

// One element's y, with each operand and each result rounded to f32 if `in_f32`. An f64 has over
// twice an f32's digits, so computing in f64 and then rounding gives just what f32 arithmetic does.
RESTRIDE_ANYWHERE inline double apply_formula(double x, double offset, double scale, double divisor,
                                              bool divides, bool in_f32) {
  const auto rounded = [=](double value) {
    return in_f32 ? double{hidden(static_cast<float>(value))} : value;
  };
  const double in_units = divides ? rounded(quotient(rounded(x), rounded(divisor))) : rounded(x);
  const double shifted = rounded(difference(in_units, rounded(offset)));
  return rounded(divides ? quotient(shifted, rounded(scale)) : product(shifted, rounded(scale)));
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
