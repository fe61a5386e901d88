// Casts with the formula in f32, for the types that f32 can hold.
//
// NaN is told by its bits and each operation is hidden from the next, so that a consumer's
// -ffast-math changes nothing. The choices inside the loop go the same way throughout a call, so
// they cost next to nothing, where a kernel for each combination would cost its size.
#pragma once

#include <type_traits>

#include "restride/detail/cpu/simd/floats.hpp"
#include "restride/detail/cpu/staged/kernels/batches.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace casts {

using simd::Floats;
using simd::Words;
using Narrow = SmallFloats<simd::Lanes>;

inline constexpr int64_t f32_batch = int64_t{simd::batch} * simd::float_lanes;

// The integer type that an element's bits are loaded and stored as.
template <class T>
using BitsOf = std::conditional_t<
    std::is_integral_v<T>, T,
    std::conditional_t<sizeof(T) == 4, std::int32_t,
                       std::conditional_t<sizeof(T) == 2, std::uint16_t, std::uint8_t>>>;

RESTRIDE_INLINE Floats splat(double value) {
  return simd::hidden(Floats(static_cast<float>(value)));
}

template <class T, bool Reversed = false>
RESTRIDE_INLINE Floats load(const Byte* src) {
  if constexpr (std::is_same_v<T, Float16> && simd::has_half) {
    return Reversed ? simd::reversed(simd::load_half(src)) : simd::load_half(src);
  } else {
    const Words bits =
        Reversed ? simd::load_words_reversed<BitsOf<T>>(src) : simd::load_words<BitsOf<T>>(src);
    if constexpr (std::is_integral_v<T>) {
      return simd::to_floats(bits);
    } else if constexpr (std::is_same_v<T, float>) {
      return simd::as_floats(bits);
    } else if constexpr (std::is_same_v<T, BFloat16>) {
      return simd::as_floats(bits << 16);
    } else {
      return Narrow::widen<T>(bits);
    }
  }
}

// Rounds to an integer type, adds the zero point, and saturates.
template <class T>
class IntegerEncoder {
 public:
  RESTRIDE_INLINE IntegerEncoder(const CastSettings& /*settings*/, int64_t zero_point)
      : lowest_(splat(static_cast<double>(lowest_of(dtype_of<T>) - zero_point))),
        highest_(splat(static_cast<double>(highest_of(dtype_of<T>) - missing_bits - zero_point))),
        zero_point_(static_cast<std::uint32_t>(zero_point)) {}

  RESTRIDE_INLINE Words operator()(Floats value) const {
    Words rounded =
        simd::round_to_words(simd::min(simd::max(value, lowest_), highest_)) + zero_point_;
    const Words bits = simd::as_words(simd::hidden(value));
    if constexpr (missing_bits != 0) {
      rounded = rounded | (simd::is_above(bits, simd::as_words(highest_)) &
                           Words(std::uint32_t{missing_bits}));
    }
    return ~Narrow::nan_mask(bits) & rounded;
  }

 private:
  // The largest i32 is no f32. The one below it lacks the low seven bits.
  static constexpr int64_t missing_bits = sizeof(T) == 4 ? 0x7F : 0;

  Floats lowest_;
  Floats highest_;
  Words zero_point_;
};

template <class T>
class FloatEncoder {
 public:
  RESTRIDE_INLINE FloatEncoder(const CastSettings& settings, int64_t /*zero_point*/)
      : saturates_(settings.saturates) {}

  RESTRIDE_INLINE Words operator()(Floats value) const {
    const Words bits = simd::as_words(value);
    if constexpr (std::is_same_v<T, float>) {
      return bits;
    } else if constexpr (std::is_same_v<T, BFloat16>) {
      return Narrow::narrow_to_bfloat(bits);
    } else {
      return Narrow::narrow<T>(bits, Words(overflow_pattern<T>(saturates_)));
    }
  }

 private:
  bool saturates_;
};

template <class T, class Encoder>
RESTRIDE_INLINE void store(Byte* dst, const Floats* values, const Encoder& encode, bool streams) {
  if constexpr (std::is_same_v<T, Float16> && simd::has_half) {
    simd::store_halves(dst, values, streams);
  } else {
    Words words[simd::batch];
    RESTRIDE_UNROLL
    for (int i = 0; i < simd::batch; ++i) words[i] = encode(values[i]);
    simd::store_words<BitsOf<T>>(dst, words, streams);
  }
}

