// rearrange() against index formulas. tests/reference/ compares it with einops and others.
#include <numeric>

#include "support/check.hpp"

namespace restride::test {
namespace {

using Numbers = std::vector<std::int32_t>;

Numbers counting(int64_t count) {
  Numbers values(static_cast<std::size_t>(count));
  std::iota(values.begin(), values.end(), 1);
  return values;
}

Numbers converted(const Numbers& src, const Layout& from, const Layout& to) {
  Numbers dst(static_cast<std::size_t>(to.size_bytes() / 4), -1);
  EXPECT_TRUE(succeeds(convert(view(src.data(), from), view(dst.data(), to))));
  return dst;
}

Numbers result_of(const IntList& shape, const char* pattern, const AxisSizes& sizes = {}) {
  const Layout from(dtype::i32, detail::letters(shape.size()), shape);
  const Numbers src = counting(from.element_count());
  Numbers dst(src.size());
  EXPECT_TRUE(succeeds(rearrange(
      view(src.data(), from), view(dst.data(), rearranged(from, pattern, sizes)), pattern, sizes)));
  return dst;
}

TEST(Rearrange, SpaceToDepthAndBackInAllThreeChannelOrders) {
  constexpr int64_t channels = 3, height = 6, width = 40, block = 2;
  const std::pair<std::string, std::function<int64_t(int64_t, int64_t, int64_t)>> orders[] = {
      {"y x c", [](int64_t c, int64_t y, int64_t x) { return (y * block + x) * channels + c; }},
      {"c y x", [](int64_t c, int64_t y, int64_t x) { return (c * block + y) * block + x; }},
      {"x y c", [](int64_t c, int64_t y, int64_t x) { return (x * block + y) * channels + c; }},
  };
  const Layout space(dtype::i32, "CHW", {channels, height * block, width * block});
  const Layout depth(dtype::i32, "CHW", {channels * block * block, height, width});
  const Numbers image = counting(space.element_count());
  for (const auto& [order, channel_of] : orders) {
    Numbers expected(image.size());
    for (int64_t i = 0; i < space.element_count(); ++i) {
      const int64_t row = i / (width * block) % (height * block);
      const int64_t col = i % (width * block);
      const int64_t channel =
          channel_of(i / (height * width * block * block), row % block, col % block);
      expected.begin()[(channel * height + row / block) * width + col / block] = image.begin()[i];
    }
    // Blocks on the deep side straddle the groups, so only merging the other side can work.
    for (const char* format : {"CHW", "CHW8c"}) {
      const Numbers packed = converted(expected, depth, depth.as(format));
      Numbers there(packed.size(), -1);
      ASSERT_TRUE(
          succeeds(rearrange(view(image.data(), space), view(there.data(), depth.as(format)),
                             "c (h y) (w x) -> (" + order + ") h w")));
      EXPECT_EQ(there, packed) << order << " " << format;
      Numbers back(image.size());
      ASSERT_TRUE(
          succeeds(rearrange(view(packed.data(), depth.as(format)), view(back.data(), space),
                             "(" + order + ") h w -> c (h y) (w x)")));
      EXPECT_EQ(back, image) << order << " " << format;
    }
  }
}

TEST(Rearrange, SmallCasesByHand) {
  EXPECT_EQ(result_of({6}, "(g c) -> (c g)", {{"g", 2}}), (Numbers{1, 4, 2, 5, 3, 6}));
  EXPECT_EQ(result_of({2, 4}, "seq (heads d) -> heads seq d", {{"heads", 2}}),
            (Numbers{1, 2, 5, 6, 3, 4, 7, 8}));
  EXPECT_EQ(result_of({2, 2, 2}, "... c -> c ..."), (Numbers{1, 3, 5, 7, 2, 4, 6, 8}));
  EXPECT_EQ(result_of({2, 1, 3}, "a () ... -> (... a) 1"), (Numbers{1, 4, 2, 5, 3, 6}));
  EXPECT_EQ(result_of({2, 3}, "a ... höhe_2->höhe_2 (...) a"), (Numbers{1, 4, 2, 5, 3, 6}));
  EXPECT_EQ(result_of({}, " -> 1 1"), Numbers{1});
  EXPECT_EQ(result_of({0, 4}, "n (a b) -> (b n) a", {{"a", 2}}), Numbers{});
  EXPECT_EQ(result_of({2, 2, 2, 2, 2, 2}, "a b c d e f -> (f e d c b a)").at(1), 33);
  EXPECT_EQ(rearranged({dtype::u8, "NCHW", {8, 3, 224, 224}}, "n c (h y) (w x) -> n (h w) (y x c)",
                       {{"y", 16}, {"x", 16}})
                .extents(),
            (IntList{8, 196, 768}));
}

TEST(Rearrange, WhatOnePassCannotDoIsAClearError) {
  const Layout blocked(dtype::f32, "CW8c", {15, 5});
  EXPECT_TRUE(fails_with(make_plan(blocked, blocked, "(g c) w -> (c g) w", {{"g", 3}}).status(),
                         StatusCode::unsupported, "cannot be done in one pass"));
}

// Reshaping this destination would lose track of its padding.
TEST(Rearrange, NeverLeavesPaddingUnwrittenSilently) {
  const Layout from(dtype::f32, "CW8c", {12, 5});
  const Layout to(dtype::f32, "CW4c", {3, 20});
  const char* pattern = "(x c) w -> c (w x)";
  EXPECT_EQ(make_plan(from, to, pattern).status().code(), StatusCode::unsupported);
  Options options;
  options.padding = Padding::keep();
  EXPECT_TRUE(succeeds(make_plan(from, to, pattern, {}, options).status()));
}

TEST(Rearrange, MalformedPatternsPointAtThePlace) {
  const std::pair<const char*, const char*> cases[] = {
      {"a b", "column 4, at its end: expected \"->\""},
      {"a (b -> a b", "column 3, at \"(b -> a b\": this bracket is never closed"},
      {"a b) -> a b", "column 4, at \") -> a b\": expected the name of an axis"},
      {"a ((b)) -> a b", "column 4, at \"(b)) -> a b\": brackets cannot be nested"},
      {"a a -> a", "column 3, at \"a -> a\": a is named twice"},
      {"a b -> b b", "column 10, at \"b\": b is named twice"},
      {"a b -> a c", "column 10, at \"c\": c is not on the left"},
      {"a b -> a", "column 3, at \"b -> a\": b is not on the right"},
      {"a (b 2) -> a b", "column 6, at \"2) -> a b\": an axis needs a name"},
      {"a b -> a b -> b a", "column 12"},
      {"... ... -> ...", "column 5, at \"... -> ...\": a side can have only one ellipsis"},
      {"(...) -> ...", "... cannot be in brackets"},
      {"a b -> a b ...", "... is not on the left"},
      {"a b ... -> a b", "... is not on the right"},
      {"(a b c d e f g) (h i j k l m) -> a", "column 28, at \"m) -> a\": more than 12 axes"},
  };
  const Layout from(dtype::f32, "HW", {4, 6});
  for (const auto& [pattern, words] : cases) {
    EXPECT_TRUE(fails_with(rearranged(from, pattern).status(), StatusCode::invalid_format, words))
        << pattern;
  }
  EXPECT_TRUE(fails_with(rearranged(from, std::string(300, 'a')).status(),
                         StatusCode::invalid_format, "longer than 256"));
}

TEST(Rearrange, SizesThatDoNotFitAreNamed) {
  const Layout from(dtype::f32, "HW", {4, 6});
  EXPECT_TRUE(fails_with(make_plan(from, from.with_strides({6, 0}), "h w -> h w").status(),
                         StatusCode::overlap, "axis W has"));
  const auto status_of = [&](const char* pattern, const AxisSizes& sizes) {
    return rearranged(from, pattern, sizes).status();
  };
  EXPECT_TRUE(fails_with(status_of("h (w x) -> h w x", {{"x", 4}}), StatusCode::mismatch,
                         "column 3, at \"(w x) -> h w x\": the source has extent 6 here, which is "
                         "not a multiple of 4"));
  EXPECT_TRUE(fails_with(status_of("h (w x) -> h w x", {}), StatusCode::invalid_argument,
                         "the size of w does not follow"));
  EXPECT_TRUE(fails_with(status_of("h w -> w h", {{"z", 2}}), StatusCode::invalid_argument,
                         "size z=2: the pattern has no such axis"));
  EXPECT_TRUE(fails_with(status_of("h w -> w h", {{"w", -1}}), StatusCode::invalid_argument,
                         "out of range"));
  EXPECT_TRUE(fails_with(status_of("h w c -> w h c", {}), StatusCode::mismatch,
                         "3 axes for the source, which is (4, 6)"));
  EXPECT_TRUE(fails_with(make_plan(from, from, "h w -> w h").status(), StatusCode::mismatch,
                         "the destination has extent 4 here, which is not 6"));
}

}  // namespace
}  // namespace restride::test
