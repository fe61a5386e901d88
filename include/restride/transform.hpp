#pragma once

#include "restride/detail/layout/geometry.hpp"
#include "restride/format.hpp"
#include "restride/pixel_format.hpp"
#include "restride/values.hpp"

namespace restride {

/// The scale that a mean and a standard deviation are given in.
enum class Units {
  zero_to_one,  ///< As torchvision's are. 1 is a pixel of 255 in u8, 65535 in u16 and 1.0 in a
                ///< float.
  pixels,       ///< The pixels' own values, as in 123.675.
};

namespace detail {

struct ChannelMap {
  bool is_set;
  IntList sources;         // For each channel of the destination.
  int source_count;        // The channels that the source must have, or 0 for any number.
  bool needs_mixing;       // Colour was to become grey, which no map can do.
  bool constant_is_alpha;  // It depends on the dtype, and `constant` is not used.
  double constant;
};

struct TransformSpec {
  enum class Kind { cast, affine, normalise, denormalise, quantise, dequantise };

  Kind kind;
  Values shift;   // The offset, the mean or the zero point.
  Values factor;  // The scale or the standard deviation.
  Units units;
  char axis;
  bool describes_source;  // The constants are in the order of its channels.
  bool exact;
  ChannelMap map;
};

}  // namespace detail

/// What happens to each element on its way: y = (x - offset[c]) * scale[c], then the cast to the
/// destination's dtype. That rounds to nearest even, adds any zero point, and saturates; NaN
/// becomes 0 in an integer. Every tier gives the same bits, whatever the compiler's flags.
///
/// `c` counts along `axis`. Where channels are reordered, constants are in the model's order: the
/// destination's, but the source's for denormalise() and dequantise().
class Transform {
 public:
  /// In a channel map, a channel that has no source.
  static constexpr int constant_channel = -1;

  /// Only the change of dtype.
  RESTRIDE_PER_ISA static constexpr Transform cast() {
    return {Kind::cast, 0, 1, Units::pixels, 'C'};
  }

  /// (x - offset) * scale.
  RESTRIDE_PER_ISA static constexpr Transform affine(const Values& offset, const Values& scale,
                                                     char axis = 'C') {
    return {Kind::affine, offset, scale, Units::pixels, axis};
  }

  /// Pixels to a model's input: (x - mean) / deviation, with x in `units`.
  RESTRIDE_PER_ISA static constexpr Transform normalise(const Values& mean, const Values& deviation,
                                                        Units units, char axis = 'C') {
    return {Kind::normalise, mean, deviation, units, axis};
  }

  /// The inverse of normalise().
  RESTRIDE_PER_ISA static constexpr Transform denormalise(const Values& mean,
                                                          const Values& deviation, Units units,
                                                          char axis = 'C') {
    return {Kind::denormalise, mean, deviation, units, axis};
  }

  /// round(x / scale) + zero_point, to an integer dtype.
  RESTRIDE_PER_ISA static constexpr Transform quantise(const Values& scale,
                                                       const Values& zero_point = 0,
                                                       char axis = 'C') {
    return {Kind::quantise, zero_point, scale, Units::pixels, axis};
  }

  /// (x - zero_point) * scale.
  RESTRIDE_PER_ISA static constexpr Transform dequantise(const Values& scale,
                                                         const Values& zero_point = 0,
                                                         char axis = 'C') {
    return {Kind::dequantise, zero_point, scale, Units::pixels, axis};
  }

  /// Makes normalise() and quantise() divide, instead of multiplying by a reciprocal. That is
  /// slower, and gives the very bits of torchvision's ToTensor and Normalize, and of ONNX's
  /// QuantizeLinear.
  [[nodiscard]] RESTRIDE_PER_ISA constexpr Transform exact() const {
    Transform result = *this;
    result.state_.exact = true;
    return result;
  }

  /// Channel i of the destination comes from channel sources[i]: {2, 1, 0} swaps, {0, 0, 0}
  /// repeats. A constant_channel gets `constant`, which is only cast. There are at most max_rank.
  [[nodiscard]] RESTRIDE_PER_ISA constexpr Transform channels(const IntList& sources,
                                                              double constant = 0) const {
    Transform result = *this;
    result.state_.map = {true, sources, 0, false, false, constant};
    return result;
  }

  /// Grey is repeated for colour, and an added alpha is opaque. On the way to a model that is a
  /// full source pixel, transformed; on the way back to pixels it is the destination's largest
  /// value.
  [[nodiscard]] RESTRIDE_PER_ISA constexpr Transform channels(PixelFormat from,
                                                              PixelFormat to) const {
    const std::string_view sources = detail::channel_letters(from);
    IntList map;
    for (const char letter : detail::channel_letters(to)) {
      const std::size_t source =
          from == PixelFormat::grey && letter != 'A' ? 0 : sources.find(letter);
      map.push_back(source == std::string_view::npos ? constant_channel : static_cast<int>(source));
    }
    const bool needs_mixing = to == PixelFormat::grey && from != PixelFormat::grey;
    Transform result = *this;
    result.state_.map = {true, map, channel_count(from), needs_mixing, true, 0};
    return result;
  }

 private:
  friend struct detail::Access;
  using Kind = detail::TransformSpec::Kind;

  RESTRIDE_PER_ISA constexpr Transform(Kind kind, const Values& shift, const Values& factor,
                                       Units units, char axis)
      : state_{kind,
               shift,
               factor,
               units,
               detail::upper_case(axis),
               kind == Kind::denormalise || kind == Kind::dequantise,
               false,
               {}} {}

  detail::TransformSpec state_;
};

}  // namespace restride