// Applies the formula to the batches of one call, in order.
class FormulaInF32 {
 public:
  RESTRIDE_INLINE FormulaInF32(const Runs& runs, const CastSettings& settings,
                               const Constants& constants)
      : offset_(splat(constants.offset)),
        scale_(splat(constants.scale)),
        divisor_(splat(settings.divisor)),
        only_multiplies_(settings.scaling == Scaling::multiply && runs.lanes == nullptr),
        divides_(settings.scaling == Scaling::divide),
        lanes_(runs.lanes != nullptr ? *runs.lanes : LaneConstants{}),
        first_phase_(runs.phase) {}

  // The next batch is at this position of its run.
  RESTRIDE_INLINE void seek(int64_t first) {
    if (lanes_.period != 0)
      phase_ = first == 0 ? first_phase_ : (first_phase_ + first) % lanes_.period;
  }

  RESTRIDE_INLINE void operator()(Floats* values) {
    using simd::divide;
    using simd::hidden;
    if (RESTRIDE_USUALLY(only_multiplies_)) {
      RESTRIDE_UNROLL
      for (int i = 0; i < simd::batch; ++i) values[i] = multiplied(values[i], offset_, scale_);
    } else if (lanes_.period != 0) {
      RESTRIDE_UNROLL
      for (int i = 0; i < simd::batch; ++i) {
        const auto lanes_of = [&](const float* list) RESTRIDE_INLINE_LAMBDA {
          return load<float>(reinterpret_cast<const Byte*>(list + phase_ + i * simd::float_lanes));
        };
        values[i] = multiplied(values[i], lanes_of(lanes_.offsets), lanes_of(lanes_.scales));
      }
      phase_ += phase_ + f32_batch < lanes_.period ? f32_batch : f32_batch - lanes_.period;
    } else if (divides_) {
      RESTRIDE_UNROLL
      for (int i = 0; i < simd::batch; ++i) {
        const Floats in_units = hidden(divide(hidden(values[i]), divisor_));
        values[i] = hidden(divide(hidden(in_units - offset_), scale_));
      }
    }
  }

 private:
  RESTRIDE_INLINE static Floats multiplied(Floats x, Floats offset, Floats scale) {
    return simd::hidden(simd::hidden(simd::hidden(x) - offset) * scale);
  }

  Floats offset_;
  Floats scale_;
  Floats divisor_;
  bool only_multiplies_;
  bool divides_;
  LaneConstants lanes_;
  int64_t first_phase_;
  int64_t phase_ = 0;
};

// `load_batch(src, values)` reads one.
template <int64_t MostSrcBytes, class To, class Load>
RESTRIDE_INLINE void apply_formula(const Runs& runs, const CastSettings& settings,
                                   const Constants& constants, Load load_batch) {
  const std::conditional_t<std::is_integral_v<To>, IntegerEncoder<To>, FloatEncoder<To>> encode(
      settings, constants.zero_point);
  FormulaInF32 formula(runs, settings, constants);
  const bool streams = simd::has_streaming && runs.streams;
  for_each_batch<MostSrcBytes, To, f32_batch>(
      runs, runs.src_step_bytes, [&](int64_t first) RESTRIDE_INLINE_LAMBDA { formula.seek(first); },
      [&](const Byte* src, Byte* dst) RESTRIDE_INLINE_LAMBDA {
        Floats values[simd::batch];
        load_batch(src, values);
        formula(values);
        store<To>(dst, values, encode, streams);
      });
}

template <class From, class To>
void in_f32(const Runs& runs, const CastSettings& settings, const Constants& constants) {
  constexpr int64_t from_bytes = sizeof(From);
  constexpr int64_t vector_bytes = from_bytes * simd::float_lanes;
  const bool backwards = runs.src_step_bytes < 0;
  apply_formula<from_bytes, To>(
      runs, settings, constants, [=](const Byte* src, Floats* values) RESTRIDE_INLINE_LAMBDA {
        if (!backwards) {
          RESTRIDE_UNROLL
          for (int i = 0; i < simd::batch; ++i) values[i] = load<From>(src + i * vector_bytes);
        } else {
          RESTRIDE_UNROLL
          for (int i = 0; i < simd::batch; ++i)
            values[i] = load<From, true>(src + from_bytes - (i + 1) * vector_bytes);
        }
      });
}

}  // namespace casts
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
