// How the numbers of a profile change a schedule.
#include <gtest/gtest.h>

#include <restride/cpu.hpp>
#include <restride/detail/cpu/step_maker.hpp>

namespace restride::test {
namespace {

using detail::MachineProfile;

class PolicyOnAvx2 : public testing::Test {
 protected:
  void SetUp() override {
    if (!tier_available(Tier::avx2))
      GTEST_SKIP() << "only AVX2 has both panels and whole tiles, and it is not available";
    settings_.tier = Tier::avx2;
  }

  detail::Schedule schedule_of_square(int64_t side, const MachineProfile& machine, Stores stores) {
    constexpr int64_t element_bytes = 4;
    const int64_t pitch_bytes = side * element_bytes;
    detail::Box box;
    box.unit_bytes = element_bytes;
    box.loops.push_back({side, pitch_bytes, element_bytes});
    box.loops.push_back({side, element_bytes, pitch_bytes});
    settings_.profile = &machine;
    settings_.stores = stores;
    detail::StepMaker maker;
    maker.start(side * pitch_bytes, side * pitch_bytes, settings_, detail::Reuse::often);
    detail::MoveStep step;
    detail::prepare_step(box, maker.conditions(), step);
    return step.schedule;
  }

  MachineProfile machine_ = detail::default_profile({32 << 10, 512 << 10, 32 << 20});

 private:
  detail::Settings settings_;
};

TEST_F(PolicyOnAvx2, WhereWholeTilesAreSlowOnlyCrowdedRowsGetThem) {
  for (const Stores stores : {Stores::cached, Stores::streaming}) {
    MachineProfile slow = machine_;
    slow.whole_tiles_from_bytes = detail::never_bytes;
    EXPECT_TRUE(schedule_of_square(400, machine_, stores).whole_tiles);
    EXPECT_FALSE(schedule_of_square(400, slow, stores).whole_tiles);
    EXPECT_TRUE(schedule_of_square(1024, slow, stores).whole_tiles);
  }
}

TEST_F(PolicyOnAvx2, TheProfileSaysWhichPitchesStreamFromAStage) {
  machine_.staged_pitch_bytes = 2048;
  EXPECT_TRUE(schedule_of_square(512, machine_, Stores::streaming).stages);
  EXPECT_FALSE(schedule_of_square(768, machine_, Stores::streaming).stages);
  machine_.staged_pitch_bytes = detail::never_bytes;
  EXPECT_FALSE(schedule_of_square(512, machine_, Stores::streaming).stages);
}

}  // namespace
}  // namespace restride::test
