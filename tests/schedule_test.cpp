// No strategy and no schedule may change a byte of the result.
#include <algorithm>
#include <restride/detail/tuning/candidates.hpp>
#include <set>

#include "support/check.hpp"
#include "support/random_tensor.hpp"

namespace restride::test {
namespace {

// `used` receives the plan's strategy, which is another where this one does not apply.
testing::AssertionResult converts_by(const char* strategy, const TensorModel& from,
                                     const TensorModel& to, Random& random, const Options& options,
                                     std::string& used) {
  const detail::FixedChoice chosen(detail::choice_of(strategy, random_schedule(random)));
  Trial trial = random_trial(random, options);
  trial.options.tuning = &chosen;
  trial.tiny_cache = false;
  return converts(from, to, trial, &used);
}

RESTRIDE_ON_EVERY_TIER(Schedules);

TEST_P(Schedules, EveryStrategyObeysAnyOfThem) {
  for (int seed = 0; seed < rounds(500); ++seed) {
    Random random(static_cast<std::uint64_t>(seed));
    const auto bytes = random.pick<int64_t>({1, 1, 2, 3, 4, 4, 6, 8, 16, 64, 200});
    const Extents extents = random_extents(random, random.between(2, 4), 100'000 / bytes);
    const Features features{random.one_in(4), random.one_in(3)};
    const TensorModel from = random_tensor(random, extents, bytes, features, true, true);
    const TensorModel to = random_tensor(random, extents, bytes, features, false, false);
    for (const detail::Strategy& strategy : detail::strategies) {
      const detail::FixedChoice chosen(detail::choice_of(strategy.name, detail::plain_schedule));
      Options forced = options();
      forced.tuning = &chosen;
      if (make_plan(from.layout, to.layout, forced).strategy() != std::string(strategy.name))
        continue;
      std::string used;
      ASSERT_TRUE(converts_by(strategy.name, from, to, random, options(), used)) << "seed " << seed;
    }
  }
}

// The estimate gives some of these to tiles, which would leave their networks untested.
TEST_P(Schedules, EveryNetworkRunsForEveryElementSize) {
  Random random(1);
  for (const int64_t bytes : {1, 2, 4, 8}) {
    for (int64_t channels = 2; channels <= 16; ++channels) {
      const bool rotates = GetParam() == Tier::avx512 ||
                           (GetParam() >= Tier::sse4 && !detail::is_power_of_two(channels));
      for (const int64_t pixels : {64, 65, 1024, 1031}) {
        const Extents extents{{'C', channels}, {'W', pixels}};
        const TensorModel planes(bytes, "CW", extents);
        const TensorModel interleaved(bytes, "WC", extents);
        std::string forth;
        std::string back;
        ASSERT_TRUE(converts_by("interleave", planes, interleaved, random, options(), forth));
        ASSERT_TRUE(converts_by("deinterleave", interleaved, planes, random, options(), back));
        EXPECT_TRUE(!rotates || (forth == "interleave" && back == "deinterleave"))
            << bytes << " x " << channels;
      }
    }
  }
}

// Otherwise threads take lines from each other's caches, and two are slower than one.
TEST_P(Schedules, EachPartOfATransposeWithShortColumnsWritesOneRegion) {
  detail::Schedule low_blocks = detail::plain_schedule;
  low_blocks.run_bytes = 64;
  const detail::FixedChoice chosen(detail::choice_of("tile", low_blocks));
  Options forced = options();
  forced.tuning = &chosen;
  const Plan plan = make_plan(4, {3, 50, 1100}, {0, 2, 1}, forced);
  const std::vector<int> ones(std::size_t{3} * 50 * 1100, 1);
  for (const int parts : {2, 7}) {
    std::vector<int> dst(ones.size(), 0);
    for (int part = 0; part < parts; ++part) {
      ASSERT_TRUE(succeeds(plan.run_part(ones.data(), dst.data(), part, parts)));
      ASSERT_TRUE(std::is_sorted(dst.rbegin(), dst.rend())) << "part " << part << " of " << parts;
    }
    EXPECT_EQ(dst, ones);
  }
}

// Tables and stages are at their largest for long sides, which small random tensors lack.
TEST_P(Schedules, LongSidesStayWithinTheArena) {
  Random random(2);
  for (int round = 0; round < rounds(40); ++round) {
    const auto bytes = random.pick<int64_t>({1, 2, 3, 4, 8});
    const Extents extents{{'A', random.between(2, 5)},
                          {'B', random.between(60, 190)},
                          {'C', random.between(60, 190)},
                          {'D', random.between(2, 5)}};
    const TensorModel from(bytes, "ABCD", extents);
    const TensorModel to(bytes, random.pick({"DCBA", "CDAB", "ACDB128b", "BCDA"}), extents);
    std::string used;
    ASSERT_TRUE(converts_by("estimate", from, to, random, options(), used)) << "round " << round;
  }
}

}  // namespace
}  // namespace restride::test
