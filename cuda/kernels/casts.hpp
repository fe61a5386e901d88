// Casts through f32. The results are the CPU's, bit for bit, apart from a NaN's payload.
//
// Every function takes all of a thread's elements, which belong to one channel. So the choices of
// dtype and formula are made once for them all, and are the same in every thread.
#pragma once

#include "cuda/kernels/cast_table.hpp"
#include "restride/detail/element/codec.hpp"

namespace restride::detail::gpu {

// For element/codec.hpp.
struct HardwareHalves {
  RESTRIDE_DEVICE static float from_half(Word bits) { return gpu::from_half(bits); }
  RESTRIDE_DEVICE static Word to_half(float value) { return to_halves(value, 0); }
  RESTRIDE_DEVICE static Word to_bfloat(float value) { return to_bfloats(value, 0); }
};

template <Index N, class From, class To, class Function>
RESTRIDE_DEVICE void map_each(const From (&from)[N], To (&to)[N], Function function) {
  unrolled<N>([&](Index i) { to[i] = function(from[i]); });
}

// Where a kernel knows the size of the dtype, most of these choices fold away.
template <Index N>
RESTRIDE_DEVICE void decode_each(DType::Kind kind, Index bytes, const Word (&raw)[N],
                                 float (&values)[N]) {
  const Index unused_bits = 32 - 8 * bytes;
  if (bytes < 4 && kind == DType::Kind::unsigned_int) {
    map_each(raw, values, [](Word bits) { return static_cast<float>(as_computed(bits)); });
  } else if (kind == DType::Kind::signed_int) {
    map_each(raw, values, [&](Word bits) {
      return static_cast<float>(static_cast<std::int32_t>(bits << unused_bits) >> unused_bits);
    });
  } else {
    with_float_decoder<HardwareHalves>(kind, bytes, [&](auto decoder) {
      map_each(raw, values,
               [&](Word bits) { return bytes == 1 ? as_computed(decoder(bits)) : decoder(bits); });
    });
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
  if (formula.division == Division::none) {
    map_each(values, values, [&](float x) { return (x - channel.offset) * channel.scale; });
  } else if (from_bytes < 4 && formula.division == Division::in_range) {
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
  decode_each(formula.from.kind, from_bytes, raw, values);
  scale(formula, channel, from_bytes, values);
  if (!is_integer(formula.to)) {
    with_float_encoder<HardwareHalves>(
        formula.to.kind, to_bytes, formula.saturates, [&](auto encoder) {
          map_each(values, raw, [&](float value) {
            return encoder(to_bytes == 1 ? as_computed(value) : value);
          });
        });
    return;
  }
  const auto zero_point = static_cast<std::int32_t>(channel.addend);
  map_each(values, raw, [&](float value) {
    const std::int32_t rounded =
        most(least(round_to_i32(value), formula.highest - zero_point), formula.lowest - zero_point);
    return std::isnan(value) ? 0 : static_cast<Word>(rounded + zero_point);
  });
}

}  // namespace restride::detail::gpu
