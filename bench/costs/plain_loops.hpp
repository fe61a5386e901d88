// The loops that a careful user would write in place of restride. They give the same bits.
#pragma once

#include <cstdint>
#include <restride/dtype.hpp>
#include <vector>

namespace restride::bench {

using PlainLoop = void (*)(const void* src, void* dst, int64_t count);

// Rows of `columns` weights to f32, less a zero point of 8. Each 32 along a row share a scale; or
// with `down_columns`, each 32 down a column.
using DequantiseLoop = void (*)(const void* src, const float* scales, float* dst, int64_t rows,
                                int64_t columns, bool down_columns);

struct PlainLoops {
  // Where there are several ways to write a cast, the fastest counts.
  std::vector<PlainLoop> (*casts)(DType from, DType to);
  PlainLoop u8_to_i8_minus_128;
  PlainLoop grey_u8_to_rgb_i16;  // These two count pixels.
  PlainLoop normalise_rgb_to_f32;
  DequantiseLoop dequantise_u4;
  DequantiseLoop dequantise_u8;
};

// The constants of normalise_rgb_to_f32: (x - offset) * scale.
inline constexpr float rgb_offsets[] = {123.675F, 116.28F, 103.53F};
inline constexpr float rgb_scales[] = {1 / 58.395F, 1 / 57.12F, 1 / 57.375F};

// One source, compiled with -O3 and with -O3 -march=native.
extern const PlainLoops default_loops;
extern const PlainLoops native_loops;

}  // namespace restride::bench
