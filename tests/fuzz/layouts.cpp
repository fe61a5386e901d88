// The property tests' random layouts against the oracle, with the fuzzer making every choice.
#include "fuzz/targets.hpp"
#include "support/check.hpp"
#include "support/random_tensor.hpp"

namespace restride::fuzz {

void layouts(Input& input) {
  test::Random random(input.ConsumeRemainingBytes<std::uint8_t>());
  Options options;
  options.max_tier = all_tiers[random.index(std::size(all_tiers))];
  const auto bytes = random.pick<int64_t>({1, 2, 4, 8, 3, 6, 16, random.between(1, 200)});
  const test::Extents extents = test::random_extents(
      random, random.between(0, max_rank), random.pick<int64_t>({2'000, 2'000, 60'000}) / bytes);
  const test::Features features{random.one_in(2), extents.size() <= 5 && random.one_in(2)};
  const auto from = test::random_tensor(random, extents, bytes, features, true, true);
  const auto to = test::random_tensor(random, extents, bytes, features, random.one_in(4), false);
  const auto result = test::converts(from, to, test::random_trial(random, options));
  require(result, result.message());
}

}  // namespace restride::fuzz
