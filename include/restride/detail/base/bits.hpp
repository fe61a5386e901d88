// Scalar floating point that means the same under any compiler flags.
#pragma once

#include <string.h>

#include <type_traits>

#include "restride/detail/base/integers.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

template <class T>
RESTRIDE_ANYWHERE RESTRIDE_INLINE T read_element(const void* address) {
  T value;
  memcpy(&value, address, sizeof value);
  return value;
}

template <class T>
RESTRIDE_ANYWHERE RESTRIDE_INLINE void write_element(void* address, T value) {
  memcpy(address, &value, sizeof value);
}

template <class To, class From>
RESTRIDE_ANYWHERE RESTRIDE_INLINE To bit_cast(From value) {
  static_assert(sizeof(To) == sizeof(From));
  return read_element<To>(&value);
}

template <class T>
RESTRIDE_ANYWHERE RESTRIDE_INLINE T hidden(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    RESTRIDE_HIDE(RESTRIDE_SCALAR_PLACE, value);
  } else {
    RESTRIDE_HIDE("+r", value);
  }
  return value;
}

RESTRIDE_ANYWHERE inline double sum(double a, double b) { return hidden(hidden(a) + hidden(b)); }
RESTRIDE_ANYWHERE inline double difference(double a, double b) {
  return hidden(hidden(a) - hidden(b));
}
RESTRIDE_ANYWHERE inline double product(double a, double b) {
  return hidden(hidden(a) * hidden(b));
}
RESTRIDE_ANYWHERE inline double quotient(double a, double b) {
  return hidden(hidden(a) / hidden(b));
}

// By their bits, since -ffast-math assumes that neither NaN nor infinity exists.
inline constexpr std::uint64_t infinity_bits = std::uint64_t{0x7FF} << 52;
RESTRIDE_ANYWHERE inline std::uint64_t magnitude_bits(double value) {
  return hidden(bit_cast<std::uint64_t>(value)) << 1 >> 1;
}
RESTRIDE_ANYWHERE inline bool is_nan(double value) { return magnitude_bits(value) > infinity_bits; }
RESTRIDE_ANYWHERE inline bool is_finite(double value) {
  return magnitude_bits(value) < infinity_bits;
}
RESTRIDE_ANYWHERE inline bool is_zero(double value) { return magnitude_bits(value) == 0; }

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
