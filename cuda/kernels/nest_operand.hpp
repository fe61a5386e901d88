// How a thread of the nest kernel reads and writes its elements. Sizes and dtypes are found out as
// it runs, once for all of its lanes, so that one kernel serves every pair of them.
#pragma once

#include "cuda/kernels/casts.hpp"
#include "cuda/kernels/vector.hpp"
#include "restride/detail/element/four_bits.hpp"

namespace restride::detail::gpu {

// The consecutive elements of the destination that a thread takes at a time. Of 4 bits, they are a
// word.
inline constexpr Index nest_lanes = 8;

// Its positions are addresses, or twice those for 4-bit elements, or else entries of a list.
struct NestOperand {
  Address first;
  int64_t lane_step;
  int64_t step;  // To the thread's next lanes.
  DType::Kind kind;
  Index bits;      // 0 for a list.
  bool is_vector;  // All the lanes are there, side by side and aligned.
};

// The bits of an element above its size are 0.
template <Index N>
RESTRIDE_DEVICE void read_lanes(const NestOperand& operand, Address at, Index lanes,
                                Word (&raw)[N]) {
  const auto each_lane = [&](auto read_one) {
    unrolled_up_to<N>(lanes, [&](Index i, bool is_there) {
      raw[i] = is_there ? read_one(at) : 0;
      at = moved(at, operand.lane_step);
    });
  };
  if (operand.bits == 32) return each_lane([](Address one) { return load<Word>(one); });
  if (operand.bits == 16) return each_lane([](Address one) { return load<std::uint16_t>(one); });
  if (operand.bits == 8) return each_lane([](Address one) { return load<Byte>(one); });
  each_lane([](Address one) {
    return Word{load<Byte>(one / 2)} >> (static_cast<Word>(one) & 1) * 4 & 0x0F;
  });
}

RESTRIDE_DEVICE void read_vector(Index bits, Address at, Word (&raw)[nest_lanes]) {
  if (bits == 4) {
    const auto packed = load<Word>(at / 2);
    unrolled<nest_lanes>([&](Index i) { raw[i] = packed >> 4 * i & 0x0F; });
  } else if (bits == 8) {
    const auto packed = load<std::uint64_t>(at);
    unrolled<nest_lanes>([&](Index i) {
      raw[i] = permute_bytes(static_cast<Word>(packed >> i / 4 * 32), 0, 0x4440 + i % 4);
    });
  } else if (bits == 16) {
    const auto packed = load<Chunk>(at);
    unrolled<nest_lanes>([&](Index i) { raw[i] = packed.words[i / 2] >> i % 2 * 16 & 0xFFFF; });
  } else {
    const Chunk packed[] = {load<Chunk>(at), load<Chunk>(at + chunk_bytes)};
    unrolled<nest_lanes>([&](Index i) { raw[i] = packed[i / 4].words[i % 4]; });
  }
}

template <Index N>
RESTRIDE_DEVICE void decode_lanes(const NestOperand& operand, const Word (&raw)[N],
                                  float (&values)[N]) {
  using Kind = DType::Kind;
  const auto decode = [&](auto decoder) {
    map_each(raw, values, [&](Word bits) { return as_computed(decoder(bits)); });
  };
  if (operand.bits >= 16 && (operand.kind == Kind::floating || operand.kind == Kind::bfloat)) {
    with_float_decoder<HardwareHalves>(operand.kind, operand.bits / 8, decode);
  } else if (operand.kind == Kind::uint4 || operand.kind == Kind::unsigned_int) {
    decode([](Word bits) { return static_cast<float>(as_computed(bits)); });
  } else if (operand.kind == Kind::int4 || operand.kind == Kind::signed_int) {
    const Index unused_bits = 32 - operand.bits;
    decode([&](Word bits) {
      return static_cast<float>(static_cast<std::int32_t>(bits << unused_bits) >> unused_bits);
    });
  } else if (operand.bits == 4) {
    // As the top bits of an f16's exponent and fraction, an f4e2m1fn is 2^14 times too small.
    decode([](Word bits) {
      return from_half((bits << 12 & 0x8000) | (bits << 9 & 0x0E00)) * 0x1p14F;
    });
  } else if (operand.bits == 8 && operand.kind == Kind::float8_e8m0fnu) {
    decode([](Word bits) { return bit_cast<float>(f32_bits_of_exponent(bits)); });
  } else if (operand.bits == 8) {
    with_float_decoder<HardwareHalves>(operand.kind, 1, decode);
  }
}

RESTRIDE_DEVICE void write_vector(Index bits, Address at, const Word (&raw)[nest_lanes]) {
  if (bits == 4) {
    Word packed = 0;
    unrolled<nest_lanes>([&](Index i) { packed += raw[i] << 4 * i; });
    store(at / 2, packed);
  } else if (bits == 8) {
    store(at, std::uint64_t{Vector<1, 4>::pack(raw + 4)} << 32 | Vector<1, 4>::pack(raw));
  } else if (bits == 16) {
    using Pair = Vector<2, 2>;
    store(at, Chunk{{Pair::pack_in_word(raw), Pair::pack_in_word(raw + 2),
                     Pair::pack_in_word(raw + 4), Pair::pack_in_word(raw + 6)}});
  } else {
    store(at, Vector<4, 4>::pack(raw));
    store(at + chunk_bytes, Vector<4, 4>::pack(raw + 4));
  }
}

// A 4-bit element has no bits above its own. After an odd number of them, the last byte's high half
// gets `padding`, or stays as it is if that is negative.
RESTRIDE_DEVICE void write_lanes(const NestOperand& operand, Address at, Index lanes,
                                 std::int32_t padding, const Word (&raw)[nest_lanes]) {
  const auto each_lane = [&](auto word) {
    unrolled<nest_lanes>([&](Index i) {
      if (i < lanes) store(at, static_cast<decltype(word)>(raw[i]));
      at = moved(at, operand.lane_step);
    });
  };
  if (operand.bits == 32) return each_lane(Word{});
  if (operand.bits == 16) return each_lane(std::uint16_t{});
  if (operand.bits == 8) return each_lane(Byte{});
  unrolled<nest_lanes / 2>([&](Index pair) {
    if (2 * pair >= lanes) return;
    const Address byte = at / 2 + pair;
    Word high = raw[2 * pair + 1] << 4;
    if (2 * pair + 1 == lanes) high = padding >= 0 ? static_cast<Word>(padding) : load<Byte>(byte);
    store(byte, static_cast<Byte>(raw[2 * pair] | (high & 0xF0)));
  });
}

}  // namespace restride::detail::gpu
