// The curves that filters take their weights from.
//
// A weight must have the same bits on every CPU and GPU, under any compiler flags. So each rounding
// is spelled out, and nothing here calls the system's mathematics library.
#pragma once

#include "restride/detail/base/bits.hpp"
#include "restride/resize.hpp"

namespace restride::detail {

// Weights are in fixed point. Pillow's have this many bits, and OpenCV's half as many.
inline constexpr int weight_bits = 22;
inline constexpr int short_weight_bits = 11;
inline constexpr std::int32_t whole_weight = 1 << weight_bits;

inline namespace RESTRIDE_ISA {

// From 2^52 on, a double has no bits for a fraction, so the sum is rounded.
RESTRIDE_ANYWHERE inline double rounded_to_even(double value) {
  return difference(sum(value, 0x1.8p52), 0x1.8p52);
}

RESTRIDE_ANYWHERE inline double rounded_to_f32(double value) {
  return hidden(static_cast<float>(value));
}

// Keys' cubic, for x from 0 to 2. Pillow's has a = -0.5, and OpenCV's -0.75.
RESTRIDE_ANYWHERE inline double cubic(double x, double a) {
  if (x < 1) return sum(product(product(difference(product(a + 2, x), a + 3), x), x), 1);
  return product(difference(product(sum(product(difference(x, 5), x), 8), x), 4), a);
}

// sinc(x) sinc(x / 3), for x from 0 to 3. One sine serves both, as sin 3t = 3 sin t - 4 sin^3 t.
RESTRIDE_ANYWHERE inline double lanczos(double x) {
  constexpr double third_of_pi = 1.0471975511965977462;
  if (x == 0) return 1;
  const double folded = product(x > 1.5 ? difference(3, x) : x, third_of_pi);
  const double square = product(folded, folded);
  // Taylor's series. Up to a right angle, the terms after these are below a double's precision.
  double series = 1;
  RESTRIDE_UNROLL
  for (int k = 10; k > 0; --k)
    series = difference(1, product(product(square, 1.0 / (2 * k * (2 * k + 1))), series));
  const double sine = product(folded, series);
  const double sine_of_triple = product(sine, difference(3, product(4, product(sine, sine))));
  const double angle = product(x, third_of_pi);
  return quotient(product(sine, sine_of_triple), product(3, product(angle, angle)));
}

// How far one of Pillow's filters reaches to each side, before it is widened.
RESTRIDE_ANYWHERE inline double pillow_radius(Filter filter) {
  if (filter == Filter::pillow_box) return 0.5;
  return filter == Filter::pillow_bilinear ? 1 : filter == Filter::pillow_bicubic ? 2 : 3;
}

RESTRIDE_ANYWHERE inline double pillow_curve(Filter filter, double x) {
  if (filter == Filter::pillow_box) return x > -0.5 && x <= 0.5 ? 1 : 0;
  const double distance = x < 0 ? -x : x;
  if (distance >= pillow_radius(filter)) return 0;
  if (filter == Filter::pillow_bilinear) return difference(1, distance);
  return filter == Filter::pillow_bicubic ? cubic(distance, -0.5) : lanczos(distance);
}

// What adding `step` to `start` so many times gives, roundings and all, in far fewer additions.
// Between two powers of two, all sums are rounded to the same grid. So from the second addition
// there on, each one adds the same amount, and the rest of them can be done as one product.
RESTRIDE_ANYWHERE inline double added_repeatedly(double start, double step, std::int32_t times) {
  const auto next_power_of_two = [](double value) {
    return bit_cast<double>(((bit_cast<std::uint64_t>(value) >> 52) + 1) << 52);
  };
  double total = start;
  while (times > 0) {
    const double limit = next_power_of_two(total);
    total = sum(total, step);
    --times;
    const double gain = difference(sum(total, step), total);
    const auto room = static_cast<std::int32_t>(quotient(difference(limit, total), gain)) - 2;
    const std::int32_t skipped = room <= 0 ? 0 : room < times ? room : times;
    total = sum(total, product(skipped, gain));
    times -= skipped;
  }
  return total;
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
