// Copies of a few bytes to a few kilobytes, inline, touching no byte outside their range.
#pragma once

#include <cstring>

#include "restride/detail/cpu/move/move_step.hpp"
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

inline int64_t bytes_past_line(const Byte* address) {
  return static_cast<int64_t>(reinterpret_cast<std::uintptr_t>(address) % line_bytes);
}

// Whole lines bypass the cache. A partial one would be slow that way, so the ends do not.
inline void stream_bytes(Byte* dst, const Byte* src, int64_t bytes) {
  int64_t done = lesser(bytes, (line_bytes - bytes_past_line(dst)) % line_bytes);
  if (done != 0) move_bytes(dst, src, done);
  for (; done + line_bytes <= bytes; done += line_bytes) {
    RESTRIDE_UNROLL
    for (int i = 0; i < line_bytes; i += simd::vector_bytes) {
      simd::stream(dst + done + i, simd::load(src + done + i));
    }
  }
  if (done != bytes) move_bytes(dst + done, src + done, bytes - done);
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
