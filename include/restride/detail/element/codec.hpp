// Decoding and encoding one element of any real dtype. This defines what every cast gives: the GPU
// compiles this same source, constants are made with it, and the CPU's vector kernels must agree.
//
// An element travels in the low bits of a 64-bit word. The functions that choose by dtype hand the
// chosen function to a visitor, so that a GPU thread chooses once for all of its elements.
#pragma once

#include <cmath>

#include "restride/detail/element/dtype_table.hpp"
#include "restride/detail/element/small_floats.hpp"

namespace restride::detail {

using ElementBits = std::uint64_t;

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

// Rounding twice can differ from rounding once, unless the first rounding is "to odd": it clears
// the low bits, and sets the bit above them if any was set. That leaves a trace of whether the
// number was exact, which is all that a later, coarser rounding needs.
template <int LowBits>
RESTRIDE_ANYWHERE RESTRIDE_INLINE std::uint64_t rounded_to_odd(std::uint64_t bits) {
  constexpr std::uint64_t low = (std::uint64_t{1} << LowBits) - 1;
  return (bits | ((bits & low) + low)) & ~low;
}

// For an f64 on its way to a float narrower than f32. It keeps 13 bits of fraction: more than f16
// needs, and few enough for an f32 to hold them even among bf16's subnormal numbers.
RESTRIDE_ANYWHERE RESTRIDE_INLINE float to_float_rounded_to_odd(double value) {
  return static_cast<float>(bit_cast<double>(rounded_to_odd<39>(bit_cast<std::uint64_t>(value))));
}

// For a 64-bit integer on its way through f64 to a narrower float. Afterwards f64 holds it exactly.
template <class T>
RESTRIDE_ANYWHERE RESTRIDE_INLINE T with_53_bits(T integer) {
  constexpr std::uint64_t bias = std::is_signed_v<T> ? std::uint64_t{1} << 53 : 0;
  const auto bits = static_cast<std::uint64_t>(integer);
  const bool is_exact = (bits + bias) >> (std::is_signed_v<T> ? 54 : 53) == 0;
  return static_cast<T>(is_exact ? bits : rounded_to_odd<11>(bits));
}

template <class T>
RESTRIDE_ANYWHERE T round_and_saturate(double value, int64_t zero_point) {
  constexpr int value_bits = 8 * sizeof(T) - (std::is_signed_v<T> ? 1 : 0);
  constexpr double past_highest = 2.0 * static_cast<double>(std::uint64_t{1} << (value_bits - 1));
  constexpr int64_t lowest = lowest_of(dtype_of<T>);
  if (is_nan(value)) return 0;
  const double rounded = hidden(hidden(std::nearbyint(value)) + static_cast<double>(zero_point));
  if (rounded <= static_cast<double>(lowest)) return static_cast<T>(lowest);
  return rounded >= past_highest ? static_cast<T>(~lowest) : static_cast<T>(rounded);
}

RESTRIDE_ANYWHERE inline int64_t sign_extended(ElementBits bits, int64_t bytes) {
  const int64_t unused_bits = 64 - 8 * bytes;
  return static_cast<int64_t>(bits << unused_bits) >> unused_bits;
}

// From one integer dtype to the range of another. A u64 past i64's range saturates in any other.
RESTRIDE_ANYWHERE inline ElementBits saturated(DType from, ElementBits bits, int64_t lowest,
                                               int64_t highest) {
  const int64_t value = from.kind == DType::Kind::signed_int ? sign_extended(bits, from.bytes)
                        : bits >> 63 != 0                    ? INT64_MAX
                                                             : static_cast<int64_t>(bits);
  return static_cast<ElementBits>(clamp(value, lowest, highest));
}

// The conversions of 16-bit floats. The GPU has instructions for them, and brings its own.
struct SoftwareHalves {
  using Scalars = SmallFloats<ScalarLanes>;

