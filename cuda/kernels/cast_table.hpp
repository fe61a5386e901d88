// A recipe as kernels see it. It travels with each launch as its parameters, so a run needs no
// device memory.
#pragma once

#include "cuda/kernels/kernel.hpp"
#include "restride/detail/element/formula.hpp"
#include "restride/detail/lower/work.hpp"
#include "restride/transform.hpp"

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
  float per_scale;      // 1 / scale, for Division::in_range.
};

enum class Division {
  none,   // (x - offset) * scale
  plain,  // (x / divisor - offset) / scale
  // The same, where the host has shown that no intermediate value leaves the range of normal
  // floats.
  in_range,
};

// What all channels have in common.
template <class Real>
struct Formula {
  DType from;
  DType to;
  Way way;
  Division division;
  Real divisor;
  std::make_signed_t<Raw<Real>> lowest;  // Of an integer result.
  std::make_signed_t<Raw<Real>> highest;
  float per_divisor;  // 1 / divisor, for Division::in_range.
  bool saturates;
};

template <class Real, Index Capacity = max_group_channels>
struct CastTable {
  Formula<Real> formula;
  Index channel_count;
  Index source_count;
  Channel<Real> channels[Capacity];
};

// With more, a chain's constants would not fit among a launch's parameters.
inline constexpr Index max_chain_channels = 32;

// The passes of a recipe before its last, which the CastTable has. Each gives an f32.
template <Index Capacity>
struct EarlierPasses {
  struct Pass {
    double divisor;
    bool divides;
    bool in_f32;
    double offsets[Capacity];
    double scales[Capacity];
  };

  Index count;
  Pass passes[max_actions - 1];
};

template <Index Capacity>
struct ChainTable : CastTable<double, Capacity> {
  EarlierPasses<Capacity> earlier;
};

// The host works in double, and narrows to what a kernel takes just before the launch.
struct HostTable : CastTable<double> {
  EarlierPasses<max_chain_channels> earlier;

  bool is_chain() const { return earlier.count != 0; }
  bool fits_in_f32() const {
    return !is_chain() &&
           (formula.way == Way::f32 || (formula.way == Way::copy && formula.from.bytes <= 4));
  }
};

struct NoTable {};

inline void copy_table(const HostTable* /*none*/, NoTable& /*result*/) {}

template <class Real, Index Capacity>
void copy_table(const HostTable* host, CastTable<Real, Capacity>& result) {
  using Integer = std::make_signed_t<Raw<Real>>;
  const Formula<double>& formula = host->formula;
  result.formula = {formula.from,
                    formula.to,
                    formula.way,
                    formula.division,
                    static_cast<Real>(formula.divisor),
                    static_cast<Integer>(formula.lowest),
                    static_cast<Integer>(formula.highest),
                    formula.per_divisor,
                    formula.saturates};
  RESTRIDE_ASSERT(host->channel_count <= Capacity);
  result.channel_count = host->channel_count;
  result.source_count = host->source_count;
  for (Index i = 0; i < host->channel_count; ++i) {
    const Channel<double>& channel = host->channels[i];
    result.channels[i] = {static_cast<Real>(channel.offset), static_cast<Real>(channel.scale),
                          static_cast<Raw<Real>>(channel.addend), channel.source,
                          channel.per_scale};
  }
}

template <Index Capacity>
void copy_table(const HostTable* host, ChainTable<Capacity>& result) {
  copy_table(host, static_cast<CastTable<double, Capacity>&>(result));
  result.earlier.count = host->earlier.count;
  for (Index i = 0; i < host->earlier.count; ++i) {
    const auto& pass = host->earlier.passes[i];
    result.earlier.passes[i] = {pass.divisor, pass.divides, pass.in_f32, {}, {}};
    for (Index channel = 0; channel < host->channel_count; ++channel) {
      result.earlier.passes[i].offsets[channel] = pass.offsets[channel];
      result.earlier.passes[i].scales[channel] = pass.scales[channel];
    }
  }
}

}  // namespace restride::detail::gpu
