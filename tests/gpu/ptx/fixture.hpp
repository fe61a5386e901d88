#pragma once

#include "gpu/executor.hpp"
#include "gpu/ptx/stand_in.hpp"
#include "gpu/rig.hpp"
#include "support/check.hpp"

namespace restride::test {

// A test on the stand-in for the CUDA runtime, which fails on any fault that a kernel makes.
class OnStandIn : public testing::Test {
 protected:
  void SetUp() override { cuda().reset(); }
  void TearDown() override {
    EXPECT_EQ(executor().fault, "");
    cuda().reset();  // For the tests that have no fixture.
  }

  static ptx::StandIn& cuda() { return ptx::StandIn::instance(); }
  static KernelExecutor& executor() { return KernelExecutor::instance(); }
};

}  // namespace restride::test
