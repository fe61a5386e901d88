// Checks a Transform against the layouts that it is to run between.
#pragma once

#include "restride/detail/element/formula.hpp"
#include "restride/detail/lower/lower.hpp"
#include "restride/detail/lower/match.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

inline const Axis& axis_or_constant(const Geometry& geometry, char name) {
  const int index = find_axis(geometry, name);
  return index < 0 ? constant_axis : geometry.axes[index];
}

inline Geometry without_axis(Geometry geometry, char name) {
  const int index = find_axis(geometry, name);
  if (index >= 0) geometry.axes.remove(index);
  return geometry;
}

inline Status check_channel_map(const ChannelMap& map, char axis, int64_t src_channels,
                                int64_t dst_channels) {
  if (map.needs_mixing) {
    return fail(StatusCode::unsupported,
                "colour to grey mixes channels, which a channel map cannot do");
  }
  if (map.sources.size() > max_rank) {
    return fail(StatusCode::unsupported, "a channel map has at most {} entries", {max_rank});
  }
  if (map.source_count != 0 && map.source_count != src_channels) {
    return fail(StatusCode::mismatch,
                "axis {}: the source's pixel format has {} channels, the source has {}",
                {axis, map.source_count, src_channels});
  }
  if (map.sources.size() != dst_channels) {
    return fail(StatusCode::mismatch,
                "axis {}: the channel map gives {} channels, destination has {}",
                {axis, map.sources.size(), dst_channels});
  }
  for (const int64_t source : map.sources) {
    if (source >= Transform::constant_channel && source < src_channels) continue;
    return fail(StatusCode::mismatch, "axis {}: the channel map asks for channel {}, source has {}",
                {axis, source, src_channels});
  }
  return {};
}

// `is_valid` tests one number, and `wanted` says what it wants.
template <class IsValid>
Status check_values(const Values& values, const char* name, char axis, int64_t channels,
                    const char* wanted, IsValid is_valid) {
  if (values.size() != 1 && values.size() != channels) {
    return fail(StatusCode::mismatch, "the {} has {} values, but axis {} has {} channels",
                {name, values.size(), axis, channels});
  }
  if (!Access::is_readable(values)) {
    return fail(
        StatusCode::invalid_argument,
        "the {} is a temporary with over {} values; keep it in a variable that outlives the plan",
        {name, Values::max_copied});
  }
  for (int64_t i = 0; i < values.size(); ++i) {
    if (is_finite(values[i]) && is_valid(values[i])) continue;
    return fail(StatusCode::invalid_argument, "value {} of the {} is not {}", {i, name, wanted});
  }
  return {};
}

inline Status check_constants(const TransformSpec& spec, DType from, DType to, int64_t channels) {
  using Kind = TransformSpec::Kind;
  const auto any = [](double /*value*/) { return true; };
  const auto nonzero = [](double value) { return !is_zero(value); };
  const auto check = [&](const Values& values, const char* name, const char* wanted,
                         auto is_valid) {
    return check_values(values, name, spec.axis, channels, wanted, is_valid);
  };

  if (spec.kind == Kind::normalise || spec.kind == Kind::denormalise) {
    const DType pixel = spec.kind == Kind::normalise ? from : to;
    const bool fractions = spec.units == Units::zero_to_one;
    if (fractions && pixel != dtype::u8 && pixel != dtype::u16 && !is_float(pixel)) {
      return fail(StatusCode::invalid_argument,
                  "Units::zero_to_one needs pixels of u8, u16 or a float, not {}",
                  {text_of(pixel)});
    }
    RESTRIDE_TRY(check(spec.shift, "mean",
                       fractions ? "from -1 to 1, as Units::zero_to_one says" : "finite",
                       [=](double mean) { return !fractions || (mean >= -1 && mean <= 1); }));
    return check(spec.factor, "standard deviation", "finite and nonzero", nonzero);
  }
  if (spec.kind == Kind::quantise) {
    if (!is_integer(to))
      return fail(StatusCode::mismatch, "quantise needs an integer destination, not {}",
                  {text_of(to)});
    const auto fits = [=](double zero_point) {
      return zero_point >= static_cast<double>(greater(lowest_of(to), INT32_MIN)) &&
             zero_point <= static_cast<double>(lesser(highest_of(to), UINT32_MAX)) &&
             zero_point == static_cast<double>(static_cast<int64_t>(zero_point));
    };
    RESTRIDE_TRY(
        check(spec.shift, "zero point", "a 32-bit integer that the destination can hold", fits));
    return check(spec.factor, "scale", "finite and nonzero", nonzero);
  }
  RESTRIDE_TRY(
      check(spec.shift, spec.kind == Kind::dequantise ? "zero point" : "offset", "finite", any));
  return check(spec.factor, "scale", "finite", any);
}

// Once this passes, the pair can be lowered with the transform.
inline Status check_transform(const TransformSpec& spec, const Geometry& from, const Geometry& to) {
  for (const DType type : {from.dtype, to.dtype}) {
    if (is_real(type)) continue;
    return fail(StatusCode::unsupported, "a transform needs real numbers, not {}", {text_of(type)});
  }
  const int64_t src_channels = axis_or_constant(from, spec.axis).extent;
  const int64_t dst_channels = axis_or_constant(to, spec.axis).extent;
  if (spec.map.is_set) {
    RESTRIDE_TRY(check_channel_map(spec.map, spec.axis, src_channels, dst_channels));
    RESTRIDE_TRY(check_axes(without_axis(from, spec.axis), without_axis(to, spec.axis)));
  } else {
    RESTRIDE_TRY(check_axes(from, to));
  }
  return check_constants(spec, from.dtype, to.dtype,
                         spec.describes_source ? src_channels : dst_channels);
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
