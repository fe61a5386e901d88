// The 8-bit floats. cast_test.cpp has them in every pair of dtypes too.
#include <numeric>

#include "support/c_api.hpp"
#include "support/number_model.hpp"

namespace restride::test {
namespace {

RESTRIDE_ON_EVERY_TIER(Fp8);

TEST_P(Fp8, EveryPatternWidens) {
  Bytes patterns(256);
  std::iota(patterns.begin(), patterns.end(), 0);
  for (const DType type : {dtype::f8e4m3fn, dtype::f8e5m2}) {
    std::vector<float> wide(256);
    ASSERT_TRUE(succeeds(convert(view(patterns.data(), type, "W", {256}),
                                 view(wide.data(), "W", {256}), Transform::cast(), options())));
    for (const std::uint8_t bits : patterns) {
      const auto expected = static_cast<float>(decode_fp8(type, bits));
      ASSERT_TRUE(same_number(dtype::f32, &wide[bits], &expected)) << int{bits};
    }
  }
}

// Each value, the midpoint to the next, and the numbers on either side of that midpoint.
template <class Wide>
void check_fp8_boundaries(DType type, bool saturates, const Options& options) {
  std::vector<Wide> values{Wide{NAN}, Wide{INFINITY}, Wide{1e30F}, Wide{1e-30F}};
  for (int bits = 0; bits < 127; ++bits) {
    const Real value = decode_fp8(type, bits, true);
    const auto middle = static_cast<Wide>((value + decode_fp8(type, bits + 1, true)) / 2);
    values.insert(values.end(), {static_cast<Wide>(value), middle, std::nextafter(middle, Wide{0}),
                                 std::nextafter(middle, 2 * middle)});
  }
  for (std::size_t i = values.size(); i-- > 0;) values.push_back(-values[i]);
  Bytes narrow(values.size());
  ASSERT_TRUE(succeeds(convert(view(values.data(), "W", {values.size()}),
                               view(narrow.data(), type, "W", {values.size()}),
                               Transform::cast().saturate(saturates), options)));
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::uint8_t expected = encode_fp8(type, values[i], saturates);
    ASSERT_TRUE(same_number(type, &narrow[i], &expected))
        << values[i] << " became " << int{narrow[i]};
  }
}

TEST_P(Fp8, NarrowingRoundsToNearestEvenAtEveryBoundary) {
  for (const DType type : {dtype::f8e4m3fn, dtype::f8e5m2}) {
    for (const bool saturates : {true, false}) {
      check_fp8_boundaries<float>(type, saturates, options());
      check_fp8_boundaries<double>(type, saturates, options());
    }
  }
}

// The figures are those of the formats' definitions, and of the table in ONNX's Cast.
TEST_P(Fp8, TheLargestNumbersAreAsPublished) {
  const std::vector<float> values{448, 57344, -INFINITY};
  const auto narrowed = [&](auto storage, const Transform& transform) {
    Bytes bits(3);
    EXPECT_TRUE(succeeds(convert(view(values.data(), "W", {3}),
                                 view(bits.data(), dtype_of<decltype(storage)>, "W", {3}),
                                 transform, options())));
    return bits;
  };
  EXPECT_EQ(narrowed(Float8E4M3FN{}, Transform::cast()), (Bytes{0x7E, 0x7E, 0xFE}));
  EXPECT_EQ(narrowed(Float8E4M3FN{}, Transform::cast().saturate(false)), (Bytes{0x7E, 0x7F, 0xFF}));
  EXPECT_EQ(narrowed(Float8E5M2{}, Transform::cast()), (Bytes{0x5F, 0x7B, 0xFB}));
  EXPECT_EQ(narrowed(Float8E5M2{}, Transform::cast().saturate(false)), (Bytes{0x5F, 0x7B, 0xFC}));
  EXPECT_EQ(narrowed(Float8E4M3FN{}, Transform::quantise(448)), (Bytes{0x38, 0x70, 0xFE}));
}

TEST(Fp8Kinds, OneIsNeverTakenForAnother) {
  const std::uint8_t one = 0x38;
  std::uint8_t result = 0;
  const ConstView src = view(&one, dtype::f8e4m3fn, "W", {1});
  EXPECT_TRUE(fails_with(convert(src, view(&result, dtype::f8e5m2, "W", {1})), StatusCode::mismatch,
                         "source is f8e4m3fn, destination is f8e5m2"));
  ASSERT_TRUE(succeeds(convert(src, view(&result, dtype::f8e5m2, "W", {1}), Transform::cast())));
  EXPECT_EQ(decode_fp8(dtype::f8e5m2, result), 1);
  EXPECT_TRUE(
      fails_with(convert(src, view(&result, dtype::f8e4m3fnuz, "W", {1}), Transform::cast()),
                 StatusCode::unsupported, "f8e4m3fnuz can be moved but not cast"));
  EXPECT_TRUE(succeeds(
      convert(view(&one, dtype::f8e8m0fnu, "W", {1}), view(&result, dtype::f8e8m0fnu, "W", {1}))));
  EXPECT_TRUE(
      fails_with(convert(src, view(&result, dtype::f8e5m2, "W", {1}), Transform::quantise(1, 3)),
                 StatusCode::invalid_argument, "0, as an 8-bit float needs"));
}

using CFp8 = CApiTest<testing::Test>;

TEST_F(CFp8, SaturatesUnlessToldNotTo) {
  const restride_layout from = c_layout(RESTRIDE_F32, "W", {1});
  const restride_layout to = c_layout(RESTRIDE_F8E5M2, "W", {1});
  const float large = 1e9F;
  for (const auto& [kind, expected] :
       {std::pair(0, 0x7B), std::pair(int{RESTRIDE_NO_SATURATION}, 0x7C)}) {
    restride_transform cast{};
    cast.kind = kind;
    restride_options options{};
    options.transform = &cast;
    std::uint8_t result = 0;
    ASSERT_TRUE(is_ok(restride_convert(&large, &from, &result, &to, &options, &error)));
    EXPECT_EQ(result, expected);
  }
}

}  // namespace
}  // namespace restride::test
