// The values that transforms give, on every tier.
#include <cfenv>
#include <numeric>

#include "support/check.hpp"
#include "support/number_model.hpp"

namespace restride::test {
namespace {

const Values imagenet_mean{0.485, 0.456, 0.406};
const Values imagenet_deviation{0.229, 0.224, 0.225};

template <class To, class From>
std::vector<To> transformed(const std::vector<From>& src, const Transform& transform,
                            const Options& options, std::size_t channels = 1) {
  std::vector<To> dst(src.size());
  const IntList extents{channels, src.size() / channels};
  EXPECT_TRUE(succeeds(convert(view(src.data(), "CW", extents), view(dst.data(), "CW", extents),
                               transform, options)));
  return dst;
}

testing::AssertionResult casts_as_defined(DType from, const void* src, std::size_t count, DType to,
                                          const Options& options) {
  Bytes dst(count * 8);
  const Status status = convert(view(src, from, "X", {count}), view(dst.data(), to, "X", {count}),
                                Transform::cast(), options);
  for (int64_t i = 0; status.ok() && i < static_cast<int64_t>(count); ++i) {
    Real value = decode(from, static_cast<const char*>(src) + i * from.bytes);
    if (from == dtype::i32 && to == dtype::bf16) value = static_cast<float>(value);  // Documented.
    char expected[8];
    encode(to, value, expected);
    if (from == to)
      std::memcpy(expected, static_cast<const char*>(src) + i * from.bytes,
                  static_cast<std::size_t>(from.bytes));
    if (same_number(to, expected, dst.data() + i * to.bytes)) continue;
    return testing::AssertionFailure()
           << detail::text_of(from).chars << " " << value << " (element " << i << ") became "
           << detail::text_of(to).chars << " " << decode(to, dst.data() + i * to.bytes);
  }
  return succeeds(status);
}

RESTRIDE_ON_EVERY_TIER(Casts);

TEST_P(Casts, EveryF16AndBf16Widens) {
  std::vector<std::uint16_t> patterns(65536);
  std::iota(patterns.begin(), patterns.end(), 0);
  for (const DType from : {dtype::f16, dtype::bf16}) {
    for (const DType to : {dtype::f32, from == dtype::f16 ? dtype::bf16 : dtype::f16, dtype::i8}) {
      EXPECT_TRUE(casts_as_defined(from, patterns.data(), patterns.size(), to, options()));
    }
  }
}

// Each value, the midpoint to the next, and the floats on either side of that midpoint.
template <class Wide>
std::vector<Wide> narrowing_edges(int fraction_bits, int every) {
  std::vector<Wide> values;
  for (int bits = 0; bits < 65536; bits += every) {
    const Real value = decode_small_float(bits, fraction_bits);
    const auto middle =
        static_cast<Wide>((value + decode_small_float(bits + 1, fraction_bits, true)) / 2);
    values.insert(values.end(), {static_cast<Wide>(value), middle, std::nextafter(middle, Wide{0}),
                                 std::nextafter(middle, 2 * middle)});
  }
  return values;
}

TEST_P(Casts, NarrowingRoundsToNearestEvenAtEveryBoundary) {
  for (const auto& [to, fraction_bits] : {std::pair(dtype::f16, 10), std::pair(dtype::bf16, 7)}) {
    const auto floats = narrowing_edges<float>(fraction_bits, rounds(100) < 100 ? 13 : 1);
    EXPECT_TRUE(casts_as_defined(dtype::f32, floats.data(), floats.size(), to, options()));
    const auto doubles = narrowing_edges<double>(fraction_bits, 37);
    EXPECT_TRUE(casts_as_defined(dtype::f64, doubles.data(), doubles.size(), to, options()));
  }
}

TEST_P(Casts, EveryPairOfDtypesOnRandomAndExtremeValues) {
  std::vector<Real> extremes{0,     NAN,     HUGE_VALL, 0.5,    1.5,     2.5,
                             254.5, 65519.9, 65520,     1e-40L, 1e-310L, 1e300L};
  for (const int power : {7, 8, 15, 16, 24, 31, 32, 53, 63, 64}) {
    for (const Real nudge : {-128.0, -1.0, -0.5, 0.0, 1.0})
      extremes.push_back(std::ldexp(Real{1}, power) + nudge);
  }
  extremes.push_back(0x1p60L + 0x1p36L + 1);  // Rounding to f64 first would make it an f32 tie.
  for (const DType from : real_dtypes) {
    Bytes src = random_values(from.bytes * 700);
    for (std::size_t i = 0; i < 2 * extremes.size(); ++i) {
      encode(from, i % 2 == 0 ? extremes[i / 2] : -extremes[i / 2],
             src.data() + static_cast<int64_t>(i) * from.bytes);
    }
    for (const DType to : real_dtypes) {
      EXPECT_TRUE(casts_as_defined(from, src.data(), 700, to, options()));
      EXPECT_TRUE(casts_as_defined(from, src.data(), 3, to, options()));
    }
  }
}

TEST_P(Casts, ASignallingNanStaysNan) {
  const std::vector<float> nans(40, read_as<float>(std::vector<std::uint32_t>{0x7F800001}.data()));
  EXPECT_TRUE(std::isnan(
      decode(dtype::f16, transformed<Float16>(nans, Transform::cast(), options()).data())));
  EXPECT_TRUE(std::isnan(
      decode(dtype::bf16, transformed<BFloat16>(nans, Transform::cast(), options()).data())));
  EXPECT_EQ(transformed<std::uint8_t>(nans, Transform::quantise(1, 128), options()), Bytes(40, 0));
}

TEST_P(Casts, RoundingAndSaturation) {
  EXPECT_EQ(transformed<std::uint8_t>(std::vector{0.9999F}, Transform::affine(0, 255), options()),
            Bytes{255});
  EXPECT_EQ(transformed<std::int32_t>(std::vector{0x1p31F, -0x1p32F}, Transform::cast(), options()),
            (std::vector{INT32_MAX, INT32_MIN}));
  // The zero point is added after rounding, so it cannot move a tie.
  EXPECT_EQ(transformed<std::int8_t>(std::vector{1.0F, 3.0F, 500.0F, -500.0F},
                                     Transform::quantise(2, 1), options()),
            (std::vector<std::int8_t>{1, 3, 127, -128}));
  EXPECT_EQ(transformed<float>(Bytes{0, 1, 255}, Transform::dequantise(1, 1), options()),
            (std::vector{-1.0F, 0.0F, 254.0F}));
}

Bytes all_pixel_values() {
  Bytes pixels(768);
  std::iota(pixels.begin(), pixels.end(), 0);
  return pixels;
}

TEST_P(Casts, EveryPixelValueSurvivesNormalisingAndBack) {
  const Bytes pixels = all_pixel_values();
  const auto halves =
      transformed<Float16>(pixels, Transform::normalise(0, 1, Units::zero_to_one), options());
  EXPECT_EQ(transformed<std::uint8_t>(halves, Transform::denormalise(0, 1, Units::zero_to_one),
                                      options()),
            pixels);
  const auto floats = transformed<float>(
      pixels, Transform::normalise(imagenet_mean, imagenet_deviation, Units::zero_to_one),
      options(), 3);
  EXPECT_EQ(
      transformed<std::uint8_t>(
          floats, Transform::denormalise(imagenet_mean, imagenet_deviation, Units::zero_to_one),
          options(), 3),
      pixels);
}

TEST_P(Casts, NormaliseIsCloseAndItsExactModeIsTrueDivision) {
  const Bytes pixels = all_pixel_values();
  const Transform normalise =
      Transform::normalise(imagenet_mean, imagenet_deviation, Units::zero_to_one);
  const auto fast = transformed<float>(pixels, normalise, options(), 3);
  const auto exact = transformed<float>(pixels, normalise.exact(), options(), 3);
  const auto in_pixels = transformed<float>(
      pixels,
      Transform::normalise({123.675, 116.28, 103.53}, {58.395, 57.12, 57.375}, Units::pixels),
      options(), 3);
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    const double mean = imagenet_mean[static_cast<int64_t>(i / 256)];
    const double deviation = imagenet_deviation[static_cast<int64_t>(i / 256)];
    ASSERT_NEAR(fast[i], (pixels[i] / 255.0 - mean) / deviation, 5e-7);
    ASSERT_EQ(in_pixels[i], fast[i]);
    ASSERT_EQ(exact[i], (static_cast<float>(pixels[i]) / 255 - static_cast<float>(mean)) /
                            static_cast<float>(deviation));
  }
  EXPECT_NE(fast, exact);
  EXPECT_EQ(transformed<float>(std::vector<std::uint16_t>{65535},
                               Transform::normalise(0, 1, Units::zero_to_one).exact(), options()),
            std::vector{1.0F});
}

TEST_P(Casts, TheCallersRoundingModeIsIgnoredAndKept) {
#ifdef __wasm__
  GTEST_SKIP() << "WebAssembly has only one";
#else
  const std::vector<float> values(40, 2.75F);
  std::fesetround(FE_DOWNWARD);
  const auto rounded = transformed<std::uint8_t>(values, Transform::cast(), options());
  const volatile float tiny = 1e-10F;
  const volatile float still_downward = 1 - tiny;
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(rounded, Bytes(40, 3));
  EXPECT_LT(still_downward, 1.0F);
#endif
}

}  // namespace
}  // namespace restride::test
