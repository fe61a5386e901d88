// Runs conversions against the oracle, on every tier.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <restride/detail/cpu/move/schedule.hpp>
#include <restride/restride.hpp>
#include <string>

#include "support/buffer.hpp"
#include "support/platform.hpp"
#include "support/tensor_model.hpp"

namespace restride::test {

// A tier that this build or this CPU lacks is reported as skipped.
class OnEveryTier : public testing::TestWithParam<Tier> {
 protected:
  void SetUp() override {
    if (!tier_available(GetParam())) GTEST_SKIP() << "no " << tier_name(GetParam()) << " here";
  }

  static Options options() {
    Options capped;
    capped.max_tier = GetParam();
    return capped;
  }
};

// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a class.
#define RESTRIDE_ON_EVERY_TIER(Suite)                                             \
  class Suite : public ::restride::test::OnEveryTier {};                          \
  INSTANTIATE_TEST_SUITE_P(Tier, Suite, testing::ValuesIn(::restride::all_tiers), \
                           [](const auto& tier) { return ::restride::tier_name(tier.param); })
// NOLINTEND(bugprone-macro-parentheses)

struct Trial {
  Options options;
  enum class Pad { zero, keep, value } padding = Pad::zero;
  int parts = 1;
  // Where each buffer lies between its guard pages.
  int64_t src_offset = GuardedBuffer::at_end;
  int64_t dst_offset = GuardedBuffer::at_end;
  // Plans with a random schedule of tiny blocks, so that small tensors meet their edges.
  bool tiny_cache = false;
};

// Anything that a tuning file may hold.
detail::Schedule random_schedule(Random& random);

Trial random_trial(Random& random, const Options& options);

// Compares every byte of the destination's pages with the oracle. With several parts, also checks
// that no byte is written by two of them. `strategy` receives the plan's.
testing::AssertionResult converts(const TensorModel& from, const TensorModel& to,
                                  const Trial& trial, std::string* strategy = nullptr);

testing::AssertionResult fails_with(const Status& status, StatusCode code,
                                    const std::string& words);

inline testing::AssertionResult succeeds(const Status& status) {
  return status.ok() ? testing::AssertionSuccess()
                     : testing::AssertionFailure() << status.message();
}

// RESTRIDE_TEST_ROUNDS, in percent, lengthens or shortens the property tests.
int rounds(int usual);

}  // namespace restride::test
