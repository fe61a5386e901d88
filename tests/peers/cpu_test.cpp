// Resizing and YUV on every tier, against the real Pillow and OpenCV.
#include "peers/peer_cases.hpp"
#include "support/check.hpp"

namespace restride::test {
namespace {

RESTRIDE_ON_EVERY_TIER(Peers);

TEST_P(Peers, GiveTheSamePixels) {
  for (PeerCase& trial : peer_cases(rounds(600))) {
    trial.packing.options = options();
    Bytes result(trial.expected.size());
    ASSERT_TRUE(succeeds(pack(trial.frame_at(trial.source.data()),
                              view(result.data(), trial.layout), trial.packing)))
        << trial.name;
    ASSERT_TRUE(trial.is_met_by(result));
  }
}

}  // namespace
}  // namespace restride::test
