// Casts that need no floating point: between integers, and to and from bool.
#pragma once

#include <cstring>
#include <type_traits>

#include "restride/detail/cpu/staged/kernels/batches.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace casts {

inline void copy(const Runs& runs, const CastSettings& settings, const Constants& /*constants*/) {
  for (int64_t i = 0; i < runs.repeat.count; ++i) {
    std::memcpy(runs.dst + i * runs.repeat.dst_step_bytes,
                runs.src + i * runs.repeat.src_step_bytes,
                to_size(runs.count) * static_cast<std::size_t>(settings.operand));
  }
}

// Once a value is in range, its bits are the same in a signed and an unsigned destination. So `To`
// is unsigned, and one kernel serves both.
template <class From, class To>
void integers(const Runs& runs, const CastSettings& settings, const Constants& /*constants*/) {
  const auto lowest = static_cast<From>(settings.lowest);
  const auto highest = static_cast<From>(settings.highest);
  const auto addend = static_cast<To>(settings.operand);
  map_elements<From, To>(runs, [=](From value) {
    const From not_too_low = value < lowest ? lowest : value;
    const From in_range = not_too_low > highest ? highest : not_too_low;
    return static_cast<To>(static_cast<To>(in_range) + addend);
  });
}

template <class From>
void to_bool(const Runs& runs, const CastSettings& settings, const Constants& /*constants*/) {
  const auto mask = static_cast<From>(settings.operand);
  map_elements<From, Byte>(runs, [=](From bits) { return static_cast<Byte>((bits & mask) != 0); });
}

template <class To>
void from_bool(const Runs& runs, const CastSettings& settings, const Constants& /*constants*/) {
  const auto one = static_cast<To>(settings.operand);
  map_elements<Byte, To>(runs, [=](Byte value) {
    if (sizeof(To) < 8) return value != 0 ? one : To{0};
    // For 64-bit results, GCC does not turn that choice into vectors on every tier.
    const auto all_ones_or_none = static_cast<std::int8_t>(value != 0 ? -1 : 0);
    return static_cast<To>(static_cast<To>(all_ones_or_none) & one);
  });
}

}  // namespace casts
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
