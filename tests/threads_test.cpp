// Plans on the caller's threads.
#include "support/check.hpp"

#ifdef _OPENMP
#include <restride/interop/openmp.hpp>
#endif
#ifdef RESTRIDE_TEST_EIGEN
#include <future>
#include <restride/interop/eigen_thread_pool.hpp>
#endif

namespace restride::test {
namespace {

// A single image, since splitting a batch would be too easy.
testing::AssertionResult transposes_on(const Executor& executor, std::size_t rows = 611,
                                       std::size_t cols = 523) {
  const auto src = random_values<std::uint32_t>(static_cast<int64_t>(rows * cols));
  std::vector<std::uint32_t> dst(src.size());
  const Status status = permute(src.data(), dst.data(), 4, {rows, cols}, {1, 0}, executor);
  for (std::size_t i = 0; status.ok() && i < src.size(); ++i) {
    if (dst[i % cols * rows + i / cols] != src[i])
      return testing::AssertionFailure() << "element " << i;
  }
  return succeeds(status);
}

TEST(Threads, AnExecutorGetsOnlyThePartsThatAreWorthIt) {
  int calls = 0;
  const auto pool = executor(64, [&](int parts, Task task) {
    calls += parts;
    run_on_threads(parts, task);
  });
  EXPECT_TRUE(transposes_on(pool, 50, 60));
  EXPECT_EQ(calls, 0);
  EXPECT_TRUE(transposes_on(pool));
  // No more than one for each 64 KiB. How many fewer depends on the machine's caches.
  EXPECT_EQ(calls, make_plan(4, {611, 523}, {1, 0}).max_parts());
  EXPECT_GE(calls, 2);
  EXPECT_LE(calls, 19);
}

TEST(Threads, OpenMp) {
#ifdef _OPENMP
  EXPECT_TRUE(transposes_on(openmp_executor(3)));
#else
  GTEST_SKIP() << "built without OpenMP";
#endif
}

TEST(Threads, EigenThreadPoolFromOutsideAndInside) {
#ifdef RESTRIDE_TEST_EIGEN
  Eigen::ThreadPool pool(2);
  EXPECT_TRUE(transposes_on(eigen_executor(pool)));
  std::promise<bool> results[2];
  for (auto& result : results) {
    pool.Schedule([&] { result.set_value(transposes_on(eigen_executor(pool))); });
  }
  for (auto& result : results) EXPECT_TRUE(result.get_future().get());
#else
  GTEST_SKIP() << "built without Eigen";
#endif
}

}  // namespace
}  // namespace restride::test
