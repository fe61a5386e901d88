// The benchmark's cases must all reach vector kernels.
#include "support/check.hpp"
#include "workload.hpp"

namespace restride::test {
namespace {

RESTRIDE_ON_EVERY_TIER(Workloads);

TEST_P(Workloads, NoBoxRunsOnTheScalarPath) {
  const auto workloads = bench::load_workloads(RESTRIDE_BENCH_WORKLOADS);
  ASSERT_GE(workloads.size(), 35U);
  for (const bench::Workload& workload : workloads) {
    const Plan plan = make_plan(workload.from, workload.to, options());
    ASSERT_TRUE(succeeds(plan.status()));
    EXPECT_EQ(plan.describe().find("strided"), std::string::npos) << workload.name << "\n"
                                                                  << plan.describe();
  }
}

}  // namespace
}  // namespace restride::test
