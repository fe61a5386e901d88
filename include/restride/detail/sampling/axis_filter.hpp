// Along one axis, which of a frame's pixels make up each of the tensor's, and with what weights.
//
//     tensor     |<- start ->|<------ scaled_length ------>|
//                             \                           /
//     frame      |<- begin ->|<--------- length --------->|
//
// A crop, a border that continues the picture and a mirror all end here. What comes after sees only
// taps: runs of the frame's pixels, in the order of their addresses.
#pragma once

#include "restride/detail/sampling/weights.hpp"

namespace restride::detail {

// No side of a frame, or of its resized picture, is longer. An f32 holds every position up to here.
inline constexpr int64_t max_sampled_side = 1 << 24;

struct SampledAxis {
  std::int32_t begin;
  std::int32_t length;
  std::int32_t scaled_length;
  std::int32_t start;
  bool is_reversed;
};

// How the two passes round their sums. The classes in passes.hpp do it.
enum class Arithmetic : std::uint8_t { pillow, opencv_linear, opencv_cubic, real };

// What both axes have in common.
struct Method {
  Filter filter;
  Border::Kind border;
  Arithmetic arithmetic;
};

// The pixels at first + k * step, for each k below count.
struct Taps {
  std::int32_t first;
  std::int32_t count;
  // 1, but for OpenCV's linear filter at the top and bottom edges. That takes one row twice, and
  // rounds each product on its own.
  std::int32_t step;

