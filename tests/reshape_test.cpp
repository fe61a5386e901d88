// View operations. Crop, step, flip and broadcast are in the property tests too.
#include <numeric>

#include "support/check.hpp"

namespace restride::test {
namespace {

std::vector<int> ramp(std::size_t count, int first = 0) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

// The offsets of all elements, with the last axis fastest.
Offsets offsets_in_order(const Layout& layout) {
  Offsets offsets;
  const IntList extents = layout.extents();
  for (int64_t flat = 0; flat < layout.element_count(); ++flat) {
    Offsets coordinates(static_cast<std::size_t>(layout.rank()));
    int64_t rest = flat;
    for (int i = layout.rank() - 1; i >= 0; rest /= extents[i--])
      coordinates.begin()[i] = rest % extents[i];
    offsets.push_back(layout.offset_bytes(coordinates));
  }
  return offsets;
}

TEST(Reshape, SplittingAndMergingKeepEveryElementInOrder) {
  int splits = 0;
  int merges = 0;
  for (int seed = 0; seed < rounds(3000); ++seed) {
    Random random(static_cast<std::uint64_t>(seed));
    const int64_t inner = random.between(1, 8);
    const int64_t channels = inner * random.between(1, 6);
    const auto begin = random.pick<int64_t>({0, 0, 3, 8});
    const char* format = random.pick({"CHW", "CHW4c", "CHW2c2w4c", "CHW6c", "CHW2h"});
    Layout layout = Layout(dtype::u16, format, {begin + channels, random.between(1, 4), 4})
                        .crop('C', begin, begin + channels);
    if (random.one_in(3)) layout = layout.flip(random.pick({'C', 'H', 'W'}));
    for (const Layout& reshaped :
         {layout.split('C', "GK", {-1, inner}), layout.merge("CHW", 'X')}) {
      if (!reshaped.ok()) {
        ASSERT_EQ(reshaped.status().code(), StatusCode::unsupported) << seed;
        ASSERT_STRNE(format, "CHW") << "a plain layout can always be reshaped; seed " << seed;
        continue;
      }
      ASSERT_EQ(offsets_in_order(reshaped), offsets_in_order(layout)) << seed;
      ++(reshaped.rank() == 1 ? merges : splits);
    }
  }
  EXPECT_GT(std::min(splits, merges), rounds(1000));
}

TEST(Reshape, MergedAxesNeedNotBeNeighbours) {
  const std::vector<int> src = ramp(12);
  std::vector<int> dst(12);
  ASSERT_TRUE(succeeds(convert(view(src.data(), "HCW", {2, 3, 2}).merge("WH", 'P'),
                               view(dst.data(), "CP", {3, 4}))));
  EXPECT_EQ(dst, (std::vector{0, 6, 1, 7, 2, 8, 3, 9, 4, 10, 5, 11}));
}

TEST(Reshape, CropsOfABlockedDestinationConcatenate) {
  const std::vector<int> first = ramp(6, 1);
  const std::vector<int> second = ramp(6, 11);
  std::vector<int> joined(16, -1);
  const View whole = view(joined.data(), "CW4c", {6, 2});
  ASSERT_TRUE(succeeds(convert(view(second.data(), "CW", {3, 2}), whole.crop('C', 3, 6))));
  ASSERT_TRUE(succeeds(convert(view(first.data(), "CW", {3, 2}), whole.crop('C', 0, 3))));
  EXPECT_EQ(joined, (std::vector{1, 3, 5, 11, 2, 4, 6, 12, 13, 15, 0, 0, 14, 16, 0, 0}));
}

TEST(Reshape, RenamingASingleChannelKeepsItsPadding) {
  const std::vector<int> src = ramp(2, 1);
  std::vector<int> dst(8, -1);
  ASSERT_TRUE(succeeds(
      convert(view(src.data(), "KW", {1, 2}), view(dst.data(), "CW4c", {1, 2}).merge("C", 'K'))));
  EXPECT_EQ(dst, (std::vector{1, 0, 0, 0, 2, 0, 0, 0}));
}

TEST(Reshape, ABroadcastIntoASplitTiles) {
  const std::vector<int> src = ramp(3);
  std::vector<int> dst(6);
  ASSERT_TRUE(succeeds(convert(view(src.data(), "W", {3}).broadcast('T', 2),
                               view(dst.data(), "X", {6}).split('X', "TW", {2, 3}))));
  EXPECT_EQ(dst, (std::vector{0, 1, 2, 0, 1, 2}));
}

TEST(Reshape, EmptyTensorsStayEmpty) {
  const Layout empty(dtype::f32, "CW4c", {0, 6});
  for (const Layout& reshaped :
       {empty.flip('C'), empty.step('C', 3), empty.merge("CW", 'X'), empty.split('C', "AB", {0, 5}),
        empty.split('C', "AB", {5, 0}), empty.crop('W', 2, 2)}) {
    EXPECT_TRUE(succeeds(make_plan(reshaped, reshaped).run(nullptr, nullptr)));
  }
}

TEST(Reshape, ErrorsNameTheStepAndReachTheFinalCall) {
  const Layout layout(dtype::f32, "CW8c", {24, 5});
  const auto invalid = [](const Layout& failed, const char* words) {
    return fails_with(failed.status(), StatusCode::invalid_argument, words);
  };
  EXPECT_TRUE(invalid(layout.crop('W', 2, 6), "crop: [2, 6) is not within axis W of extent 5"));
  EXPECT_TRUE(invalid(layout.flip('H'), "flip: CW has no axis H"));
  EXPECT_TRUE(invalid(layout.step('W', 0), "step: 0 is not positive"));
  EXPECT_TRUE(invalid(layout.broadcast('W', 7), "axis W cannot go from extent 5 to 7"));
  EXPECT_TRUE(invalid(layout.split('C', "WK", {3, 8}), "already an axis W"));
  EXPECT_TRUE(invalid(layout.merge("CC", 'X'), "axis C is listed twice"));
  EXPECT_TRUE(invalid(layout.merge("ZW", 'X'), "merge: CW has no axis Z"));
  const Layout vast =
      Layout(dtype::u8, "A", {0}).split('A', "XYZ", {0, int64_t{1} << 33, int64_t{1} << 31});
  EXPECT_TRUE(fails_with(vast.merge("YZ", 'P').status(), StatusCode::overflow, "size overflow"));
  EXPECT_TRUE(fails_with(layout.split('C', "GK", {5, -1}).status(), StatusCode::mismatch,
                         "not a product of (5, -1)"));
  EXPECT_TRUE(fails_with(layout.split('C', "GK", {8, 3}).status(), StatusCode::unsupported,
                         "straddle the blocks of axis C"));
  EXPECT_TRUE(fails_with(layout.step('C', 3).status(), StatusCode::unsupported, "in blocks of 8"));

  std::vector<float> buffer(120);
  const Status status =
      convert(view(buffer.data(), layout).flip('H').crop('W', 0, 1), view(buffer.data(), layout));
  EXPECT_TRUE(fails_with(status, StatusCode::invalid_argument, "source: flip: CW has no axis H"));
}

}  // namespace
}  // namespace restride::test
