// A Transform as kernels see it. The results are the CPU's, bit for bit, apart from a NaN's
// payload.
//
// The constants travel with each launch as its parameters, so a run needs no device memory. Every
// function takes all of a thread's elements, which belong to one channel. So the choices of dtype
// and formula are made once for them all, and are the same in every thread.
#pragma once

#include "cuda/kernels/kernel.hpp"
#include "restride/detail/element/rounding.hpp"
#include "restride/detail/lower/channels.hpp"

namespace restride::detail::gpu {

// Real is float for Way::f32, and double for whatever involves a wider type. An element of any
// dtype is held in the low bits of a Raw.
template <class Real>
using Raw = Bits<sizeof(Real)>;

template <class Real>
struct Channel {
  Real offset;
  Real scale;
  Raw<Real> addend;     // The zero point; or without a source, the element itself.
  std::int32_t source;  // Or Transform::constant_channel.
  float per_scale;      // 1 / scale, for Scaling::divide_in_range.
};

enum class Scaling {
  multiply,  // (x - offset) * scale
  divide,    // (x / divisor - offset) / scale
  // The same, where the host has shown that no intermediate value leaves the range of normal
  // floats.
  divide_in_range,
};

// What all channels have in common.
template <class Real>
struct Formula {
  DType from;
  DType to;
  Way way;
  Scaling scaling;
  Real divisor;
  std::make_signed_t<Raw<Real>> lowest;  // Of an integer result.
  std::make_signed_t<Raw<Real>> highest;
  float per_divisor;  // 1 / divisor, for Scaling::divide_in_range.
};

template <class Real, Index Capacity = max_group_channels>
struct Conversion {
  Formula<Real> formula;
  Index channel_count;
  Index source_count;
  Channel<Real> channels[Capacity];
};

// The host works in double, and narrows to what a kernel takes just before the launch.
template <class Real, Index Capacity>
void copy_conversion(const Conversion<double>* wide, Conversion<Real, Capacity>& result) {
  using Integer = std::make_signed_t<Raw<Real>>;
  const Formula<double>& formula = wide->formula;
  result.formula = {formula.from,
                    formula.to,
                    formula.way,
                    formula.scaling,
                    static_cast<Real>(formula.divisor),
                    static_cast<Integer>(formula.lowest),
                    static_cast<Integer>(formula.highest),
                    formula.per_divisor};
  result.channel_count = wide->channel_count;
  result.source_count = wide->source_count;
  for (Index i = 0; i < wide->channel_count; ++i) {
    const Channel<double>& channel = wide->channels[i];
    result.channels[i] = {static_cast<Real>(channel.offset), static_cast<Real>(channel.scale),
                          static_cast<Raw<Real>>(channel.addend), channel.source,
                          channel.per_scale};
  }
}

inline bool fits_in_f32(const Formula<double>& formula) {
  return formula.way == Way::f32 || (formula.way == Way::copy && formula.from.bytes <= 4);
}

template <Index N, class From, class To, class Function>
RESTRIDE_DEVICE void map_each(const From (&from)[N], To (&to)[N], Function function) {
  unrolled<N>([&](Index i) { to[i] = function(from[i]); });
}

// Where a kernel knows the size of the dtype, most of these choices fold away.
template <Index N, class RawBits, class Real>
RESTRIDE_DEVICE void decode(DType::Kind kind, Index bytes, const RawBits (&raw)[N],
                            Real (&values)[N]) {
  const auto decode_each = [&](auto function) {
    map_each(raw, values, [&](RawBits bits) { return Real{function(static_cast<Word>(bits))}; });
  };
  const Index unused_bits = 32 - 8 * bytes;
  if (bytes < 4 && kind == DType::Kind::unsigned_int) {
    decode_each([](Word bits) { return static_cast<float>(as_computed(bits)); });
  } else if (bytes == 1 || kind == DType::Kind::signed_int) {
    decode_each([&](Word bits) {
      return static_cast<float>(static_cast<std::int32_t>(bits << unused_bits) >> unused_bits);
    });
  } else if (bytes == 2 && kind == DType::Kind::floating) {
    decode_each([](Word bits) { return from_half(bits); });
  } else {
    decode_each([&](Word bits) { return bit_cast<float>(bits << unused_bits); });
  }
}

// x / y, correctly rounded, in under half the instructions of a division. The first correction
// brings the estimate to within one unit in the last place, and by Markstein's theorem the second
// then gives the nearest float. That needs a correctly rounded reciprocal, and no underflow.
RESTRIDE_DEVICE float quotient_by_reciprocal(float x, float y, float reciprocal) {
  const auto corrected = [&](float estimate) {
    return multiply_add(multiply_add(-y, estimate, x), reciprocal, estimate);
  };
  return corrected(corrected(x * reciprocal));
}

template <Index N>
RESTRIDE_DEVICE void scale(const Formula<float>& formula, const Channel<float>& channel,
                           Index from_bytes, float (&values)[N]) {
  if (formula.scaling == Scaling::multiply) {
    map_each(values, values, [&](float x) { return (x - channel.offset) * channel.scale; });
  } else if (from_bytes < 4 && formula.scaling == Scaling::divide_in_range) {
    map_each(values, values, [&](float x) {
      const float in_units = quotient_by_reciprocal(x, formula.divisor, formula.per_divisor);
      return quotient_by_reciprocal(in_units - channel.offset, channel.scale, channel.per_scale);
    });
  } else {
    map_each(values, values,
             [&](float x) { return (x / formula.divisor - channel.offset) / channel.scale; });
  }
}

// Converts elements in place. The bits of a result above its dtype's size mean nothing.
template <Index N>
RESTRIDE_DEVICE void convert(const Formula<float>& formula, const Channel<float>& channel,
                             Index from_bytes, Index to_bytes, Word (&raw)[N]) {
  if (from_bytes == to_bytes && formula.way == Way::copy) return;
  float values[N];
  decode(formula.from.kind, from_bytes, raw, values);
  scale(formula, channel, from_bytes, values);
  if (to_bytes == 2 && formula.to.kind == DType::Kind::floating) {
    map_each(values, raw, [](float value) { return to_halves(value, 0); });
  } else if (to_bytes == 2 && formula.to.kind == DType::Kind::bfloat) {
    map_each(values, raw, [](float value) { return to_bfloats(value, 0); });
  } else if (to_bytes == 4 && formula.to.kind == DType::Kind::floating) {
    map_each(values, raw, [](float value) { return bit_cast<Word>(value); });
  } else {
    const auto zero_point = static_cast<std::int32_t>(channel.addend);
    map_each(values, raw, [&](float value) {
      const std::int32_t rounded = most(least(round_to_i32(value), formula.highest - zero_point),
                                        formula.lowest - zero_point);
      return std::isnan(value) ? 0 : static_cast<Word>(rounded + zero_point);
    });
  }
}

}  // namespace restride::detail::gpu
