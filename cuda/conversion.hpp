// A Transform as kernels see it. The results are the CPU's, bit for bit, apart from a NaN's
// payload.
//
// The constants travel with each launch as its parameters, so a run needs no device memory.
#pragma once

#include "cuda/kernel.hpp"
#include "restride/lower/channels.hpp"
#include "restride/lower/rounding.hpp"

namespace restride::detail::gpu {

// Real is float for Way::f32, and double for whatever involves a wider type. An element of any
// dtype is held in the low bits of a Raw.
template <class Real>
using Raw = Bits<sizeof(Real)>;

template <class Real>
struct alignas(chunk_bytes) Channel {
  Real offset;
  Real scale;
  Raw<Real> addend;     // The zero point; or without a source, the element itself.
  std::int32_t source;  // Or Transform::constant_channel.
};

// What all channels have in common.
template <class Real>
struct Formula {
  DType from;
  DType to;
  Way way;
  bool divides;
  Real divisor;
  std::make_signed_t<Raw<Real>> lowest;  // Of an integer result.
  std::make_signed_t<Raw<Real>> highest;
};

template <class Real, Index Capacity = max_group_channels>
struct Conversion {
  Formula<Real> formula;
  Index channel_count;
  Index source_count;
  Channel<Real> channels[Capacity];
};

template <class Real>
Channel<Real> channel_in(const Channel<double>& wide) {
  return {static_cast<Real>(wide.offset), static_cast<Real>(wide.scale),
          static_cast<Raw<Real>>(wide.addend), wide.source};
}

template <class Real, Index Capacity>
void copy_conversion(const Conversion<double>& wide, Conversion<Real, Capacity>& result) {
  using Integer = std::make_signed_t<Raw<Real>>;
  const Formula<double>& formula = wide.formula;
  result.formula = {formula.from,
                    formula.to,
                    formula.way,
                    formula.divides,
                    static_cast<Real>(formula.divisor),
                    static_cast<Integer>(formula.lowest),
                    static_cast<Integer>(formula.highest)};
  result.channel_count = wide.channel_count;
  result.source_count = wide.source_count;
  for (Index i = 0; i < wide.channel_count; ++i)
    result.channels[i] = channel_in<Real>(wide.channels[i]);
}

inline bool fits_in_f32(const Formula<double>& formula) {
  return formula.way == Way::f32 || (formula.way == Way::copy && formula.from.bytes <= 4);
}

// The choice of dtype is the same in all threads, and is made once for N elements. Where a kernel
// knows the size, most of the choices fold away.
template <Index N>
RESTRIDE_DEVICE void decode(DType::Kind kind, Index bytes, const Word (&raw)[N],
                            float (&values)[N]) {
  const Index unused_bits = 32 - 8 * bytes;
  if (bytes < 4 && kind == DType::Kind::unsigned_int) {
    unrolled<N>([&](Index i) { values[i] = static_cast<float>(raw[i]); });
  } else if (bytes == 1 || kind == DType::Kind::signed_int) {
    unrolled<N>([&](Index i) {
      values[i] =
          static_cast<float>(static_cast<std::int32_t>(raw[i] << unused_bits) >> unused_bits);
    });
  } else if (bytes == 2 && kind == DType::Kind::floating) {
    unrolled<N>([&](Index i) { values[i] = from_half(raw[i]); });
  } else {
    unrolled<N>([&](Index i) { values[i] = bit_cast<float>(raw[i] << unused_bits); });
  }
}

RESTRIDE_DEVICE Word to_integer(float value, const Formula<float>& formula, Word addend) {
  const auto zero_point = static_cast<std::int32_t>(addend);
  const std::int32_t rounded = least(round_to_i32(value), formula.highest - zero_point);
  const std::int32_t result =
      rounded < formula.lowest - zero_point ? formula.lowest : rounded + zero_point;
  return std::isnan(value) ? 0 : static_cast<Word>(result);
}

// Converts N elements in place. `channel_of(i)` gives the Channel of element i.
template <Index N, class ChannelOf>
RESTRIDE_DEVICE void convert(const Formula<float>& formula, Index from_bytes, Index to_bytes,
                             Word (&raw)[N], ChannelOf channel_of) {
  Channel<float> channels[N];
  unrolled<N>([&](Index i) { channels[i] = channel_of(i); });
  const auto finish = [&](auto result_of) {
    unrolled<N>(
        [&](Index i) { raw[i] = channels[i].source < 0 ? channels[i].addend : result_of(i); });
  };
  if (from_bytes == to_bytes && formula.way == Way::copy)
    return finish([&](Index i) { return raw[i]; });

  float values[N];
  decode(formula.from.kind, from_bytes, raw, values);
  if (formula.divides) {
    unrolled<N>([&](Index i) {
      values[i] = (values[i] / formula.divisor - channels[i].offset) / channels[i].scale;
    });
  } else {
    unrolled<N>([&](Index i) { values[i] = (values[i] - channels[i].offset) * channels[i].scale; });
  }

  if (to_bytes == 2 && formula.to.kind == DType::Kind::floating) {
    finish([&](Index i) { return to_half(values[i]); });
  } else if (to_bytes == 2 && formula.to.kind == DType::Kind::bfloat) {
    finish([&](Index i) { return to_bfloat(values[i]); });
  } else if (to_bytes == 4 && formula.to.kind == DType::Kind::floating) {
    finish([&](Index i) { return bit_cast<Word>(values[i]); });
  } else {
    finish([&](Index i) { return to_integer(values[i], formula, channels[i].addend); });
  }
}

RESTRIDE_DEVICE std::uint64_t saturate_integer(const Formula<double>& formula, std::uint64_t raw) {
  const int64_t unused_bits = 64 - 8 * formula.from.bytes;
  const int64_t value = formula.from.kind == DType::Kind::signed_int
                            ? static_cast<int64_t>(raw << unused_bits) >> unused_bits
                            : static_cast<int64_t>(least<std::uint64_t>(raw, INT64_MAX));
  return static_cast<std::uint64_t>(clamp(value, formula.lowest, formula.highest));
}

RESTRIDE_DEVICE double decode_wide(const Formula<double>& formula, std::uint64_t raw) {
  if (formula.from.kind == DType::Kind::boolean) return raw != 0 ? 1 : 0;
  if (is_float(formula.from)) {
    if (formula.from.bytes == 8) return bit_cast<double>(raw);
    float value[1];
    decode<1>(formula.from.kind, static_cast<Index>(formula.from.bytes), {static_cast<Word>(raw)},
              value);
    return value[0];
  }
  const bool narrows = is_float(formula.to) && formula.to.bytes != 8;
  double value = 0;
  with_integer_type(formula.from, [&](auto type) {
    const auto integer = static_cast<decltype(type)>(raw);
    value = narrows ? to_double_rounded_to_odd(integer) : static_cast<double>(integer);
  });
  return value;
}

RESTRIDE_DEVICE std::uint64_t encode_wide(DType to, double value, int64_t zero_point) {
  if (to.kind == DType::Kind::boolean) return is_zero(value) ? 0 : 1;
  if (to.kind == DType::Kind::bfloat) return to_bfloat(to_float_rounded_to_odd(value));
  if (to.kind == DType::Kind::floating) {
    if (to.bytes == 2) return to_half(to_float_rounded_to_odd(value));
    return to.bytes == 4 ? bit_cast<Word>(static_cast<float>(value))
                         : bit_cast<std::uint64_t>(value);
  }
  std::uint64_t raw = 0;
  with_integer_type(to, [&](auto type) {
    raw = static_cast<std::uint64_t>(+round_and_saturate<decltype(type)>(value, zero_point));
  });
  return raw;
}

// The same for the wide types, one element at a time as on the CPU.
template <class ChannelOf>
RESTRIDE_DEVICE void convert(const Formula<double>& formula, Index /*from_bytes*/,
                             Index /*to_bytes*/, std::uint64_t (&raw)[1], ChannelOf channel_of) {
  const Channel<double> channel = channel_of(0);
  if (channel.source < 0) {
    raw[0] = channel.addend;
  } else if (formula.way == Way::integers) {
    raw[0] = saturate_integer(formula, raw[0]);
  } else if (formula.way != Way::copy) {
    const double value = apply_in_f64(decode_wide(formula, raw[0]), channel.offset, channel.scale,
                                      formula.divisor, formula.divides);
    raw[0] = encode_wide(formula.to, value, static_cast<int64_t>(channel.addend));
  }
}

// How many elements a thread converts together, in the kernels that take any dtype.
template <class Real>
inline constexpr Index elements_per_thread = sizeof(Real) == 4 ? loads_per_thread : 1;

// An element whose size is known only at run time. One that is not aligned goes byte by byte.
template <class Value>
RESTRIDE_DEVICE Value load_element(Address address, Index bytes) {
  Value value = 0;
  if (bytes == 1 || (address & (bytes - 1)) != 0) {
    looped(bytes, [&](Index i) { value |= Value{load<Byte>(address + i)} << 8 * i; });
    return value;
  }
  if (bytes == 2) return load<std::uint16_t>(address);
  return bytes == 4 ? load<Word>(address) : load<Value>(address);
}

template <class Value>
RESTRIDE_DEVICE void store_element(Address address, Index bytes, Value value) {
  if (bytes == 1 || (address & (bytes - 1)) != 0) {
    looped(bytes, [&](Index i) { store(address + i, static_cast<Byte>(value >> 8 * i)); });
  } else if (bytes == 2) {
    store(address, static_cast<std::uint16_t>(value));
  } else if (bytes == 4) {
    store(address, static_cast<Word>(value));
  } else {
    store(address, value);
  }
}

}  // namespace restride::detail::gpu
