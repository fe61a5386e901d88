// Transform::then(), against the separate calls that it stands for.
#include "support/c_api.hpp"
#include "support/number_model.hpp"

namespace restride::test {
namespace {

// Three channels of 70 elements, unless a map says otherwise.
struct NumberTensor {
  NumberTensor(DType type, const char* format, int64_t channels)
      : layout(Layout(type, "CW", {channels, 70}).as(format)),
        bytes(static_cast<std::size_t>(layout.size_bytes())) {}

  View view() { return {bytes.data(), layout}; }

  NumberTensor converted(const Transform& transform, DType type, const char* format,
                         int64_t channels, const Options& options) {
    NumberTensor result(type, format, channels);
    EXPECT_TRUE(succeeds(convert(view(), result.view(), transform, options)));
    return result;
  }

  Layout layout;
  Bytes bytes;
};

NumberTensor pixel_values(DType type, const char* format) {
  NumberTensor pixels(dtype::u8, format, 3);
  pixels.bytes = random_values(210);
  return pixels.converted(Transform::cast(), type, format, 3, {});
}

const Transform normalise_each = Transform::normalise({100, 110, 120}, {50, 60, 70}, Units::pixels);

RESTRIDE_ON_EVERY_TIER(Chains);

TEST_P(Chains, NormaliseThenQuantiseDropsNeither) {
  const Transform chain =
      Transform::normalise(0.5, 0.5, Units::zero_to_one).then(Transform::quantise(1 / 128.0));
  for (const Transform& transform : {chain, chain.exact()}) {
    const std::uint8_t pixel = 200;
    std::int8_t result = 0;
    ASSERT_TRUE(
        succeeds(convert(view(&pixel, "W", {1}), view(&result, "W", {1}), transform, options())));
    EXPECT_EQ(result, 73);
  }
}

TEST_P(Chains, ExactModeGivesTheBitsOfSeparateCallsThroughF32) {
  const Transform middle = Transform::denormalise({0.1, 0.2, 0.3}, 0.7, Units::zero_to_one).exact();
  for (const DType from : real_dtypes) {
    for (const DType to : real_dtypes) {
      const bool quantises = dtype::is_integer(to) || is_fp8(to);
      const Transform first = normalise_each.exact();
      const Transform last =
          (quantises ? Transform::quantise({0.03, 0.02, 0.01}, is_fp8(to) ? 0 : 5)
                     : Transform::affine(0.3, 1.7))
              .exact();
      NumberTensor src = pixel_values(from, "WC");
      NumberTensor floats = src.converted(first, dtype::f32, "CW", 3, options());
      EXPECT_EQ(src.converted(first.then(last), to, "WC", 3, options()).bytes,
                floats.converted(last, to, "WC", 3, options()).bytes)
          << dtype::name(from) << " to " << dtype::name(to);
      EXPECT_EQ(src.converted(first.then(middle).then(last), to, "CW", 3, options()).bytes,
                floats.converted(middle, dtype::f32, "CW", 3, options())
                    .converted(last, to, "CW", 3, options())
                    .bytes)
          << dtype::name(from) << " to " << dtype::name(to);
    }
  }
}

TEST_P(Chains, AChannelMapOnEitherHalfActsAsItDoesInItsOwnCall) {
  const Transform first = normalise_each.exact();
  const Transform three = Transform::dequantise({2, 3, 4}, 1);
  const Transform four = Transform::dequantise({2, 3, 4, 5}, 1);
  const Transform one = Transform::normalise(7, 9, Units::pixels).exact();
  const std::pair<Transform, Transform> halves[] = {
      {one.channels({2, -1, 0, 1}, 9), four},
      {one.channels(PixelFormat::bgr, PixelFormat::rgba), four},
      {first, three.channels({2, -1, 0, 1}, 9)},
      {first, one.channels(PixelFormat::bgr, PixelFormat::rgba)}};
  int index = 0;
  for (const auto& [a, b] : halves) {
    NumberTensor src = pixel_values(dtype::u8, "WC");
    NumberTensor between = src.converted(a, dtype::f32, "WC", index++ < 2 ? 4 : 3, options());
    EXPECT_EQ(src.converted(a.then(b), dtype::f16, "CW", 4, options()).bytes,
              between.converted(b, dtype::f16, "CW", 4, options()).bytes)
        << index;
  }
}

TEST_P(Chains, FoldedConstantsAreOneKernelAndAsGoodAsTheSeparateCalls) {
  NumberTensor src = pixel_values(dtype::u8, "WC");
  // A scale of 0 cannot be folded.
  for (const Transform& first : {normalise_each, Transform::affine(3, {2, 0, 1})}) {
    const Transform last = Transform::affine({0.5, -1, 2}, 3);
    const Bytes folded = src.converted(first.then(last), dtype::f32, "CW", 3, options()).bytes;
    const Bytes apart = src.converted(first, dtype::f32, "CW", 3, options())
                            .converted(last, dtype::f32, "CW", 3, options())
                            .bytes;
    for (std::size_t i = 0; i < folded.size(); i += 4)
      ASSERT_NEAR(read_as<float>(&folded[i]), read_as<float>(&apart[i]), 1e-5) << i;
  }
  const Plan plan = make_plan(src.layout, src.layout.as("CW", dtype::i8),
                              normalise_each.then(Transform::quantise(0.02)), options());
  EXPECT_NE(plan.describe().find("by 1 vector kernel"), std::string::npos) << plan.describe();
}

TEST(Chain, OnlyItsLastTransformSaysWhetherToSaturate) {
  const float large = 1e6F;
  Float8E5M2 result{};
  const Transform chain = Transform::affine(0, 1).saturate(false).then(Transform::cast());
  ASSERT_TRUE(succeeds(convert(view(&large, "W", {1}), view(&result, "W", {1}), chain)));
  EXPECT_EQ(decode_fp8(dtype::f8e5m2, result.bits), 57344);
}

TEST(Chain, MistakesAreNamed) {
  const Layout from(dtype::u8, "CW", {3, 3});
  const auto refuses = [&](const Transform& transform, const char* words) {
    return fails_with(make_plan(from, from.as("CW", dtype::i8), transform).status(),
                      StatusCode::unsupported, words);
  };
  const Transform swap = Transform::cast().channels({2, 1, 0});
  EXPECT_TRUE(refuses(Transform::quantise(1).then(normalise_each), "only the last"));
  EXPECT_TRUE(
      refuses(normalise_each.then(normalise_each).then(normalise_each.then(swap)), "at most 3"));
  EXPECT_TRUE(refuses(swap.then(swap), "one channel map"));
  EXPECT_TRUE(refuses(normalise_each.then(Transform::affine(0, {1, 2, 3}, 'W')), "same axis"));
}

using CChain = CApiTest<testing::Test>;

TEST_F(CChain, GivesWhatThenDoes) {
  const double half = 0.5;
  const double scale = 1 / 128.0;
  restride_transform transforms[2] = {};
  transforms[0] = {RESTRIDE_NORMALIZE,
                   &half,
                   1,
                   &half,
                   1,
                   RESTRIDE_UNITS_ZERO_TO_ONE,
                   0,
                   false,
                   nullptr,
                   0,
                   0,
                   nullptr};
  transforms[1] = {RESTRIDE_QUANTIZE, nullptr, 0, &scale, 1, 0, 0, false, nullptr, 0, 0, nullptr};
  const restride_layout from = c_layout(RESTRIDE_U8, "W", {1});
  const restride_layout to = c_layout(RESTRIDE_I8, "W", {1});
  restride_plan* plan = nullptr;
  ASSERT_TRUE(is_ok(restride_plan_create_chain(&from, &to, transforms, 2, nullptr, &plan, &error)));
  const std::uint8_t pixel = 200;
  std::int8_t result = 0;
  EXPECT_TRUE(is_ok(restride_plan_run(plan, &pixel, &result, &error)));
  EXPECT_EQ(result, 73);
  restride_plan_destroy(plan);
  EXPECT_TRUE(fails(restride_plan_create_chain(&from, &to, nullptr, 2, nullptr, &plan, &error),
                    RESTRIDE_INVALID_ARGUMENT, "null"));
  EXPECT_TRUE(fails(restride_plan_create_chain(&from, &to, transforms, 4, nullptr, &plan, &error),
                    RESTRIDE_UNSUPPORTED, "from 0 to 3"));
}

}  // namespace
}  // namespace restride::test
