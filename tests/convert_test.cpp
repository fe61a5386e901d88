// The semantics of convert() and permute(), with the cases that similar libraries get wrong.

#include <numeric>

#include "support/check.hpp"
#include "support/random_tensor.hpp"

#if RESTRIDE_TEST_HAS_POSIX
#include <sys/wait.h>
#endif

namespace restride::test {
namespace {

RESTRIDE_ON_EVERY_TIER(Convert);

TEST_P(Convert, NamedFormatsOfEveryRank) {
  const Extents extents{{'N', 3}, {'C', 19}, {'D', 2}, {'H', 7}, {'W', 9}};
  const std::pair<const char*, const char*> pairs[] = {{"NCHW", "NHWC"}, {"NHWC", "CHWN"},
                                                       {"NCW", "NWC"},   {"NCDHW", "NDHWC"},
                                                       {"NCHW", "HWCN"}, {"NHCW", "NCHW"}};
  for (const auto& [from, to] : pairs) {
    EXPECT_TRUE(converts({4, from, extents}, {4, to, extents}, {options()}));
  }
}

TEST_P(Convert, EqualExtentsAreReallyPermuted) {
  const Extents cube{{'C', 16}, {'H', 16}, {'W', 16}};
  EXPECT_TRUE(converts({4, "CHW", cube}, {4, "HWC", cube}, {options()}));
}

TEST_P(Convert, WhenEverythingMergesAwayItIsAPlainCopy) {
  for (const Extents& extents :
       {Extents{{'C', 1}, {'H', 9}, {'W', 8}}, Extents{{'C', 9}, {'H', 1}, {'W', 1}},
        Extents{{'C', 1}, {'H', 1}, {'W', 1}}}) {
    std::string strategy;
    EXPECT_TRUE(converts({4, "CHW", extents}, {4, "HWC", extents}, {options()}, &strategy));
    EXPECT_EQ(strategy, "contiguous");
  }
  EXPECT_TRUE(converts({4, "", {}}, {4, "", {}}, {options()}));
}

TEST_P(Convert, AnAxisOfOneMayBeOnOneSideOnly) {
  const Extents extents{{'N', 1}, {'C', 3}, {'W', 40}, {'D', 1}};
  EXPECT_TRUE(converts({2, "NCW", extents}, {2, "WDC4d", extents}, {options()}));
}

TEST_P(Convert, EveryHalfPrecisionBitPatternSurvives) {
  std::vector<std::uint16_t> src(65536);
  std::iota(src.begin(), src.end(), 0);
  for (const DType type : {dtype::f16, dtype::bf16}) {
    for (const std::size_t rows : {2U, 4U, 256U, 32768U}) {
      const std::size_t cols = src.size() / rows;
      std::vector<std::uint16_t> dst(src.size());
      ASSERT_TRUE(succeeds(convert(view(src.data(), type, "HW", {rows, cols}),
                                   view(dst.data(), type, "WH", {cols, rows}), options())));
      for (std::size_t i = 0; i < src.size(); ++i) ASSERT_EQ(dst[i % cols * rows + i / cols], i);
    }
  }
}

TEST_P(Convert, PowerOfTwoPitchesAndTheirNeighbours) {
  for (const int64_t side : {256, 1000, 1024, 1040}) {
    const Extents extents{{'H', side / 4 - 3}, {'W', side}};
    EXPECT_TRUE(converts({4, "HW", extents}, {4, "WH", extents}, {options()}));
  }
}

TEST_P(Convert, RowAndPlanePitchGapsAreSkipped) {
  const Extents image{{'C', 3}, {'H', 416}, {'W', 416}};
  const TensorModel rows(1, std::vector<TermModel>{{'C'}, {'H', 0, 1, 512 - 416}, {'W'}}, image);
  EXPECT_TRUE(converts(rows, {1, "HWC", image}, {options()}));
  EXPECT_TRUE(converts({1, "HWC", image}, rows, {options()}));
  const Extents features{{'C', 60}, {'H', 5}, {'W', 5}};
  const TensorModel planes(4, std::vector<TermModel>{{'C', 0, 1, 12}, {'H'}, {'W'}}, features);
  EXPECT_TRUE(converts(planes, {4, "HWC", features}, {options()}));
  EXPECT_TRUE(converts({4, "HWC", features}, planes, {options()}));
}

// The source's padding is random bytes here, NaNs among them.
TEST_P(Convert, BlockedToBlockedWithAnyTwoSizesZeroesThePadding) {
  const Extents extents{{'C', 250}, {'W', 9}};
  for (const char* from : {"CW8c", "CW32c", "CW7c", "CW100c"}) {
    for (const char* to : {"CW16c", "CW48c", "CW9c", "CW101c"}) {
      EXPECT_TRUE(converts({4, from, extents}, {4, to, extents}, {options(), Trial::Pad::zero, 3}));
    }
  }
}

TEST(Pitfall, TheLastLaneOfABlockIsZero) {
  const std::vector<float> src(35, 1.0F);
  std::vector<float> dst(40, -1.0F);
  const View blocked = view(dst.data(), "nChw8c", {1, 7, 1, 5});
  ASSERT_EQ(blocked.layout().size_bytes(), 40 * 4);
  ASSERT_TRUE(succeeds(convert(view(src.data(), "NCHW", {1, 7, 1, 5}), blocked)));
  for (std::size_t i = 0; i < dst.size(); ++i) EXPECT_EQ(dst[i], i % 8 == 7 ? 0.0F : 1.0F);
}

TEST(Pitfall, EmptyTensorsTouchNothing) {
  const float* none = nullptr;
  EXPECT_TRUE(succeeds(convert(view(none, "NCHW", {4, 0, 0, 0}),
                               view(static_cast<float*>(nullptr), "NHWC8c", {4, 0, 0, 0}))));
  EXPECT_TRUE(succeeds(permute(nullptr, nullptr, 4, {4, 0, 0, 0}, {0, 2, 3, 1})));
}

TEST(Pitfall, NegativeStridesMirror) {
  const double src[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  std::vector<double> dst(12);
  ASSERT_TRUE(succeeds(convert(view(src + 3, "HW", {3, 4}).with_byte_strides({32, -8}),
                               view(dst.data(), "HW", {3, 4}))));
  EXPECT_EQ(dst, (std::vector<double>{3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8}));
}

TEST(Pitfall, AStridedDestinationChangesOnlyItsCells) {
  const auto src = random_values<std::uint32_t>(24);
  auto dst = random_values<std::uint32_t>(200, 2);
  auto expected = dst;
  for (std::size_t i = 0; i < 24; ++i)
    expected[i / 12 * 48 + i / 6 % 2 * 100 + i / 2 % 3 * 8 + i % 2 * 3] = src[i];
  ASSERT_TRUE(
      succeeds(convert(view(src.data(), "NCHW", {2, 2, 3, 2}),
                       view(dst.data(), "NCHW", {2, 2, 3, 2}).with_strides({48, 100, 8, 3}))));
  EXPECT_EQ(dst, expected);
}

TEST(Pitfall, BadInputNamesItsCauseAndLeavesTheDestination) {
  const auto src = random_values<std::int32_t>(48);
  const auto original = random_values<std::int32_t>(64, 2);
  auto dst = original;
  const ConstView from = view(src.data(), "NCHW", {1, 3, 4, 4});
  EXPECT_STREQ(convert(from, view(dst.data(), "NHWC", {1, 4, 4, 4})).message(),
               "axis C: source has 3, destination has 4");
  EXPECT_TRUE(fails_with(convert(from, view(dst.data(), "HW", {4, 4})), StatusCode::mismatch,
                         "axis C: source has 3, destination (HW) has no such axis"));
  EXPECT_TRUE(fails_with(convert(from.crop('C', 0, 1), view(dst.data(), "CHW", {3, 4, 4})),
                         StatusCode::mismatch, "axis C"));
  EXPECT_TRUE(fails_with(convert(from, view(dst.data(), dtype::opaque(4), "CHW", {3, 4, 4})),
                         StatusCode::mismatch, "source is i32, destination is opaque(4)"));
  EXPECT_TRUE(fails_with(convert(from, view(dst.data(), "NH?C", {1, 4, 4, 3})),
                         StatusCode::invalid_format, "destination: format \"NH?C\""));
  EXPECT_TRUE(fails_with(convert({nullptr, from.layout()}, view(dst.data(), from.layout())),
                         StatusCode::invalid_argument, "source pointer is null"));
  Options options;
  options.padding = Padding::value(1.5F);
  EXPECT_TRUE(fails_with(convert(from, view(dst.data(), "CHW4c", {3, 4, 4}), options),
                         StatusCode::mismatch, "padding value is f32"));
  EXPECT_TRUE(fails_with(Plan().run(src.data(), dst.data()), StatusCode::invalid_argument,
                         "plan is empty"));
  EXPECT_TRUE(
      fails_with(make_plan(from.layout(), from.layout()).run_part(src.data(), dst.data(), 2, 2),
                 StatusCode::invalid_argument, "no part 2 of 2"));
  EXPECT_EQ(dst, original);
}

TEST(Pitfall, BadPermutationsAreRefusedAndMinusOneIsTheLastAxis) {
  const int src[] = {0, 1, 2, 3, 4, 5};
  std::vector<int> dst(6, -1);
  const auto attempt = [&](const IntList& axes) {
    return permute(src, dst.data(), 4, {2, 3}, axes);
  };
  EXPECT_TRUE(fails_with(attempt({0, 0}), StatusCode::invalid_argument, "axis 0 is listed twice"));
  EXPECT_TRUE(
      fails_with(attempt({0, 5}), StatusCode::invalid_argument, "5 is out of range for rank 2"));
  EXPECT_TRUE(fails_with(attempt({-3, 0}), StatusCode::invalid_argument, "-3 is out of range"));
  EXPECT_TRUE(fails_with(attempt({0}), StatusCode::invalid_argument,
                         "has 1 entries, but shape (2, 3) has 2"));
  EXPECT_EQ(dst, std::vector<int>(6, -1));
  ASSERT_TRUE(succeeds(attempt(std::vector<int64_t>{-1, 0})));
  EXPECT_EQ(dst, (std::vector{0, 3, 1, 4, 2, 5}));
}

TEST(Pitfall, AForkedChildCanConvert) {
#if !RESTRIDE_TEST_HAS_POSIX
  GTEST_SKIP() << "there is no fork() here";
#else
  const Extents extents{{'H', 700}, {'W', 300}};
  const auto works = [&] { return converts({4, "HW", extents}, {4, "WH", extents}, {}); };
  ASSERT_TRUE(works());
  const pid_t child = fork();
  if (child == 0) _exit(works() ? 0 : 1);
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
#endif
}

// Only the first and last of many parts run, so few of the sparse mappings' pages are touched.
TEST_P(Convert, OffsetsPastThirtyTwoBits) {
  if (sizeof(void*) < 8) GTEST_SKIP() << "needs a 64-bit address space";
  const std::pair<int64_t, int64_t> shapes[] = {
      {3, 1'500'000'001}, {1'500'000'001, 3}, {70'001, 70'003}, {2, (int64_t{1} << 31) - 1}};
  for (const auto& [rows, cols] : shapes) {
    const int64_t count = rows * cols;
    std::uint8_t* src = map_pages(static_cast<std::size_t>(2 * count));
    if (src == nullptr) GTEST_SKIP() << "cannot reserve " << 2 * count << " bytes";
    std::uint8_t* dst = src + count;
    const auto corners = [&, height = rows, width = cols](const auto& visit) {
      for (int64_t r = 0; r < std::min<int64_t>(height, 40); ++r) {
        for (int64_t c = 0; c < std::min<int64_t>(width, 40); ++c) {
          visit(r * width + c, c * height + r);
          visit(count - 1 - (r * width + c), count - 1 - (c * height + r));
        }
      }
    };
    Random random(1);
    corners([&](int64_t from, int64_t /*to*/) {
      src[from] = static_cast<std::uint8_t>(random.between(1, 255));
    });
    const Plan plan = make_plan(1, {rows, cols}, {1, 0}, options());
    for (const int part : {0, plan.max_parts() - 1})
      EXPECT_TRUE(succeeds(plan.run_part(src, dst, part, plan.max_parts())));
    int wrong = 0;
    corners([&](int64_t from, int64_t to) { wrong += dst[to] == src[from] ? 0 : 1; });
    EXPECT_EQ(wrong, 0) << rows << " x " << cols;
    unmap_pages(src, static_cast<std::size_t>(2 * count));
  }
}

TEST(Plan, DescribesItsBoxesAndChoices) {
  const Layout from(dtype::f32, "NCHW", {1, 43, 56, 56});
  const Plan plan = make_plan(from.as("NCHW8c"), from.as("NCHW16c"));
  const std::string text = plan.describe();
  for (const char* words : {"f32 NCHW (1, 43, 56, 56)", "box 3", "20 bytes of padding",
                            "strategy  runs", tier_name(plan.tier())}) {
    EXPECT_NE(text.find(words), std::string::npos) << words << " is not in\n" << text;
  }
  EXPECT_EQ(make_plan(from, from.crop('C', 0, 3)).describe(),
            "failed: axis C: source has 43, destination has 3\n");
}

TEST(Pitfall, PermuteRefusesWhatAPlanDoes) {
  Bytes memory(64, 7);
  const auto expect_alike = [&](int64_t bytes, const IntList& shape, const void* src, void* dst) {
    const Status planned = make_plan(bytes, shape, {1, 0}).run(src, dst);
    EXPECT_FALSE(planned.ok());
    EXPECT_EQ(permute(src, dst, bytes, shape, {1, 0}).code(), planned.code()) << planned.message();
  };
  std::uint8_t* src = memory.data();
  expect_alike(0, {2, 3}, src, src + 32);
  expect_alike(4, {2, -3}, src, src + 32);
  expect_alike(4, {INT64_MAX, 3}, src, src + 32);
  expect_alike(4, {2, 3}, nullptr, src + 32);
  expect_alike(4, {2, 3}, src, src + 23);
  expect_alike(4, {2, 3}, src + 23, src);
  EXPECT_EQ(memory, Bytes(64, 7));
}

// Small tensors take the first strategy that fits, and permute() makes no Plan.
RESTRIDE_ON_EVERY_TIER(OneShot);

TEST_P(OneShot, PermuteMatchesTheOracle) {
  for (int seed = 0; seed < rounds(3000); ++seed) {
    Random random(static_cast<std::uint64_t>(seed));
    const auto bytes = random.pick<int64_t>({1, 2, 3, 4, 8, 16, 20});
    const Extents extents = random_extents(random, random.between(0, 5),
                                           random.pick<int64_t>({2048, 2048, 20'000}) / bytes);
    std::string names;
    IntList shape;
    for (const auto& [name, extent] : extents) {
      names += name;
      shape.push_back(extent);
    }
    const TensorModel from(bytes, names, extents);
    random.shuffle(names);
    const TensorModel to(bytes, names, extents);
    IntList axes;
    for (const char name : names)
      axes.push_back(name - 'A' - (random.one_in(3) ? shape.size() : 0));

    const GuardedBuffer src(from.span().second, GuardedBuffer::at_end, random);
    const GuardedBuffer dst(to.span().second, random.pick<int64_t>({GuardedBuffer::at_end, 0}),
                            random);
    Bytes expected = dst.pages();
    for_each_element(from, to, [&](int64_t at, int64_t to_at) {
      std::memcpy(expected.data() + dst.offset() + to_at, src.data() + at,
                  static_cast<std::size_t>(bytes));
    });
    ASSERT_TRUE(succeeds(permute(src.data(), dst.data(), bytes, shape, axes, options())));
    ASSERT_TRUE(dst.pages() == expected) << "seed " << seed;
  }
}

}  // namespace
}  // namespace restride::test
