// Each kernel at every size around its edges, with both buffers against a guard page.
#include "support/check.hpp"

namespace restride::test {
namespace {

// Once with the buffers ending at a guard page, and once starting at one.
testing::AssertionResult converts_at_both_ends(const TensorModel& from, const TensorModel& to,
                                               const Options& options) {
  Trial trial{options, Trial::Pad::value};
  const testing::AssertionResult at_end = converts(from, to, trial);
  trial.src_offset = trial.dst_offset = 0;
  return at_end ? converts(from, to, trial) : at_end;
}

std::string strategy_of(const TensorModel& from, const TensorModel& to, const Options& options) {
  return make_plan(from.layout, to.layout, options).strategy();
}

RESTRIDE_ON_EVERY_TIER(Kernel);

TEST_P(Kernel, TransposesOfEverySmallSize) {
  for (const int64_t bytes : {1, 2, 3, 4, 6, 8}) {
    const int64_t limit = 3 + 48 / bytes;
    for (int64_t rows = 1; rows <= limit; ++rows) {
      for (int64_t cols = 1; cols <= limit; cols += bytes == 1 && cols > 18 ? 3 : 1) {
        const Extents extents{{'H', rows}, {'W', cols}};
        ASSERT_TRUE(
            converts_at_both_ends({bytes, "HW", extents}, {bytes, "WH", extents}, options()));
      }
    }
  }
}

TEST_P(Kernel, EveryChannelCountBothWays) {
  for (const int64_t bytes : {1, 2, 4, 8}) {
    for (int64_t channels = 2; channels <= 17; ++channels) {
      for (const int64_t pixels : {31, 32, 33, 63, 64, 65, 127, 129, 257, 1030}) {
        const Extents extents{{'C', channels}, {'W', pixels}};
        const TensorModel planes(bytes, "CW", extents);
        const TensorModel interleaved(bytes, "WC", extents);
        ASSERT_TRUE(converts_at_both_ends(planes, interleaved, options()));
        ASSERT_TRUE(converts_at_both_ends(interleaved, planes, options()));
      }
    }
  }
}

TEST_P(Kernel, EveryRemainderOfEveryBlockBothWays) {
  for (const int64_t bytes : {1, 2, 4, 8}) {
    for (const int64_t block : {2, 4, 8, 16, 32}) {
      for (int64_t channels = 1; channels <= block + 1; ++channels) {
        const Extents extents{{'C', channels}, {'W', 67}};
        const TensorModel blocked(bytes, "CW" + std::to_string(block) + "c", extents);
        for (const char* plain : {"CW", "WC"}) {
          ASSERT_TRUE(converts_at_both_ends({bytes, plain, extents}, blocked, options()));
          ASSERT_TRUE(converts_at_both_ends(blocked, {bytes, plain, extents}, options()));
        }
      }
    }
  }
}

TEST_P(Kernel, UnitsOfEverySize) {
  const Extents extents{{'H', 9}, {'W', 11}};
  for (int64_t bytes = 1; bytes <= 200; ++bytes) {
    ASSERT_TRUE(converts_at_both_ends({bytes, "HW", extents}, {bytes, "WH", extents}, options()));
  }
}

TEST_P(Kernel, MirroredSteppedAndRepeatedRowsOfEveryLength) {
  for (const int64_t bytes : {1, 2, 3, 4, 6, 8, 12}) {
    for (int64_t width = 1; width <= 140; width += width < 70 ? 1 : 7) {
      const TensorModel row(bytes, "W", {{'W', width}});
      ASSERT_TRUE(converts_at_both_ends(TensorModel(row).flip('W'), row, options()));
      ASSERT_TRUE(
          converts_at_both_ends(TensorModel(bytes, "", {}).broadcast('W', width), row, options()));
      for (const int64_t step : {2, 3, 4}) {
        TensorModel longer(bytes, "W", {{'W', (width - 1) * step + 1}});
        ASSERT_TRUE(converts_at_both_ends(longer.step('W', step), row, options()));
      }
    }
  }
}

TEST_P(Kernel, ChannelsReorderedWithinPixels) {
  for (const int64_t bytes : {1, 2, 4}) {
    for (int64_t width = 1; width <= 90; ++width) {
      const Extents rgb{{'W', width}, {'C', 3}};
      const TensorModel packed(bytes, "WC", rgb);
      const TensorModel padded(bytes, "WC4c", rgb);
      const TensorModel grey = TensorModel(bytes, "W", {{'W', width}}).broadcast('C', 3);
      ASSERT_TRUE(converts_at_both_ends(TensorModel(packed).flip('C'), packed, options()));
      ASSERT_TRUE(
          converts_at_both_ends(TensorModel(packed).flip('C').flip('W'), padded, options()));
      ASSERT_TRUE(converts_at_both_ends(padded, packed, options()));
      ASSERT_TRUE(converts_at_both_ends(grey, padded, options()));
    }
  }
}

// Large enough for several blocks at the real cache sizes, at every offset within a cache line.
TEST_P(Kernel, StreamingStoresAtEveryAlignment) {
  Options streaming = options();
  streaming.stores = Stores::streaming;
  const bool has_streaming = GetParam() >= Tier::sse2 && GetParam() <= Tier::avx512;
  const auto check = [&](int64_t bytes, const char* source, const char* destination,
                         const Extents& extents, const char* strategy) {
    const TensorModel from(bytes, source, extents);
    const TensorModel to(bytes, destination, extents);
    const Plan plan = make_plan(from.layout, to.layout, streaming);
    if (has_streaming && strategy != nullptr) {
      EXPECT_STREQ(plan.strategy(), strategy) << plan.describe();
      EXPECT_NE(plan.describe().find("streaming"), std::string::npos) << plan.describe();
    }
    for (const int64_t offset :
         Offsets{GuardedBuffer::at_end, 0, 1, bytes, 16, 32, 40, 64 - bytes}) {
      if (offset == 1 && !has_streaming) break;
      Trial trial{streaming, Trial::Pad::value, offset == 16 ? 3 : 1, GuardedBuffer::at_end,
                  offset};
      trial.tiny_cache = offset % 32 != 0;
      ASSERT_TRUE(converts(from, to, trial)) << "offset " << offset;
      if (offset != 16) continue;
      for (const auto& [axis, extent] : extents)
        ASSERT_TRUE(converts(TensorModel(from).flip(axis), to, trial)) << "flipped " << axis;
    }
  };
  for (const int64_t bytes : {1, 2, 4, 8}) {
    const int64_t line = 64 / bytes;
    check(bytes, "HW", "WH", {{'H', 384}, {'W', 37}}, "tile");        // Long columns.
    check(bytes, "HW", "WH", {{'H', 2 * line}, {'W', 151}}, "tile");  // Columns in one run.
    check(bytes, "CW", line == 8 ? "CW8c" : "CW64c", {{'C', line == 8 ? 13 : 100}, {'W', 151}},
          "tile");
    check(bytes, "HW", "WH", {{'H', line / 2}, {'W', 333}}, nullptr);  // Half lines, for AVX2.
    check(bytes, "ABCD", "DCBA", {{'A', 32}, {'B', 8}, {'C', 9}, {'D', 7}},
          nullptr);  // Listed sides.
    check(bytes, "CW", "CW4c", {{'C', 3}, {'W', 131 * line}}, nullptr);
    for (const int64_t channels : {2, 3, 4}) {
      const Extents extents{{'C', channels}, {'W', 131 * line}};
      check(bytes, "CW", "WC", extents, channels * bytes < 16 ? "interleave" : nullptr);
      check(bytes, "WC", "CW", extents, channels * bytes < 16 ? "deinterleave" : nullptr);
    }
  }
  for (const int64_t floats : {4, 12, 32})
    check(4, "HWC", "WHC", {{'H', 300}, {'W', 5}, {'C', floats}}, "runs");
  check(4, "HW", "HW", {{'H', 7}, {'W', 3001}}, "contiguous");
}

// Both sides end in a shorter or a longer piece, alone and in parts.
TEST_P(Kernel, ContestedShortAxesTakeTwoPasses) {
  const std::tuple<int64_t, const char*, Extents> cases[] = {
      {1, "CBA", {{'A', 8}, {'B', 5000}, {'C', 2}}},
      {1, "ACB", {{'A', 333}, {'B', 14}, {'C', 9}}},
      {1, "DCAEB", {{'A', 75}, {'B', 2}, {'C', 3}, {'D', 173}, {'E', 2}}},
      {2, "DCAEB", {{'A', 41}, {'B', 2}, {'C', 2}, {'D', 147}, {'E', 4}}},
  };
  for (const auto& [bytes, format, extents] : cases) {
    const TensorModel from(bytes, std::string("ABCDE", extents.size()), extents);
    const TensorModel to(bytes, format, extents);
    EXPECT_EQ(strategy_of(from, to, options()), "two passes") << format;
    EXPECT_TRUE(converts_at_both_ends(from, to, options()));
    EXPECT_TRUE(converts_at_both_ends(TensorModel(from).flip('A').flip('B'), to, options()));
    EXPECT_TRUE(converts(from, to, {options(), Trial::Pad::zero, 3}));
  }
}

TEST_P(Kernel, SpecialShapesGetTheirVectorKernels) {
  const Extents image{{'H', 64}, {'W', 128}, {'C', 3}};
  const TensorModel pixels(1, "HWC", image);
  const TensorModel row(4, "W", {{'W', 500}});
  EXPECT_EQ(strategy_of(TensorModel(4, "W", {{'W', 1000}}).step('W', 2), row, options()),
            "deinterleave");
  EXPECT_EQ(strategy_of(TensorModel(4, "", {}).broadcast('W', 500), row, options()), "splat");
  EXPECT_EQ(strategy_of({1, "CHW", image}, {1, "CHW4c", image}, options()), "interleave");
  const bool has_byte_shuffle = GetParam() >= Tier::sse4;
  EXPECT_EQ(strategy_of(TensorModel(row).flip('W'), row, options()),
            has_byte_shuffle ? "shuffle" : "strided");
  EXPECT_EQ(strategy_of(pixels, {1, "WHC", image}, options()),
            has_byte_shuffle ? "triple tile" : "strided");
}

}  // namespace
}  // namespace restride::test
