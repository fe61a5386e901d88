// One plan over many buffers.
#include "support/check.hpp"

namespace restride::test {
namespace {

// Pages of a pool, in a shuffled order, to their places in one buffer.
template <class TransformOrOptions>
void expect_as_single_runs(const Layout& from, const Layout& to, const TransformOrOptions& how,
                           int64_t pages, int threads) {
  const Plan plan = make_plan(from, to, how);
  const Bytes pool = random_values(pages * from.size_bytes());
  Bytes expected = random_values(pages * to.size_bytes(), 2);
  Bytes result = expected;
  std::vector<const void*> sources;
  std::vector<void*> destinations;
  for (int64_t i = 0; i < pages; ++i) {
    sources.push_back(pool.data() + i * from.size_bytes());
    destinations.push_back(result.data() + i * to.size_bytes());
  }
  Random(3).shuffle(sources);
  for (std::size_t i = 0; i < sources.size(); ++i)
    ASSERT_TRUE(succeeds(
        plan.run(sources[i], expected.data() + static_cast<int64_t>(i) * to.size_bytes())));

  int most_parts = 1;
  const auto in_turn = executor(threads, [&](int parts, Task task) {
    most_parts = std::max(most_parts, parts);
    for (int part = parts - 1; part >= 0; --part) task(part);
  });
  ASSERT_TRUE(succeeds(plan.run_many(sources.data(), destinations.data(), pages, in_turn)));
  EXPECT_TRUE(result == expected);
  EXPECT_EQ(most_parts, threads);
}

TEST(Many, GivesWhatSingleRunsDo) {
  Options streaming;
  streaming.stores = Stores::streaming;
  for (const auto& [pages, tokens] : {std::pair{37, 16}, std::pair{2, 512}}) {
    for (const int threads : {1, 3}) {
      const Layout page(dtype::u8, "SHD", {tokens, 7, 64});
      const Layout padded = page.as("HSD4h");
      const Layout floats = page.as("HSD", dtype::f16);
      const Layout packed = page.as("SHD", dtype::u4);
      expect_as_single_runs(page, padded, streaming, pages, threads);
      expect_as_single_runs(page, floats, Transform::dequantise(0.5, 3), pages, threads);
      expect_as_single_runs(packed, floats, Transform::cast(), pages, threads);
    }
  }
}

TEST(Many, ABadPairIsNamedBeforeAnyIsWritten) {
  const Plan plan = make_plan(1, {2, 2}, {1, 0});
  const Bytes source{1, 2, 3, 4};
  Bytes result(4);
  const void* const sources[] = {source.data(), nullptr};
  void* const destinations[] = {result.data(), result.data()};
  EXPECT_TRUE(fails_with(plan.run_many(sources, destinations, 2), StatusCode::invalid_argument,
                         "pair 1: the source pointer is null"));
  EXPECT_TRUE(fails_with(plan.run_many(sources, nullptr, 1), StatusCode::invalid_argument, "list"));
  EXPECT_TRUE(
      fails_with(plan.run_many(sources, destinations, -1), StatusCode::invalid_argument, "-1"));
  EXPECT_TRUE(fails_with(plan.run_many(sources, destinations, 1, Stream(nullptr)),
                         StatusCode::invalid_argument, "stream"));
  EXPECT_TRUE(succeeds(plan.run_many(nullptr, nullptr, 0)));
  EXPECT_EQ(result, Bytes(4));
}

}  // namespace
}  // namespace restride::test
