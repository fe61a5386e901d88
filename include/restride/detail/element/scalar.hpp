// Single elements, made on the CPU for any device: padding values, borders and constant channels.
#pragma once

#include "restride/detail/element/codec.hpp"
#include "restride/detail/element/recipe.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

// Calls `visit` with a value of the unsigned type that has 1, 2, 4 or 8 bytes.
template <class Visit>
void with_word_type(int64_t bytes, Visit visit) {
  if (bytes == 1) return visit(std::uint8_t{});
  if (bytes == 2) return visit(std::uint16_t{});
  bytes == 4 ? visit(std::uint32_t{}) : visit(std::uint64_t{});
}

inline ElementBits read_bits(const void* src, int64_t bytes) {
  ElementBits bits = 0;
  with_word_type(bytes, [&](auto word) { bits = read_element<decltype(word)>(src); });
  return bits;
}

inline void write_bits(void* dst, int64_t bytes, ElementBits bits) {
  with_word_type(bytes, [&](auto word) { write_element(dst, static_cast<decltype(word)>(bits)); });
}

constexpr ElementBits low_bytes(ElementBits bits, int64_t bytes) {
  return bits & ~ElementBits{0} >> (64 - 8 * bytes);
}

RESTRIDE_NOINLINE inline double decode(DType from, ElementBits bits, bool narrows = false) {
  double value = 0;
  with_decoder<SoftwareHalves>(from, narrows, [&](auto decoder) { value = decoder(bits); });
  return value;
}

RESTRIDE_NOINLINE inline ElementBits encode(DType to, double value, int64_t zero_point = 0,
                                            bool saturates = true) {
  ElementBits bits = 0;
  with_encoder<SoftwareHalves>(to, zero_point, saturates,
                               [&](auto encoder) { bits = encoder(value); });
  return low_bytes(bits, to.bytes);
}

inline ElementBits run_pass(const Recipe& recipe, const Pass& pass, int64_t channel,
                            ElementBits bits) {
  if (pass.way == Way::copy) return bits;
  if (pass.way == Way::integers) {
    return low_bytes(saturated(pass.from, bits, lowest_of(pass.to), highest_of(pass.to)),
                     pass.to.bytes);
  }
  const Constants constants = constants_of(recipe, pass, channel);
  const double x = decode(pass.from, bits, narrows_after_f64(pass.to));
  const double y = apply_formula(x, constants.offset, constants.scale, pass.divisor,
                                 pass.scaling == Scaling::divide, pass.way == Way::f32);
  return encode(pass.to, y, constants.zero_point, recipe.spec.saturates);
}

// What an element of the source with this value becomes in a channel of the destination.
inline ElementBits transformed_element(const Recipe& recipe, int64_t channel, double value) {
  ElementBits bits = encode(recipe.passes[0].from, value);
  for (const Pass& pass : recipe.passes) bits = run_pass(recipe, pass, channel, bits);
  return bits;
}

// Whether an added alpha is a full pixel that goes the way of the others, as it does on the way to
// a model. On the way back to pixels it is simply their full scale.
inline bool transforms_alpha(const Recipe& recipe) {
  const TransformSpec& spec = recipe.spec;
  const ChannelMap& map = spec.map;
  for (int action = map.first_action; action < map.end_action; ++action) {
    if (spec.actions[action].describes_source) return false;
  }
  const bool makes_pixels = is_float(dtype_before(recipe, map.first_action)) &&
                            is_integer(dtype_before(recipe, map.end_action));
  return !makes_pixels || spec.actions[map.end_action - 1].kind == Action::Kind::quantise;
}

// The element of a channel that the map gives no source.
inline ElementBits constant_element(const Recipe& recipe, int64_t channel) {
  const ChannelMap& map = recipe.spec.map;
  const int entry =
      map.constant_is_alpha && transforms_alpha(recipe) ? map.first_action : map.end_action;
  const DType type = dtype_before(recipe, entry);
  const double value = map.constant_is_alpha ? full_scale(type) : map.constant;
  if (entry == 0) return transformed_element(recipe, channel, value);
  ElementBits bits = encode(type, value, 0, recipe.spec.saturates);
  for (int action = entry; action < recipe.spec.action_count; ++action)
    bits = run_pass(recipe, pass_of(recipe, action, action + 1), channel, bits);
  return bits;
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
