// Which built-in profile a CPU gets.
#include <gtest/gtest.h>

#include <restride/detail/cpu/families.hpp>

namespace restride::test {
namespace {

using detail::MachineProfile;
using detail::mib;
using detail::Vendor;

constexpr CacheSizes caches{48 << 10, 2 * mib, 30 * mib};

auto thresholds_of(const MachineProfile& profile) {
  return std::tuple(profile.prefetch_from_bytes, profile.stream_runs_from_bytes,
                    profile.stream_scattered_from_bytes, profile.followed_streams);
}

TEST(Families, AKnownCpuGetsItsRowAndItsOwnCaches) {
  const std::pair<detail::CpuModel, MachineProfile> known[] = {
      {{Vendor::intel, 6, 0x55, false}, detail::skylake},
      {{Vendor::intel, 6, 0x6A, false}, detail::ice_lake},
      {{Vendor::intel, 6, 0x8F, true}, detail::sapphire_rapids},
      {{Vendor::intel, 6, 0xCF, true}, detail::emerald_rapids},
      // A virtual machine that hides its model.
      {{Vendor::intel, 6, 0x55, true}, detail::sapphire_rapids},
      {{Vendor::amd, 0x17, 0x01, false}, detail::zen_1},
      {{Vendor::amd, 0x19, 0x01, false}, detail::zen_3},
      {{Vendor::amd, 0x19, 0x21, false}, detail::zen_3},
      {{Vendor::amd, 0x19, 0x11, false}, detail::zen_4},
      {{Vendor::amd, 0x1A, 0x02, false}, detail::zen_5}};
  for (const auto& [cpu, row] : known) {
    const MachineProfile profile = detail::profile_of(cpu, caches);
    EXPECT_EQ(thresholds_of(profile), thresholds_of(row)) << "model " << cpu.model;
    EXPECT_EQ(profile.l1_bytes, caches.l1_bytes);
    EXPECT_EQ(profile.own_cache_bytes, caches.l2_bytes);
  }
}

TEST(Families, AnyOtherGetsTheDefault) {
  for (const detail::CpuModel cpu : {detail::CpuModel{Vendor::other, 6, 0x55, false},
                                     detail::CpuModel{Vendor::intel, 6, 0x9E, false},
                                     detail::CpuModel{Vendor::amd, 0x17, 0x31, false}}) {
    EXPECT_EQ(thresholds_of(detail::profile_of(cpu, caches)),
              thresholds_of(detail::default_profile(caches)));
  }
}

TEST(Families, TheDefaultStreamsNothingThatFitsACoresOwnCache) {
  for (const int64_t last_level_bytes : {2 * mib, 4 * mib, 32 * mib, 300 * mib}) {
    const MachineProfile profile = detail::default_profile({32 << 10, 2 * mib, last_level_bytes});
    EXPECT_GE(profile.stream_runs_from_bytes, 2 * mib);
    EXPECT_LE(profile.stream_runs_from_bytes, last_level_bytes);
  }
}

}  // namespace
}  // namespace restride::test