  std::int32_t upright_first;  // Counted in the box, before any reversal.
  double centre;               // Likewise. OpenCV counts pixels' centres, and Pillow their edges.
};

inline namespace RESTRIDE_ISA {

RESTRIDE_ANYWHERE inline std::int32_t clamped(std::int32_t value, std::int32_t low,
                                              std::int32_t high) {
  const std::int32_t raised = value < low ? low : value;
  return raised > high ? high : raised;
}

RESTRIDE_ANYWHERE inline bool is_nearest(Filter filter) {
  return filter == Filter::pillow_nearest || filter == Filter::opencv_nearest;
}

RESTRIDE_ANYWHERE inline bool is_opencv(Filter filter) { return filter >= Filter::opencv_linear; }

RESTRIDE_ANYWHERE inline bool continues_picture(Border::Kind border) {
  return border != Border::Kind::pixel && border != Border::Kind::value;
}

class AxisFilter {
 public:
  RESTRIDE_ANYWHERE RESTRIDE_INLINE AxisFilter(const SampledAxis& axis, const Method& method,
                                               bool is_vertical)
      : axis_(axis),
        // At the same length, every filter leaves the pixels as they are.
        filter_(axis.length == axis.scaled_length ? Filter::opencv_nearest : method.filter),
        border_(method.border),
        has_short_weights_(method.arithmetic != Arithmetic::real),
        repeats_edge_(is_vertical && has_short_weights_),
        scale_(is_opencv(filter_) ? quotient(1, quotient(axis.scaled_length, axis.length))
                                  : quotient(axis.length, axis.scaled_length)),
        spread_(scale_ < 1 ? 1 : scale_),
        per_spread_(quotient(1, spread_)) {}

  RESTRIDE_ANYWHERE RESTRIDE_INLINE bool widens() const {
    return !is_nearest(filter_) && !is_opencv(filter_);
  }

  // Whether so many positions all lie in the picture itself.
  RESTRIDE_INLINE bool is_inside(int64_t first, int64_t count) const {
    return first >= axis_.start && first + count <= axis_.start + axis_.scaled_length;
  }

  // No position has more taps.
  RESTRIDE_INLINE int64_t most_taps() const {
    if (is_nearest(filter_)) return 1;
    if (is_opencv(filter_)) return filter_ == Filter::opencv_cubic ? 4 : 2;
    return lesser(static_cast<int64_t>(2 * pillow_radius(filter_) * spread_) + 2, axis_.length);
  }

  // False for a position of the tensor that a constant border fills.
  RESTRIDE_ANYWHERE RESTRIDE_INLINE bool has_taps(std::int32_t position) const {
    return continues_picture(border_) ||
           (position >= axis_.start && position - axis_.start < axis_.scaled_length);
  }

  RESTRIDE_ANYWHERE RESTRIDE_INLINE Taps taps_of(std::int32_t position) const {
    const std::int32_t index = scaled_index(position - axis_.start);
    Taps taps = is_nearest(filter_)  ? Taps{0, 1, 1, nearest(index), 0}
                : is_opencv(filter_) ? opencv_taps(index)
                                     : pillow_taps(index);
    const std::int32_t upright_last = taps.upright_first + (taps.count - 1) * taps.step;
    taps.first =
        axis_.begin + (axis_.is_reversed ? axis_.length - 1 - upright_last : taps.upright_first);
    return taps;
  }

  // Pillow divides its weights by their total, so taps that the edge cuts off are made up for.
  RESTRIDE_ANYWHERE RESTRIDE_INLINE double total_of(const Taps& taps) const {
    if (!widens()) return 1;
    double total = 0;
    for (std::int32_t k = 0; k < taps.count; ++k) total = sum(total, pillow_height(taps, k));
    return total;
  }

  RESTRIDE_ANYWHERE RESTRIDE_INLINE std::int32_t weight(const Taps& taps, double total,
                                                        std::int32_t k) const {
    const std::int32_t upright = axis_.is_reversed ? taps.count - 1 - k : k;
    if (is_nearest(filter_)) return whole_weight;
    if (filter_ == Filter::opencv_linear) return opencv_linear_weight(taps, upright);
    if (filter_ == Filter::opencv_cubic) return opencv_cubic_weight(taps, upright);
    const double height = pillow_height(taps, upright);
    const double scaled = product(total == 0 ? height : quotient(height, total), whole_weight);
    return static_cast<std::int32_t>(sum(scaled, scaled < 0 ? -0.5 : 0.5));
  }

 private:
  RESTRIDE_ANYWHERE RESTRIDE_INLINE std::int32_t scaled_index(std::int32_t index) const {
    const std::int32_t last = axis_.scaled_length - 1;
    if (index >= 0 && index <= last) return index;
    if (border_ == Border::Kind::edge || last == 0) return clamped(index, 0, last);
    const std::int32_t period = border_ == Border::Kind::wrap ? last + 1 : 2 * last;
    const std::int32_t phase = (index % period + period) % period;
    return phase <= last ? phase : period - phase;
  }

  // Pillow adds the scale once for each pixel. Its roundings matter only next to a pixel's edge.
  RESTRIDE_ANYWHERE RESTRIDE_INLINE std::int32_t nearest(std::int32_t index) const {
    double position = product(is_opencv(filter_) ? index : sum(index, 0.5), scale_);
    if (!is_opencv(filter_)) {
      const double drift = product(product(index + 2, axis_.length), 0x1p-52);
      if (static_cast<std::int32_t>(difference(position, drift)) !=
          static_cast<std::int32_t>(sum(position, drift)))
        position = added_repeatedly(product(scale_, 0.5), scale_, index);
    }
    return clamped(static_cast<std::int32_t>(position), 0, axis_.length - 1);
  }

  RESTRIDE_ANYWHERE RESTRIDE_INLINE Taps pillow_taps(std::int32_t index) const {
    const double centre = product(sum(index, 0.5), scale_);
    const double reach = product(pillow_radius(filter_), spread_);
    const auto edge_near = [&](double position) {
      return clamped(static_cast<std::int32_t>(sum(position, 0.5)), 0, axis_.length);
    };
    const std::int32_t first = edge_near(difference(centre, reach));
    return {0, edge_near(sum(centre, reach)) - first, 1, first, centre};
  }

  RESTRIDE_ANYWHERE RESTRIDE_INLINE double pillow_height(const Taps& taps, std::int32_t k) const {
    const double distance = sum(difference(taps.upright_first + k, taps.centre), 0.5);
    return pillow_curve(filter_, product(distance, per_spread_));
  }

  // No centre is below -0.5.
  RESTRIDE_ANYWHERE static std::int32_t pixel_before(double centre) {
    return centre < 0 ? -1 : static_cast<std::int32_t>(centre);
  }

  RESTRIDE_ANYWHERE RESTRIDE_INLINE Taps opencv_taps(std::int32_t index) const {
    const double centre = rounded_to_f32(difference(product(sum(index, 0.5), scale_), 0.5));
    const std::int32_t before = pixel_before(centre);
    const std::int32_t last = axis_.length - 1;
    if (filter_ == Filter::opencv_cubic) {
      const std::int32_t first = clamped(before - 1, 0, last);
      return {0, clamped(before + 2, 0, last) - first + 1, 1, first, centre};
    }
    const bool is_inside = before >= 0 && before < last;
    const bool has_two = centre != before && (is_inside || repeats_edge_);
    return {0, has_two ? 2 : 1, is_inside ? 1 : 0, clamped(before, 0, last), centre};
  }

  RESTRIDE_ANYWHERE RESTRIDE_INLINE std::int32_t opencv_weight(double height) const {
    const std::int32_t unit = has_short_weights_ ? 1 << short_weight_bits : 1;
    const std::int32_t units = has_short_weights_ ? 1 << short_weight_bits : whole_weight;
    return static_cast<std::int32_t>(rounded_to_even(product(height, units))) * unit;
  }

  RESTRIDE_ANYWHERE RESTRIDE_INLINE std::int32_t opencv_linear_weight(const Taps& taps,
                                                                      std::int32_t k) const {
    if (taps.count == 1) return whole_weight;
    const double fraction = rounded_to_f32(difference(taps.centre, pixel_before(taps.centre)));
    return opencv_weight(k == 0 ? rounded_to_f32(difference(1, fraction)) : fraction);
  }

  // The pixel at an edge also gets the weights of the taps beyond it.
  RESTRIDE_ANYWHERE RESTRIDE_INLINE std::int32_t opencv_cubic_weight(const Taps& taps,
                                                                     std::int32_t k) const {
    const std::int32_t before = pixel_before(taps.centre);
    std::int32_t total = 0;
    for (std::int32_t tap = before - 1; tap <= before + 2; ++tap) {
      if (clamped(tap, 0, axis_.length - 1) != taps.upright_first + k) continue;
      const double distance = difference(taps.centre, tap);
      total += opencv_weight(cubic(distance < 0 ? -distance : distance, -0.75));
    }
    return total;
  }

  SampledAxis axis_;
  Filter filter_;
  Border::Kind border_;
  bool has_short_weights_;
  bool repeats_edge_;
  double scale_;   // The frame's pixels for each of the tensor's.
  double spread_;  // How much wider than its curve a Pillow filter is.
  double per_spread_;
};

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
