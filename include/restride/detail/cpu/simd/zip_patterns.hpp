// The zips and unzips as patterns of bytes, for tiers that leave the choice of instruction to the
// compiler. Each says which of the 32 bytes of (a, b) ends up in a byte of the result.
#pragma once

#include <utility>

#include "restride/detail/base/isa.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace simd {

template <int Bytes, int Half>
struct Zip {
  static constexpr int source_of(int byte) {
    const int element = byte / Bytes;
    return element % 2 * 16 + Half * 8 + element / 2 * Bytes + byte % Bytes;
  }
};

template <int Bytes, int Parity>
struct Unzip {
  static constexpr int source_of(int byte) {
    return (byte / Bytes * 2 + Parity) * Bytes + byte % Bytes;
  }
};

using AllBytes = std::make_integer_sequence<int, 16>;

}  // namespace simd
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
