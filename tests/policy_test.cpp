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

  // For a batch of f32 matrices.
  detail::Schedule schedule_of(int64_t batch, int64_t rows, int64_t cols,
                               const MachineProfile& machine, Stores stores = Stores::automatic) {
    constexpr int64_t element_bytes = 4;
    const int64_t matrix_bytes = rows * cols * element_bytes;
    detail::Box box;
    box.unit_bytes = element_bytes;
    box.loops.push_back({rows, cols * element_bytes, element_bytes});
    box.loops.push_back({cols, element_bytes, rows * element_bytes});
    if (batch > 1) box.loops.push_back({batch, matrix_bytes, matrix_bytes});
    settings_.profile = &machine;
    settings_.stores = stores;
    detail::StepMaker maker;
    maker.start(batch * matrix_bytes, batch * matrix_bytes, settings_, detail::Reuse::often);
    detail::MoveStep step;
    detail::prepare_step(box, maker.conditions(), step);
    return step.schedule;
  }

  detail::Schedule schedule_of_square(int64_t side, const MachineProfile& machine, Stores stores) {
    return schedule_of(1, side, side, machine, stores);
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

TEST_F(PolicyOnAvx2, ColumnsAPageApartStreamFromTheirOwnSize) {
  machine_.staged_pitch_bytes = detail::never_bytes;
  machine_.stream_crowded_from_bytes = detail::mib;
  EXPECT_TRUE(schedule_of(1, 1024, 400, machine_).streams);
  EXPECT_FALSE(schedule_of(1, 1024, 200, machine_).streams);
  EXPECT_FALSE(schedule_of(1, 1040, 400, machine_).streams);
  machine_.stream_crowded_from_bytes = detail::never_bytes;
  EXPECT_FALSE(schedule_of(1, 1024, 400, machine_).streams);
}

TEST_F(PolicyOnAvx2, TilesGoAlongTheSideThatIsCrowded) {
  EXPECT_EQ(schedule_of(1, 1024, 400, machine_, Stores::cached).sweep_bytes, detail::line_bytes);
  EXPECT_EQ(schedule_of(1, 400, 1024, machine_, Stores::cached).sweep_bytes,
            detail::max_schedule_bytes);
  EXPECT_EQ(schedule_of(1, 400, 1040, machine_, Stores::cached).sweep_bytes, machine_.sweep_bytes);
}

TEST_F(PolicyOnAvx2, ShortRunsWithPartialLinesDoNotStream) {
  EXPECT_FALSE(schedule_of(100'000, 3, 45, machine_).streams);
  EXPECT_TRUE(schedule_of(100'000, 3, 48, machine_).streams);
  EXPECT_TRUE(schedule_of(1000, 3, 4501, machine_).streams);
}

}  // namespace
}  // namespace restride::test
