// Casts runs of elements between any two real dtypes, by the narrowest way that is right.
#pragma once

#include "restride/detail/element/rounding.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

class RunCaster {
 public:
  RunCaster(const TransformSpec& spec, DType from, DType to, CastFinder find)
      : from_(from),
        to_(to),
        way_(way_of(spec, from, to)),
        direct_(way_ == Way::f32 ? find(from, to) : nullptr),
        to_f32_(find(from, dtype::f32)),
        from_f32_(find(dtype::f32, to)) {}

  // One number as an element of a real dtype.
  static void write_constant(double value, DType type, CastFinder find, Byte* dst) {
    const Transform cast = Transform::cast();
    RunCaster(Access::state(cast), dtype::f64, type, find)(
        {reinterpret_cast<const Byte*>(&value), dst, 1}, no_arithmetic);
  }

  // A pixel of the source's dtype that is not in the source, as it arrives in a channel.
  static void write_transformed(double value, const TransformSpec& spec, DType from, DType to,
                                int64_t channel, CastFinder find, Byte* dst) {
    Byte element[sizeof(double)];
    write_constant(value, from, find, element);
    RunCaster(spec, from, to, find)({element, dst, 1}, arithmetic_of(spec, from, to, channel));
  }

  // The value of a channel that the map gives no source. On the way to a model, an added alpha is
  // a full pixel that goes the way of the others.
  static void write_constant_channel(const TransformSpec& spec, DType from, DType to,
                                     int64_t channel, CastFinder find, Byte* dst) {
    if (!spec.map.constant_is_alpha || spec.describes_source ||
        (is_float(from) && is_integer(to) && spec.kind != TransformSpec::Kind::quantise)) {
      return write_constant(spec.map.constant_is_alpha ? full_scale(to) : spec.map.constant, to,
                            find, dst);
    }
    write_transformed(full_scale(from), spec, from, to, channel, find, dst);
  }

  const char* name() const {
    constexpr const char* names[] = {"copies bits", "vectors in f32, in two steps",
                                     "scalars in i64", "scalars in f64"};
    return direct_ != nullptr ? "vectors in f32" : names[static_cast<int>(way_)];
  }

  void operator()(const Run& runs, const Arithmetic& arithmetic) const {
    if (direct_ != nullptr) return direct_(runs, arithmetic);
    for_each_repeat(runs, [&](const Run& run) {
      for (int64_t done = 0; done < run.count; done += piece) {
        Run part = shifted(run, done * from_.bytes, done * to_.bytes);
        part.count = lesser(piece, run.count - done);
        if (way_ == Way::copy) std::memcpy(part.dst, part.src, to_size(part.count * to_.bytes));
        if (way_ == Way::f32) through_f32(part, arithmetic);
        if (way_ == Way::integers) through_i64(part.src, part.dst, part.count);
        if (way_ == Way::f64) through_f64(part.src, part.dst, part.count, arithmetic);
      }
    });
  }

 private:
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
      values[i] = apply_in_f64(values[i], a.offset, a.scale, a.divisor, a.divides);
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
