#pragma once

#include "gpu/rig.hpp"
#include "gpu/simulator.hpp"
#include "support/check.hpp"

namespace restride::test {

// A test that starts with two idle simulated GPUs, and fails on any fault that their kernels make.
class Simulated : public testing::Test {
 protected:
  // Before a derived fixture's buffers are made.
  Simulated() { gpu().reset(); }
  void SetUp() override { gpu().reset(); }
  void TearDown() override {
    EXPECT_EQ(executor().fault, "");
    gpu().reset();  // For the tests that have no fixture.
  }

  static Simulator& gpu() { return Simulator::instance(); }
  static KernelExecutor& executor() { return KernelExecutor::instance(); }
};

}  // namespace restride::test
