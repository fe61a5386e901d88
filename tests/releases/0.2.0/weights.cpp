// 4-bit elements and block scales. In a byte, the low half is the first element.
#include <memory>
#include <restride/block_scales.hpp>
#include <restride/restride.hpp>

#include "support.hpp"

namespace {

using namespace restride;

constexpr Layout nibbles(dtype::u4, "NK", {2, 4});
static_assert(nibbles.size_bytes() == 4 && nibbles.offset_bytes({1, 3}) == 3);
static_assert(nibbles.stride('N') == 4 && nibbles.byte_stride('N') == 2 &&
              nibbles.byte_stride('K') == 0);

// The rows are 1 2 3 4 and 5 6 7 8.
const Bytes packed{0x21, 0x43, 0x65, 0x87};
const Layout floats = nibbles.as("NK", dtype::f32);

Status read(float* dst, const Transform& transform, DType type = dtype::u4) {
  return convert(view(packed.data(), nibbles.as("NK", type)), view(dst, floats), transform);
}

Status write(const Floats& weights, std::uint8_t* dst, const Transform& transform) {
  return convert(view(weights.data(), floats), view(dst, nibbles), transform);
}

void check_4_bit_elements() {
  EXPECT_GIVES((Bytes{0x51, 0x62, 0x73, 0x84}),
               convert(view(packed.data(), nibbles), view(dst, nibbles.as("KN"))));
  const Transform cast = Transform::cast();
  EXPECT_GIVES((Floats{1, 2, 3, 4, 5, 6, 7, 8}), read(dst, cast));
  EXPECT_GIVES((Floats{1, 2, 3, 4, 5, 6, 7, -8}), read(dst, cast, dtype::i4));
  EXPECT_GIVES((Floats{0.5, 1, 1.5, 2, 3, 4, 6, 0}), read(dst, cast, dtype::f4e2m1fn));
  EXPECT_GIVES((Bytes{0x20, 0x42, 0xFF, 0x10}), write({-3, 1.5, 2.5, 4, 15, 99, 0, 1}, dst, cast));
}

void check_block_scales() {
  const Floats scales{1, 2, 4, 8};
  const BlockScales blocks(view(scales.data(), "NK", {2, 2}), 'K', 2);
  const Floats weights{1, 2, 6, 8, 20, 24, 56, 64};
  EXPECT_GIVES(weights, read(dst, Transform::dequantise(blocks)));
  EXPECT_GIVES(weights, read(dst, Transform::dequantize(blocks)));
  EXPECT_GIVES(packed, write(weights, dst, Transform::quantise(blocks)));
  EXPECT_GIVES(packed, write(weights, dst, Transform::quantize(blocks)));

  EXPECT_GIVES((Floats{0, 1, 4, 6, 16, 20, 48, 56}),
               read(dst, Transform::dequantise(blocks.with_zero_point(1))));
  const Bytes zero_points{1, 3, 5, 7};
  const BlockScales shifted = blocks.with_zero_points(view(zero_points.data(), "NK", {2, 2}));
  EXPECT_GIVES((Floats{0, 1, 0, 2, 0, 4, 0, 8}), read(dst, Transform::dequantise(shifted)));
}

void check_that_a_run_reads_the_scales_anew() {
  std::uint8_t exponent = 127;
  const Transform transform =
      Transform::dequantise(BlockScales(view(&exponent, dtype::f8e8m0fnu, "NK", {1, 1}), 'K', 4));
  const auto plan = std::make_unique<const Plan>(nibbles, floats, transform);
  EXPECT_GIVES((Floats{1, 2, 3, 4, 5, 6, 7, 8}), plan->run(packed.data(), dst));
  exponent = 128;
  EXPECT_GIVES((Floats{2, 4, 6, 8, 10, 12, 14, 16}), plan->run(packed.data(), dst));
}

}  // namespace

int main() {
  check_4_bit_elements();
  check_block_scales();
  check_that_a_run_reads_the_scales_anew();
  return failures;
}
