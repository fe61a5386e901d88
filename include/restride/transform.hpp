#pragma once

#include "restride/block_scales.hpp"
#include "restride/dtype.hpp"
#include "restride/format.hpp"
#include "restride/int_list.hpp"
#include "restride/pixel_format.hpp"
#include "restride/status.hpp"
#include "restride/values.hpp"

namespace restride {

/// The scale that a mean and a standard deviation are given in.
enum class Units {
  /// As torchvision's are. 1 is a pixel of 255 in u8, 65535 in u16 and 1.0 in a float.
  zero_to_one,
  /// The pixels' own values, as in 123.675.
  pixels,
};

namespace detail {

inline constexpr int max_actions = 3;

// What one of Transform's factories makes. then() puts several in a row.
struct Action {
  enum class Kind { cast, affine, normalise, denormalise, quantise, dequantise };

  Kind kind;
  Values shift;   // The offset, the mean or the zero point.
  Values factor;  // The scale or the standard deviation.
  Units units;
  bool describes_source;  // The constants are in the order of its channels.
  bool exact;
};

struct ChannelMap {
  bool is_set;
  IntList sources;         // For each channel of the destination.
  int source_count;        // The channels that the source must have, or 0 for any number.
  bool needs_mixing;       // Colour was to become grey, which no map can do.
  bool constant_is_alpha;  // It depends on the dtype, and `constant` is not used.
  double constant;
  // The actions that channels() was called on. Later ones transform the constant too.
  int first_action;
  int end_action;
};

// A Transform as the user gave it. Whatever is wrong with it is reported when it meets its layouts.
struct TransformSpec {
  Action actions[max_actions];
  int action_count;
  char axis;
  bool saturates;
  ChannelMap map;
  const char* flaw;       // Why then() could not do as asked, or null.
  BlockConstants blocks;  // In place of the first action's factor, if it has any.
};

inline namespace RESTRIDE_ISA {

constexpr bool is_per_channel(const TransformSpec& spec) {
  for (int i = 0; i < spec.action_count; ++i) {
    if (spec.actions[i].shift.size() != 1 || spec.actions[i].factor.size() != 1) return true;
  }
  return false;
}

constexpr bool has_block_scales(const TransformSpec& spec) { return spec.blocks.scales.is_set; }

constexpr bool has_channel_axis(const TransformSpec& spec) {
  return is_per_channel(spec) || spec.map.is_set;
}

// Says whose order of channels the constants of all actions are in.
constexpr void describe_source(TransformSpec& spec, bool source) {
  for (Action& action : spec.actions) action.describes_source = source;
}

constexpr const char* flaw_of_chain(const TransformSpec& a, const TransformSpec& b) {
  if (a.flaw != nullptr || b.flaw != nullptr) return a.flaw != nullptr ? a.flaw : b.flaw;
  if (has_block_scales(a) || has_block_scales(b)) return "block scales cannot be part of a chain";
  if (a.action_count + b.action_count > max_actions) return "a chain has at most 3 transforms";
  if (a.actions[a.action_count - 1].kind == Action::Kind::quantise)
    return "only the last transform of a chain can quantise";
  if (a.map.is_set && b.map.is_set) return "a chain has at most one channel map";
  if (has_channel_axis(a) && has_channel_axis(b) && a.axis != b.axis)
    return "the transforms of a chain must have the same axis";
  return nullptr;
}

constexpr void chain(TransformSpec& a, TransformSpec b) {
  a.flaw = flaw_of_chain(a, b);
  if (a.flaw != nullptr) return;
  if (has_channel_axis(b) || (!has_channel_axis(a) && b.axis != 'C')) a.axis = b.axis;
  // The half without the map sees only the channels on its own side of it.
  if (a.map.is_set) describe_source(b, false);
  if (b.map.is_set) {
    describe_source(a, true);
    a.map = b.map;
    a.map.first_action += a.action_count;
    a.map.end_action += a.action_count;
  }
  for (int i = 0; i < b.action_count; ++i) a.actions[a.action_count++] = b.actions[i];
  a.saturates = b.saturates;
}

}  // namespace RESTRIDE_ISA
}  // namespace detail

/// What happens to each element on its way: y = (x - offset[c]) * scale[c], then the cast to the
/// destination's dtype, which rounds to nearest even. An integer then gets any zero point and
/// saturates, and NaN becomes 0. A number too large for f16, bf16 or f32 becomes infinity. Every
/// tier gives the same bits, whatever the compiler's flags.
///
/// `c` counts along `axis`. Where channels are reordered, constants are in the model's order: the
/// destination's, but the source's for denormalise() and dequantise().
///
/// The factories are static, so `a.quantise(s)` ignores `a`. To do both, write
/// `a.then(Transform::quantise(s))`.
class Transform {
 public:
  /// In a channel map, a channel that has no source.
  static constexpr int constant_channel = -1;

