// Elements inside 16-byte chunks, and chunks inside shared memory.
#pragma once

#include "cuda/kernel.hpp"

namespace restride::detail::gpu {

// By selection, since an index that is not a constant would move the chunk out of registers.
template <Index Bytes>
RESTRIDE_DEVICE Bits<Bytes> piece_of(const Chunk& chunk, Index offset) {
  const Word low = (offset & 8) != 0 ? chunk.words[2] : chunk.words[0];
  const Word high = (offset & 8) != 0 ? chunk.words[3] : chunk.words[1];
  if constexpr (Bytes == chunk_bytes) {
    return chunk;
  } else if constexpr (Bytes == 8) {
    return std::uint64_t{high} << 32 | low;
  } else {
    return static_cast<Bits<Bytes>>(((offset & 4) != 0 ? high : low) >> 8 * (offset & 3));
  }
}

// The piece was zero, and `offset` is a constant. Bits of `value` above the piece are dropped.
template <Index Bytes, class Value>
RESTRIDE_DEVICE void set_piece(Chunk& chunk, Index offset, Value value) {
  chunk.words[offset / 4] |= static_cast<Word>(static_cast<Bits<Bytes>>(value)) << 8 * (offset & 3);
  if constexpr (Bytes == 8) chunk.words[offset / 4 + 1] = static_cast<Word>(value >> 32);
}

// The chunk at an aligned address. What lies outside [begin, end) is not read, and comes as zero.
RESTRIDE_DEVICE Chunk load_within(Address address, Address begin, Address end) {
  if (address >= begin && address + chunk_bytes <= end) return load<Chunk>(address);
  std::uint64_t low = 0;
  std::uint64_t high = 0;
  looped(chunk_bytes, [&](Index i) {
    if (address + i < begin || address + i >= end) return;
    const std::uint64_t byte = std::uint64_t{load<Byte>(address + i)} << 8 * (i % 8);
    low |= i < 8 ? byte : 0;
    high |= i < 8 ? 0 : byte;
  });
  Chunk chunk{};
  set_piece<8>(chunk, 0, low);
  set_piece<8>(chunk, 8, high);
  return chunk;
}

// Stores the bytes [begin, end) of a chunk in the fewest aligned pieces: ever larger ones up to a
// boundary, then ever smaller ones. Both ends are multiples of Bytes.
template <Index Bytes>
RESTRIDE_DEVICE void store_between(Address address, const Chunk& chunk, Index& begin, Index end) {
  const auto store_piece = [&](Index rising) {
    const bool is_due = rising != 0 ? (begin & Bytes) != 0 : (begin & (Bytes - 1)) == 0;
    if (!is_due || begin + Bytes > end) return;
    store(address + begin, piece_of<Bytes>(chunk, begin));
    begin += Bytes;
  };
  if constexpr (Bytes < chunk_bytes) {
    in_step(1, store_piece);
    store_between<2 * Bytes>(address, chunk, begin, end);
  }
  in_step(0, store_piece);
}

// Spreads over all 32 banks the accesses of threads that lie a fixed number of words apart.
//
// An odd stride does that by itself. Each factor of two in it halves the banks that are reached,
// and leaves one more low bit of the word's number the same in all threads. Those bits are flipped
// by higher ones that differ. Words only change places within 128 bytes, so whole chunks still go
// in and out without conflict.
class Swizzle {
 public:
  Swizzle() = default;

  Swizzle(int64_t stride_bytes, int64_t element_bytes) : shift_(5), mask_(0) {
    Index twos = 0;
    for (int64_t words = magnitude(stride_bytes) / 4; words != 0 && words % 2 == 0; words /= 2)
      ++twos;
    // The two words of an 8-byte element stay in order, and a half-warp of them fills the banks.
    const Index pair = element_bytes == 8 ? 1 : 0;
    shift_ = static_cast<Index>(greater(twos, 5)) - pair;
    mask_ = (((Index{1} << lesser(twos, 5)) - 1) & ~pair) * 4;
  }

  template <class T>
  RESTRIDE_DEVICE T load_element(Index offset) const {
    return load_shared<T>(offset ^ key(offset));
  }

  template <class T>
  RESTRIDE_DEVICE void store_element(Index offset, T value) const {
    store_shared(offset ^ key(offset), value);
  }

  RESTRIDE_DEVICE Chunk load_chunk(Index offset) const {
    return reordered(load_shared<Chunk>(offset ^ (key(offset) & ~15U)), key(offset));
  }

  RESTRIDE_DEVICE void store_chunk(Index offset, const Chunk& chunk) const {
    store_shared(offset ^ (key(offset) & ~15U), reordered(chunk, key(offset)));
  }

 private:
  RESTRIDE_DEVICE Index key(Index offset) const { return offset >> shift_ & mask_; }

  RESTRIDE_DEVICE static Chunk reordered(const Chunk& chunk, Index key) {
    Chunk result{};
    unrolled<4>([&](Index i) { result.words[i] = piece_of<4>(chunk, 4 * i ^ (key & 12)); });
    return result;
  }

  Index shift_;
  Index mask_;
};

}  // namespace restride::detail::gpu
