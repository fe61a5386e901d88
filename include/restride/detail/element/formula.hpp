// What a back end sees of a Transform: for each channel, three numbers and a zero point.
#pragma once

#include "restride/detail/base/bits.hpp"
#include "restride/detail/lower/box.hpp"
#include "restride/transform.hpp"

namespace restride::detail {

//   y = (x - offset) * scale,  or where it divides,  y = (x / divisor - offset) / scale
struct Arithmetic {
  // No default values: the constructor that they imply would be shared between instruction sets.
  double offset;
  double scale;
  double divisor;
  bool divides;
  int64_t zero_point;
};

inline constexpr Arithmetic no_arithmetic{0, 1, 1, false, 0};

// What an element becomes between its two dtypes.
enum class Way { copy, f32, integers, f64 };

// Consecutive elements to convert.
struct Run {
  const Byte* src;
  Byte* dst;
  int64_t count;
  // Runs of the same length that will be needed soon. They are prefetched along the way.
  const Byte* later_src = src;
  const Byte* later_dst = dst;
  Loop repeat = {1, 0, 0};  // Short runs go many to a call.
};

using Cast = void (*)(const Run& run, const Arithmetic& arithmetic);

// One tier's casts in f32. Null for a pair that has none: that goes through f32 in two steps, or
// is no f32 matter at all.
using CastFinder = Cast (*)(DType from, DType to);

inline namespace RESTRIDE_ISA {

// The same run further on.
constexpr Run shifted(const Run& run, int64_t src_bytes, int64_t dst_bytes) {
  return {run.src + src_bytes,       run.dst + dst_bytes,       run.count,
          run.later_src + src_bytes, run.later_dst + dst_bytes, run.repeat};
}

// Calls `visit` with each repeat as a run of its own.
template <class Visit>
RESTRIDE_INLINE void for_each_repeat(Run run, Visit visit) {
  const Loop repeat = run.repeat;
  run.repeat = {1, 0, 0};
  for (int64_t i = 0; i < repeat.count; ++i)
    visit(shifted(run, i * repeat.src_step_bytes, i * repeat.dst_step_bytes));
}

constexpr bool is_integer(DType type) {
  return type.kind == DType::Kind::signed_int || type.kind == DType::Kind::unsigned_int;
}

constexpr bool is_float(DType type) {
  return type.kind == DType::Kind::floating || type.kind == DType::Kind::bfloat;
}

constexpr bool is_real(DType type) {
  return is_named(type) && (is_integer(type) || is_float(type) || type == dtype::boolean);
}

constexpr int64_t lowest_of(DType integer) {
  return integer.kind == DType::Kind::signed_int ? INT64_MIN >> (64 - 8 * integer.bytes) : 0;
}

// u64's does not fit, and is given as i64's.
constexpr int64_t highest_of(DType integer) {
  const int64_t bits = 8 * integer.bytes - (integer.kind == DType::Kind::signed_int ? 1 : 0);
  return INT64_MAX >> (63 - lesser(bits, 63));
}

// A fully bright or opaque pixel.
constexpr double full_scale(DType pixel) {
  return is_integer(pixel) ? static_cast<double>(highest_of(pixel)) : 1;
}

constexpr bool is_per_channel(const TransformSpec& spec) {
  return spec.shift.size() != 1 || spec.factor.size() != 1;
}

// f32 holds every value of the smaller types. It serves for i32 too, unless the result is an
// integer that could have been exact.
constexpr bool needs_f64(const TransformSpec& spec, DType from, DType to) {
  const auto is_wide = [](DType type) {
    return type.bytes == 8 || type == dtype::u32 || type == dtype::boolean;
  };
  return is_wide(from) || is_wide(to) ||
         (to == dtype::i32 && (from == dtype::i32 || spec.kind == TransformSpec::Kind::quantise));
}

constexpr Way way_of(const TransformSpec& spec, DType from, DType to) {
  const bool only_casts = spec.kind == TransformSpec::Kind::cast;
  if (only_casts && from == to) return Way::copy;
  if (!needs_f64(spec, from, to)) return Way::f32;
  return only_casts && is_integer(from) && is_integer(to) ? Way::integers : Way::f64;
}

inline Arithmetic arithmetic_of(const TransformSpec& spec, DType from, DType to, int64_t channel) {
  using Kind = TransformSpec::Kind;
  const double shift = spec.shift[channel];
  const double factor = spec.factor[channel];
  const double unit =
      spec.units == Units::pixels ? 1 : full_scale(spec.kind == Kind::normalise ? from : to);
  switch (spec.kind) {
    case Kind::normalise:
      if (spec.exact) return {shift, factor, unit, true, 0};
      return {product(shift, unit), quotient(1, product(factor, unit)), 1, false, 0};
    case Kind::denormalise:
      return {quotient(difference(0, shift), factor), product(factor, unit), 1, false, 0};
    case Kind::quantise:
      return {0, spec.exact ? factor : quotient(1, factor), 1, spec.exact,
              static_cast<int64_t>(shift)};
    default: return {shift, factor, 1, false, 0};
  }
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