  /// Only the change of dtype.
  RESTRIDE_PER_ISA static constexpr Transform cast() {
    return {Kind::cast, 0, 1, Units::pixels, 'C'};
  }

  /// (x - offset) * scale.
  RESTRIDE_PER_ISA static constexpr Transform affine(Values offset RESTRIDE_LIFETIME_BOUND,
                                                     Values scale RESTRIDE_LIFETIME_BOUND,
                                                     char axis = 'C') {
    return {Kind::affine, offset, scale, Units::pixels, axis};
  }

  /// Pixels to a model's input: (x - mean) / deviation, with x in `units`.
  RESTRIDE_PER_ISA static constexpr Transform normalise(Values mean RESTRIDE_LIFETIME_BOUND,
                                                        Values deviation RESTRIDE_LIFETIME_BOUND,
                                                        Units units, char axis = 'C') {
    return {Kind::normalise, mean, deviation, units, axis};
  }

  /// The inverse of normalise().
  RESTRIDE_PER_ISA static constexpr Transform denormalise(Values mean RESTRIDE_LIFETIME_BOUND,
                                                          Values deviation RESTRIDE_LIFETIME_BOUND,
                                                          Units units, char axis = 'C') {
    return {Kind::denormalise, mean, deviation, units, axis};
  }

  /// round(x / scale) + zero_point, to an integer dtype; or x / scale, to an 8-bit float.
  RESTRIDE_PER_ISA static constexpr Transform quantise(
      Values scale RESTRIDE_LIFETIME_BOUND, Values zero_point RESTRIDE_LIFETIME_BOUND = 0,
      char axis = 'C') {
    return {Kind::quantise, zero_point, scale, Units::pixels, axis};
  }

  /// (x - zero_point) * scale.
  RESTRIDE_PER_ISA static constexpr Transform dequantise(
      Values scale RESTRIDE_LIFETIME_BOUND, Values zero_point RESTRIDE_LIFETIME_BOUND = 0,
      char axis = 'C') {
    return {Kind::dequantise, zero_point, scale, Units::pixels, axis};
  }

  /// The same two with a scale for each block. They always divide, as ONNX's QuantizeLinear does.
  RESTRIDE_PER_ISA static constexpr Transform quantise(const BlockScales& scales) {
    return {Kind::quantise, detail::Access::state(scales)};
  }
  RESTRIDE_PER_ISA static constexpr Transform dequantise(const BlockScales& scales) {
    return {Kind::dequantise, detail::Access::state(scales)};
  }

  /// The same in American spelling.
  RESTRIDE_PER_ISA static constexpr Transform quantize(const BlockScales& scales) {
    return quantise(scales);
  }
  RESTRIDE_PER_ISA static constexpr Transform dequantize(const BlockScales& scales) {
    return dequantise(scales);
  }
  RESTRIDE_PER_ISA static constexpr Transform normalize(Values mean RESTRIDE_LIFETIME_BOUND,
                                                        Values deviation RESTRIDE_LIFETIME_BOUND,
                                                        Units units, char axis = 'C') {
    return normalise(mean, deviation, units, axis);
  }
  RESTRIDE_PER_ISA static constexpr Transform denormalize(Values mean RESTRIDE_LIFETIME_BOUND,
                                                          Values deviation RESTRIDE_LIFETIME_BOUND,
                                                          Units units, char axis = 'C') {
    return denormalise(mean, deviation, units, axis);
  }
  RESTRIDE_PER_ISA static constexpr Transform quantize(
      Values scale RESTRIDE_LIFETIME_BOUND, Values zero_point RESTRIDE_LIFETIME_BOUND = 0,
      char axis = 'C') {
    return quantise(scale, zero_point, axis);
  }
  RESTRIDE_PER_ISA static constexpr Transform dequantize(
      Values scale RESTRIDE_LIFETIME_BOUND, Values zero_point RESTRIDE_LIFETIME_BOUND = 0,
      char axis = 'C') {
    return dequantise(scale, zero_point, axis);
  }

