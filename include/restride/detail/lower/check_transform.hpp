// Checks a Transform against the layouts that it is to run between.
#pragma once

#include "restride/detail/element/recipe.hpp"
#include "restride/detail/lower/match.hpp"

namespace restride::detail {

// How long a transform's lists will be needed.
enum class Lifetime { this_call, plan };

inline namespace RESTRIDE_ISA {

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

// What one list of numbers must suit.
struct ListContext {
  char axis;
  int64_t channels;
  Lifetime lifetime;
};

inline Status check_list(const Values& values, const char* name, const ListContext& context) {
  if (values.size() != 1 && values.size() != context.channels) {
    return fail(StatusCode::mismatch, "the {} has {} values, but axis {} has {} channels",
                {name, values.size(), context.axis, context.channels});
  }
  if (Access::is_readable(values, context.lifetime == Lifetime::this_call)) return {};
  return fail(StatusCode::invalid_argument,
              "the {} is a temporary with over {} values; keep it in a variable for as long as a "
              "Plan refers to it",
              {name, Values::max_copied});
}

// `is_valid` tests one finite number, and `wanted` says what it wants.
template <class IsValid>
Status check_values(const Values& values, const char* name, const ListContext& context,
                    const char* wanted, IsValid is_valid) {
  RESTRIDE_TRY(check_list(values, name, context));
  for (int64_t i = 0; i < values.size(); ++i) {
    const double value = values[i];
    if (is_finite(value) && is_valid(value)) continue;
    return fail(StatusCode::invalid_argument, "value {} of the {} is not {}", {i, name, wanted});
  }
  return {};
}

inline Status check_finite(const Values& values, const char* name, const ListContext& context) {
  return check_values(values, name, context, "finite", [](double /*value*/) { return true; });
}

inline Status check_divisors(const Values& values, const char* name, const ListContext& context) {
  return check_values(values, name, context, "finite and nonzero",
                      [](double value) { return !is_zero(value); });
}

inline Status check_normalising(const Action& action, DType pixel, const ListContext& context) {
  if (action.units == Units::pixels) {
    RESTRIDE_TRY(check_finite(action.shift, "mean", context));
  } else if (pixel == dtype::u8 || pixel == dtype::u16 || is_float(pixel)) {
    RESTRIDE_TRY(check_values(action.shift, "mean", context,
                              "from -1 to 1, as Units::zero_to_one says",
                              [](double mean) { return mean >= -1 && mean <= 1; }));
  } else {
    return fail(StatusCode::invalid_argument,
                "Units::zero_to_one needs pixels of u8, u16 or a float, not {}", {text_of(pixel)});
  }
  return check_divisors(action.factor, "standard deviation", context);
}

inline Status check_quantising(const Action& action, DType to, const ListContext& context) {
  const auto fits = [=](double zero_point) {
    return zero_point >= static_cast<double>(greater(lowest_of(to), INT32_MIN)) &&
           zero_point <= static_cast<double>(lesser(highest_of(to), UINT32_MAX)) &&
           zero_point == static_cast<double>(static_cast<int64_t>(zero_point));
  };
  if (is_integer(to)) {
    RESTRIDE_TRY(check_values(action.shift, "zero point", context,
                              "a 32-bit integer that the destination can hold", fits));
  } else if (is_float(to) && to.bytes == 1) {
    RESTRIDE_TRY(check_values(action.shift, "zero point", context, "0, as an 8-bit float needs",
                              [](double zero_point) { return is_zero(zero_point); }));
  } else {
    return fail(StatusCode::mismatch,
                "quantise needs an 8-bit float or integer destination, not {}", {text_of(to)});
  }
  return check_divisors(action.factor, "scale", context);
}

inline Status check_action(const Action& action, DType from, DType to, const ListContext& context) {
  switch (action.kind) {
    case Action::Kind::cast: return {};
    case Action::Kind::normalise: return check_normalising(action, from, context);
    case Action::Kind::denormalise: return check_normalising(action, to, context);
    case Action::Kind::quantise: return check_quantising(action, to, context);
    default:
      RESTRIDE_TRY(check_finite(
          action.shift, action.kind == Action::Kind::affine ? "offset" : "zero point", context));
      return check_finite(action.factor, "scale", context);
  }
}

// Once this passes, the pair can be lowered with the transform.
inline Status check_transform(const TransformSpec& spec, const Geometry& from, const Geometry& to,
                              Lifetime lifetime) {
  if (spec.flaw != nullptr) return fail(StatusCode::unsupported, spec.flaw);
  // Conversions with these are checked elsewhere, so only images get here.
  if (has_block_scales(spec) || has_4_bits(from.dtype) || has_4_bits(to.dtype))
    return fail(StatusCode::unsupported, "images take neither block scales nor 4-bit elements");
  for (const DType type : {from.dtype, to.dtype}) {
    if (is_real(type)) continue;
    return fail(StatusCode::unsupported,
                type.bytes == 1 && has_name(type)
                    ? "{} can be moved but not cast; of the 8-bit floats, f8e4m3fn and f8e5m2 can"
                    : "a transform needs real numbers, not {}",
                {text_of(type)});
  }
  const int64_t src_channels = axis_or_constant(from, spec.axis).extent;
  const int64_t dst_channels = axis_or_constant(to, spec.axis).extent;
  if (spec.map.is_set)
    RESTRIDE_TRY(check_channel_map(spec.map, spec.axis, src_channels, dst_channels));
  RESTRIDE_TRY(check_axes(from, to, spec.map.is_set ? spec.axis : '\0'));
  for (int i = 0; i < spec.action_count; ++i) {
    const Action& action = spec.actions[i];
    RESTRIDE_TRY(
        check_action(action, i == 0 ? from.dtype : dtype::f32,
                     i + 1 == spec.action_count ? to.dtype : dtype::f32,
                     {spec.axis, action.describes_source ? src_channels : dst_channels, lifetime}));
  }
  return {};
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
