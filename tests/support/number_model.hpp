// The oracle for casts: numbers as long doubles, and formats by their definitions. It shares no
// method with the library: floats are decoded with ldexp and rounded by comparing neighbours.
#pragma once

#include <cmath>
#include <cstring>
#include <limits>
#include <restride/dtype.hpp>
#include <vector>

namespace restride::test {

using Real = long double;

template <class T>
T read_as(const void* address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

// f16 has 10 bits of fraction, and bf16 has 7. With `unbounded`, infinity is the next power of two.
inline Real decode_small_float(int bits, int fraction_bits, bool unbounded = false) {
  const int top = (1 << (15 - fraction_bits)) - 1;
  const int exponent = bits >> fraction_bits & top;
  const int fraction = bits & ((1 << fraction_bits) - 1);
  Real size = std::ldexp(Real(fraction + (exponent != 0 ? 1 << fraction_bits : 0)),
                         (exponent != 0 ? exponent : 1) - top / 2 - fraction_bits);
  if (exponent == top && !unbounded) size = fraction == 0 ? HUGE_VALL : NAN;
  return bits >> 15 != 0 ? -size : size;
}

inline std::uint16_t encode_small_float(Real value, int fraction_bits) {
  const int infinity = ((1 << (15 - fraction_bits)) - 1) << fraction_bits;
  if (std::isnan(value)) return static_cast<std::uint16_t>(infinity | 1);
  const Real size = std::fabs(value);
  int below = 0;
  for (int bit = 1 << 14; bit > 0; bit /= 2) {
    if (below + bit < infinity && decode_small_float(below + bit, fraction_bits) <= size)
      below += bit;
  }
  const Real middle = (decode_small_float(below, fraction_bits) +
                       decode_small_float(below + 1, fraction_bits, true)) /
                      2;
  const bool up = size > middle || (size == middle && below % 2 == 1);
  return static_cast<std::uint16_t>((below + (up ? 1 : 0)) | (std::signbit(value) ? 0x8000 : 0));
}

// With `unbounded`, the patterns past the largest number go on as if they were numbers too.
inline Real decode_fp8(DType type, int bits, bool unbounded = false) {
  if (type == dtype::f8e5m2) return decode_small_float(bits << 8, 10, unbounded);
  const int exponent = bits >> 3 & 15;
  Real size = exponent == 0 ? std::ldexp(Real(bits & 7), -9)
                            : std::ldexp(Real(8 + (bits & 7)), exponent - 10);
  if ((bits & 0x7F) == 0x7F && !unbounded) size = NAN;
  return bits >> 7 != 0 ? -size : size;
}

inline std::uint8_t encode_fp8(DType type, Real value, bool saturates = true) {
  if (std::isnan(value)) return 0x7F;
  const int largest = type == dtype::f8e5m2 ? 0x7B : 0x7E;
  int nearest = 0;
  while (nearest <= largest) {
    const Real middle = (decode_fp8(type, nearest) + decode_fp8(type, nearest + 1, true)) / 2;
    if (std::fabs(value) < middle || (std::fabs(value) == middle && nearest % 2 == 0)) break;
    ++nearest;
  }
  if (saturates && nearest > largest) nearest = largest;
  return static_cast<std::uint8_t>(nearest | (std::signbit(value) ? 0x80 : 0));
}

inline bool is_fp8(DType type) { return type == dtype::f8e4m3fn || type == dtype::f8e5m2; }

inline bool is_whole(DType type) {
  return type.kind == DType::Kind::signed_int || type.kind == DType::Kind::unsigned_int;
}

// Calls `visit` with a value of the C++ type of any real dtype but bool and the floats below f32.
template <class Visit>
void with_native_type(DType type, Visit visit) {
  const auto attempt = [&](auto... values) {
    ((dtype_of<decltype(values)> == type ? visit(values) : void()), ...);
  };
  attempt(std::int8_t{}, std::int16_t{}, std::int32_t{}, std::int64_t{}, std::uint8_t{},
          std::uint16_t{}, std::uint32_t{}, std::uint64_t{}, float{}, double{});
}

inline Real decode(DType type, const void* address) {
  if (type == dtype::f16) return decode_small_float(read_as<std::uint16_t>(address), 10);
  if (type == dtype::bf16) return decode_small_float(read_as<std::uint16_t>(address), 7);
  if (is_fp8(type)) return decode_fp8(type, read_as<std::uint8_t>(address));
  Real value = read_as<std::uint8_t>(address) != 0 ? 1 : 0;
  with_native_type(
      type, [&](auto native) { value = static_cast<Real>(read_as<decltype(native)>(address)); });
  return value;
}

inline void encode(DType type, Real value, void* address, Real zero_point = 0) {
  const auto put = [&](auto element) { std::memcpy(address, &element, sizeof element); };
  if (type == dtype::f16) put(encode_small_float(value, 10));
  if (type == dtype::bf16) put(encode_small_float(value, 7));
  if (is_fp8(type)) put(encode_fp8(type, value));
  if (type == dtype::boolean) put(value != 0);
  with_native_type(type, [&](auto native) {
    using Limits = std::numeric_limits<decltype(native)>;
    if (Limits::is_integer) {
      value = std::isnan(value)
                  ? 0
                  : std::fmin(std::fmax(std::rint(value) + zero_point, Real(Limits::lowest())),
                              Real(Limits::max()));
    }
    put(static_cast<decltype(native)>(value));
  });
}

// The same bits, or both NaN.
inline bool same_number(DType type, const void* a, const void* b) {
  return std::memcmp(a, b, static_cast<std::size_t>(type.bytes)) == 0 ||
         (std::isnan(decode(type, a)) && std::isnan(decode(type, b)));
}

// The commonest eight first. Where a long double cannot hold 64-bit integers, as on 32-bit Arm,
// this oracle cannot judge them.
inline const std::vector<DType> real_dtypes = [] {
  std::vector<DType> types{dtype::u8,      dtype::i8,       dtype::u16,   dtype::i16, dtype::i32,
                           dtype::f16,     dtype::bf16,     dtype::f32,   dtype::u32, dtype::f64,
                           dtype::boolean, dtype::f8e4m3fn, dtype::f8e5m2};
  if (std::numeric_limits<Real>::digits >= 64) types.insert(types.end(), {dtype::i64, dtype::u64});
  return types;
}();

}  // namespace restride::test
