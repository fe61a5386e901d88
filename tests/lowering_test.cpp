// Each pass of the lowering against the sentence that its header promises.
#include <map>
#include <restride/detail/cpu/staged/slicer.hpp>
#include <restride/detail/cpu/stored_steps.hpp>
#include <restride/detail/lower/lower.hpp>
#include <set>

#include "support/check.hpp"
#include "support/random_tensor.hpp"

namespace restride::test {
namespace {

using detail::Box;
using detail::Loop;
using detail::Work;

// Calls `visit(src_offset, dst_offset)` for each combination of the loops' indices.
template <class Loops>
void for_each_position(const Loops& loops, int64_t src, int64_t dst,
                       const std::function<void(int64_t, int64_t)>& visit, int level = 0) {
  if (level == loops.size()) return visit(src, dst);
  const Loop& loop = loops[level];
  for (int64_t i = 0; i < loop.count; ++i)
    for_each_position(loops, src + i * loop.src_step_bytes, dst + i * loop.dst_step_bytes, visit,
                      level + 1);
}

// For each byte of the destination, the byte that it comes from.
std::multimap<int64_t, int64_t> bytes_moved_by(const Box& box) {
  std::multimap<int64_t, int64_t> moved;
  for_each_position(box.loops, box.src_offset_bytes, box.dst_offset_bytes,
                    [&](int64_t src, int64_t dst) {
                      for (int64_t i = 0; i < box.unit_bytes; ++i) moved.emplace(dst + i, src + i);
                    });
  return moved;
}

struct RandomPair {
  RandomPair(Random& random, int64_t most_elements)
      : extents(random_extents(random, random.between(1, 4), most_elements)),
        from(random_tensor(random, extents, 2, {random.one_in(2), true}, random.one_in(2), true)),
        to(random_tensor(random, extents, 2, {random.one_in(2), true}, false, false)) {}

  detail::Conversion conversion(const detail::Recipe* recipe = nullptr) const {
    return {detail::geometry_of(from.layout), detail::geometry_of(to.layout), detail::zero_padding,
            recipe};
  }

