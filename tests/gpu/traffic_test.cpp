// The sectors and bank conflicts of the benchmark's cases. If traffic.tsv is out of date, the
// failure shows the new rows.
#include <fstream>
#include <iomanip>
#include <restride/detail/lower/lower.hpp>
#include <sstream>

#include "gpu/fixture.hpp"
#include "workload.hpp"

namespace restride::test {
namespace {

using detail::Box;
using detail::geometry_of;

// The sectors that hold at least one byte of a layout, in an aligned buffer.
int64_t ideal_sectors(const Layout& layout, bool with_padding) {
  std::vector<bool> is_needed(static_cast<std::size_t>(layout.size_bytes() / 32 + 1));
  const std::function<void(const Box&, int, int64_t)> mark = [&](const Box& box, int loop,
                                                                 int64_t offset) {
    if (loop < 0)
      return static_cast<void>(std::fill(is_needed.begin() + offset / 32,
                                         is_needed.begin() + (offset + box.unit_bytes + 31) / 32,
                                         true));
    for (int64_t i = 0; i < box.loops[loop].count; ++i)
      mark(box, loop - 1, offset + i * box.loops[loop].dst_step_bytes);
  };
  const auto mark_box = [&](const Box& box) {
    return mark(box, box.loops.size() - 1, box.dst_offset_bytes), true;
  };
  detail::for_each_box(geometry_of(layout), with_padding, mark_box);
  return std::count(is_needed.begin(), is_needed.end(), true);
}

// A step of up to 64 bytes is within a pixel or a small filter, and is no pitch.
bool has_aligned_pitches(const bench::Workload& workload) {
  const Transform cast = Transform::cast();  // With a recipe, no loop is folded into the unit.
  const detail::Recipe recipe(detail::Access::state(cast), workload.from.dtype(),
                              workload.to.dtype());
  return detail::lower(
      {geometry_of(workload.from), geometry_of(workload.to), detail::untouched_padding, &recipe},
      detail::whole_run, [](const detail::Work& work) {
        const Box& box = work.box;
        return std::all_of(box.loops.begin(), box.loops.end(), [](const detail::Loop& loop) {
          return (loop.src_step_bytes <= 64 || loop.src_step_bytes % 16 == 0) &&
                 (loop.dst_step_bytes <= 64 || loop.dst_step_bytes % 16 == 0);
        });
      });
}

// Drops images from a batch, or rows from a matrix, until it is quick to simulate. Every stride
// stays.
bench::Workload shrunk(bench::Workload workload) {
  constexpr int64_t enough_bytes = 2 << 20;
  for (const char axis : {'N', 'B', 'H'}) {
    int64_t extent = workload.from.extent(axis);
    const int64_t slice_bytes = workload.to.element_count() * workload.to.dtype().bytes / extent;
    if (extent == 1 || extent * slice_bytes <= 2 * enough_bytes) continue;
    extent = axis == 'H' ? 256 : std::max<int64_t>(enough_bytes / slice_bytes, 2);
    workload.from = workload.from.crop(axis, 0, extent);
    workload.to = workload.to.crop(axis, 0, extent);
    break;
  }
  return workload;
}

using GpuTraffic = Simulated;

TEST_F(GpuTraffic, StaysNearTheIdealAndIsWhatIsRecorded) {
  std::ostringstream table;
  table << std::fixed << std::setprecision(2);
  for (bench::Workload whole : bench::load_workloads(bench::default_workloads)) {
    if (whole.group != "core" && whole.group != "blocked" && whole.group != "fused") continue;
    whole.from = whole.from.on(Device::cuda());
    whole.to = whole.to.on(Device::cuda());
    const bench::Workload workload = shrunk(whole);
    const Plan plan = workload.plan();
    EXPECT_STREQ(plan.strategy(), whole.plan().strategy()) << whole.name;

    gpu().reset();
    executor().counts_traffic = true;
    const DeviceBuffer src(workload.from.size_bytes());
    const DeviceBuffer dst(workload.to.size_bytes());
    ASSERT_TRUE(succeeds(plan.run(src.data(), dst.data())));
    wait_for_gpu();
    ASSERT_EQ(watched_fault(detail::payload_bytes(geometry_of(workload.to))), "") << whole.name;

    std::string kernels;
    for (const Simulator::Launched& launch : gpu().launches)
      kernels += (kernels.empty() ? "" : " + ") + launch.strategy;
    const Traffic& traffic = executor().traffic;
    const double ratio =
        static_cast<double>(traffic.loaded_sectors + traffic.stored_sectors) /
        static_cast<double>(ideal_sectors(workload.from, false) + ideal_sectors(workload.to, true));
    const bool is_aligned = has_aligned_pitches(whole);
    EXPECT_GE(ratio, 1) << whole.name;
    EXPECT_LE(ratio, is_aligned ? 1.1 : 1.7) << whole.name;
    EXPECT_TRUE(!is_aligned || traffic.bank_conflicts == 0) << whole.name;
    table << whole.group << '\t' << whole.name << '\t' << (is_aligned ? "aligned" : "odd") << '\t'
          << kernels << '\t' << ratio << '\t' << traffic.bank_conflicts << '\n';
  }
  std::ostringstream record;
  record << std::ifstream(RESTRIDE_TRAFFIC_RECORD).rdbuf();
  EXPECT_NE(record.str().find(table.str()), std::string::npos) << table.str();
}

}  // namespace
}  // namespace restride::test