  /// This and then `next`, as if with an f32 tensor between them, but in one pass. If either is
  /// exact(), the result has the very bits of those two calls. Otherwise their constants are folded
  /// together, which is as fast as one transform and rounds less often.
  ///
  /// A chain has up to three transforms, one axis and one channel map. Only its last can quantise.
  [[nodiscard]] RESTRIDE_PER_ISA constexpr Transform then(const Transform& next) const {
    Transform result = *this;
    detail::chain(result.state_, next.state_);
    return result;
  }

  /// Makes normalise() and quantise() divide, instead of multiplying by a reciprocal. That is
  /// slower, and gives the very bits of torchvision's ToTensor and Normalize, and of ONNX's
  /// QuantizeLinear.
  [[nodiscard]] RESTRIDE_PER_ISA constexpr Transform exact() const {
    Transform result = *this;
    for (detail::Action& action : result.state_.actions) action.exact = true;
    return result;
  }

  /// As the attribute of ONNX's Cast, for an 8-bit float destination only. By default a number that
  /// is too large, or infinite, becomes the largest finite one. With `false` it becomes infinity in
  /// f8e5m2, and NaN in f8e4m3fn, which has no infinity.
  [[nodiscard]] RESTRIDE_PER_ISA constexpr Transform saturate(bool saturates) const {
    Transform result = *this;
    result.state_.saturates = saturates;
    return result;
  }

  /// Channel i of the destination comes from channel sources[i]: {2, 1, 0} swaps, {0, 0, 0}
  /// repeats. A constant_channel gets `constant`, which is only cast. There are at most max_rank.
  [[nodiscard]] RESTRIDE_PER_ISA constexpr Transform channels(const IntList& sources,
                                                              double constant = 0) const {
    Transform result = *this;
    result.state_.map = {true, sources, 0, false, false, constant, 0, state_.action_count};
    return result;
  }

  /// Grey is repeated for colour, and an added alpha is opaque. On the way to a model that is a
  /// full source pixel, transformed; on the way back to pixels it is the destination's largest
  /// value.
  [[nodiscard]] RESTRIDE_PER_ISA constexpr Transform channels(PixelFormat from,
                                                              PixelFormat to) const {
    IntList map;
    for (const char letter : detail::channel_letters(to)) {
      const bool repeats_grey = from == PixelFormat::grey && letter != 'A';
      map.push_back(repeats_grey ? 0 : detail::position_of(letter, detail::channel_letters(from)));
    }
    const bool needs_mixing = to == PixelFormat::grey && from != PixelFormat::grey;
    Transform result = *this;
    result.state_.map = {true, map, channel_count(from), needs_mixing, true,
                         0,    0,   state_.action_count};
    return result;
  }

 private:
  friend struct detail::Access;
  using Kind = detail::Action::Kind;

  RESTRIDE_PER_ISA static constexpr detail::Action unused_action() {
    return {Kind::cast, 0, 1, Units::pixels, false, false};
  }

  RESTRIDE_PER_ISA constexpr Transform(Kind kind, const Values& shift, const Values& factor,
                                       Units units, char axis)
      : state_{{{kind, shift, factor, units, kind == Kind::denormalise || kind == Kind::dequantise,
                 false},
                unused_action(),
                unused_action()},
               1,
               detail::upper_case(axis),
               true,
               {},
               nullptr,
               {}} {}

  RESTRIDE_PER_ISA constexpr Transform(Kind kind, const detail::BlockConstants& blocks)
      : Transform(kind, blocks.zero_point, 1, Units::pixels, blocks.axis) {
    state_.actions[0].exact = true;
    state_.blocks = blocks;
  }

  detail::TransformSpec state_;
};

}  // namespace restride
