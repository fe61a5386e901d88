// The tier for every other CPU, and for builds without xsimd: the compiler's generic vectors, or
// else plain arrays. simd.hpp says what each function does.
#pragma once

#include <cstring>
#include <utility>

#include "restride/detail/base/integers.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace simd {

inline constexpr int lanes = 1;
inline constexpr bool has_streaming = false;
inline constexpr bool has_byte_shuffle = false;
inline constexpr int permuted_bytes = 0;
inline constexpr bool has_masks = false;
inline constexpr int max_structure_bytes = 0;

#ifdef RESTRIDE_SHUFFLE

using Vector = Byte RESTRIDE_VECTOR_OF(16);

template <class Pick, int... Bytes>
RESTRIDE_INLINE Vector pick_bytes(Vector a, Vector b,
                                  std::integer_sequence<int, Bytes...> /*all*/) {
  return RESTRIDE_SHUFFLE(a, b, Pick::source_of(Bytes)...);
}

#else

struct Vector {
  Byte bytes[16];
};

template <class Pick, int... Bytes>
RESTRIDE_INLINE Vector pick_bytes(Vector a, Vector b,
                                  std::integer_sequence<int, Bytes...> /*all*/) {
  return {{(Pick::source_of(Bytes) < 16 ? a : b).bytes[Pick::source_of(Bytes) % 16]...}};
}

#endif

RESTRIDE_INLINE Vector load(const Byte* src) {
  Vector vector;
  std::memcpy(&vector, src, sizeof vector);
  return vector;
}

RESTRIDE_INLINE void store(Byte* dst, Vector vector) { std::memcpy(dst, &vector, sizeof vector); }

}  // namespace simd
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
