// Kernels for elements of half a byte. They are plain loops of a fixed length, which compilers
// vectorise for every tier.
#pragma once

#include "restride/detail/cpu/move/kernel_table.hpp"
#include "restride/detail/cpu/simd/simd.hpp"
#include "restride/detail/element/four_bits.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace kernels {

// Calls `batch(first)` for stretches of a vector's bytes, and `single(i)` if there are fewer than
// that in all. The last stretch may overlap the one before it.
template <class Batch, class Single>
RESTRIDE_INLINE void for_packed_bytes(int64_t bytes, Batch batch, Single single) {
  constexpr int64_t batch_bytes = lesser(simd::vector_bytes, 32);
  if (bytes < batch_bytes) {
    for (int64_t i = 0; i < bytes; ++i) single(hidden(i));  // Hidden, or it is vectorised too.
    return;
  }
  for (int64_t done = 0; done < bytes; done += batch_bytes)
    batch(lesser(done, bytes - batch_bytes), std::integral_constant<int, batch_bytes>());
}

template <int Bytes>
RESTRIDE_INLINE void unpack_bytes(const Byte* __restrict src, Byte* __restrict dst, Byte sign_bit) {
  for (int i = 0; i < Bytes; ++i) {
    dst[2 * i] = static_cast<Byte>(((src[i] & 0x0F) ^ sign_bit) - sign_bit);
    dst[2 * i + 1] = static_cast<Byte>(((src[i] >> 4) ^ sign_bit) - sign_bit);
  }
}

inline void unpack_halves(const PackedRows& rows, Byte sign_bit) {
  const PackedRows own = rows;  // Or each store to a byte might change it.
  for (int64_t row = 0; row < own.loop.count; ++row) {
    const Byte* src = own.src + row * own.loop.src_step_bytes;
    Byte* dst = own.dst + row * own.loop.dst_step_bytes;
    for_packed_bytes(
        own.bytes,
        [=](int64_t i, auto bytes) { unpack_bytes<bytes()>(src + i, dst + 2 * i, sign_bit); },
        [=](int64_t i) { unpack_bytes<1>(src + i, dst + 2 * i, sign_bit); });
  }
}

template <int Bytes>
RESTRIDE_INLINE void pack_bytes(const Byte* __restrict src, Byte* __restrict dst, Byte sign_bit) {
  for (int i = 0; i < Bytes; ++i) {
    dst[i] = static_cast<Byte>(saturated_half(src[2 * i], sign_bit) |
                               saturated_half(src[2 * i + 1], sign_bit) << 4);
  }
}

inline void pack_halves(const PackedRows& rows, Byte sign_bit) {
  const PackedRows own = rows;
  for (int64_t row = 0; row < own.loop.count; ++row) {
    const Byte* src = own.src + row * own.loop.src_step_bytes;
    Byte* dst = own.dst + row * own.loop.dst_step_bytes;
    for_packed_bytes(
        own.bytes,
        [=](int64_t i, auto bytes) { pack_bytes<bytes()>(src + 2 * i, dst + i, sign_bit); },
        [=](int64_t i) { pack_bytes<1>(src + 2 * i, dst + i, sign_bit); });
  }
}

// By pairs of bytes where it can, since x86 cannot shift single ones.
template <int Bytes>
RESTRIDE_INLINE void swap_in_bytes(const Byte* __restrict first, const Byte* __restrict second,
                                   Byte* __restrict lows, Byte* __restrict highs) {
  using Word = std::conditional_t<Bytes == 1, Byte, std::uint16_t>;
  for (std::size_t i = 0; i < Bytes; i += sizeof(Word)) {
    const auto a = read_element<Word>(first + i);
    const auto b = read_element<Word>(second + i);
    const auto differing = static_cast<Word>((a >> 4 ^ b) & 0x0F0F);
    write_element(lows + i, static_cast<Word>(a ^ differing << 4));
    write_element(highs + i, static_cast<Word>(b ^ differing));
  }
}

inline void swap_halves(const PackedRows& rows, const Loop& to_second) {
  const PackedRows own = rows;
  const Loop apart = to_second;
  for (int64_t row = 0; row < own.loop.count; ++row) {
    const Byte* src = own.src + row * own.loop.src_step_bytes;
    Byte* dst = own.dst + row * own.loop.dst_step_bytes;
    const auto swap = [=](int64_t i, auto bytes) {
      swap_in_bytes<bytes()>(src + i, src + apart.src_step_bytes + i, dst + i,
                             dst + apart.dst_step_bytes + i);
    };
    for_packed_bytes(own.bytes, swap,
                     [=](int64_t i) { swap(i, std::integral_constant<int, 1>()); });
  }
}

}  // namespace kernels
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
