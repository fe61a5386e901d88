// Random pairs of layouts against the oracle. Each round's seed is its number.
#include <set>

#include "support/check.hpp"
#include "support/random_tensor.hpp"

namespace restride::test {
namespace {

int64_t random_element_bytes(Random& random) {
  if (random.one_in(5)) return random.pick<int64_t>({3, 5, 6, 12, 16, 24, 32, 100, 200});
  return random.pick<int64_t>({1, 2, 4, 8});
}

// Returns the strategies that were met.
std::set<std::string> check_random_pairs(const Options& options, int count, int64_t max_rank,
                                         Features features) {
  std::set<std::string> strategies;
  for (int seed = 0; seed < count; ++seed) {
    Random random(static_cast<std::uint64_t>(seed));
    const int64_t bytes = random_element_bytes(random);
    const Extents extents = random_extents(random, random.between(0, max_rank),
                                           random.pick<int64_t>({2'000, 20'000, 120'000}) / bytes);
    const TensorModel from = random_tensor(random, extents, bytes, features, true, true);
    const TensorModel to = random_tensor(random, extents, bytes, features, random.one_in(4), false);
    std::string strategy;
    const auto result = converts(from, to, random_trial(random, options), &strategy);
    EXPECT_TRUE(result) << "seed " << seed;
    if (!result) break;
    strategies.insert(strategy);
  }
  return strategies;
}

RESTRIDE_ON_EVERY_TIER(Property);

TEST_P(Property, DensePermutations) {
  const auto met = check_random_pairs(options(), rounds(2500), 5, {});
  if (rounds(100) < 100) return;  // Too few to be sure of meeting the rarer strategies.
  for (const char* strategy :
       {"contiguous", "interleave", "deinterleave", "tile", "runs", "strided", "two passes"}) {
    EXPECT_EQ(met.count(strategy), 1U) << strategy << " was never chosen";
  }
}

TEST_P(Property, HighRanks) { check_random_pairs(options(), rounds(600), max_rank, {true, false}); }

TEST_P(Property, Strides) { check_random_pairs(options(), rounds(3000), 4, {true, false}); }

TEST_P(Property, BlocksAndPadding) {
  check_random_pairs(options(), rounds(2000), 4, {false, true});
}

TEST_P(Property, BlocksWithStrides) {
  check_random_pairs(options(), rounds(2000), 4, {true, true});
}

}  // namespace
}  // namespace restride::test
