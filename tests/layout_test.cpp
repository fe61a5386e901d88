// Layouts: formats, sizes, strides and their errors.
#include <array>
#include <complex>

#include "support/check.hpp"

namespace restride::test {
namespace {

constexpr Layout fixed_layout(dtype::f32, "NCHW8c", {1, 20, 56, 56});
static_assert(std::is_trivially_copyable_v<Layout> && std::is_trivially_copyable_v<Plan>);
static_assert(fixed_layout.size_bytes() == int64_t{4} * 24 * 56 * 56);
static_assert(fixed_layout.offset_bytes({0, 19, 0, 1}) == int64_t{4} * (2 * 56 * 56 * 8 + 8 + 3));
static_assert(fixed_layout.crop('C', 3, 11).flip('W').merge("HW", 'P').extent('P') ==
              int64_t{56} * 56);
static_assert(fixed_layout.matches("nChw8c") && !fixed_layout.as("NHWC").matches("NCHW"));
static_assert(Layout(dtype::f32, "NCHC", {1, 2, 3, 4}).status().code() ==
              StatusCode::invalid_format);

struct Rgb {
  std::uint8_t r, g, b;
};
static_assert(dtype_of<const float> == dtype::f32 && dtype_of<bool> == dtype::boolean);
static_assert(dtype_of<std::int8_t> == dtype::i8 && dtype_of<unsigned long long> == dtype::u64);
static_assert(dtype_of<Float16> == dtype::f16 && dtype_of<BFloat16> == dtype::bf16);
static_assert(dtype_of<std::complex<double>> == dtype::c128 && dtype_of<Rgb> == dtype::opaque(3));

Status layout_status(const Format& format, const IntList& extents = {1, 2, 3, 4}) {
  return Layout(dtype::f32, format, extents).status();
}

TEST(Layout, TakesExtentsOfAnyIntegerType) {
  const IntList expected{2, 3};
  EXPECT_EQ(Layout(dtype::u8, "HW", {std::size_t{2}, 3U}).extents(), expected);
  EXPECT_EQ(Layout(dtype::u8, "HW", std::vector<int>{2, 3}).extents(), expected);
  EXPECT_EQ(Layout(dtype::u8, std::string("hw"), std::array<std::size_t, 2>{2, 3}).extents(),
            expected);
}

TEST(Layout, MalformedFormatsPointAtThePlace) {
  const std::pair<const char*, const char*> cases[] = {
      {"NCHC", "column 4: axis C is named twice"},
      {"NC-W", "column 3: expected a letter or a block size, found '-'"},
      {"NCHW8", "column 5: a block size needs its axis after it"},
      {"NCHW0c", "column 5: a block size must be from 1"},
      {"NCHW99999999999999999999c", "column 5: a block size must be from 1"},
      {"NCHW8x", "column 5: block of X before axis X itself"},
      {"NCHW#c", "column 5: '#' needs a block size"},
      {"NCHW2c2c2c2c", "column 11: more than 3 blocks of C"},
      {"NCHW2c2c2h2h2w2w2n", "column 17: more than 6 blocks"},
      {"ABCDEFGHIJKLM", "column 13: more than 12 axes"},
      {"N\x1b[2J", "format \"N?[2J\", column 2"},
  };
  for (const auto& [format, words] : cases) {
    EXPECT_TRUE(fails_with(layout_status(format), StatusCode::invalid_format, words));
  }
  EXPECT_TRUE(fails_with(layout_status(std::string(1000, 'N')), StatusCode::invalid_format,
                         "longer than 64"));
  EXPECT_TRUE(fails_with(layout_status(Format("NCHW", 8)), StatusCode::invalid_format, "no '#'"));
  EXPECT_FALSE(layout_status(static_cast<const char*>(nullptr)).ok());
}

TEST(Layout, BadExtentsAndRulesAreNamed) {
  EXPECT_TRUE(fails_with(layout_status("NCHW", {1, 2, 3}), StatusCode::mismatch,
                         "has 4 axes, but (1, 2, 3) has 3"));
  EXPECT_TRUE(
      fails_with(layout_status("HW", {2, -3}), StatusCode::invalid_argument, "axis W: extent -3"));
  EXPECT_TRUE(
      fails_with(layout_status("HW", std::vector<int>(13, 1)), StatusCode::unsupported, "rank 13"));
  EXPECT_TRUE(fails_with(Layout(dtype::opaque(0), "W", {1}).status(), StatusCode::invalid_argument,
                         "element size is 0"));
  EXPECT_TRUE(fails_with(layout_status(Format("NCHW").pitch('H', 15)), StatusCode::invalid_argument,
                         "pitch is 15 bytes, but one step holds 16"));
  EXPECT_TRUE(fails_with(layout_status(Format("NCHW").pad('D', 8)), StatusCode::invalid_format,
                         "no axis D"));
  EXPECT_TRUE(fails_with(layout_status(Format("NCHW").align('H', 0)), StatusCode::invalid_argument,
                         "align of axis H is 0"));
  EXPECT_TRUE(
      fails_with(fixed_layout.as("NHW").status(), StatusCode::mismatch, "axis C has extent 20"));
  EXPECT_TRUE(fails_with(fixed_layout.with_strides({1, 1, 1, 1}).status(), StatusCode::unsupported,
                         "axis C is blocked"));
}

TEST(Layout, CarriesTheCallersOwnFailure) {
  const Layout failed(Status(StatusCode::unsupported, "no such {} tensor"));
  EXPECT_TRUE(fails_with(failed.flip('W').status(), StatusCode::unsupported, "no such {} tensor"));
  static_assert(!std::is_convertible_v<char, Values> && dtype_of<char> == dtype::opaque(1));
}

TEST(Layout, SizeOverflowIsAnError) {
  constexpr int64_t big = int64_t{1} << 32;
  EXPECT_TRUE(fails_with(layout_status("HW", {big, big}), StatusCode::overflow, "size overflow"));
  EXPECT_TRUE(fails_with(layout_status("W", {INT64_MAX}), StatusCode::overflow, "size overflow"));
  EXPECT_TRUE(fails_with(layout_status("W8w", {INT64_MAX}), StatusCode::overflow, "size overflow"));
  const Layout small(dtype::f32, "HW", {1000, 2});
  for (const int64_t stride : {INT64_MAX, INT64_MIN, int64_t{1} << 57}) {
    EXPECT_TRUE(fails_with(small.with_strides({stride, 1}).status(), StatusCode::overflow,
                           "size overflow"));
  }
  EXPECT_TRUE(
      fails_with(small.broadcast('N', INT64_MAX).status(), StatusCode::overflow, "size overflow"));
}

TEST(Layout, SizeIncludesPaddingAndPitch) {
  EXPECT_EQ(Layout(dtype::f32, "NCHW4c", {1, 1, 4, 4}).size_bytes(), 64 * 4);
  EXPECT_EQ(Layout(dtype::u8, Format("CHW").pitch('H', 512), {3, 416, 416}).size_bytes(),
            3 * 416 * 512);
  EXPECT_EQ(Layout(dtype::u8, Format("HWC").pad('C', 4).align('H', 16), {2, 5, 3}).size_bytes(),
            64);
  EXPECT_EQ(Layout(dtype::f32, "NCHW8c", {4, 0, 3, 3}).size_bytes(), 0);
  EXPECT_EQ(Layout(dtype::f32, "", {}).size_bytes(), 4);
}

TEST(Layout, RecognisesTheFormatOfStrides) {
  const auto format_of = [](const IntList& shape, const IntList& strides) {
    return Layout(dtype::f32, "NCHW", shape).with_strides(strides).format();
  };
  EXPECT_EQ(format_of({2, 3, 4, 5}, {60, 20, 5, 1}), "NCHW");
  EXPECT_EQ(format_of({2, 3, 4, 5}, {1, 40, 10, 2}), "CHWN");
  EXPECT_EQ(format_of({1, 3, 32, 32}, {3, 1, 96, 3}), "NHWC");
  EXPECT_EQ(format_of({2, 3, 1, 5}, {15, 1, INT64_MIN, 3}), "NHWC");
  EXPECT_EQ(format_of({2, 3, 4, 1}, {12, 1, 3, 7}), "NHWC");
  EXPECT_EQ(format_of({2, 3, 1, 1}, {3, 1, 3, 3}), "NCHW");
  EXPECT_EQ(format_of({2, 3, 4, 5}, {120, 20, 5, 1}), "");
  EXPECT_EQ(format_of({2, 3, 4, 5}, {60, 20, 5, -1}), "");
  EXPECT_EQ(fixed_layout.format(), "NCHW8c");
  EXPECT_EQ(fixed_layout.crop('C', 1, 20).format(), "");
  EXPECT_EQ(Layout(dtype::i8, "OIhw4i16o4i", {32, 32, 3, 3}).format(), "OIHW4i16o4i");

  const Layout grey(dtype::u8, "NCHW", {2, 1, 4, 5});
  EXPECT_TRUE(grey.matches("NHWC") && grey.matches("NHW"));
  EXPECT_TRUE(
      Layout(dtype::f16, "NCHW", {2, 3, 4, 5}).with_strides({160, 1, 40, 8}).matches("kHWC8"));
}

TEST(ShapeCheck, ShowsWhatWasExpectedAndWhatWasFound) {
  const Layout mask(dtype::u8, "HW", {224, 320});
  const ShapeCheck image = ShapeCheck("NCHW").extent('C', 3).same("HW", mask);
  const Layout good(dtype::f32, "NCHW", {5, 3, 224, 320});
  EXPECT_TRUE(succeeds(image.check(good)));
  EXPECT_TRUE(succeeds(image.dtype(dtype::f32).dense().check(good)));
  EXPECT_STREQ(image.check(good.as("NHWC")).message(),
               "expected NCHW with any N, C=3, H=224, W=320; found f32 NHWC (5, 224, 320, 3)");
  EXPECT_TRUE(fails_with(image.check(good.crop('W', 0, 9)), StatusCode::mismatch,
                         "found f32 NCHW (5, 3, 224, 9)"));
  EXPECT_TRUE(
      fails_with(image.dtype(dtype::f16).check(good), StatusCode::mismatch, "expected f16 NCHW"));
  EXPECT_TRUE(succeeds(image.check(good.flip('W'))));
  EXPECT_TRUE(
      fails_with(image.dense().check(good.flip('W')), StatusCode::mismatch, "with other strides"));
}

TEST(ShapeCheck, ReportsItsOwnMistakes) {
  EXPECT_TRUE(
      fails_with(ShapeCheck("NCHW").extent('C', 3).same("CHW", fixed_layout).check(fixed_layout),
                 StatusCode::mismatch, "axis C to be both 3 and 20"));
  EXPECT_TRUE(fails_with(ShapeCheck("NCHW").extent('D', 3).check(fixed_layout),
                         StatusCode::invalid_argument, "NCHW has no axis D"));
  EXPECT_TRUE(fails_with(ShapeCheck("NCHW").extent('!', 3).check(fixed_layout),
                         StatusCode::invalid_argument, "axis '!'"));
  EXPECT_TRUE(fails_with(ShapeCheck("NCHW").same("C", Layout()).check(fixed_layout),
                         StatusCode::invalid_argument, "no axis C"));
}

}  // namespace
}  // namespace restride::test
