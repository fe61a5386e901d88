// Casts runs of elements between any two real dtypes, by the narrowest way that is right.
#pragma once

#include <cmath>

#include "restride/lower/arithmetic.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

// Calls `visit` with a value of the C++ type of an integer dtype.
template <class Visit>
void with_integer_type(DType type, Visit visit) {
  const bool is_signed = type.kind == DType::Kind::signed_int;
  if (type.bytes == 1) is_signed ? visit(std::int8_t{}) : visit(std::uint8_t{});
  if (type.bytes == 2) is_signed ? visit(std::int16_t{}) : visit(std::uint16_t{});
  if (type.bytes == 4) is_signed ? visit(std::int32_t{}) : visit(std::uint32_t{});
  if (type.bytes == 8) is_signed ? visit(std::int64_t{}) : visit(std::uint64_t{});
}

// Rounding twice can differ from rounding once, unless the first rounding is to odd: inexact
// results get their last bit set. These two do that, on the way to a narrower float.
inline float to_float_rounded_to_odd(double value) {
  const float nearest = hidden(static_cast<float>(value));
  const std::uint64_t exact = magnitude_bits(value);
  const std::uint64_t rounded = magnitude_bits(nearest);
  if (rounded == exact || !is_finite(value)) return nearest;
  return bit_cast<float>((bit_cast<std::uint32_t>(nearest) - (rounded > exact ? 1 : 0)) | 1);
}

template <class T>
double to_double_rounded_to_odd(T value) {
  constexpr std::uint64_t low_bits = 0x7FF;
  const bool negative = std::is_signed_v<T> && static_cast<int64_t>(value) < 0;
  std::uint64_t size =
      negative ? 0 - static_cast<std::uint64_t>(value) : static_cast<std::uint64_t>(value);
  if (size >> 53 != 0 && (size & low_bits) != 0) size = (size & ~low_bits) | (low_bits + 1);
  return negative ? -static_cast<double>(size) : static_cast<double>(size);
}

template <class T>
T round_and_saturate(double value, int64_t zero_point) {
  constexpr DType type = dtype_of<T>;
  constexpr double past_highest =
      2.0 *
      static_cast<double>(std::uint64_t{1} << (8 * sizeof(T) - (std::is_signed_v<T> ? 2 : 1)));
  if (is_nan(value)) return 0;
  const double rounded = hidden(hidden(std::nearbyint(value)) + static_cast<double>(zero_point));
  if (rounded <= static_cast<double>(lowest_of(type))) return static_cast<T>(lowest_of(type));
  return rounded >= past_highest ? static_cast<T>(~lowest_of(type)) : static_cast<T>(rounded);
}

class RunCaster {
 public:
  RunCaster(const TransformSpec& spec, DType from, DType to, CastFinder find)
      : from_(from),
        to_(to),
        direct_(find(from, to)),
        to_f32_(find(from, dtype::f32)),
        from_f32_(find(dtype::f32, to)) {
    const bool only_casts = spec.kind == TransformSpec::Kind::cast;
    if (only_casts && from == to) {
      way_ = Way::copy;
    } else if (needs_f64(spec, from, to)) {
      way_ = only_casts && is_integer(from) && is_integer(to) ? Way::integers : Way::f64;
    } else {
      way_ = direct_ != nullptr ? Way::direct : Way::through_f32;
    }
  }

  // One number as an element of a real dtype.
  static void write_constant(double value, DType type, CastFinder find, Byte* dst) {
    const Transform cast = Transform::cast();
    RunCaster(Access::state(cast), dtype::f64, type, find)(
        {reinterpret_cast<const Byte*>(&value), dst, 1}, no_arithmetic);
  }

  const char* name() const {
    constexpr const char* names[] = {"copies bits", "vectors in f32",
                                     "vectors in f32, in two steps", "scalars in i64",
                                     "scalars in f64"};
    return names[static_cast<int>(way_)];
  }

