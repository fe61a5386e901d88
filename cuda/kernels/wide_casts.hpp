// casts.hpp's counterpart for the types that f32 cannot hold, and for chains of exact passes.
#pragma once

#include "cuda/kernels/casts.hpp"

namespace restride::detail::gpu {

template <Index N>
RESTRIDE_DEVICE void decode_each(DType from, bool narrows, const ElementBits (&raw)[N],
                                 double (&values)[N]) {
  with_decoder<HardwareHalves>(from, narrows,
                               [&](auto decoder) { map_each(raw, values, decoder); });
}

template <Index N>
RESTRIDE_DEVICE void encode_each(const Formula<double>& formula, const Channel<double>& channel,
                                 const double (&values)[N], ElementBits (&raw)[N]) {
  with_encoder<HardwareHalves>(formula.to, static_cast<int64_t>(channel.addend), formula.saturates,
                               [&](auto encoder) { map_each(values, raw, encoder); });
}

template <Index N>
RESTRIDE_DEVICE void convert(const Formula<double>& formula, const Channel<double>& channel,
                             Index /*from_bytes*/, Index /*to_bytes*/, ElementBits (&raw)[N]) {
  if (formula.way == Way::copy) return;
  if (formula.way == Way::integers) {
    return map_each(raw, raw, [&](ElementBits bits) {
      return saturated(formula.from, bits, formula.lowest, formula.highest);
    });
  }
  double values[N];
  decode_each(formula.from, narrows_after_f64(formula.to), raw, values);
  const auto scale_each = [&](bool divides) {
    map_each(values, values, [&](double x) {
      return apply_formula(x, channel.offset, channel.scale, formula.divisor, divides, false);
    });
  };
  formula.division == Division::none ? scale_each(false) : scale_each(true);
  encode_each(formula, channel, values, raw);
}

template <Index Capacity, Index N>
RESTRIDE_DEVICE void convert_chain(const ChainTable<Capacity>& table, Index channel,
                                   ElementBits (&raw)[N]) {
  const Formula<double>& formula = table.formula;
  double values[N];
  decode_each(formula.from, true, raw, values);
  looped(table.earlier.count, [&](Index i) {
    const auto& pass = table.earlier.passes[i];
    map_each(values, values, [&](double x) {
      return double{static_cast<float>(apply_formula(x, pass.offsets[channel], pass.scales[channel],
                                                     pass.divisor, pass.divides, pass.in_f32))};
    });
  });
  const Channel<double> last = table.channels[channel];
  map_each(values, values, [&](double x) {
    return apply_formula(x, last.offset, last.scale, formula.divisor,
                         formula.division != Division::none, formula.way != Way::f64);
  });
  encode_each(formula, last, values, raw);
}

}  // namespace restride::detail::gpu