  static float from_half(std::uint32_t bits) { return Scalars::widen<Float16>(bits); }
  static std::uint32_t to_half(float value) {
    return Scalars::narrow<Float16>(bit_cast<std::uint32_t>(value),
                                    overflow_pattern<Float16>(false));
  }
  static std::uint32_t to_bfloat(float value) {
    return Scalars::narrow_to_bfloat(bit_cast<std::uint32_t>(value));
  }
};

// Calls `visit` with a function from the 32 bits that hold a float of up to 4 bytes to its value.
// `bytes` is apart from `kind` so that a kernel which knows it loses the other branches.
template <class Halves, class Visit>
RESTRIDE_ANYWHERE RESTRIDE_INLINE void with_float_decoder(DType::Kind kind, int64_t bytes,
                                                          Visit visit) {
  using Scalars = SmallFloats<ScalarLanes>;
  if (bytes == 4) {
    visit([](std::uint32_t bits) { return bit_cast<float>(bits); });
  } else if (bytes == 2 && kind == DType::Kind::floating) {
    visit([](std::uint32_t bits) { return Halves::from_half(bits); });
  } else if (bytes == 2) {
    visit([](std::uint32_t bits) { return bit_cast<float>(bits << 16); });
  } else if (kind == DType::Kind::float8_e4m3fn) {
    visit([](std::uint32_t bits) { return Scalars::widen<Float8E4M3FN>(bits); });
  } else {
    visit([](std::uint32_t bits) { return Scalars::widen<Float8E5M2>(bits); });
  }
}

// The way back. The bits of a result above its size mean nothing.
template <class Halves, class Visit>
RESTRIDE_ANYWHERE RESTRIDE_INLINE void with_float_encoder(DType::Kind kind, int64_t bytes,
                                                          bool saturates, Visit visit) {
  const auto visit_narrowing_to = [&](auto storage) {
    using Storage = decltype(storage);
    visit([overflow = overflow_pattern<Storage>(saturates)](float value) {
      return SmallFloats<ScalarLanes>::narrow<Storage>(bit_cast<std::uint32_t>(value), overflow);
    });
  };
  if (bytes == 4) {
    visit([](float value) { return bit_cast<std::uint32_t>(value); });
  } else if (bytes == 2 && kind == DType::Kind::floating) {
    visit([](float value) { return Halves::to_half(value); });
  } else if (bytes == 2) {
    visit([](float value) { return Halves::to_bfloat(value); });
  } else if (kind == DType::Kind::float8_e4m3fn) {
    visit_narrowing_to(Float8E4M3FN{});
  } else {
    visit_narrowing_to(Float8E5M2{});
  }
}

// Whether a value that is decoded as an f64 will be rounded again, to a narrower float.
constexpr bool narrows_after_f64(DType to) { return is_float(to) && to.bytes != 8; }

// Calls `visit` with a function from an element of any real dtype to its value as an f64.
template <class Halves, class Visit>
RESTRIDE_ANYWHERE RESTRIDE_INLINE void with_decoder(DType from, bool narrows, Visit visit) {
  const auto to_double = [=](auto integer) {
    return static_cast<double>(narrows ? with_53_bits(integer) : integer);
  };
  if (from.kind == DType::Kind::boolean) {
    visit([](ElementBits bits) { return bits != 0 ? 1.0 : 0.0; });
  } else if (from.kind == DType::Kind::signed_int) {
    visit([=](ElementBits bits) { return to_double(sign_extended(bits, from.bytes)); });
  } else if (from.kind == DType::Kind::unsigned_int) {
    visit(to_double);
  } else if (from.bytes == 8) {
    visit([](ElementBits bits) { return bit_cast<double>(bits); });
  } else {
    with_float_decoder<Halves>(from.kind, from.bytes, [&](auto decode) {
      visit([=](ElementBits bits) { return double{decode(static_cast<std::uint32_t>(bits))}; });
    });
  }
}

// The way back. It rounds to nearest even. An integer then gets its zero point, and saturates.
template <class Halves, class Visit>
RESTRIDE_ANYWHERE RESTRIDE_INLINE void with_encoder(DType to, int64_t zero_point, bool saturates,
                                                    Visit visit) {
  if (to.kind == DType::Kind::boolean) {
    visit([](double value) { return ElementBits{is_zero(value) ? 0U : 1U}; });
  } else if (is_integer(to)) {
    with_integer_type(to, [&](auto type) {
      using Integer = decltype(type);
      visit([=](double value) {
        return static_cast<ElementBits>(+round_and_saturate<Integer>(value, zero_point));
      });
    });
  } else if (to.bytes == 8) {
    visit([](double value) { return bit_cast<ElementBits>(value); });
  } else if (to.bytes == 4) {
    visit([](double value) {
      return ElementBits{bit_cast<std::uint32_t>(static_cast<float>(value))};
    });
  } else {
    with_float_encoder<Halves>(to.kind, to.bytes, saturates, [&](auto encode) {
      visit([=](double value) { return ElementBits{encode(to_float_rounded_to_odd(value))}; });
    });
  }
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
