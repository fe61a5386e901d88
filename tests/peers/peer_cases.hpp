// Random images, and what the real Pillow and OpenCV make of them.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <restride/restride.hpp>

#include "support/buffer.hpp"

namespace restride::test {

struct PeerCase {
  // The result should be the peer's, to within the tolerance.
  testing::AssertionResult is_met_by(const Bytes& result) const;

  std::string name;
  Bytes source;
  std::function<Frame(const std::uint8_t* source)> frame_at;
  Packing packing;
  Layout layout;
  Bytes expected;
  double tolerance;
};

// So many from each of the two.
std::vector<PeerCase> peer_cases(int count);

}  // namespace restride::test