  Extents extents;
  TensorModel from;
  TensorModel to;
};

TEST(Lowering, SimplifyMovesTheSameBytesWithSortedMergedLoops) {
  for (int seed = 0; seed < 300; ++seed) {
    Random random(static_cast<std::uint64_t>(seed));
    Box box;
    box.unit_bytes = random.between(1, 4);
    int64_t step = box.unit_bytes;
    for (int64_t i = random.between(0, 5); i > 0; --i) {
      const int64_t count = random.between(1, 4);
      const int64_t dst_step = step * random.pick<int64_t>({1, 1, -1, 2});
      box.loops.insert(static_cast<int>(random.between(0, box.loops.size())),
                       {count, random.one_in(3) ? random.between(-9, 9) : dst_step, dst_step});
      step = std::abs(dst_step) * count;
    }
    Box simple = box;
    detail::simplify(simple);
    ASSERT_EQ(bytes_moved_by(simple), bytes_moved_by(box)) << seed;
    Loop inner{simple.unit_bytes, 1, 1};
    for (const Loop& loop : simple.loops) {
      ASSERT_GT(loop.count, 1) << seed;
      ASSERT_GE(loop.dst_step_bytes, inner.count * inner.dst_step_bytes) << seed;
      ASSERT_FALSE(loop.src_step_bytes == inner.count * inner.src_step_bytes &&
                   loop.dst_step_bytes == inner.count * inner.dst_step_bytes)
          << seed;
      inner = loop;
    }
  }
}

TEST(Lowering, WorksWriteEachElementAndEachSlotOfPaddingOnce) {
  constexpr int64_t padding = INT64_MIN;
  for (int seed = 0; seed < rounds(150); ++seed) {
    Random random(static_cast<std::uint64_t>(seed));
    const RandomPair pair(random, 600);
    std::map<int64_t, int64_t> expected;
    for_each_slot(pair.to, [&](int64_t dst) { expected[dst] = expected[dst + 1] = padding; });
    for_each_element(pair.from, pair.to, [&](int64_t src, int64_t dst) {
      expected[dst + 1] = (expected[dst] = src) + 1;
    });
    if (pair.to.layout.element_count() == 0) expected.clear();

    std::multimap<int64_t, int64_t> written;
    detail::lower(pair.conversion(), detail::whole_run, [&](const Work& work) {
      const Box& box = work.box;
      std::set<int64_t> own;
      for (const auto& [dst, src] : bytes_moved_by(box)) own.insert(dst);
      for (const auto& [dst, src] : bytes_moved_by(box)) {
        const bool ends_run = own.count(dst + 1) == 0;
        written.emplace(dst, box.fills ? padding : src);
        for (int64_t i = 0; ends_run && i < box.tail_bytes; ++i)
          written.emplace(dst + 1 + i, padding);
      }
      return true;
    });
    ASSERT_EQ(written, (std::multimap<int64_t, int64_t>(expected.begin(), expected.end())))
        << pair.from.history << " -> " << pair.to.history;
  }
}

TEST(Lowering, ThePartsPortionsCoverEachWorkOnce) {
  for (int seed = 0; seed < 300; ++seed) {
    Random random(static_cast<std::uint64_t>(seed));
    const RandomPair pair(random, 20'000);
    std::map<int64_t, int64_t> covered;  // By each work's first byte.
    std::map<int64_t, int64_t> totals;
    detail::lower(pair.conversion(), detail::whole_run, [&](const Work& work) {
      return totals.emplace(work.box.dst_offset_bytes, work.portion.total).second;
    });
    const auto parts = static_cast<int>(random.between(2, 40));
    for (int part = 0; part < parts; ++part) {
      detail::lower(pair.conversion(), {part, parts}, [&](const Work& work) {
        int64_t& done = covered[work.box.dst_offset_bytes];
        EXPECT_EQ(done, work.portion.begin) << seed;
        done = work.portion.end;
        return true;
      });
    }
    ASSERT_EQ(covered, totals) << seed;
  }
}

TEST(Lowering, APartIsGivenOnlyItsOwnWorks) {
  const Layout from(dtype::f32, "AB31a37b", {2000, 2000});
  const Layout to = from.as("BA32a32b");
  const auto works_in = [&](int parts) {
    int works = 0;
    for (int part = 0; part < parts; ++part) {
      detail::lower(
          {detail::geometry_of(from), detail::geometry_of(to), detail::untouched_padding, nullptr},
          {part, parts}, [&](const Work& /*work*/) { return ++works != 0; });
    }
    return works;
  };
  EXPECT_GT(works_in(1), 5000);
  EXPECT_LT(works_in(256), works_in(1) + 256);
}

TEST(Lowering, SharesOfPortionsCoverTheItemsOnce) {
  for (const int64_t total : {int64_t{1}, int64_t{7}, int64_t{1000}, int64_t{1} << 59}) {
    for (const int64_t items : {int64_t{1}, int64_t{5}, int64_t{4096}, int64_t{1} << 58}) {
      int64_t next = 0;
      for (int part = 0; part < 13; ++part) {
        const detail::Interval elements = detail::share_of(total, detail::Part{part, 13});
        const detail::Interval share = detail::share_of(
            items, detail::Portion{elements.begin, elements.begin + elements.count, total});
        EXPECT_EQ(share.begin, next);
        EXPECT_GE(share.count, 0);
        next += share.count;
      }
      EXPECT_EQ(next, items);
    }
  }
}

TEST(Lowering, APaddedAxisIsNoChannelAxisUnlessTheTransformSaysSo) {
  const Layout from(dtype::f32, "NC", {4, 1'000'001});
  const std::string text =
      make_plan(from, from.as("NC8c", dtype::f16), Transform::cast()).describe();
  EXPECT_NE(text.find("box 1"), std::string::npos) << text;
  EXPECT_EQ(text.find("box 4"), std::string::npos) << text;
}

TEST(Lowering, SlicesCoverTheirWorkAndTheirStagesFit) {
  for (int seed = 0; seed < 500; ++seed) {
    Random random(static_cast<std::uint64_t>(seed));
    const RandomPair pair(random, 300'000);
    const std::vector<float> scales(
        random.one_in(2) ? 1 : static_cast<std::size_t>(pair.extents.at('A')), 2);
    const Transform transform = Transform::affine(0, scales, 'A');
    detail::Recipe recipe(detail::Access::state(transform), dtype::i16, dtype::f16);
    detail::finish_recipe(recipe, pair.extents.at('A'), pair.extents.at('A'));
    // The elements' sizes only steer the slicer here, and decide which side leads.
    detail::Caster caster{};
    caster.src_bytes = random.pick<int64_t>({2, 4});
    caster.dst_bytes = 2;
    caster.reads_backwards = random.one_in(2);
    caster.takes_lane_constants = random.one_in(2);
    int64_t elements = 0;
    detail::lower(pair.conversion(&recipe), detail::whole_run, [&](const Work& work) {
      return !work.converts() ||
             detail::Slicer(work, recipe, caster)
                 .for_each_step([&](const detail::SlicedWork& sliced) {
                   const detail::StagedStep& step = sliced.step;
                   EXPECT_LE(step.src.stage_bytes + step.dst.stage_bytes, detail::max_stage_bytes)
                       << seed;
                   EXPECT_LE(step.channel_count * step.turn_length, detail::max_lane_period)
                       << seed;
                   elements += detail::work_items_of(step) *
                               (step.has_planes ? step.channel_count : 1) * step.run_length *
                               step.repeat.count * detail::iteration_count(step.runs);
                   return true;
                 });
    });
    ASSERT_EQ(elements, pair.to.layout.element_count()) << seed;
  }
}

TEST(Lowering, APlanKeepsTheStepsOfATransformAsItDoesThoseOfAMove) {
  const Layout pixels(dtype::u8, "NHWC", {8, 224, 224, 3});
  const Transform normalise = Transform::normalise({1, 2, 3}, 4, Units::pixels);
  for (const char* format : {"NCHW", "NHWC", "NCHW8c"}) {
    const Plan plan = make_plan(pixels, pixels.as(format, dtype::f32), normalise);
    EXPECT_TRUE(
        detail::Access::state(plan).prepared.for_cpu.as<detail::StoredSteps>().is_complete())
        << format;
  }
  const Layout awkward(dtype::f32, "AB31a37b", {200, 200});
  EXPECT_NE(make_plan(awkward, awkward.as("BA32a32b")).describe().find("lowered on each run"),
            std::string::npos);
}

#if defined(RESTRIDE_ASSERTIONS) && GTEST_HAS_DEATH_TEST
TEST(LoweringDeathTest, ABrokenInvariantStopsTheProgram) {
  const detail::Loops none{};
  EXPECT_DEATH(static_cast<void>(none.back()), "invariant does not hold");
}
#endif

}  // namespace
}  // namespace restride::test
