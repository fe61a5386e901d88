// The benchmark's cases must all reach vector kernels.
#include "support/check.hpp"
#include "workload.hpp"

namespace restride::test {
namespace {

RESTRIDE_ON_EVERY_TIER(Workloads);

TEST_P(Workloads, NoBoxRunsOnTheScalarPath) {
  const auto workloads = bench::load_workloads(bench::default_workloads);
  ASSERT_GE(workloads.size(), 80U);
  const bool has_byte_shuffle = GetParam() >= Tier::sse4;
  for (const bench::Workload& workload : workloads) {
    // Mirrors, turns and patches of bytes have no vector kernel without that instruction.
    if (workload.group == "classes" && !has_byte_shuffle) continue;
    const Plan plan = workload.plan(options());
    ASSERT_TRUE(succeeds(plan.status()));
    for (const char* scalar : {"strided", "scalars"}) {
      EXPECT_EQ(plan.describe().find(scalar), std::string::npos) << workload.name << "\n"
                                                                 << plan.describe();
    }
  }
}

}  // namespace
}  // namespace restride::test
