// Integer helpers for sizes and offsets.
#pragma once

#include <cstddef>
#include <cstdint>

#include "restride/detail/base/isa.hpp"

namespace restride {

using std::int64_t;

namespace detail {

using Byte = std::uint8_t;

// No layout spans more than this, which leaves room to add a few offsets without overflow.
inline constexpr int64_t max_bytes = sizeof(void*) >= 8 ? int64_t{1} << 60 : INT32_MAX;

inline namespace RESTRIDE_ISA {

constexpr int64_t lesser(int64_t a, int64_t b) { return b < a ? b : a; }
constexpr int64_t greater(int64_t a, int64_t b) { return a < b ? b : a; }
constexpr int64_t clamp(int64_t value, int64_t low, int64_t high) {
  return lesser(greater(value, low), high);
}
constexpr int64_t magnitude(int64_t value) { return value < 0 ? -value : value; }

// For the numbers that planning meets, several times faster on older x86 cores than a / b.
constexpr int64_t divide_down(int64_t value, int64_t divisor) {
  const bool is_short = ((value | divisor) >> 32) == 0;
  return is_short ? static_cast<std::uint32_t>(value) / static_cast<std::uint32_t>(divisor)
                  : value / divisor;
}
constexpr int64_t divide_up(int64_t value, int64_t divisor) {
  return divide_down(value + divisor - 1, divisor);
}
constexpr int64_t round_up(int64_t value, int64_t multiple) {
  return divide_up(value, multiple) * multiple;
}
constexpr bool is_power_of_two(int64_t value) { return value > 0 && (value & (value - 1)) == 0; }

constexpr int64_t ceil_power_of_two(int64_t value) {
  int64_t power = 1;
  while (power < value) power *= 2;
  return power;
}

// Rounded down.
constexpr int log2_of(int64_t value) {
  int bits = 0;
  while (value >> bits > 1) ++bits;
  return bits;
}

constexpr int64_t gcd(int64_t a, int64_t b) { return b == 0 ? a : gcd(b, a % b); }

// a * b for non-negative factors. Anything past max_bytes comes out as max_bytes + 1, so a chain
// of products needs one check at its end.
constexpr int64_t saturating_product(int64_t a, int64_t b) {
  const bool cannot_wrap = ((a | b) >> 31) == 0;  // Spares the division in the usual case.
  if (cannot_wrap || b == 0 || a <= max_bytes / b) return lesser(a * b, max_bytes + 1);
  return max_bytes + 1;
}

constexpr std::size_t to_size(int64_t value) { return static_cast<std::size_t>(value); }

}  // namespace RESTRIDE_ISA
}  // namespace detail
}  // namespace restride
