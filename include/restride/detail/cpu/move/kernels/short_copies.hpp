// Copies of a few bytes to a few kilobytes, inline, touching no byte outside their range.
#pragma once

#include <cstring>

#include "restride/detail/cpu/move/matrix.hpp"
#include "restride/detail/cpu/simd/simd.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

template <int Bytes>
RESTRIDE_INLINE void move_exactly(Byte* dst, const Byte* src) {
  if constexpr (Bytes < simd::vector_bytes) {
    std::memcpy(dst, src, Bytes);
  } else {
    RESTRIDE_UNROLL
    for (int i = 0; i < Bytes; i += simd::vector_bytes) simd::store(dst + i, simd::load(src + i));
  }
}

// From Bytes to twice that, as two moves that overlap.
template <int Bytes>
RESTRIDE_INLINE void move_ends(Byte* dst, const Byte* src, int64_t bytes) {
  move_exactly<Bytes>(dst, src);
  move_exactly<Bytes>(dst + bytes - Bytes, src + bytes - Bytes);
}

// At least one line.
RESTRIDE_INLINE void move_lines(Byte* dst, const Byte* src, int64_t bytes) {
  const int64_t last = bytes - line_bytes;
  for (int64_t i = 0; i < last; i += line_bytes) move_exactly<line_bytes>(dst + i, src + i);
  move_exactly<line_bytes>(dst + last, src + last);
}

// At most 16 bytes.
inline void move_within_lane(Byte* dst, const Byte* src, int64_t bytes) {
  if (bytes >= 8) return move_ends<8>(dst, src, bytes);
  if (bytes >= 4) return move_ends<4>(dst, src, bytes);
  if (bytes >= 2) return move_ends<2>(dst, src, bytes);
  if (bytes == 1) *dst = *src;
}

inline void move_bytes(Byte* dst, const Byte* src, int64_t bytes) {
  if (bytes >= line_bytes) return move_lines(dst, src, bytes);
  if (bytes >= 32) return move_ends<32>(dst, src, bytes);
  if (bytes >= 16) return move_ends<16>(dst, src, bytes);
  move_within_lane(dst, src, bytes);
}

inline constexpr int line_vectors = line_bytes / simd::vector_bytes;

// `dst` is the start of a line.
RESTRIDE_INLINE void stream_line(Byte* dst, const Byte* src) {
  RESTRIDE_UNROLL
  for (int i = 0; i < line_bytes; i += simd::vector_bytes)
    simd::stream(dst + i, simd::load(src + i));
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