  void operator()(const Run& runs, const Arithmetic& arithmetic) const {
    if (way_ == Way::direct) return direct_(runs, arithmetic);
    for_each_repeat(runs, [&](const Run& run) {
      for (int64_t done = 0; done < run.count; done += piece) {
        Run part = shifted(run, done * from_.bytes, done * to_.bytes);
        part.count = lesser(piece, run.count - done);
        if (way_ == Way::copy) std::memcpy(part.dst, part.src, to_size(part.count * to_.bytes));
        if (way_ == Way::through_f32) through_f32(part, arithmetic);
        if (way_ == Way::integers) through_i64(part.src, part.dst, part.count);
        if (way_ == Way::f64) through_f64(part.src, part.dst, part.count, arithmetic);
      }
    });
  }

 private:
  enum class Way { copy, direct, through_f32, integers, f64 };
  static constexpr int64_t piece = 256;

  static Byte* bytes_of(float* values) { return reinterpret_cast<Byte*>(values); }

  void through_f32(const Run& run, const Arithmetic& arithmetic) const {
    float values[piece];
    Byte* floats = bytes_of(values);
    to_f32_({run.src, floats, run.count, run.later_src, floats}, arithmetic);
    from_f32_({floats, run.dst, run.count, floats, run.later_dst},
              {0, 1, 1, false, arithmetic.zero_point});
  }

  // A u64 past i64's range would saturate in any other type too.
  void through_i64(const Byte* src, Byte* dst, int64_t count) const {
    int64_t values[piece] = {};
    with_integer_type(from_, [&](auto type) {
      for (int64_t i = 0; i < count; ++i, src += sizeof type) {
        values[i] = static_cast<int64_t>(+read_element<decltype(type)>(src));
        if (std::is_same_v<decltype(type), std::uint64_t> && values[i] < 0) values[i] = INT64_MAX;
      }
    });
    with_integer_type(to_, [&](auto type) {
      for (int64_t i = 0; i < count; ++i, dst += sizeof type) {
        write_element(
            dst, static_cast<decltype(type)>(clamp(values[i], lowest_of(to_), highest_of(to_))));
      }
    });
  }

  void through_f64(const Byte* src, Byte* dst, int64_t count, const Arithmetic& a) const {
    double values[piece];
    read_f64(src, values, count);
    for (int64_t i = 0; i < count; ++i) {
      values[i] = a.divides
                      ? quotient(difference(quotient(values[i], a.divisor), a.offset), a.scale)
                      : product(difference(values[i], a.offset), a.scale);
    }
    write_f64(values, dst, count, a.zero_point);
  }

  void read_f64(const Byte* src, double* values, int64_t count) const {
    if (from_ == dtype::f64) {
      std::memcpy(values, src, to_size(count) * sizeof(double));
    } else if (is_float(from_)) {
      float floats[piece];
      to_f32_({src, bytes_of(floats), count}, no_arithmetic);
      for (int64_t i = 0; i < count; ++i) values[i] = floats[i];
    } else if (from_ == dtype::boolean) {
      for (int64_t i = 0; i < count; ++i) values[i] = src[i] != 0 ? 1 : 0;
    } else {
      const bool narrows = is_float(to_) && to_ != dtype::f64;
      with_integer_type(from_, [&](auto type) {
        for (int64_t i = 0; i < count; ++i, src += sizeof type) {
          const auto value = read_element<decltype(type)>(src);
          values[i] = narrows ? to_double_rounded_to_odd(value) : static_cast<double>(value);
        }
      });
    }
  }

  void write_f64(const double* values, Byte* dst, int64_t count, int64_t zero_point) const {
    if (to_ == dtype::f64) {
      std::memcpy(dst, values, to_size(count) * sizeof(double));
    } else if (is_float(to_)) {
      float floats[piece] = {};
      for (int64_t i = 0; i < count; ++i) {
        floats[i] =
            to_ == dtype::f32 ? static_cast<float>(values[i]) : to_float_rounded_to_odd(values[i]);
      }
      from_f32_({bytes_of(floats), dst, count}, no_arithmetic);
    } else if (to_ == dtype::boolean) {
      for (int64_t i = 0; i < count; ++i) dst[i] = is_zero(values[i]) ? 0 : 1;
    } else {
      with_integer_type(to_, [&](auto type) {
        for (int64_t i = 0; i < count; ++i, dst += sizeof type) {
          write_element(dst, round_and_saturate<decltype(type)>(values[i], zero_point));
        }
      });
    }
  }

  DType from_;
  DType to_;
  Way way_;
  Cast direct_;
  Cast to_f32_;
  Cast from_f32_;
};

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
