// Where a transform's constants and a padding value may come from, and how long they must live.
#include <array>

#include "support/check.hpp"
#include "support/number_model.hpp"

namespace restride::test {
namespace {

const Layout forty_rows(dtype::f32, "OI", {40, 1});

std::vector<float> counting_scales() {
  std::vector<float> scales;
  while (scales.size() < 40) scales.push_back(static_cast<float>(scales.size()));
  return scales;
}

template <class Convert>
testing::AssertionResult gives_counting_scales(Convert run) {
  const std::vector<float> ones(40, 1);
  std::vector<float> result(40);
  const Status status = run(ones.data(), result.data());
  return status.ok() && result != counting_scales() ? testing::AssertionFailure() << "wrong values"
                                                    : succeeds(status);
}

TEST(Constants, AnOwningPlanOutlivesItsLists) {
  std::vector<float> scales = counting_scales();
  std::vector<int> zeros(40);
  const auto first = [&] {
    return std::make_unique<OwningPlan>(
        make_plan(forty_rows, forty_rows,
                  Transform::affine(zeros, 1, 'O').then(Transform::affine(0, scales, 'O'))));
  }();
  scales.assign(40, -1);
  zeros.assign(40, -1);
  OwningPlan plan;
  EXPECT_FALSE(plan.ok());
  plan = std::move(*first);
  EXPECT_FALSE(first->ok());
  EXPECT_TRUE(
      gives_counting_scales([&](const float* src, float* dst) { return plan.run(src, dst); }));
}

TEST(Constants, AnOwningPlanKeepsAFailure) {
  EXPECT_TRUE(fails_with(OwningPlan(make_plan(forty_rows, Layout())).status(), StatusCode::mismatch,
                         "dtype"));
}

TEST(Constants, AOneShotCallTakesATemporaryOfItsOwnStatementOnly) {
  EXPECT_TRUE(gives_counting_scales([](const float* src, float* dst) {
    return convert(view(src, forty_rows), view(dst, forty_rows),
                   Transform::affine(0, counting_scales(), 'O'));
  }));
  const Transform kept = Transform::affine(0, counting_scales(), 'O');
  std::vector<float> memory(80);
  const auto refusal =
      [&](const Transform& /*a live temporary, which must not vouch for the dead one*/) {
        return convert(view(memory.data(), forty_rows), view(memory.data() + 40, forty_rows), kept);
      };
  EXPECT_TRUE(fails_with(refusal(Transform::affine(0, counting_scales())),
                         StatusCode::invalid_argument, "the scale is a temporary"));
  EXPECT_TRUE(fails_with(
      make_plan(forty_rows, forty_rows, Transform::affine(0, counting_scales(), 'O')).status(),
      StatusCode::invalid_argument, "the scale is a temporary"));
}

TEST(Constants, ComeFromArraysAndInAmericanSpelling) {
  static constexpr float mean[3] = {1, 2, 3};
  constexpr Transform normalize =
      Transform::normalize(mean, std::array{1.0, 0.5, 0.25}, Units::pixels);
  const std::uint8_t gray[1] = {5};
  std::vector<float> rgb(3);
  ASSERT_TRUE(
      succeeds(pack(image(gray, 1, 1, PixelFormat::gray), view(rgb.data(), "CHW", {3, 1, 1}),
                    {PixelFormat::rgb, normalize, Placement::center()})));
  EXPECT_EQ(rgb, (std::vector<float>{4, 6, 8}));
  Bytes back(3);
  const Transform chain = Transform::dequantize(1)
                              .then(Transform::denormalize(mean, {1, 0.5, 0.25}, Units::pixels))
                              .then(Transform::quantize(0.5));
  ASSERT_TRUE(succeeds(convert(view(rgb.data(), "C", {3}), view(back.data(), "C", {3}), chain)));
  EXPECT_EQ(back, Bytes(3, 10));
}

TEST(Constants, ANumberTooLargeForF16BecomesInfinity) {
  const int large = 70'000;
  Float16 half{};
  ASSERT_TRUE(succeeds(convert(view(&large, "W", {1}), view(&half, "W", {1}), Transform::cast())));
  EXPECT_EQ(decode(dtype::f16, &half), HUGE_VALL);
}

// The padding that follows one element.
std::optional<Real> padding_in(DType type, const Padding& padding) {
  const Bytes src(8);
  Bytes dst(16, 0xAB);
  const Status status =
      convert(view(src.data(), type, "C", {1}), view(dst.data(), type, "C2c", {1}), {padding});
  if (status.ok()) return decode(type, dst.data() + type.bytes);
  EXPECT_TRUE(fails_with(status, StatusCode::mismatch, "cannot hold it"));
  return std::nullopt;
}

TEST(PaddingValue, IsAnyNumberThatTheDestinationCanHold) {
  for (const DType type : real_dtypes) {
    EXPECT_EQ(padding_in(type, Padding::value(0)), Real{0}) << dtype::name(type);
    EXPECT_EQ(padding_in(type, Padding::value(1.0)), Real{1}) << dtype::name(type);
  }
  EXPECT_EQ(padding_in(dtype::i8, Padding::value(-128)), Real{-128});
  EXPECT_EQ(padding_in(dtype::f32, Padding::value(0.1)), Real{0.1F});
  EXPECT_EQ(padding_in(dtype::f16, Padding::value(-INFINITY)), -HUGE_VALL);
  EXPECT_EQ(padding_in(dtype::u8, Padding::value(-1)), std::nullopt);
  EXPECT_EQ(padding_in(dtype::i64, Padding::value(UINT64_MAX)), std::nullopt);
  EXPECT_EQ(padding_in(dtype::i64, Padding::value(0x1p63)), std::nullopt);
  EXPECT_EQ(padding_in(dtype::f16, Padding::value(70000)), std::nullopt);
  EXPECT_EQ(padding_in(dtype::i32, Padding::value(NAN)), std::nullopt);
  const Layout opaque(dtype::opaque(3), "C2c", {1});
  EXPECT_TRUE(succeeds(make_plan(opaque, opaque, {Padding::value(0)}).status()));
  EXPECT_FALSE(make_plan(opaque, opaque, {Padding::value(1)}).ok());
}

TEST(PaddingValue, OfAQuantisedTensorIsZeroUnlessTheZeroPointIsAskedFor) {
  const std::vector<float> src{0, 1, 2};
  std::vector<std::int8_t> dst(4, 9);
  const auto quantised = [&](const Transform& transform, const Padding& padding) {
    return convert(view(src.data(), "CHW", {3, 1, 1}), view(dst.data(), "kCHW4", {3, 1, 1}),
                   transform, {padding});
  };
  ASSERT_TRUE(succeeds(quantised(Transform::quantise(0.1, -128), Padding::zero())));
  EXPECT_EQ(dst, (std::vector<std::int8_t>{-128, -118, -108, 0}));
  ASSERT_TRUE(succeeds(quantised(Transform::quantise(0.1, -128), Padding::zero_point())));
  EXPECT_EQ(dst, (std::vector<std::int8_t>{-128, -118, -108, -128}));
  EXPECT_TRUE(fails_with(quantised(Transform::quantise(0.1, {1, 1, 2}), Padding::zero_point()),
                         StatusCode::invalid_argument, "channels 0 and 2 differ"));
  EXPECT_TRUE(fails_with(quantised(Transform::cast(), Padding::zero_point()),
                         StatusCode::invalid_argument, "needs a transform that quantises"));
}

}  // namespace
}  // namespace restride::test
