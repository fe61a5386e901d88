#include "costs/plain_loops.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <restride/detail/element/codec.hpp>

namespace restride::bench {
namespace {

using detail::bit_cast;

// C++ has no small floats, so the loops borrow the library's branch-free formulas. They leave out
// its guard against -ffast-math, which would keep the compiler from vectorising them.
struct PlainLanes : detail::ScalarLanes {
  static Floats hidden(Floats value) { return value; }
};
using SmallFloats = detail::SmallFloats<PlainLanes>;

// Any byte can be read as one.
struct Bool {
  std::uint8_t bits;
};

template <class T>
auto decoded(T element) {
  if constexpr (std::is_arithmetic_v<T>) {
    return element;
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    return bit_cast<float>(std::uint32_t{element.bits} << 16);
  } else if constexpr (std::is_class_v<T>) {
    return SmallFloats::widen<T>(element.bits);
  } else {
    return static_cast<float>(element);
  }
}

template <class To, class From>
To saturated(From value) {
  using Limits = std::numeric_limits<To>;
  if constexpr (std::is_floating_point_v<From>) {
    const From rounded = std::nearbyint(value);
    if constexpr (Limits::digits < std::numeric_limits<From>::digits) {
      const From in_range =
          std::min<From>(std::max<From>(rounded, Limits::lowest()), Limits::max());
      return static_cast<To>(std::isnan(value) ? 0 : in_range);
    } else {
      return std::isnan(value)                                ? 0
             : rounded >= static_cast<From>(Limits::max())    ? Limits::max()
             : rounded <= static_cast<From>(Limits::lowest()) ? Limits::lowest()
                                                              : static_cast<To>(rounded);
    }
  } else {
    constexpr bool is_narrower = Limits::digits < std::numeric_limits<From>::digits;
    if constexpr (std::is_signed_v<From> && (is_narrower || !Limits::is_signed))
      value = std::max(value, static_cast<From>(Limits::lowest()));
    if constexpr (is_narrower) value = std::min(value, static_cast<From>(Limits::max()));
    return static_cast<To>(value);
  }
}

// An f32 that rounds to a smaller float as the value itself would.
template <class From>
float on_the_way_down(From value) {
  if constexpr (std::is_integral_v<From> && sizeof(From) == 8) {
    return detail::to_float_rounded_to_odd(static_cast<double>(detail::with_53_bits(value)));
  } else if constexpr (sizeof(From) == 8 || std::is_same_v<From, std::uint32_t>) {
    return detail::to_float_rounded_to_odd(value);
  } else {
    return static_cast<float>(value);
  }
}

template <class To, class From>
To encoded(From value) {
  if constexpr (std::is_same_v<To, Bool>) {
    return {value != 0};
  } else if constexpr (std::is_integral_v<To>) {
    return saturated<To>(value);
  } else if constexpr (std::is_same_v<To, float> || std::is_same_v<To, double>) {
    return static_cast<To>(value);
  } else if constexpr (!std::is_class_v<To>) {
    return static_cast<To>(on_the_way_down(value));
  } else {
    const auto bits = bit_cast<std::uint32_t>(on_the_way_down(value));
    if constexpr (std::is_same_v<To, BFloat16>) {
      return {static_cast<std::uint16_t>(SmallFloats::narrow_to_bfloat(bits))};
    } else {
      return {static_cast<decltype(To::bits)>(
          SmallFloats::narrow<To>(bits, detail::overflow_pattern<To>(true)))};
    }
  }
}

// Compilers do not vectorise loops over structs, so those are read and written as their bits.
template <class T>
auto bits_of(T element) {
  if constexpr (std::is_class_v<T>) {
    return element.bits;
  } else {
    return element;
  }
}

template <class From, class To>
void cast(const void* source, void* destination, int64_t count) {
  const auto* __restrict src = static_cast<const decltype(bits_of(From{}))*>(source);
  auto* __restrict dst = static_cast<decltype(bits_of(To{}))*>(destination);
  for (int64_t i = 0; i < count; ++i) {
    if constexpr (std::is_same_v<From, To>) {
      dst[i] = src[i];
    } else if constexpr (std::is_same_v<From, Bool>) {
      dst[i] = src[i] != 0 ? bits_of(encoded<To>(1)) : bits_of(To{});
    } else {
      dst[i] = bits_of(encoded<To>(decoded(From{src[i]})));
    }
  }
}

// Calls `visit` with a value of each C++ type that can stand for a dtype.
template <class Visit>
void for_each_type(DType type, Visit visit) {
  const auto attempt = [&](auto... values) {
    ((dtype_of<decltype(values)> == type ? visit(values) : void()), ...);
  };
  attempt(std::uint8_t{}, std::int8_t{}, std::uint16_t{}, std::int16_t{}, std::uint32_t{},
          std::int32_t{}, std::uint64_t{}, std::int64_t{}, Float8E4M3FN{}, Float8E5M2{}, Float16{},
          BFloat16{}, float{}, double{});
  if (type == dtype::boolean) visit(Bool{});
#if defined(RESTRIDE_NATIVE_HALF) && (defined(__F16C__) || defined(__aarch64__))
  if (type == dtype::f16) visit(static_cast<RESTRIDE_NATIVE_HALF>(0));
#endif
}

std::vector<PlainLoop> casts(DType from, DType to) {
  std::vector<PlainLoop> loops;
  for_each_type(from, [&](auto source) {
    using From = decltype(source);
    for_each_type(to, [&](auto result) { loops.push_back(cast<From, decltype(result)>); });
  });
  return loops;
}

void u8_to_i8_minus_128(const void* source, void* destination, int64_t count) {
  const auto* __restrict src = static_cast<const std::uint8_t*>(source);
  auto* __restrict dst = static_cast<std::int8_t*>(destination);
  for (int64_t i = 0; i < count; ++i) dst[i] = static_cast<std::int8_t>(src[i] - 128);
}

void grey_u8_to_rgb_i16(const void* source, void* destination, int64_t count) {
  const auto* __restrict src = static_cast<const std::uint8_t*>(source);
  auto* __restrict dst = static_cast<std::int16_t*>(destination);
  for (int64_t i = 0; i < count; ++i) dst[3 * i] = dst[3 * i + 1] = dst[3 * i + 2] = src[i];
}

void normalise_rgb_to_f32(const void* source, void* destination, int64_t count) {
  const auto* __restrict src = static_cast<const std::uint8_t*>(source);
  auto* __restrict dst = static_cast<float*>(destination);
  for (int64_t i = 0; i < count; ++i) {
    for (int c = 0; c < 3; ++c)
      dst[3 * i + c] = (static_cast<float>(src[3 * i + c]) - rgb_offsets[c]) * rgb_scales[c];
  }
}

// `scale(i)` is that of element i.
template <int Bits, class Scale>
void dequantise_run(const std::uint8_t* __restrict src, float* __restrict dst, int64_t count,
                    Scale scale) {
  for (int64_t i = 0; Bits == 8 && i < count; ++i)
    dst[i] = static_cast<float>(src[i] - 8) * scale(i);
  for (int64_t i = 0; Bits == 4 && i < count / 2; ++i) {
    dst[2 * i] = static_cast<float>((src[i] & 15) - 8) * scale(2 * i);
    dst[2 * i + 1] = static_cast<float>((src[i] >> 4) - 8) * scale(2 * i + 1);
  }
}

template <int Bits>
void dequantise(const void* source, const float* scales, float* dst, int64_t rows, int64_t columns,
                bool down_columns) {
  const auto* src = static_cast<const std::uint8_t*>(source);
  for (int64_t row = 0; down_columns && row < rows; ++row) {
    const float* __restrict of_row = scales + row / 32 * columns;
    dequantise_run<Bits>(src + row * columns * Bits / 8, dst + row * columns, columns,
                         [=](int64_t i) { return of_row[i]; });
  }
  for (int64_t block = 0; !down_columns && block < rows * columns / 32; ++block) {
    const float scale = scales[block];
    dequantise_run<Bits>(src + block * 4 * Bits, dst + block * 32, 32,
                         [=](int64_t /*i*/) { return scale; });
  }
}

}  // namespace

const PlainLoops RESTRIDE_PLAIN_LOOPS{
    casts,         u8_to_i8_minus_128, grey_u8_to_rgb_i16, normalise_rgb_to_f32,
    dequantise<4>, dequantise<8>};

}  // namespace restride::bench
